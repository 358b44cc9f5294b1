"""Evidence that models add after ✅: transcripts of pictures, and the Scholar's search. Then the pack closes."""

import asyncio
from dataclasses import asdict
from decimal import Decimal
from itertools import accumulate
from typing import Any

from bot.durable.caller import Caller, PaidCall
from bot.engine.evidence import Item
from bot.engine.host import Failure
from bot.evidence import sources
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
    requests = Requests(plan)

    def accept(reply: Reply) -> dict[str, Any]:
        findings = [{k: mask(v) for k, v in asdict(finding).items()} for finding in reply.findings]
        return {"text": mask(reply.text), "findings": findings}

    wanted = [(scan.source, scan.url, plan.transcriber, requests.transcript(scan)) for scan in plan.scans]
    wanted += [(SEARCH, "", plan.searcher, requests.search())] if plan.searcher else []
    async with asyncio.TaskGroup() as group:
        tasks = [
            group.create_task(
                caller.call(PaidCall(f"addition/{n}", plan.models[key], request, accept, None, kept_back))
            )
            for n, (_, _, key, request) in enumerate(wanted)
        ]

    items, skipped, given = plan.agenda.evidence, list(plan.skipped), list(plan.given)
    for (source, url, _, request), task in zip(wanted, tasks, strict=True):
        if isinstance(answer := task.result(), Failure):
            skipped.append(Skip(source=source, reason=f"the model {answer.cause}"))
            continue
        found = _findings(answer) if request.search else _transcript(source, url, answer["text"], mask)
        kept = _within_room(found)
        items = with_added(items, kept)
        if any(scan.given and scan.source == source for scan in plan.scans):
            given += [item.id for item in items[len(items) - len(kept) :]]
        if not found or len(kept) < len(found):
            reason = (
                f"only {len(kept)} of {len(found)} passages fit the room priced for it"
                if found
                else "it found nothing"
            )
            skipped.append(Skip(source=source, reason=reason))
    return plan.with_agenda(evidence=items).but(
        skipped=tuple(skipped), given=tuple(given), scans=(), searcher=""
    )


def _transcript(source: str, url: str, text: str, mask: Masker) -> list[Item]:
    read = Document((Part(text, "transcript"),))
    return list(sources.document(source, url, read, mask, by_model=True).items)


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
