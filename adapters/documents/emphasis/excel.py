"""Emphasis in an Excel file's cells. A table's own style, with its bands, is kept elsewhere and is not seen."""

from adapters.documents.emphasis.judge import Cell, Emphasis, Span, hue
from adapters.documents.office.elements import Element, attribute, child, children, every, integer, is_on

THEME_ACCENTS, THEME_LINKS = range(4, 10), (10, 11)
# The places in Excel's older palette that are not black, white or grey.
PALETTE_COLOURS = set(range(64)) - {0, 1, 8, 9, 22, 23, 55, 63}
PALETTE_REDS = (2, 10)


class SheetEmphasis:
    def __init__(self, styles: Element, strings: dict[int, Element]) -> None:
        fonts = dict(enumerate(map(_font, children(child(styles, "fonts"), "font"))))
        fills = dict(enumerate(children(child(styles, "fills"), "fill")))
        self._strings = strings
        self._looks = {
            str(index): (
                fonts.get(integer(style.get("fontId")), Span("")),
                _shade(child(fills.get(integer(style.get("fillId"))), "patternFill")),
            )
            for index, style in enumerate(children(child(styles, "cellXfs"), "xf"))
        }
        self._plain = not any(
            hue(shade) or font.underlined or font.colour[-6:] not in ("", "000000")
            for font, shade in self._looks.values()
        ) and all(child(string, "r") is None for string in strings.values())

    def see(self, sheet: Element, emphasis: Emphasis) -> None:
        if self._plain and not every(sheet, "rPr"):  # The largest sheets are exports, with no formatting.
            return
        links = {link.get("ref") for link in every(sheet, "hyperlink")}
        emphasis.see_table(
            [self._cell(cell, links) for cell in children(row, "c")]
            for row in children(child(sheet, "sheetData"), "row")
            if row.get("hidden") not in ("1", "true")
        )

    def _cell(self, cell: Element, links: set[str | None]) -> Cell:
        font, shade = self._looks.get(cell.get("s", "0"), (Span(""), ""))
        if len(cell) == 0:
            return Cell(shade, ())
        runs = [(font, cell.findtext("{*}v") or "")]
        if cell.get("t") in ("s", "inlineStr"):
            string = self._strings.get(integer(runs[0][1], -1), child(cell, "is"))
            runs = [(font, text.text or "") for text in children(string, "t")]
            for run in children(string, "r"):
                own = child(run, "rPr")
                runs.append((font if own is None else _font(own), run.findtext("{*}t") or ""))
        linked = font.underlined and (cell.get("r") in links or "HYPERLINK(" in (cell.findtext("{*}f") or ""))
        return Cell(
            shade,
            [look._replace(text=text, decorative=look.decorative or linked) for look, text in runs if text],
        )


def _font(font: Element) -> Span:
    underline = child(font, "u")
    return Span(
        "",
        _colour(child(font, "color")),
        # An accountant's underline only rules off a sum.
        underlined=underline is not None and attribute(underline, "val") in ("", "single", "double"),
        bold=is_on(child(font, "b")),
        decorative=integer(attribute(child(font, "color"), "theme")) in THEME_LINKS,
    )


def _shade(pattern: Element | None) -> str:
    return "" if attribute(pattern, "patternType") in ("", "none") else _colour(child(pattern, "fgColor"))


def _colour(colour: Element | None) -> str:
    if (place := integer(attribute(colour, "theme"))) in THEME_ACCENTS:
        return f"accent{place}"
    if (place := integer(attribute(colour, "indexed"))) in PALETTE_COLOURS:
        return "FF0000" if place in PALETTE_REDS else f"palette{place}"
    return attribute(colour, "rgb")
