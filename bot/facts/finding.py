"""Finding facts: code gathers candidates, one call picks among them, and the picks are read again as evidence."""

import asyncio
import logging
import textwrap
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, partial
from itertools import chain, zip_longest
from typing import Any, TypeVar

from bot.durable.caller import Caller, PaidCall, as_turn
from bot.engine.evidence import Citation, Item
from bot.engine.fence import Fenced, fence
from bot.engine.host import Failure
from bot.engine.picking import Picking
from bot.engine.turns import MalformedError
from bot.errors import RoundtableError
from bot.evidence.masking import Masker
from bot.evidence.pack import bound
from bot.evidence.queries import queries_from
from bot.facts.sources import Candidate, Fact, FactSource, Found, PassageSource
from bot.frozen import Frozen
from bot.planning.plan import Plan
from bot.planning.requests import Requests, room_for_candidates
from bot.ports.models import Reply
from bot.ports.search import Queries
from bot.spending import tokens
from bot.text import clip, count_of
from storage.errors import StorageError

log = logging.getLogger(__name__)

R = TypeVar("R")

PICKING = "facts/picking"
LEFT_OUT = "the passages that did not fit"
SHOWN, SHOWN_OPENER = 500, 90  # characters of a candidate, and of its thread's opener
TAKEN_UNPICKED = 2  # best matches, where there is no model to pick
LONGEST_SHOWN_WHOLE = 300  # characters of a fact, in the reply that lists them
LONGEST_WAIT = 75  # seconds. Reading a pick again may have to wait out a minute's rate limit.

Sources = dict[str, Callable[[], FactSource]]
"""By name. Opening one may raise a `RoundtableError`."""


class Picked(Frozen):
    """All that the journal keeps of a search. It holds no candidate's words."""

    picks: tuple[tuple[str, str], ...] = ()
    """The name of a source, and a candidate's id in it."""
    report: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Listed:
    source: str
    candidate: Candidate
    fenced: Fenced


def queries_of(plan: Plan) -> Queries:
    """The motion is searched for as well, since it may have been edited, or never framed."""
    return queries_from(
        [*plan.search.queries, clip(" ".join([plan.agenda.motion, *plan.agenda.options]), 400)]
    )


async def with_facts(plan: Plan, sources: Sources, caller: Caller, mask: Masker, kept_back: Decimal) -> Plan:
    """Return the plan with its search done. Whatever goes wrong is in the report, and the table can still sit."""
    if plan.search.left_out:
        sources = sources | {LEFT_OUT: lambda: PassageSource(plan.search.left_out)}
    sources = {name: cache(opener) for name, opener in sources.items()}
    picked = await _pick(plan, sources, caller, mask, kept_back)
    wanted = [(name, each) for name, each in picked.picks if name in sources]
    read = await asyncio.gather(
        *(_or_why_not(partial(_read_again, sources[name], each)) for name, each in wanted)
    )
    facts = [each for each in read if isinstance(each, Fact) and each.itself]
    items, picks = await asyncio.to_thread(_within, facts, plan.room_for_facts)

    complete = plan.with_evidence(items)
    added = complete.agenda.evidence[len(plan.agenda.evidence) :]
    report = list(picked.report)
    if lost := len(picked.picks) - len(picks):
        report.append(f"{count_of(lost, 'pick')} had gone, could not be read again or did not fit.")
    found = tuple(_citation(added[at], later) for at, later in sorted(picks.items()))
    return complete.but(search=plan.search.but(done=True, left_out=(), found=found, report=tuple(report)))


async def _pick(plan: Plan, sources: Sources, caller: Caller, mask: Masker, kept_back: Decimal) -> Picked:
    """If the call is in the journal already, nothing is searched again."""
    queries, report, listed = queries_of(plan), [], list[_Listed]()
    if not caller.finished(PICKING):
        results = await asyncio.gather(
            *(_or_why_not(partial(_search, each, queries)) for each in sources.values())
        )
        by_name = dict(zip(sources, results, strict=True))
        report = [
            _report_on(name, mask(each) if isinstance(each, str) else each) for name, each in by_name.items()
        ]
        found = {name: each.candidates for name, each in by_name.items() if isinstance(each, Found)}
        listed = await asyncio.to_thread(shortlist, found, queries, mask, room_for_candidates(plan))
        if not listed:
            return Picked(report=tuple(report))
    if not plan.search.picker:
        best = await asyncio.to_thread(queries.rank, [each.candidate.text for each in listed])
        picks = tuple((listed[at].source, listed[at].candidate.id) for at in best[:TAKEN_UNPICKED])
        return Picked(
            picks=picks, report=(*report, "A small model cannot pick, so these are the closest matches.")
        )

    def accept(reply: Reply) -> dict[str, Any]:
        chosen = (
            listed[number - 1]
            for number in dict.fromkeys(as_turn(Picking, partial(check_picks, listed))(reply)["ids"])
        )
        picks = tuple((each.source, each.candidate.id) for each in chosen)
        return Picked(picks=picks, report=tuple(report)).model_dump(mode="json")

    request = Requests(plan).picking([each.fenced for each in listed])
    answer = await caller.call(
        PaidCall(PICKING, plan.models[plan.search.picker], request, accept, kept_back=kept_back)
    )
    if isinstance(answer, Failure):
        return Picked(report=(f"The search for facts failed, as the model that picks them {answer.cause}.",))
    return Picked.model_validate(answer)


def check_picks(listed: Sequence[_Listed], picking: Picking) -> None:
    if not all(1 <= number <= len(listed) for number in picking.ids):
        raise MalformedError(f"each id must be a candidate's, from 1 to {len(listed)}")


async def _search(source: Callable[[], FactSource], queries: Queries) -> Found:
    return await source().search(queries)


async def _read_again(source: Callable[[], FactSource], candidate_id: str) -> Fact | None:
    return await source().read_again(candidate_id)


async def _or_why_not(work: Callable[[], Awaitable[R]]) -> R | str:
    """No fault in one source may stop the table, or the search of the others."""
    try:
        async with asyncio.timeout(LONGEST_WAIT):
            return await work()
    except RoundtableError as error:
        return str(error)
    except TimeoutError:
        return "It took too long."
    except StorageError:
        raise  # The run is paused, and repeated.
    except Exception:
        log.exception("a source of facts failed")
        return "The bot's log has the cause."


def _report_on(name: str, result: Found | str) -> str:
    if isinstance(result, Found):
        return f"Searched {name}: {result.coverage}."
    return f"Could not search {name}: {result.rstrip('.')}."


def shortlist(
    found: dict[str, Sequence[Candidate]], queries: Queries, mask: Masker, room: int
) -> list[_Listed]:
    """The best of each source that fit, numbered. Sources share the room evenly, for as long as they have more."""
    waiting = {name: iter(candidates) for name, candidates in found.items()}
    used, taken = dict.fromkeys(found, 0), []
    while waiting:
        name = min(waiting, key=used.__getitem__)
        candidate = next(waiting[name], None)
        shown = candidate and _as_shown(candidate, queries, mask)
        size = tokens.most(_fenced(1000, shown)) + 1 if shown else 0
        if shown is None or sum(used.values()) + size > room:
            del waiting[name]
            continue
        used[name] += size
        taken.append((name, shown))
    taken.sort(key=lambda each: (list(found).index(each[0]), each[1].order))
    return [_Listed(name, each, _fenced(number, each)) for number, (name, each) in enumerate(taken, 1)]


def _as_shown(candidate: Candidate, queries: Queries, mask: Masker) -> Candidate:
    """Masked, and cut down to the part that matches best."""
    parts = textwrap.wrap(mask(candidate.text)[: 10 * SHOWN], SHOWN) or [""]
    at = next(iter(queries.rank(parts)), 0) if len(parts) > 1 else 0
    text = "… " * (at > 0) + parts[at] + " …" * (at < len(parts) - 1)
    return replace(
        candidate,
        text=text,
        label=clip(mask(candidate.label), 150),
        under=clip(mask(candidate.under), SHOWN_OPENER),
    )


def _fenced(number: int, candidate: Candidate) -> Fenced:
    return fence("item", candidate.text, id=number, source=candidate.label, under=candidate.under)


def _within(facts: Sequence[Fact], room: int) -> tuple[list[Item], dict[int, int]]:
    """Return the items that fit, in reading order, and by each fact's position how many follow it.

    A fact is kept only together with its likely corrections. Any room that is left goes to the rest of a long
    fact, then to what follows the facts, and then to what leads up to them.
    """
    kept: set[Item] = set()

    def keep(*items: Item) -> bool:
        nonlocal room
        size = sum(bound(_as_found(item)) for item in set(items) - kept)
        if fits := size <= room:
            kept.update(items)
            room -= size
        return fits

    whole = [each for each in facts if keep(each.itself[0], *each.corrections)]
    for parts in (
        [each.itself for each in whole],
        [each.after for each in whole],
        [each.before for each in whole],
    ):
        for item in filter(None, chain.from_iterable(zip_longest(*parts))):
            keep(item)
    items = list(
        dict.fromkeys(
            item for each in whole for item in (*each.before, *each.itself, *each.after) if item in kept
        )
    )
    positions = {items.index(each.itself[0]): len(kept.intersection(each.after)) for each in whole}
    return [_as_found(item) for item in items], positions


def _as_found(item: Item) -> Item:
    return item.but(
        source=f"found in {item.source}", spot=item.spot or item.source, origin=item.origin.but(found=True)
    )


def _citation(item: Item, later: int) -> Citation:
    """Half of a fact can say the opposite of the whole, so a long one is only linked. What follows it may too."""
    cited = item.cited(item.text if len(item.text) <= LONGEST_SHOWN_WHOLE else "")
    return (
        cited.but(spot=f"{cited.spot}, with {count_of(later, 'later message')} to read too")
        if later
        else cited
    )
