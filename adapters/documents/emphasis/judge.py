"""Tells emphasis from house style, in the same way for every format."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from adapters.documents.colours import STATUS_COLOURS, hsv, is_red_number

HIGHLIGHTING = "highlighting was not read, and may mark a choice"
UNDERLINING = "underlining was not read, and may mark a choice or an insertion"
TEXT_COLOURS = "the colour of text was not read, and may set some of it apart"
SHADING = "the shading of cells or shapes was not read, and may set some of them apart"
ARRANGEMENT = "arrows and the positions of shapes were not read, so a diagram may lose its order or grouping"

MAX_TITLE_ROWS = 4  # Above a table's header.
_THEME_COLOUR = re.compile(r"(accent|palette)\d+")
_ADDRESS = re.compile(r"https?://|www\.|\w@\w")


class Span(NamedTuple):
    """A stretch of text. A colour is RRGGBB, AARRGGBB, or a place in a palette such as "accent2"."""

    text: str
    colour: str = ""
    underlined: bool = False
    highlighted: bool = False
    bold: bool = False
    decorative: bool = False
    """It is a link, a heading or the like, whose colour and underline say only that."""


class Cell(NamedTuple):
    shade: str
    spans: Sequence[Span]


class Emphasis:
    def __init__(self) -> None:
        self._noticed: set[str] = set()

    def see_text(self, spans: Iterable[Span]) -> None:
        """Text that is read together. A colour that all of it has sets nothing apart."""
        colours = set()
        for span in spans:
            if not span.text.strip(" _\t\n\u00a0"):  # A blank to fill in.
                continue
            if span.highlighted:
                self._noticed.add(HIGHLIGHTING)
            if span.decorative or ((span.underlined or span.colour) and is_address(span.text)):
                continue
            if span.underlined:
                self._noticed.add(UNDERLINING)
            if not is_red_number(span.colour, span.text):  # That has a clause of its own.
                colours.add("grey" if _is_greyed_out(span.colour) else hue(span.colour))
        if len(colours) > 1:
            self._noticed.add(TEXT_COLOURS)

    def see_table(self, rows: Iterable[Sequence[Cell]]) -> None:
        used = [row for row in rows if any(cell.spans or hue(cell.shade) for cell in row)]
        top = used[: MAX_TITLE_ROWS + 1]
        header = next((n for n, row in enumerate(top) if sum(bool(cell.spans) for cell in row) > 1), 0)
        body = []
        for number, row in enumerate(used):
            if number > header and not _is_subheading(row):
                body.append(row)
            else:
                self.see_text(span._replace(decorative=True) for cell in row for span in cell.spans)
        self.see_text(span for row in body for cell in row for span in cell.spans)
        if not _is_evenly_shaded(body):
            self._noticed.add(SHADING)

    def see_shapes(self, shades: Iterable[str]) -> None:
        if len(set(map(hue, shades))) > 1:
            self._noticed.add(SHADING)

    def see_diagram(self) -> None:
        self._noticed.add(ARRANGEMENT)

    def clauses(self, already_named: Sequence[str]) -> tuple[str, ...]:
        noticed = self._noticed - {SHADING} if STATUS_COLOURS in already_named else self._noticed
        order = (HIGHLIGHTING, UNDERLINING, TEXT_COLOURS, SHADING, ARRANGEMENT)
        return tuple(clause for clause in order if clause in noticed)


def is_address(text: str) -> bool:
    """A web or mail address is often made to look like a link without being one."""
    return bool(_ADDRESS.search(text))


@lru_cache
def hue(colour: str) -> str:
    """The colour in one spelling, or nothing if it looks black, white or grey."""
    if _THEME_COLOUR.fullmatch(colour):
        return colour
    _, saturation, brightness = hsv(colour)
    faintest = 0.07 if brightness > 0.8 else 0.25  # A tint shows more on a pale colour than on a dark one.
    return colour[-6:].lower() if saturation * brightness > faintest else ""


@lru_cache
def _is_greyed_out(colour: str) -> bool:
    return not hue(colour) and 0.55 < hsv(colour)[2] < 0.85


def _is_subheading(row: Sequence[Cell]) -> bool:
    """Bold words with no figures."""
    spans = [span for cell in row for span in cell.spans]
    return bool(spans) and all(span.bold and any(map(str.isalpha, span.text)) for span in spans)


def _is_evenly_shaded(rows: Sequence[Sequence[Cell]]) -> bool:
    """All alike, or in pale bands. The first column may have a shade of its own, as it holds the labels."""
    if any(len({hue(cell.shade) for cell in row[1:]}) > 1 for row in rows):
        return False
    shades = [{hue(cell.shade) for cell in row} for row in rows]
    if all(each == shades[0] for each in shades):
        return True
    # One shaded row among two or three is no pattern.
    return (
        sum(map(any, shades)) > 1
        and all(each == shades[number % 2] for number, each in enumerate(shades))
        and all(hsv(shade)[1] < 0.3 for shade in shades[0] | shades[1])
    )
