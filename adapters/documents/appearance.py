"""What becomes of text because of its colour and size, in the same way for every format.

Only the text's own colour, size and fill are looked at. A colour is RRGGBB or AARRGGBB, or else it is unknown.
"""

import colorsys
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from adapters.documents import marks
from adapters.documents.omissions import Omissions

FORMATTING = (
    "some of its formatting, such as colour, conditional formatting, shapes or layout, was not read "
    "and may mark, move or hide text"
)
WHITE, BLACK, UNKNOWN = "ffffff", "000000", "unknown"
FAINTEST = 20  # the least difference in a colour channel that can be seen, out of 255
SMALLEST_PRINT, SMALLEST_TITLE = 3.5, 14  # points

_HEX = re.compile(r"#?(?:[\da-f]{2})?([\da-f]{6})", re.IGNORECASE)
_DOUBT = "[may be invisible: "
_ANOTHER_DOUBT = re.compile(rf"\]( *){re.escape(_DOUBT)}")
_STYLE = "(?:blue|purple|pink|gr[ae]y|shaded|shading|underlined)"
_LEGEND = re.compile(
    rf"\b(?:(?:shown|marked|highlighted|shaded|rows|cells|items|figures) in {_STYLE}\b"
    rf"|{_STYLE} (?:\w{{1,12}} )?(?:=|(?:mean|indicate|denote)s?\b)|(?:shaded|underlined) \w{{1,12}} are\b)"
)


class Look(NamedTuple):
    ink: str = ""
    """Nothing, if the program picks one that shows."""
    fill: str = ""
    """That of the text itself, or of its cell or box. With none, the page is taken to be white."""
    size: float = 0
    """In points, or 0 if it is not known."""
    highlighted: bool = False
    is_heading: bool = False


def as_seen(text: str, look: Look, omissions: Omissions) -> str:
    """Mark text that is tiny or the colour of its fill, and report a highlight or a traffic-light colour."""
    if not text.strip():
        return text
    if (look.highlighted or status(look.ink)) and not look.is_heading and look.size < SMALLEST_TITLE:
        omissions.add(FORMATTING)
    gaps = [abs(a - b) for a, b in zip(channels(look.ink), channels(look.fill or WHITE), strict=False)]
    is_faint = bool(gaps) and max(gaps) < FAINTEST
    return marks.enclosed(text, _DOUBT, "]") if is_faint or 0 < look.size < SMALLEST_PRINT else text


def join_doubts(text: str) -> str:
    """Make one mark of those that touch, as a word or a number may be stored in pieces."""
    return _ANOTHER_DOUBT.sub(r"\1", text) if _DOUBT in text else text


def has_a_legend(texts: Iterable[str]) -> bool:
    """Whether it says what its formatting means, as in "Late items are shown in blue". Only English is known."""
    return any(_LEGEND.search(text.lower()) for text in texts)


@lru_cache
def status(colour: str) -> str:
    """The traffic light that the colour resembles, if any."""
    turn, saturation, brightness = colorsys.rgb_to_hsv(*(each / 255 for each in channels(colour) or bytes(3)))
    degrees = turn * 360
    if saturation < 0.08 or brightness < 0.4 or 165 < degrees < 340:
        return ""
    if 15 <= degrees < 70:  # A dull one is tan or brown.
        return "amber" if brightness > (0.7 if saturation > 0.6 else 0.88) else ""
    return "green" if 70 <= degrees <= 165 else "red"


def channels(colour: str) -> bytes:
    """Red, green and blue, or nothing for an unknown colour."""
    found = _HEX.fullmatch(colour)
    return bytes.fromhex(found[1]) if found else b""
