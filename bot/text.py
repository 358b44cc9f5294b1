"""Making text safe and short enough to show, and the phrases that every layer needs."""

import re
from collections.abc import Sequence

_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")


def printable(text: str) -> str:
    """Text without the control and direction marks that could hide or reorder what a reader sees."""
    return _UNPRINTABLE.sub("", text)


def clip(text: str, width: int) -> str:
    """One line of at most `width` characters, ending at a word where it can."""
    text = " ".join(printable(text).split())
    return text if len(text) <= width else text[:width].rsplit(" ", 1)[0][: width - 1] + "…"


def count_of(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
