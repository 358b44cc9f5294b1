"""How text, cells and shapes look, in the same terms for every format."""

from collections.abc import Sequence
from typing import NamedTuple

BODY = ""
EXEMPT = "exempt"  # The role of a link, a label or the like, whose colour and underline say only what it is.


class Span(NamedTuple):
    """A stretch of text."""

    text: str
    colour: str = ""
    underlined: bool = False
    highlighted: bool = False
    bold: bool = False
    role: str = BODY
    """`BODY`, `EXEMPT`, or a name for its kind of heading, with which alone its colour is compared."""
    size: float = 0
    """In points, or 0 if it is not known."""
    backdrop: str = ""
    """Its own highlight or shade."""


class Cell(NamedTuple):
    shade: str
    spans: Sequence[Span]

    @property
    def text(self) -> str:
        return " ".join(span.text for span in self.spans)

    @property
    def bold(self) -> bool:
        return all(span.bold for span in self.spans)


Row = Sequence[Cell]


class Shape(NamedTuple):
    shade: str
    """Nothing, if it is only an outline."""
    has_text: bool
    is_rectangle: bool
