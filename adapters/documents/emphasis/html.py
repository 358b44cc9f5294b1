"""Emphasis in a web page or a mail."""

from turbohtml import Document as Page
from turbohtml import Element
from turbohtml.cssom import computed_style

from adapters.documents.emphasis.judge import Cell, Emphasis, Span, hue
from adapters.documents.html.css import backgrounds, decorated, hex_colour, own_texts

DECORATIVE = (
    "a[href], h1, h2, h3, h4, h5, h6, th, thead, caption, figcaption, nav, header, footer, aside, button,"
    "pre, code, abbr, small, style, script"
)
HIGHLIGHTABLE = "span, font, b, strong, i, em, p, li"


def see_page(page: Page, hidden: list[Element], emphasis: Emphasis) -> None:
    if not page.select_one("mark, u, ins, style, [style], [color], [bgcolor]"):
        return
    decorative = _with_contents(page.select(DECORATIVE))
    underlined = _with_contents([*page.select("u, ins"), *decorated(page, "underline")])
    shades = backgrounds(page)
    marked = [
        each for each in shades.keys() - decorative if hue(shades[each]) and each.matches(HIGHLIGHTABLE)
    ]
    highlighted = _with_contents([*page.select("mark"), *marked])
    bold, unseen = _with_contents(page.select("b, strong, th")), _with_contents(hidden)
    has_colours = page.select_one("style, [style*=color i]") is not None
    in_cell: dict[Element | None, list[Span]] = {}
    for element in page.select("body, body *"):
        if element not in unseen and (texts := own_texts(element)):
            font = element.closest("font[color]")
            colour = font.attr("color") if font else has_colours and computed_style(element).get("color")
            span = Span(
                "".join(text.text for text in texts),
                hex_colour(colour or ""),
                underlined=element in underlined,
                highlighted=element in highlighted,
                bold=element in bold,
                decorative=element in decorative,
            )
            in_cell.setdefault(element.closest("td, th"), []).append(span)
    for table in page.select("table"):
        rows = {row: row.select(":scope > :is(td, th)") for row in table.select(":scope > * > tr")}
        # Any other table lays out the page, and its text is the page's.
        if len(rows) > 1 and any(len(cells) > 1 for cells in rows.values()) and not table.select_one("table"):
            emphasis.see_table(
                [Cell(shades.get(cell) or shades.get(row, ""), in_cell.pop(cell, ())) for cell in cells]
                for row, cells in rows.items()
            )
    emphasis.see_text(span for spans in in_cell.values() for span in spans)


def _with_contents(elements: list[Element]) -> set[Element]:
    found: set[Element] = set()
    for element in elements:
        if element not in found:
            found.update([element, *element.select("*")])
    return found
