"""The replies that follow a verdict: the full answer, and the objections that it had no room for."""

from collections.abc import Sequence
from dataclasses import replace

from bot.decisions.debate import Debate
from bot.ports.cards import Card, File, Keep, Line, line
from bot.views.markdown import page
from bot.views.parts import dotted, filled, section
from bot.views.votes import objection_line

LONGEST, MOST_SECTIONS = 2800, 10  # What both platforms show whole in one message.


def answer_card(debate: Debate) -> Card | None:
    return _uncut_card("Full answer", [line(paragraph) for paragraph in debate.verdict.answer], debate)


def objections_card(debate: Debate) -> Card | None:
    lines = list(map(objection_line, debate.verdict.objections))
    return _uncut_card("Other objections that still stand", lines, debate)


def without_file(card: Card) -> Card:
    """Replace a card's file by a pointer to the full record, for a place that refuses files."""
    pointer = section([line("The rest could not be attached here. The verdict's full record has it.")])
    return replace(card, sections=(*card.sections[:-2], pointer, card.sections[-1]), file=None)


def _uncut_card(title: str, paragraphs: Sequence[Line], debate: Debate) -> Card | None:
    """Build a card that loses none of the paragraphs.

    If they are too long for a message, they are attached as a file.
    """
    if not paragraphs:
        return None
    signature = section([line(dotted("AI", f"#{debate.id}"))], keep=Keep.ALWAYS, small=True)
    if sum(len(each.text) for each in paragraphs) <= LONGEST and len(paragraphs) <= MOST_SECTIONS:
        return Card(title, (*(section([each], keep=Keep.ALWAYS) for each in paragraphs), signature))
    file = File(f"{debate.id}-{title.lower().replace(' ', '-')}.md", page(title, paragraphs).encode())
    opening = section(paragraphs[:1] if len(paragraphs[0].text) <= LONGEST else [])
    return Card(
        title, filled(opening, section([line("The whole of it is in the file.")]), signature), file=file
    )
