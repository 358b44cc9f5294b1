"""Emphasis in an Excel file's cells. A table's own style, with its bands, is kept elsewhere and is not seen."""

import re
from bisect import bisect_left
from typing import NamedTuple

from adapters.documents.colours import BLACK, GREY, UNKNOWN, WHITE, as_ink, as_shade, blends, grey
from adapters.documents.emphasis import clauses
from adapters.documents.emphasis.drawing import POINT, is_opaque
from adapters.documents.emphasis.judge import SMALLEST_PRINT, Emphasis
from adapters.documents.emphasis.layers import MAX_LAYERS
from adapters.documents.emphasis.looks import BODY, EXEMPT, Cell, Span
from adapters.documents.office.elements import (
    Element,
    attribute,
    child,
    children,
    decimal,
    every,
    integer,
    is_on,
    is_true,
    string_runs,
)

THEME_WHITE, THEME_BLACK, THEME_ACCENTS, THEME_LINKS = 0, 1, range(4, 10), (10, 11)
# Older files name a colour by its place in a palette of 64. These are its greys and its traffic lights.
PALETTE = {
    **{0: "000000", 1: WHITE, 2: "FF0000", 3: "00FF00", 5: "FFFF00", 8: "000000", 9: WHITE, 10: "FF0000"},
    **{11: "00FF00", 13: "FFFF00", 17: "008000", 22: "C0C0C0", 23: GREY, 55: "969696", 63: "333333"},
}

_REFERENCE = re.compile(r"([A-Z]{1,3})(\d{1,7})")


class Look(NamedTuple):
    font: Span = Span("")
    shade: str = ""
    indent: int = 0
    crossed: bool = False
    """It has a diagonal border."""
    backdrop: str = WHITE


class SheetEmphasis:
    def __init__(self, styles: Element, strings: dict[int, Element]) -> None:
        fonts = dict(enumerate(map(_font, children(child(styles, "fonts"), "font"))))
        shades = dict(enumerate(map(_shade, children(child(styles, "fills"), "fill"))))
        backdrops = dict(enumerate(map(_backdrop, children(child(styles, "fills"), "fill"))))
        crosses = dict(enumerate(map(_has_diagonal, children(child(styles, "borders"), "border"))))
        self._strings = strings
        self._looks = {
            str(index): Look(
                fonts.get(integer(style.get("fontId")), Span("")),
                shades.get(integer(style.get("fillId")), ""),
                integer(attribute(child(style, "alignment"), "indent")),
                crosses.get(integer(style.get("borderId")), False),
                backdrops.get(integer(style.get("fillId")), WHITE),
            )
            for index, style in enumerate(children(child(styles, "cellXfs"), "xf"))
        }
        self._plain_styles = {name for name, look in self._looks.items() if _is_plain(look)} | {None}
        self._plain_strings = all(child(string, "r") is None for string in strings.values())

    def see(self, sheet: Element, emphasis: Emphasis) -> None:
        rows = [row for row in children(child(sheet, "sheetData"), "row") if not is_true(row.get("hidden"))]
        if self._plain_strings and not every(sheet, "rPr") and self._is_an_export(rows):
            return
        links = {link.get("ref") for link in every(sheet, "hyperlink")}
        table = [[self._cell(cell, links) for cell in children(row, "c")] for row in rows]
        emphasis.see_table(table, bold_is_read=False)
        for row, cells in zip(rows, table, strict=True):
            for element, cell in zip(children(row, "c"), cells, strict=True):
                emphasis.see_visibility(cell.spans, self._look(element).backdrop)
        # In the first row or column, a diagonal only parts two labels.
        emphasis.notice(clauses.DRAWN_MARKS, any(self._look(c).crossed for row in rows[1:] for c in row[1:]))
        labels = (next((cell for cell in row if len(cell)), None) for row in rows[1:])
        indents = [self._look(cell).indent for cell in labels if cell is not None and cell.get("t")]
        emphasis.notice(clauses.INDENTS, len(set(indents)) > 1)

    def _is_an_export(self, rows: list[Element]) -> bool:
        """The largest sheets have no formatting, but for a bold header, and need no closer look."""
        header = (self._look(cell) for row in rows[:1] for cell in row)
        return all(_is_plain(look._replace(font=look.font._replace(bold=False))) for look in header) and all(
            cell.get("s") in self._plain_styles for row in rows[1:] for cell in row
        )

    def _look(self, cell: Element) -> Look:
        return self._looks.get(cell.get("s", "0")) or Look()

    def _cell(self, cell: Element, links: set[str | None]) -> Cell:
        font, shade, *_ = self._look(cell)
        if len(cell) == 0:
            return Cell(shade, ())
        runs = [(font, cell.findtext("{*}v") or "")]
        if cell.get("t") in ("s", "inlineStr"):
            string = self._strings.get(integer(runs[0][1], -1), child(cell, "is"))
            runs = [(font if own is None else _font(own), text) for own, text in string_runs(string)]
        linked = font.underlined and (cell.get("r") in links or "HYPERLINK(" in (cell.findtext("{*}f") or ""))
        return Cell(
            shade,
            [look._replace(text=text, role=EXEMPT if linked else look.role) for look, text in runs if text],
        )


def tab_colour(sheet: Element, theme: Element) -> str:
    colour = child(sheet, "sheetPr/tabColor")
    place = integer(attribute(colour, "theme"))
    accent = child(theme, f"themeElements/clrScheme/accent{place - THEME_ACCENTS.start + 1}/srgbClr")
    return attribute(accent, "val") or _colour(colour)


def covers_a_cell(drawing: Element, sheet: Element) -> bool:
    """Whether a picture or a filled shape lies over the whole of a cell that has a value."""
    anchors = [
        anchor
        for anchor in every(drawing, "twoCellAnchor")
        if any(map(is_opaque, children(anchor, "sp", "pic")))
    ][:MAX_LAYERS]
    columns: dict[int, list[int]] = {}
    for cell in every(sheet, "c") if anchors else ():
        if len(cell) and (found := _REFERENCE.fullmatch(cell.get("r", ""))):
            column = sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(found[1])))
            columns.setdefault(column - 1, []).append(int(found[2]) - 1)
    for anchor in anchors:
        across, down = _spanned(anchor, "col"), _spanned(anchor, "row")
        filled = (rows for column, rows in columns.items() if column in across)
        if any(bisect_left(rows, down.start) < bisect_left(rows, down.stop) for rows in filled):
            return True
    return False


def _spanned(anchor: Element, axis: str) -> range:
    """The rows or columns that it reaches across, give or take a few points at each edge."""
    start, start_offset, end, end_offset = (
        integer(anchor.findtext(f"{{*}}{corner}/{{*}}{name}"))
        for corner in ("from", "to")
        for name in (axis, f"{axis}Off")
    )
    nearly_all = (40 if axis == "col" else 11) * POINT  # Of a cell of the usual size.
    return range(start + (start_offset > 4 * POINT), end + (end_offset > nearly_all))


def _is_plain(look: Look) -> bool:
    font, shade, indent, crossed, backdrop = look
    marked = as_ink(font.colour) or font.underlined or font.bold
    invisible = blends(font.colour, backdrop) or 0 < font.size < SMALLEST_PRINT
    return not (marked or invisible or as_shade(shade) or indent or crossed)


def _font(font: Element) -> Span:
    underline = child(font, "u")
    return Span(
        "",
        _ink(child(font, "color")),
        # An accountant's underline only rules off a sum.
        underlined=underline is not None and attribute(underline, "val") in ("", "single", "double"),
        bold=is_on(child(font, "b")),
        role=EXEMPT if integer(attribute(child(font, "color"), "theme")) in THEME_LINKS else BODY,
        size=decimal(attribute(child(font, "sz"), "val")),
    )


def _shade(fill: Element) -> str:
    if (gradient := child(fill, "gradientFill")) is not None:
        return max(map(_colour, every(gradient, "color")), key=as_shade, default="")
    pattern, colour = attribute(child(fill, "patternFill"), "patternType"), child(fill, "patternFill/fgColor")
    if pattern in ("", "none"):
        return ""
    # The theme's second pair of colours is mere ink in text, but shows as a shade.
    return _colour(colour) or (GREY if pattern != "solid" else f"palette {attribute(colour, 'theme')}")


def _backdrop(fill: Element) -> str:
    pattern, colour = attribute(child(fill, "patternFill"), "patternType"), child(fill, "patternFill/fgColor")
    if pattern == "solid":
        return _ink(colour)
    return WHITE if pattern in ("", "none") and child(fill, "gradientFill") is None else UNKNOWN


def _ink(colour: Element | None) -> str:
    """An automatic colour is black, in a solid fill as in text."""
    return _colour(colour) or (UNKNOWN if attribute(colour, "theme") else BLACK)


def _has_diagonal(border: Element) -> bool:
    directed = is_true(border.get("diagonalUp")) or is_true(border.get("diagonalDown"))
    return directed and attribute(child(border, "diagonal"), "style") not in ("", "none")


def _colour(colour: Element | None) -> str:
    tint = min(1, max(-1, decimal(attribute(colour, "tint"))))
    theme, place = (integer(attribute(colour, name), -1) for name in ("theme", "indexed"))
    if theme in (THEME_WHITE, THEME_BLACK):
        return grey((theme == THEME_WHITE) + tint)
    if theme in THEME_ACCENTS:
        return f"accent{theme} {tint:.1f}"
    return PALETTE.get(place, f"palette{place}") if place in range(64) else attribute(colour, "rgb")
