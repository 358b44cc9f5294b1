"""A seat's threaded reply."""

import zlib
from collections.abc import Iterable, Iterator

from bot.engine.verdict import Point, Speech
from bot.ports.cards import Card, Keep, Line, Span, Speaker, line
from bot.views.parts import dotted, filled, labelled, section, see, source_of

COLOURS = (0xD9534F, 0x4A7FD4, 0x3FA66B, 0xE0A030, 0x9B6BCC, 0x2BA8A8, 0xD96BA8, 0x8A8F98)
_USUAL = {"Skeptic": 0, "Architect": 1, "User Advocate": 2, "Pragmatist": 3}


def speech_card(speech: Speech, session_id: str, *, whole: bool = False) -> Card:
    """In the thread a reply shows one quotation. The full record shows the `whole` turn."""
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


def point_lines(points: Iterable[Point], *, whole: bool = False) -> Iterator[Line]:
    quoted = False
    for point in (point for point in points if whole or point.text):
        citation, text = point.citation, f"{point.text} {point.aside}".strip() if whole else point.text
        quotes = citation and citation.words and (whole or not quoted)
        pointer = [] if quotes else see(citation)
        yield labelled(point.label, text, *pointer) if point.label else line(text, *pointer, kind="bullet")
        if citation and quotes:
            quoted = True
            yield line(f"“{citation.words}” ", *source_of(citation, whole=whole), kind="quote")
