"""What a page's CSS hides, strikes out, raises, sets apart or colours."""

import re

from turbohtml import Document as Page
from turbohtml import Element, Text
from turbohtml.cssom import ComputedStyle, computed_style

from adapters.documents.colours import Colours
from adapters.documents.emphasis.html import see_page
from adapters.documents.emphasis.judge import Emphasis
from adapters.documents.html.css import decorated, hex_colour, own_texts
from adapters.documents.omissions import Omissions

NEVER_SHOWN = (
    "head, title, style, script, noscript, template, datalist, rp, [type=hidden i], [type=password i]"
)
STRUCK = "s, strike, del, .struck-by-css"
INLINE = "span, a, b, strong, i, em, small, label, time, font"

_ZERO = re.compile(r"[0.]++[a-z%]*")
_BACKGROUND = re.compile(r"background(?:-color)?\s*:\s*([^;]+)", re.IGNORECASE)


def apply_styles(page: Page, omissions: Omissions) -> None:
    """Remove what is hidden, and put the rest into tags and spaces."""
    # Nothing changes until every style is worked out, since a change empties the cascade's cache.
    hidden: list[Element | Text] = [*page.select("body [hidden], dialog:not([open])")]
    apart, off_the_line, colours = page.select("button"), [], Colours()
    styled = "body *" if page.select_one("style") else "body :is([style], [style] *, [color], [bgcolor])"
    for element in page.select(styled):
        style, texts = computed_style(element), own_texts(element)
        _see_colours(element, style, "".join(text.text for text in texts), colours)
        if style.get("display") == "none" or _ZERO.fullmatch(style.get("opacity") or ""):
            hidden.append(element)
        elif style.get("visibility") in ("hidden", "collapse") or _ZERO.fullmatch(
            style.get("font-size") or ""
        ):
            hidden += texts  # Its children inherit these, but can undo them.
        elif tag := _tag_for_its_height(element, style):
            off_the_line.append((element, tag))
        else:
            apart += _set_apart(element, style)
    see_page(page, [each for each in hidden if isinstance(each, Element)], emphasis := Emphasis())
    for element in decorated(page, "line-through"):
        element.add_class("struck-by-css")
    for element, tag in off_the_line:
        element.wrap_children(Element(tag))
    for element in apart:
        element.insert_before(Text(" "))
        element.insert_after(Text(" "))
    _remove_hidden(hidden, omissions)
    omissions.add(*colours.clauses(), *emphasis.clauses(colours.clauses()))


def _tag_for_its_height(element: Element, style: ComputedStyle) -> str:
    alignment = style.get("vertical-align")
    nudged_up = style.get("position") == "relative" and (style.get("top") or "").startswith("-")
    if alignment not in ("super", "sub") and not (nudged_up and len(element.text) <= 4):
        return ""
    return "" if not element.matches(INLINE) else "sub" if alignment == "sub" else "sup"


def _set_apart(element: Element, style: ComputedStyle) -> list[Element]:
    """Inline elements that are laid out as boxes, whose numbers would otherwise run together."""
    display = style.get("display") or "inline"
    children = element.select(f":scope > :is({INLINE})") if display.endswith(("flex", "grid")) else []
    is_box = display != "inline" or style.get("float") != "none"
    return [element, *children] if is_box and element.matches(INLINE) else children


def _see_colours(element: Element, style: ComputedStyle, text: str, colours: Colours) -> None:
    ink = hex_colour(element.attr("color") or style.get("color") or "")
    colours.see_text(ink, text)
    if ink == "ffffff" and not element.closest("[style*=background i], [bgcolor], [background], [class]"):
        colours.see_text_on_white(ink, text)
    if element.tag in ("td", "tr"):
        inline = _BACKGROUND.search(element.attr("style") or "")  # The cascade does not read the shorthand.
        shade = inline[1] if inline else element.attr("bgcolor") or style.get("background-color")
        colours.see_shading(hex_colour(shade or ""))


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
