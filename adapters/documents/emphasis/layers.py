"""Text that lies under a box or a picture. Only its frame is known, and not where each word falls in it."""

from collections.abc import Sequence
from typing import NamedTuple

from adapters.documents.pdf.geometry import Box

MAX_LAYERS = 300  # Each is compared with all the others.
TALLEST_PATCH = 60  # points


class Layer(NamedTuple):
    box: Box
    """In points."""
    fill: str
    """Nothing, if what is under it shows through."""
    has_text: bool


def covers_text(layers: Sequence[Layer]) -> bool:
    """The layers are in the order of drawing."""
    layers = layers[-MAX_LAYERS:]
    return any(
        _covers(upper, lower.box)
        for number, upper in enumerate(layers)
        if upper.fill
        for lower in layers[:number]
        if lower.has_text
    )


def fill_under(box: Box, lower: Sequence[Layer]) -> str:
    """Nothing, if the page shows there."""
    return next(
        (each.fill for each in reversed(lower[-MAX_LAYERS:]) if each.fill and each.box.holds(box)), ""
    )


def _covers(upper: Layer, frame: Box) -> bool:
    """It hides most of the frame with its first lines, or is a patch inside it, such as would hide a few words."""
    box = upper.box
    shared = max(0, box.overlap(frame)) * max(0, min(box.top, frame.top) - max(box.bottom, frame.bottom))
    is_patch = 6 < box.height < min(TALLEST_PATCH, box.width / 1.5)
    hides_most = shared > 0.6 * frame.width * frame.height and box.top > frame.top - frame.height / 5
    return hides_most or (is_patch and shared > 0.6 * box.width * box.height)
