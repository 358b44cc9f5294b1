"""Web pages, as a browser would show them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cache

from turbohtml import Document as Page
from turbohtml import Element, Markdown, SelectorSyntaxError, Text, parse
from turbohtml.cssom import StyleSheet, computed_style

from adapters.documents import grid, marks, symbols
from adapters.documents.colours import Colours
from adapters.documents.omissions import Omissions
from adapters.documents.text import decode_with_omissions
from bot.ports.documents import Document, Part, UnreadableError

MAX_DEPTH = 500
UNREAD = {"picture": "img, svg, canvas", "embedded object": "iframe, object, embed, video, audio"}
NEVER_SHOWN = (
    "head, title, style, script, template, datalist, rp, input[type=hidden i], input[type=password i]"
)
STRUCK = "s, strike, del, .struck-by-css"
# Slack's canvases and several editors draw a list item's box from its class or an attribute.
TICKED = "li:is(.checked, [data-checked=true], [data-list=checked], [aria-checked=true]), ul[data-checked=true] > li"
UNTICKED = (
    "li:is(.unchecked, [data-checked=false], [data-list=unchecked], [aria-checked=false]),"
    "ul:is([data-checked=false], .checklist, :has(> li.checked)) > li, [data-section-style='7'] li"
)

_ZERO = re.compile(r"0*\.?0+[a-z%]*")
_LINE_THROUGH = re.compile(r"text-decoration[^;]*line-through", re.IGNORECASE)
_BACKGROUND = re.compile(r"background(?:-color)?\s*:\s*([^;]+)", re.IGNORECASE)
_FONT_FAMILY = re.compile(r"font-family\s*:\s*['\"]?([^;,'\"]+)", re.IGNORECASE)


def read_html(data: bytes) -> Document:
    source, omissions = decode_with_omissions(data)
    document = read_html_source(source)
    return replace(document, omissions=omissions + document.omissions)


def read_html_source(source: str) -> Document:
    page, omissions = parse(source), Omissions()
    if _depth(page) > MAX_DEPTH:
        raise UnreadableError("its markup is nested too deeply")
    _read_styles(page, omissions)
    for element in page.select(NEVER_SHOWN):
        element.extract()
    for thing, selector in UNREAD.items():
        for element in page.select(selector):
            omissions.count(thing)
            element.replace_with(Text(element.attr("alt") or ""))
    _spell_out_controls(page)
    _spell_out_inline_marks(page)
    _unfold_layout(page)
    text = marks.join_strikes(page.to_markdown(_OPTIONS)).replace("  \n", "\n")
    return Document(
        (Part(re.sub(r"\n{3,}", "\n\n", text).strip()),), markdown=True, omissions=omissions.clauses()
    )


def _depth(page: Page) -> int:
    depth, level = 0, page.select(":root")
    while level:
        depth += 1
        level = [child for element in level for child in element.children if isinstance(child, Element)]
    return depth


def _read_styles(page: Page, omissions: Omissions) -> None:
    """Remove what CSS hides, and mark what it strikes out, raises or lowers."""
    # Nothing changes until every style is worked out, since a change empties the cascade's cache.
    hidden: list[Element | Text] = [*page.select("body [hidden], dialog:not([open])")]
    off_the_line, colours = [], Colours()
    for element in page.select(
        "body *" if page.select_one("style") else "body :is([style], [style] *, [color], [bgcolor])"
    ):
        style, texts = computed_style(element), _own_texts(element)
        colours.see_text(
            _hex(element.attr("color") or style.get("color") or ""), "".join(t.text for t in texts)
        )
        if element.tag in ("td", "tr"):
            inline = _BACKGROUND.search(element.attr("style") or "")
            shade = inline[1] if inline else element.attr("bgcolor") or style.get("background-color")
            colours.see_shading(_hex(shade or ""))
        if style.get("display") == "none" or _ZERO.fullmatch(style.get("opacity") or ""):
            hidden.append(element)
        elif style.get("visibility") in ("hidden", "collapse") or _ZERO.fullmatch(
            style.get("font-size") or ""
        ):
            hidden += texts  # Its children inherit these, but can undo them.
        elif style.get("vertical-align") in ("super", "sub") and not element.matches("sup, sub, td, th, tr"):
            off_the_line.append((element, "sub" if style.get("vertical-align") == "sub" else "sup"))
    for element in list(_struck_by_css(page)):
        element.add_class("struck-by-css")
    for element, tag in off_the_line:
        element.wrap_children(Element(tag))
    _remove_hidden(hidden, omissions)
    omissions.add(*colours.clauses())


def _own_texts(element: Element) -> list[Text]:
    return [child for child in element.children if isinstance(child, Text) and child.text.strip()]


def _struck_by_css(page: Page) -> Iterator[Element]:
    """The cascade does not compute text-decoration."""
    yield from (each for each in page.select("[style]") if _LINE_THROUGH.search(each.attr("style") or ""))
    for sheet in page.select("style"):
        for rule in StyleSheet(sheet.text).rules:
            if _LINE_THROUGH.search(rule.style.text):
                with suppress(SelectorSyntaxError):  # A browser too skips a rule that it cannot read.
                    yield from page.select(rule.selector_text)


def _remove_hidden(nodes: list[Element | Text], omissions: Omissions) -> None:
    for node in nodes:
        still_in_page = any(isinstance(each, Element) and each.tag == "body" for each in node.ancestors)
        if (
            still_in_page
            and node.text.strip()
            and not (isinstance(node, Element) and node.matches(NEVER_SHOWN))
        ):
            omissions.count("hidden passage")
        if isinstance(node, Element) and node.tag in ("td", "th"):
            node.clear()  # Taking it out would move the cells on its right.
        else:
            node.extract()


@cache
def _hex(colour: str) -> str:
    if colour in ("", "canvastext", "transparent"):
        return ""
    from PIL.ImageColor import getrgb  # Slow to import, and many pages have no colours.

    try:
        return "{:02x}{:02x}{:02x}".format(*getrgb(colour.strip()))
    except ValueError:
        return ""


def _spell_out_controls(page: Page) -> None:
    boxes = dict.fromkeys(page.select(UNTICKED), False) | dict.fromkeys(page.select(TICKED), True)
    for item, ticked in boxes.items():
        if not item.select_one("input[type=checkbox i]"):
            _first_line(item).insert(0, Text(marks.checkbox(ticked) + " "))
    for box in page.select(":is([role=checkbox], [role=radio], [role=switch]):not(li, input)"):
        box.insert(0, Text(marks.checkbox(box.attr("aria-checked") == "true") + " "))
    for control in page.select("input, select, textarea, progress, meter"):
        control.replace_with(Text(f" {_value(control)} "))


def _first_line(item: Element) -> Element:
    first = item.select_one("p, div")
    return first if first and item.text.strip().startswith(first.text.strip()) else item


def _value(control: Element) -> str:
    if control.matches("[type=checkbox i], [type=radio i]"):
        return marks.checkbox(control.attr("checked") is not None)
    if control.tag == "select":
        chosen = control.select("option[selected]") or control.select("option")[:1]
        return ", ".join(option.text for option in chosen)
    value = control.attr("value") or control.text
    return f"{value} of {control.attr('max') or 1}" if control.matches("progress[value], meter") else value


def _spell_out_inline_marks(page: Page) -> None:
    for element in page.select("[style*=font-family i], font[face]"):
        named = _FONT_FAMILY.search(element.attr("style") or "")
        for text in _own_texts(element):
            text.data = symbols.as_drawn(text.data, named[1] if named else element.attr("face") or "")
    for reading in page.select("rt"):
        reading.replace_with(Text(f"({reading.text})"))
    for element in reversed(page.select("sup, sub")):
        element.replace_with(Text((marks.raised if element.tag == "sup" else marks.lowered)(element.text)))
    for element in page.select(f":is({STRUCK}):not(:is({STRUCK}) *)"):
        for text in [each for each in element.descendants if isinstance(each, Text)]:
            text.data = marks.struck(re.sub(r"\s+", " ", text.data))
    for element in page.select("b, strong, i, em"):
        # Google Docs puts a whole document inside one <b>.
        if _splits_a_number(element) or element.select_one("p, div, li, table"):
            element.unwrap()


def _splits_a_number(element: Element) -> bool:
    before, after = (node.text if node else "" for node in (element.previous_sibling, element.next_sibling))
    return bool(re.search(r"[\d−-][.,]?$", before[-2:]) or re.match(r"[.,]?\d", after))


def _unfold_layout(page: Page) -> None:
    """Mail and older pages use <table> to lay out the whole page, with any real one nested inside."""
    for element in page.select("table"):
        cells = _own_cells(element)
        has_header = any(cell.tag == "th" for cell in cells)
        if element.select_one("table") and not has_header:
            element.replace_with(
                Element("div", children=[Element("div", children=list(c.children)) for c in cells])
            )


def _own_cells(element: Element) -> list[Element]:
    return element.select(":scope > * > tr > :is(td, th)")


def _grid_to_markdown(element: Element, _: str) -> str:
    """turbohtml works out which positions a cell spans, but gives only its text, so each is numbered."""
    numbered = copy(element)
    cells = {}
    for number, cell in enumerate(_own_cells(numbered)):
        cells[str(number)] = grid.Cell(Element("div", children=list(cell.children)).to_markdown(_OPTIONS))
        cell.text = str(number)
    try:
        rows = [[cells.get(number) or grid.Cell("") for number in row] for row in numbered.rows()]
    except ValueError:
        raise UnreadableError("it expands far past its size") from None
    captions = (caption.text.strip() for caption in element.select(":scope > caption"))
    return "\n\n".join([*captions, grid.to_markdown(rows)])


def _emphasised(text: str, mark: str) -> str:
    return marks.enclosed(text, mark, mark)


_OPTIONS = Markdown(
    links=Markdown.Links(ignore=True),
    escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
    strip=("s", "strike", "del"),
    # Left to itself, turbohtml writes HTML tags wherever strict Markdown would not take the asterisks.
    converters={
        **dict.fromkeys(["b", "strong"], lambda _, text: _emphasised(text, "**")),
        **dict.fromkeys(["i", "em"], lambda _, text: _emphasised(text, "*")),
        "table": _grid_to_markdown,
    },
)
