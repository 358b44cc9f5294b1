"""Evidence that models add after ✅: transcripts of pictures, and the Scholar's search."""

import asyncio
from dataclasses import asdict
from decimal import Decimal
from itertools import accumulate
from typing import Any

from bot.durable.caller import Caller, PaidCall
from bot.engine.evidence import Item
from bot.engine.host import Failure
from bot.evidence import sources
from bot.evidence.gathered import Scan
from bot.evidence.masking import Masker
from bot.evidence.pack import Skip, bound, with_added
from bot.planning.plan import Plan
from bot.planning.requests import ADDITION_ROOM, Requests
from bot.ports.documents import Document, Part
from bot.ports.models import Reply
from bot.text import clip

SEARCH = "web search"


async def close_pack(plan: Plan, caller: Caller, mask: Masker, kept_back: Decimal) -> Plan:
    """The plan with its additions among the evidence, and those that failed among the skips."""
    if not (plan.scans or plan.searcher):
        return plan
    answers = await _ask_models(plan, caller, mask, kept_back)

    items, skipped, given = plan.agenda.evidence, list(plan.skipped), list(plan.given)
    for scan, answer in zip([*plan.scans, None], answers, strict=False):  # None stands for the search.
        source = scan.source if scan else SEARCH
        if isinstance(answer, Failure):
            skipped.append(Skip(source=source, reason=f"the model {answer.cause}"))
            continue
        found = _transcript(scan, answer["text"], mask) if scan else _findings(answer)
        kept = _within_room(found)
        count_before, items = len(items), with_added(items, kept)
        if scan and scan.given:
            given += [item.id for item in items[count_before:]]
        if not found:
            skipped.append(Skip(source=source, reason="it found nothing"))
        elif len(kept) < len(found):
            reason = f"only {len(kept)} of {len(found)} passages fit the room priced for it"
            skipped.append(Skip(source=source, reason=reason))
    closed = plan.with_agenda(evidence=items)
    return closed.but(skipped=tuple(skipped), given=tuple(given), scans=(), searcher="")


async def _ask_models(
    plan: Plan, caller: Caller, mask: Masker, kept_back: Decimal
) -> list[dict[str, Any] | Failure]:
    """An answer for each picture, and then one for the search if there is to be one."""
    requests = Requests(plan)
    wanted = [(plan.transcriber, requests.transcript(scan)) for scan in plan.scans]
    if plan.searcher:
        wanted.append((plan.searcher, requests.search()))

    def accept(reply: Reply) -> dict[str, Any]:
        findings = [{k: mask(v) for k, v in asdict(finding).items()} for finding in reply.findings]
        return {"text": mask(reply.text), "findings": findings}

    calls = [
        PaidCall(f"addition/{n}", plan.models[model], request, accept, kept_back=kept_back)
        for n, (model, request) in enumerate(wanted)
    ]
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(caller.call(call)) for call in calls]
    return [task.result() for task in tasks]


def _transcript(scan: Scan, text: str, mask: Masker) -> list[Item]:
    read = Document((Part(text, "transcript"),))
    return list(sources.document(scan.source, scan.url, read, mask, by_model=True).items)


def _findings(answer: dict[str, Any]) -> list[Item]:
    return [
        Item(
            source=f"{SEARCH}: {clip(each['title'], 80)}, {each['url'][:300]}",
            text=each["text"],
            url=each["url"] if each["url"].startswith(("https://", "http://")) else "",
            by_model=True,
        )
        for each in answer["findings"]
    ]


def _within_room(items: list[Item]) -> list[Item]:
    sizes = accumulate(map(bound, items))
    return [item for item, size in zip(items, sizes, strict=True) if size <= ADDITION_ROOM]
