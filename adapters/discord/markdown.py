"""A card's lines in Discord's markdown, with their text kept literal."""

import re
from functools import lru_cache
from itertools import groupby
from urllib.parse import quote

from bot.ports.cards import Line, Section, Span, line

ZERO_WIDTH_SPACE = "\u200b"

_ACTIVE = re.compile(
    r"""
      [\\*_~`|\[\]<>@]                    # styles, masked links, mentions, timestamps
    | :(?=/|[\w+-]+:)                     # bare links, emoji names
    | (?<=discord)\.(?=gg|com) | (?<=discordapp)\. | (?<=www)\.   # links that need no scheme
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NUMBERED = re.compile(r"^(\d+)\.(?= |$)")
_LINE_MARKS = ("#", "+", "-")  # headings, lists, small print
_MARKS = {"plain": "", "bold": "**", "italic": "*", "code": "`"}


def one_line(text: str) -> str:
    """Return the text without line breaks, and without the lone surrogates that Discord refuses."""
    return " ".join(text.encode(errors="replace").decode().split())


def escape(text: str) -> str:
    text = _ACTIVE.sub(_escaped, one_line(text))
    return "\\" + text if text.startswith(_LINE_MARKS) else _NUMBERED.sub(r"\1\\.", text)


def section(part: Section) -> str:
    lines = (line(Span(part.title, "bold")), *part.lines)
    shown = filter(None, (_line(each, part.small) for each in lines))
    # The gap after a quotation keeps a seat's next words from being drawn as part of it.
    return "\n".join(text + "\n" if text.startswith("> ") else text for text in shown).rstrip("\n")


@lru_cache(maxsize=128)  # Fitting a card to Discord's limits renders each of its lines several times.
def _line(whole: Line, small: bool) -> str:
    text = ""
    showable = (_showable(span) for span in whole.spans if span.text)
    # Escape adjacent spans of the same style together, so that two harmless halves cannot form a link.
    for (style, url), spans in groupby(showable, lambda span: (span.style, span.url)):
        piece = _span(Span("".join(span.text for span in spans), style, url))
        marks_touch = text.endswith(("*", "`")) and piece.startswith(text[-1])
        text += ZERO_WIDTH_SPACE + piece if marks_touch else piece
    if not (text := one_line(text)):
        return ""
    quoted, bullet = "> " * (whole.kind == "quote"), "• " * (whole.kind == "bullet")
    return quoted + "-# " * small + bullet + text


def _showable(span: Span) -> Span:
    url = span.url if span.url.startswith(("https://", "http://")) else ""
    # Escapes do not work inside code, so code that could close its own backticks or link is shown plain.
    unsafe = span.style == "code" and (url or "`" in span.text)
    return Span(span.text, "plain" if unsafe else span.style, url)


def _span(span: Span) -> str:
    if not (words := one_line(span.text)):
        return " "
    mark = _MARKS[span.style]
    if span.url:
        words = _linked(words, span.url)
    elif span.style != "code":
        words = escape(words)
    text = mark + words + mark
    # A mark takes effect only where it touches a word, so the spaces stay outside.
    return " " * span.text[0].isspace() + text + " " * span.text[-1].isspace()


def _linked(words: str, url: str) -> str:
    """Render words as a link.

    Backslash escapes do not work in a link's label. So the label is the longest stretch of the words that
    needs no escape, and the rest is escaped and placed around the link.
    """
    stretches = re.split(r"(\\.)", _ACTIVE.sub(_escaped, words))
    longest = max(range(0, len(stretches), 2), key=lambda index: len(stretches[index].strip()))
    if label := stretches[longest].strip():
        # Angle brackets stop the link from unfurling.
        link = f"[{label}](<{quote(url, safe='%/:?#&=+,;@!$', errors='replace')}>)"
        stretches[longest] = stretches[longest].replace(label, link, 1)
    # What is left outside the link must not join the words around it to make markup.
    before = "" if longest == 0 and label else ZERO_WIDTH_SPACE
    after = "" if longest == len(stretches) - 1 else ZERO_WIDTH_SPACE
    return before + "".join(stretches) + after


def _escaped(found: re.Match[str]) -> str:
    return "\\" + found[0]
