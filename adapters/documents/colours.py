"""Notices colour that carries a meaning which the words do not."""

import colorsys
import re
from functools import lru_cache

RED_NUMBERS = "colour was not read, and numbers shown in red may be negative"
STATUS_COLOURS = "colour was not read, and cells shaded red, amber or green may show a status"
WHITE_TEXT = "it has white text that may be hidden, which was read as if shown"

_HEX = re.compile(r"#?(?:[\da-f]{2})?([\da-f]{6})", re.IGNORECASE)
_UNSIGNED_NUMBER = re.compile(r"[$€£¥]? ?\d[\d.,' \u00a0]*[%$€£kKmM]?")


class Colours:
    """Colours are given as RRGGBB or AARRGGBB. Any other spelling is passed over."""

    def __init__(self) -> None:
        self._red_number = self._white_text = False
        self._shades: set[str] = set()

    def see_text(self, colour: str, text: str) -> None:
        self._red_number |= is_red_number(colour, text)

    def see_text_on_white(self, colour: str, text: str) -> None:
        self._white_text |= colour.lower().endswith("ffffff") and bool(text.strip())

    def see_shading(self, colour: str) -> None:
        self._shades.add(_signal(colour))

    def clauses(self) -> tuple[str, ...]:
        # One such shade by itself is nearly always a house style.
        noticed = {
            RED_NUMBERS: self._red_number,
            STATUS_COLOURS: len(self._shades - {""}) > 1,
            WHITE_TEXT: self._white_text,
        }
        return tuple(clause for clause, seen in noticed.items() if seen)


def is_red_number(colour: str, text: str) -> bool:
    return _signal(colour) == "red" and is_unsigned_number(text)


def is_unsigned_number(text: str) -> bool:
    return bool(_UNSIGNED_NUMBER.fullmatch(text.strip()))


def hsv(colour: str) -> tuple[float, float, float]:
    """Its hue, saturation and brightness. An unknown spelling is taken as black."""
    found = _HEX.fullmatch(colour)
    return colorsys.rgb_to_hsv(*(byte / 255 for byte in bytes.fromhex(found[1]))) if found else (0, 0, 0)


@lru_cache
def _signal(colour: str) -> str:
    """The traffic light that the colour resembles, if any."""
    hue, saturation, brightness = hsv(colour)
    degrees = hue * 360
    if saturation < 0.12 or brightness < 0.4 or 165 < degrees < 340:
        return ""
    return "red" if degrees < 15 or degrees >= 340 else "amber" if degrees < 70 else "green"
