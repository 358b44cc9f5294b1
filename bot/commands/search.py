"""`search`, `show` and sharing."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from bot.commands.invocation import Invocation
from bot.commands.lookup import find_decision
from bot.commands.reach import Reach, reach_of
from bot.decision import OUTCOMES
from bot.durable.outbox import Outbox
from bot.engine.formats import FORMATS
from bot.errors import UsageError
from bot.planning.flags import choose
from bot.planning.grammar import Grammar
from bot.ports.actions import Press
from bot.ports.cards import Button, Card, notice
from bot.ports.lengths import units
from bot.text import clip, listed, printable
from bot.times import zone_named
from bot.views.archive import results_card, shared_card
from bot.views.sequels import answer_card
from bot.views.verdict import verdict_card
from storage import search as index
from storage.rows import DecisionRow
from storage.search import Query

PAGE = 5
BUTTON_ROOM = 60
FILTERS = Grammar(switches=("everywhere",), valued=("asker", "since", "until", "format", "outcome", "page"))


async def query(invocation: Invocation, text: str, size: int = PAGE) -> tuple[Query, Reach]:
    try:
        words, found = FILTERS.split(printable(text)[:1000])
    except UsageError:
        words, found = printable(text), []  # Someone may well search for `--force`.
    given, zone = {flag.name: flag.value or "" for flag in found}, invocation.actor.zone
    asker, page = given.get("asker", "").lstrip("@"), given.get("page", "1")
    if not (page.isdecimal() and 1 <= int(page) <= 1000):
        raise UsageError("--page takes a number from 1, as in --page=2.")
    reach = await reach_of(invocation) if "everywhere" in given else Reach.only_here(invocation)
    asked = Query(
        text=words,
        scope=invocation.scope,
        other_scopes=frozenset(reach.names),
        asker=invocation.actor.name if asker.lower() == "me" else asker,
        since=_day("since", given["since"], zone) if "since" in given else None,
        until=_day("until", given["until"], zone) + timedelta(days=1) if "until" in given else None,
        format=choose("format", given["format"], tuple(FORMATS)) if "format" in given else "",
        outcome=choose("outcome", given["outcome"], OUTCOMES) if "outcome" in given else "",
        offset=(int(page) - 1) * size,
        limit=size + 1,  # One more than is shown tells whether there is another page.
    )
    return asked, reach


async def matches(invocation: Invocation, asked: Query) -> Sequence[DecisionRow]:
    return await invocation.services.database.run(index.find, asked)


async def search(invocation: Invocation, text: str) -> None:
    asked, reach = await query(invocation, text)
    rows, page = await matches(invocation, asked), asked.offset // PAGE + 1
    if not rows:
        await invocation.responder.tell(_nothing_found(invocation, text, reach))
        return
    following = f"{text} --page={page + 1}".strip() if len(rows) > PAGE else ""
    following = following.replace(f"--page={page} ", "")
    hints = [
        "Each id links to its verdict." if reach.names else "`show <id>` gives one in full.",
        f"--page={page + 1} gives more." if following else "",
        reach.doubt,
    ]
    title = f"Decisions matching “{clip(asked.text, 60)}”" if asked.text else "The latest decisions"
    title += f", page {page}" if page > 1 else ""
    card = results_card(title, rows[:PAGE], invocation.actor.zone, " ".join(filter(None, hints)), reach.names)
    await invocation.responder.tell(replace(card, buttons=(*card.buttons, *_button("More", following))))


def _nothing_found(invocation: Invocation, text: str, reach: Reach) -> Card:
    if reach.names:
        return notice(f"Nothing that you can read matches that. Try other words. {reach.doubt}".strip())
    said = (
        "Nothing decided here matches that. Try other words."
        if text
        else "Nothing has been decided here yet."
    )
    if "--" in text:
        said += f" The filters are {listed([f'--{name}' for name in FILTERS.valued])}."
    if invocation.scope is None or invocation.actor.outsider:
        return notice(said)
    wider = notice(f"{said} With --everywhere, it also looks in your other channels.")
    return replace(wider, buttons=_button("Search everywhere", f"--everywhere {text}".strip()))


def _button(label: str, search_text: str) -> tuple[Button, ...]:
    """A button's value is short, so a long search has to be typed again."""
    return (Button(label, "more", search_text),) if 0 < units(search_text) <= BUTTON_ROOM else ()


async def show(invocation: Invocation, text: str) -> None:
    decision = await find_decision(invocation, text)
    await invocation.responder.tell(verdict_card(decision, linked=True))
    if answer := answer_card(decision):
        await invocation.responder.tell(replace(answer, file=None), answer.file)


async def share(invocation: Invocation, press: Press) -> None:
    decision = await find_decision(invocation, press.value)
    outbox = await Outbox.open(invocation.services, decision.session)
    await outbox.post(f"share {press.event}", invocation.place, shared_card(decision, invocation.actor.name))


def _day(name: str, value: str, zone: str) -> datetime:
    try:
        day = date.fromisoformat(value)
    except ValueError:
        raise UsageError(f"--{name} takes a date, as in --{name}=2026-03-31.") from None
    return datetime.combine(max(date(1000, 1, 1), min(day, date(9000, 1, 1))), time(), zone_named(zone))
