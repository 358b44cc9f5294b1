"""`search`, `show` and sharing."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from bot.commands.invocation import Invocation
from bot.commands.lookup import Reach, debate_behind, find_decision, open_decision, reach_of
from bot.decisions import reading
from bot.decisions.decision import OUTCOMES
from bot.durable.outbox import Outbox
from bot.engine.formats import FORMAT_NAMES
from bot.errors import UsageError
from bot.planning.grammar import Grammar, choose
from bot.ports.actions import Press
from bot.ports.cards import Button, Card, Keep, line, notice, units
from bot.ports.chat import TERMINAL, Actor, refuse_to_repeat_history
from bot.text import clip, listed, printable
from bot.times import zone_named
from bot.views.after_verdict import answer_card
from bot.views.decisions import SHARE_POST, decision_card, results_card, shared_card
from bot.views.parts import section
from bot.views.verdict import verdict_card
from storage.search import Query

PAGE = 5
BUTTON_ROOM = 60
FILTERS = Grammar(switches=("everywhere",), valued=("asker", "since", "until", "format", "outcome", "page"))


@dataclass(frozen=True)
class Filters:
    """A search's filters, as they were typed. An empty one is not applied."""

    asker: str = ""
    since: str = ""
    until: str = ""
    format: str = ""
    outcome: str = ""
    page: str = "1"


def query_for(actor: Actor, words: str, filters: Filters, size: int = PAGE) -> Query:
    if not (filters.page.isdecimal() and 1 <= int(filters.page[:5]) <= 1000):
        raise UsageError("--page takes a number from 1, as in --page=2.")
    asker = filters.asker.lstrip("@")
    return Query(
        text=printable(words),
        asker=actor.name if asker.lower() == "me" else asker,
        since=_day("since", filters.since, actor.zone) if filters.since else None,
        until=_day("until", filters.until, actor.zone) + timedelta(days=1) if filters.until else None,
        format=choose("format", filters.format, FORMAT_NAMES) if filters.format else "",
        outcome=choose("outcome", filters.outcome, OUTCOMES) if filters.outcome else "",
        offset=(int(filters.page) - 1) * size,
        limit=size + 1,  # One more than is shown tells whether there is another page.
    )


async def search(invocation: Invocation, text: str) -> None:
    """Handle `search` in chat, where the filters are typed among the words."""
    try:
        words, flags = FILTERS.split(printable(text)[:1000])
    except UsageError:
        words, flags = text, []  # Someone may well search for `--force`.
    given = {flag.name: flag.value or "" for flag in flags}
    everywhere = given.pop("everywhere", None) is not None
    if empty := [name for name, value in given.items() if not value]:
        raise UsageError(f"--{empty[0]} needs a value, after an equals sign.")
    query = query_for(invocation.actor, words, Filters(**given))
    await show_results(
        invocation, await reach_of(invocation) if everywhere else Reach(invocation.log_reader), query, text
    )


async def show_results(invocation: Invocation, reach: Reach, query: Query, typed: str) -> None:
    """Run a search and show a page of results. `typed` is the search as typed, for the buttons to repeat."""
    rows = await invocation.services.database.run(reading.search, reach.reader, query)
    if not rows:
        await invocation.responder.tell(_nothing_found(invocation, typed, reach))
        return
    page = query.offset // PAGE + 1
    following = f"{typed} --page={page + 1}".strip() if len(rows) > PAGE else ""
    following = following.replace(f"--page={page} ", "")
    hints = [
        "`show <id>` gives one in full.",
        f"--page={page + 1} gives more." if following else "",
        reach.doubt,
    ]
    title = f"Decisions matching “{clip(query.text, 60)}”" if query.text else "The latest decisions"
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
    if invocation.actor.operator or invocation.actor.outsider:
        return notice(said)
    wider = notice(f"{said} With --everywhere, it also looks in your other channels.")
    return replace(wider, buttons=_button("Search everywhere", f"--everywhere {text}".strip()))


def _button(label: str, search_text: str) -> tuple[Button, ...]:
    """Return a button that repeats a search, or none if the search is too long for a button's value."""
    return (Button(label, "more", search_text),) if 0 < units(search_text) <= BUTTON_ROOM else ()


async def show(invocation: Invocation, text: str) -> None:
    decision, elsewhere = await open_decision(invocation, text)
    debate = await debate_behind(invocation, decision)
    in_terminal = invocation.place.platform == TERMINAL  # It has room for any text, and shows no files.
    card = verdict_card(debate, linked=True) if debate else decision_card(decision, whole=in_terminal)
    if elsewhere:  # The other buttons change the decision, or post in its channel.
        where = section([line(f"From {elsewhere}, where it can be changed.")], keep=Keep.ALWAYS, small=True)
        buttons = tuple(each for each in card.buttons if each.action == "record")
        card = replace(card, sections=(*card.sections, where), buttons=buttons)
    await invocation.responder.tell(replace(card, file=None), card.file)
    if debate and (answer := answer_card(debate)):
        await invocation.responder.tell(replace(answer, file=None), answer.file)


async def share(invocation: Invocation, press: Press) -> None:
    decision = await find_decision(invocation, press.value)
    outbox, name = await Outbox.about(invocation.services, decision.id), f"{SHARE_POST} {press.event}"
    await refuse_to_repeat_history(outbox.chat, invocation.place)
    await outbox.mark_as_naming(name, invocation.actor.id)
    await outbox.post(name, invocation.place, shared_card(decision, invocation.actor.name))


def _day(name: str, value: str, zone: str) -> datetime:
    try:
        day = date.fromisoformat(value)
    except ValueError:
        raise UsageError(f"--{name} takes a date, as in --{name}=2026-03-31.") from None
    return datetime.combine(max(date(1000, 1, 1), min(day, date(9000, 1, 1))), time(), zone_named(zone))
