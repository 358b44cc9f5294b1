"""What seats say in a thread: their turns, and their answers to follow-ups."""

import zlib
from collections.abc import Iterable, Iterator, Sequence

from bot.decisions.debate import Debate, Exchange
from bot.engine.evidence import Citation
from bot.engine.follow_up import Answered, Asked
from bot.engine.verdict import Point, Speech
from bot.planning.plan import Plan
from bot.ports.cards import Button, Card, Keep, Line, Section, Span, Speaker, line
from bot.text import clip
from bot.times import day_in_words
from bot.views.parts import dotted, filled, labelled, section, see, source_of
from storage.rows import SessionRow

COLOURS = (0xD9534F, 0x4A7FD4, 0x3FA66B, 0xE0A030, 0x9B6BCC, 0x2BA8A8, 0xD96BA8, 0x8A8F98)
_USUAL = {"Skeptic": 0, "Architect": 1, "User Advocate": 2, "Pragmatist": 3}

FOUND_POST = "facts/found"
_ON_THE_POINT = {
    "none": "",
    "weighed": "The table had weighed this point.",
    "new": "This point is new, but would not change the advice.",
    "decisive": "This point is new, and could change the advice. The verdict is marked as challenged.",
}


def reply_cards(debate: Debate) -> dict[str, Card]:
    """Return the replies that come before a verdict, by the names of their posts."""
    found = found_card(debate.plan, debate.id)
    speeches = {speech.key: speech_card(speech, debate.id) for speech in debate.verdict.record}
    return {FOUND_POST: found, **speeches} if found else speeches


def found_card(plan: Plan, session_id: str) -> Card | None:
    """Return the reply that lists what the chair found, or None if it found nothing."""
    if not plan.search.found:
        return None
    closing = [line(" ".join(plan.search.report)), line(dotted("AI", f"#{session_id}"))]
    facts = section(map(fact_line, plan.search.found), "The chair found", Keep.ALWAYS)
    return Card(
        sections=(facts, section(closing, keep=Keep.ALWAYS, small=True)),
        speaker=speaker(plan.agenda.chair.name),
    )


def fact_line(fact: Citation) -> Line:
    return (
        line(f"“{fact.words}” ", *source_of(fact), kind="quote")
        if fact.words
        else line(*source_of(fact), kind="bullet")
    )


def speech_card(speech: Speech, session_id: str, *, whole: bool = False) -> Card:
    """Show a speech in the thread or, with `whole`, in the full record."""
    sections = filled(
        section(
            [line(Span(speech.stance, "bold")), *point_lines(speech.points, whole=whole)], keep=Keep.ALWAYS
        ),
        section(
            [] if whole else [line(dotted(speech.round, "AI", f"#{session_id}"))],
            keep=Keep.ALWAYS,
            small=True,
        ),
    )
    return Card(sections=sections, speaker=speaker(speech.speaker))


def speaker(name: str) -> Speaker:
    return Speaker(name, COLOURS[_USUAL.get(name, zlib.crc32(name.encode())) % len(COLOURS)])


def point_lines(points: Iterable[Point], *, whole: bool = False, repeating: bool = False) -> Iterator[Line]:
    """Show points. With `whole`, for the full record, they have their asides and all their quotations.

    In the thread, the passage that failed a claim is quoted, and so is one other passage. Unless `repeating`, that is
    one that readers have not seen.
    """
    quoted = False
    for point in (point for point in points if whole or point.text):
        citation, text = point.citation, f"{point.text} {point.aside}".strip() if whole else point.text
        is_the_one = citation and not quoted and (repeating or not _seen(citation))
        quotes = citation and citation.words and (whole or point.failed or is_the_one)
        pointer = [] if quotes else see(citation)
        yield labelled(point.label, text, *pointer) if point.label else line(text, *pointer, kind="bullet")
        yield from working_lines([point.working] if point.working else [])
        if citation and quotes:
            quoted = True
            yield line(f"“{citation.words}” ", *source_of(citation, whole=whole), kind="quote")


def _seen(citation: Citation) -> bool:
    """Whether readers have the words above them: in the discussion, or in the chair's list of what it found."""
    return citation.origin.found or citation.origin.kind in ("message", "question")


def working_lines(equations: Sequence[str]) -> list[Line]:
    return [line(Span(f"Worked out by code: {'; '.join(equations)}", "italic"))] if equations else []


def follow_up_terms(row: SessionRow, asked: Asked, providers: Line) -> list[Section]:
    to = labelled(f"{row.asker_name} asks {asked.seat.name}", clip(asked.text, 1000))
    return [section([to, providers], keep=Keep.ALWAYS)]


def follow_up_card(exchange: Exchange) -> Card:
    """Show a follow-up's answer, under the name of the seat that gave it."""
    asked, answered = exchange.asked, exchange.answered
    signature = dotted(f"Follow-up for {exchange.session.asker_name}", "AI", f"#{asked.session_id}")
    sections = filled(
        section(answered_lines(answered), keep=Keep.ALWAYS),
        section([line(signature)], keep=Keep.ALWAYS, small=True),
    )
    buttons = (Button("Reconvene", "again", asked.session_id),) if answered.point == "decisive" else ()
    return Card(sections=sections, buttons=buttons, speaker=speaker(asked.seat.name))


def answered_lines(answered: Answered, *, whole: bool = False) -> Iterator[Line]:
    yield line(Span("" if answered.in_record else "The record has no answer to this.", "bold"))
    yield from map(line, answered.paragraphs)
    yield from point_lines(answered.points, whole=whole, repeating=True)
    yield line(Span(_ON_THE_POINT[answered.point], "bold"))
    if answered.evidence_expired:
        yield line(Span("The evidence has expired, so this is from the record alone.", "italic"))


def exchange_sections(debate: Debate) -> Iterator[Section]:
    for each in debate.exchanges:
        asked = labelled(f"{each.session.asker_name or 'Someone'} asked", each.asked.text)
        title = f"Follow-up to {each.asked.seat.name}, {day_in_words(each.session.created_at)}"
        yield section([asked, *answered_lines(each.answered, whole=True)], title)
