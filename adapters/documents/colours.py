"""How a colour looks to a person. It is given as RRGGBB or AARRGGBB, or by its place in a theme, as "accent2"."""

import colorsys
import re
from functools import lru_cache
from typing import Literal

WHITE, GREY, BLACK = "ffffff", "808080", "000000"
UNKNOWN = "unknown"  # As of a picture or a gradient.
FAINTEST_CONTRAST = 20  # of 255, in any channel

_HEX = re.compile(r"#?(?:[\da-f]{2})?([\da-f]{6})", re.IGNORECASE)
_IN_A_THEME = ("accent", "palette")


@lru_cache
def hue(colour: str) -> str:
    """The colour in one spelling, or nothing if it looks black, white or grey."""
    if colour.startswith(_IN_A_THEME):
        return colour
    _, saturation, brightness = _hsv(colour)
    faintest = 0.07 if brightness > 0.8 else 0.25  # A tint shows more on a pale colour than on a dark one.
    return colour[-6:].lower() if saturation * brightness > faintest else ""


@lru_cache
def as_shade(colour: str) -> str:
    """What stands out from a white page behind text: a hue, or a grey that is more than faint."""
    return hue(colour) or (GREY if _HEX.fullmatch(colour) and _hsv(colour)[2] < 0.88 else "")


@lru_cache
def as_ink(colour: str) -> str:
    """What stands out from black text: a hue, or the grey of something that is greyed out."""
    return hue(colour) or (GREY if 0.48 < _hsv(colour)[2] < 0.87 else "")


@lru_cache
def status(colour: str) -> Literal["red", "amber", "green", ""]:
    """The traffic light that the colour resembles, if any."""
    turn, saturation, brightness = _hsv(colour)
    degrees = turn * 360
    if saturation < 0.12 or brightness < 0.4 or 165 < degrees < 340:
        return ""
    return "red" if degrees < 15 or degrees >= 340 else "amber" if degrees < 70 else "green"


@lru_cache
def blends(ink: str, shade: str) -> bool:
    """Whether text in one colour cannot be made out on the other."""
    first, second = _HEX.fullmatch(ink), _HEX.fullmatch(shade)
    if not (first and second):
        return ink == shade and ink not in ("", "auto", UNKNOWN)
    channels = zip(bytes.fromhex(first[1]), bytes.fromhex(second[1]), strict=True)
    return all(abs(one - other) < FAINTEST_CONTRAST for one, other in channels)


def is_white(colour: str) -> bool:
    return colour.lower().endswith(WHITE)


def is_pale(colour: str) -> bool:
    return _hsv(colour)[1] < 0.3


def grey(brightness: float) -> str:
    """From 0 for black to 1 for white."""
    return f"{round(255 * min(1, max(0, brightness))):02x}" * 3


def on_white(red: int, green: int, blue: int, opacity: float = 1) -> str:
    """The channels are of 255, and the opacity of 1."""
    seen = (255 - (255 - channel) * opacity for channel in (red, green, blue))
    return "".join(f"{round(min(255, max(0, channel))):02x}" for channel in seen)


def _hsv(colour: str) -> tuple[float, float, float]:
    """Its hue, saturation and brightness. An unknown spelling is taken as black."""
    found = _HEX.fullmatch(colour)
    return colorsys.rgb_to_hsv(*(byte / 255 for byte in bytes.fromhex(found[1]))) if found else (0, 0, 0)
