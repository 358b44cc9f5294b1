"""Tells emphasis from house style, in the same way for every format."""

import re
from collections import defaultdict
from collections.abc import Iterable

from adapters.documents.colours import as_ink, as_shade, blends, hue, status
from adapters.documents.emphasis import clauses, tables
from adapters.documents.emphasis.looks import BODY, EXEMPT, Row, Shape, Span

SMALLEST_PRINT = 3.5  # points
BARS_IN_A_CHART = 3  # Fewer empty rectangles than this are ornaments.

_ADDRESS = re.compile(r"https?://|www\.|\w@\w")
_UNSIGNED_NUMBER = re.compile(r"[$€£¥]? ?\d[\d.,' \u00a0]*[%$€£kKmM]?")


class Emphasis:
    """It is shown all that is in a file, and then gives the clauses for the card."""

    def __init__(self) -> None:
        self._noticed: set[str] = set()
        self._cell_statuses: set[str] = set()
        self._heading_hues: defaultdict[str, set[str]] = defaultdict(set)

    def notice(self, clause: str, when: object = True) -> None:
        if when:
            self._noticed.add(clause)

    def see_text(self, spans: Iterable[Span]) -> None:
        """Text that is read together. A colour that all of it has sets nothing apart."""
        inks = set()
        for span in spans:
            if not span.text.strip(" _\t\n\u00a0"):  # A blank to fill in.
                continue
            self.notice(clauses.HIGHLIGHTING, span.highlighted)
            red_number = status(span.colour) == "red" and _UNSIGNED_NUMBER.fullmatch(span.text.strip())
            self.notice(clauses.RED_NUMBERS, red_number)
            # A web or mail address is often made to look like a link without being one.
            if span.role == EXEMPT or ((span.underlined or span.colour) and _ADDRESS.search(span.text)):
                continue
            if span.role == BODY:
                self.notice(clauses.UNDERLINING, span.underlined)
                inks |= set() if red_number else {as_ink(span.colour)}
            elif any(map(str.isalpha, span.text)):  # A heading's number may have a colour of its own.
                self._heading_hues[span.role].add(hue(span.colour))
        self.notice(clauses.TEXT_COLOURS, len(inks) > 1)

    def see_visibility(self, spans: Iterable[Span], behind: str) -> None:
        """`behind` is the colour of their cell, shape or page."""
        for span in spans:
            if 0 < span.size < SMALLEST_PRINT or blends(span.colour, span.backdrop or behind):
                self.notice(clauses.INVISIBLE_TEXT, any(map(str.isalnum, span.text)))

    def see_tabs(self, colours: Iterable[str]) -> None:
        """Those of a workbook's visible sheets, with nothing for a plain tab."""
        self.notice(clauses.TAB_COLOURS, len(set(map(status, colours))) > 1)

    def see_backdrops(self, shades: Iterable[str]) -> None:
        """What is behind each stretch of prose. A panel in a colour that is no status is house style."""
        seen = set(map(hue, shades))
        self.notice(clauses.SHADING, len(seen) > 1 and any(map(status, seen)))

    def see_table(self, rows: Iterable[Row], *, bold_is_read: bool = True) -> None:
        labels, body = tables.labels_and_body(rows)
        self._cell_statuses |= {status(cell.shade) for row in labels + body for cell in row} - {""}
        self.see_text(span._replace(role=EXEMPT) for row in labels for cell in row for span in cell.spans)
        self.see_text(span for row in body for cell in row for span in cell.spans)
        self.notice(clauses.SHADING, any(map(tables.has_an_odd_label, labels)))
        if not tables.is_evenly_shaded(body):
            self.notice(clauses.SHADING)
        elif not bold_is_read and tables.has_odd_bold_cells(body):
            self.notice(clauses.BOLD_CELLS)

    def see_shapes(self, shapes: Iterable[Shape]) -> None:
        """The shapes of one slide, sheet or document."""
        shades, bars = set(), 0
        for shape in shapes:
            if shape.has_text:
                shades.add(shape.shade)
            elif shape.is_rectangle and shape.shade and not status(shape.shade):
                bars += 1
            else:
                self.notice(clauses.DRAWN_MARKS)
        self.notice(clauses.SHADING, len({as_shade(shade) for shade in shades if shade}) > 1)
        self.see_backdrops(shades)
        self.notice(clauses.DRAWN_MARKS, bars >= BARS_IN_A_CHART)

    def clauses(self) -> tuple[str, ...]:
        noticed = self._noticed | ({clauses.TEXT_COLOURS} if self._has_an_odd_heading() else set())
        if len(self._cell_statuses) > 1:  # This says more than SHADING does.
            noticed = noticed - {clauses.SHADING} | {clauses.STATUS_COLOURS}
        return tuple(clause for clause in clauses.IN_ORDER if clause in noticed)

    def _has_an_odd_heading(self) -> bool:
        """One that differs from the others of its kind, or a red one where other kinds are not red."""
        reds = {status(each) == "red" for hues in self._heading_hues.values() for each in hues}
        return len(reds) > 1 or any(len(hues) > 1 for hues in self._heading_hues.values())
