"""Emphasis in a web page or a mail."""

from turbohtml import Document as Page
from turbohtml import Element

from adapters.documents.colours import BLACK, UNKNOWN, WHITE, hue, status
from adapters.documents.emphasis import clauses
from adapters.documents.emphasis.judge import Emphasis
from adapters.documents.emphasis.looks import BODY, EXEMPT, Cell, Span
from adapters.documents.html.css import Css, Style, is_bold, own_texts, with_contents
from adapters.documents.units import points

EXEMPT_TAGS = "a[href], caption, figcaption, pre, code, abbr, small, style, script"
HEADINGS = "h1, h2, h3, h4, h5, h6"
HIGHLIGHTABLE = "span, font, b, strong, i, em, p, li"
UNEVEN = r"url\(|gradient|rgba|hsla|/"  # A picture, or a colour that others show through.
ICONS = (
    "td :is(i[class], span[class*=icon i]):empty,"
    ":is(i, span):is([class*=check i], [class*=cross i], [class*=times i], [class*=xmark i]):empty"
)
BARS = "div[style*=width i][style*='%'][style*=background i]:empty"


def page_emphasis(
    page: Page, css: Css, styles: dict[Element, Style], ignored: set[Element]
) -> tuple[str, ...]:
    """`ignored` are the elements that are hidden, or only help to get around the site."""
    emphasis, shades = Emphasis(), css.backgrounds()
    lights = (each for each in shades if status(shades[each]) and each.matches(":is(div, span, i):empty"))
    marks = (each for each in (*page.select(f"{ICONS}, {BARS}"), *lights) if each not in ignored)
    emphasis.notice(clauses.DRAWN_MARKS, any(not each.closest("a[href], pre") for each in marks))
    if styles or page.select_one("mark, u, ins"):
        spans = {
            each: span for each, span in _spans(page, css, styles, shades).items() if each not in ignored
        }
        _see_text(page, spans, shades, emphasis)
        _see_visibility(page, css, spans, shades, emphasis)
    return emphasis.clauses()


def _see_visibility(
    page: Page, css: Css, spans: dict[Element, Span], shades: dict[Element, str], emphasis: Emphasis
) -> None:
    uneven = [*css.declared("background(?:-color|-image)?", UNEVEN), *page.select("[background]")]
    # What is behind a box that was moved, as a caption over a picture is, cannot be told.
    moved = css.declared("position", "absolute|fixed")
    own = dict.fromkeys(moved, UNKNOWN) | {each: shade for each, shade in shades.items() if shade}
    own |= dict.fromkeys(uneven, UNKNOWN)
    has_other_sheets = page.select_one("link[rel~=stylesheet i]") is not None
    backdrops: dict[object, str] = {}
    for element in page.select("*"):
        inherited = UNKNOWN if has_other_sheets and element.attr("class") else backdrops.get(element.parent)
        backdrops[element] = own.get(element) or inherited or WHITE
    # A gradient may be seen through transparent letters.
    clear = css.declared("color", "transparent").keys() - uneven
    emphasis.notice(clauses.INVISIBLE_TEXT, any(each in spans for each in clear))
    behind = css.declared("z-index", "-")
    patches = (
        each
        for each in moved.keys() - behind.keys()
        if each.tag == "img" or (shades.get(each) and not each.text.strip())
    )
    emphasis.notice(clauses.INVISIBLE_TEXT, any(each.parent in spans for each in patches))
    for element, span in spans.items():
        is_black = not (span.colour or has_other_sheets or element.closest("a[href], [class], [text]"))
        emphasis.see_visibility([span._replace(colour=BLACK) if is_black else span], backdrops[element])


def _see_text(page: Page, spans: dict[Element, Span], shades: dict[Element, str], emphasis: Emphasis) -> None:
    backdrops: dict[object, str] = {}
    for element in page.select("*"):
        backdrops[element] = shades.get(element) or backdrops.get(element.parent, "")
    in_cell: dict[Element | None, list[Element]] = {}
    for element in spans:
        in_cell.setdefault(element.closest("td, th"), []).append(element)
    for table in page.select("table"):
        rows = [row.select(":scope > :is(td, th)") for row in table.select(":scope > * > tr")]
        # Any other table lays out the page, and its text is the page's.
        if len(rows) > 1 and any(len(cells) > 1 for cells in rows) and not table.select_one("table"):
            columns = dict(enumerate(shades.get(each, "") for each in table.select("col")))
            emphasis.see_table(
                [
                    Cell(backdrops[cell] or columns.get(at, ""), [spans[e] for e in in_cell.pop(cell, ())])
                    for at, cell in enumerate(cells)
                ]
                for cells in rows
            )
    prose = {element: spans[element] for elements in in_cell.values() for element in elements}
    emphasis.see_text(prose.values())
    emphasis.see_backdrops(
        backdrops[each] for each, span in prose.items() if span.role != EXEMPT and not span.highlighted
    )


def _spans(
    page: Page, css: Css, styles: dict[Element, Style], shades: dict[Element, str]
) -> dict[Element, Span]:
    exempt = with_contents(page.select(EXEMPT_TAGS))
    underlined = with_contents([*page.select("u, ins"), *css.decorated("underline")])
    marked = [each for each in shades.keys() - exempt if hue(shades[each]) and each.matches(HIGHLIGHTABLE)]
    highlighted = with_contents([*page.select("mark"), *marked])
    bold = with_contents(page.select("b, strong, th"))
    spans = {}
    for element in page.select("body, body *"):
        if texts := own_texts(element):
            font, heading = element.closest("font[color]"), element.closest(HEADINGS)
            style = styles.get(element)
            colour = font.attr("color") if font else style and style["color"]
            spans[element] = Span(
                "".join(text.text for text in texts),
                css.colour(colour or ""),
                underlined=element in underlined,
                highlighted=element in highlighted,
                bold=element in bold or (style is not None and is_bold(style)),
                role=EXEMPT if element in exempt else heading.tag if heading else BODY,
                size=points(style["font-size"]) if style else 0,
            )
    return spans
