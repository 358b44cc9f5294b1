"""Emphasis in a Word file. What comes from Word's own styles, or from a table's, is house style."""

import re
from itertools import chain

from adapters.documents.colours import BLACK, GREY, UNKNOWN, WHITE, hue, status
from adapters.documents.emphasis import clauses
from adapters.documents.emphasis.drawing import NAMED_COLOURS, POINT, is_opaque, see_shapes
from adapters.documents.emphasis.judge import Emphasis
from adapters.documents.emphasis.looks import BODY, EXEMPT, Cell, Span
from adapters.documents.office.elements import (
    Element,
    attribute,
    child,
    children,
    every,
    integer,
    is_on,
    is_true,
    name_of,
)
from adapters.documents.office.word_styles import Style, Styles, properties_of

HIGHLIGHTS = NAMED_COLOURS | {"green": "00FF00", "blue": "0000FF", "darkGray": GREY, "lightGray": "C0C0C0"}
TWO_LINES, WIDEST_TICK_BOX = 24 * POINT, 16 * POINT
SMALLEST_BACKGROUND = 250 * POINT  # in width. Anything narrower is a logo.

# Word stores its own styles' names in English, whatever its language.
_EXEMPT_STYLE = re.compile(r"title|caption|toc|link|placeholder", re.IGNORECASE)
_LINK_FIELD = re.compile(r"\b(HYPERLINK|REF)\b")


def see_word(root: Element, styles: Styles, emphasis: Emphasis) -> None:
    in_cell: dict[Element | None, list[Span]] = {}
    in_link = False
    for run in every(root, "r"):
        if _LINK_FIELD.search(run.findtext("{*}instrText") or ""):
            in_link = True
        elif attribute(child(run, "fldChar"), "fldCharType") == "end":
            in_link = False
        if text := "".join(each.text or "" for each in children(run, "t")).strip():
            span = _span(run, text, styles)
            cell = next(run.iterancestors("{*}tc"), None)
            in_cell.setdefault(cell, []).append(span._replace(role=EXEMPT) if in_link else span)
    emphasis.see_text(in_cell.get(None, ()))
    for table in every(root, "tbl"):
        rows = [list(children(row, "tc")) for row in children(table, "tr")]
        emphasis.see_table(
            [Cell(_shade(child(cell, "tcPr/shd")), in_cell.get(cell, ())) for cell in row] for row in rows
        )
        # In the first row or column, a diagonal only parts two labels.
        borders = (child(cell, "tcPr/tcBorders") for row in rows[1:] for cell in row[1:])
        diagonals = (line for each in borders for line in children(each, "tl2br", "tr2bl"))
        emphasis.notice(clauses.DRAWN_MARKS, any(map(_is_drawn, diagonals)))
    see_shapes(root, emphasis)
    emphasis.notice(clauses.INVISIBLE_TEXT, any(map(_floats_over_text, every(root, "anchor"))))


def page_colour(parts: list[Element]) -> str:
    """The parts are the document, then its headers and footers, where a background picture is often kept."""
    floating = (each for part in parts for each in every(part, "anchor") if is_true(each.get("behindDoc")))
    if any(integer(attribute(child(each, "extent"), "cx")) >= SMALLEST_BACKGROUND for each in floating):
        return UNKNOWN
    background = child(parts[0], "background")
    return UNKNOWN if child(background, "background") is not None else attribute(background, "color") or WHITE


def see_word_visibility(root: Element, styles: Styles, page: str, emphasis: Emphasis) -> None:
    for paragraph in every(root, "p"):
        own = properties_of(paragraph, "pPr")
        shading = (styles.named(own.get("pStyle")).paragraph | own).get("shd")
        behind = _backdrop(shading) or _behind(paragraph) or page
        runs = (run for run in paragraph.iter("{*}r") if next(run.iterancestors("{*}p")) is paragraph)
        emphasis.see_visibility((_as_painted(run, styles) for run in runs), behind)


def _as_painted(run: Element, styles: Styles) -> Span:
    look = styles.of(run)
    highlight = attribute(look.get("highlight"), "val").replace("none", "")
    # Text with no colour of its own turns white on a dark shade, but stays black under a highlight.
    ink = attribute(look.get("color"), "val").replace("auto", "") or (BLACK if highlight else "")
    return Span(
        "".join(each.text or "" for each in children(run, "t")),
        ink,
        size=integer(attribute(look.get("sz"), "val")) / 2,
        backdrop=HIGHLIGHTS.get(highlight, highlight) or _backdrop(look.get("shd")),
    )


def _behind(paragraph: Element) -> str:
    """The colour of its cell or text box. Nothing, if the page shows there."""
    for holder in paragraph.iterancestors("{*}tc", "{*}tbl", "{*}txbxContent"):
        if shade := _backdrop(child(holder, "tcPr/shd")) or _backdrop(child(holder, "tblPr/shd")):
            return shade
        if attribute(child(holder, "tblPr/tblStyle"), "val") not in ("", "TableGrid"):
            return UNKNOWN
        if name_of(holder) == "txbxContent":
            return _text_box_fill(next(holder.iterancestors("{*}wsp"), None))
    return ""


def _text_box_fill(shape: Element | None) -> str:
    colour = child(shape, "spPr/solidFill/srgbClr")
    return UNKNOWN if colour is None or len(colour) else attribute(colour, "val")


def _backdrop(shading: Element | None) -> str:
    if attribute(shading, "val") not in ("", "clear", "nil", "solid"):
        return UNKNOWN  # A pattern mixes two colours.
    return _shade(shading).replace("auto", "")


def _floats_over_text(anchor: Element) -> bool:
    """A picture or a filled shape that is in front of the text, and starts level with its own paragraph."""
    if is_true(anchor.get("behindDoc")) or child(anchor, "wrapNone") is None:
        return False
    place = child(anchor, "positionV")
    drop = integer(anchor.findtext("{*}positionV/{*}posOffset"))
    runs = children(next(anchor.iterancestors("{*}p"), None), "r")
    return (
        attribute(place, "relativeFrom") in ("paragraph", "line")
        and drop < TWO_LINES
        and integer(attribute(child(anchor, "extent"), "cx")) > WIDEST_TICK_BOX
        and any(map(is_opaque, every(anchor, "pic", "wsp")))
        and any((run.findtext("{*}t") or "").strip() for run in runs)
    )


def _span(run: Element, text: str, styles: Styles) -> Span:
    paragraph = properties_of(next(run.iterancestors("{*}p"), None), "pPr")
    look = properties_of(run, "rPr")
    paragraph_style, style = styles.named(paragraph.get("pStyle")), styles.named(look.get("rStyle"))
    role = _role(run, paragraph_style.paragraph | paragraph, f"{paragraph_style.name} {style.name}")
    if style.custom:  # Such as "Committed", which its author made.
        look = style.text | look
    if role != BODY or _may_mark(paragraph_style):
        look, paragraph = paragraph_style.text | look, paragraph_style.paragraph | paragraph
    if role == BODY and is_on(look.get("b")) and "u" in look and "numPr" not in paragraph and _is_alone(run):
        role = "bold and underlined"
    shaded = hue(_shade(look.get("shd"))) or hue(_shade(paragraph.get("shd")))
    return Span(
        text,
        attribute(look.get("color"), "val"),
        underlined=_is_drawn(look.get("u")) or _is_drawn(look.get("em")),
        highlighted=attribute(look.get("highlight"), "val") not in ("", "none", "white")
        or (role == BODY and (bool(shaded) or _is_drawn(look.get("bdr")))),
        bold=is_on(look.get("b")),
        role=role,
    )


def _role(run: Element, paragraph: dict[str, Element], style_names: str) -> str:
    linked = next(run.iterancestors("{*}hyperlink", "{*}fldSimple"), None) is not None
    if linked or _EXEMPT_STYLE.search(style_names):
        return EXEMPT
    if (level := attribute(paragraph.get("outlineLvl"), "val")) not in ("", "9"):  # 9 is body text.
        return f"level {level}"
    return style_names if "heading" in style_names.lower() else BODY


def _may_mark(style: Style) -> bool:
    colours = attribute(style.text.get("color"), "val"), _shade(style.paragraph.get("shd"))
    return style.custom or any(map(status, colours))


def _is_alone(run: Element) -> bool:
    return next(chain(run.itersiblings("{*}r"), run.itersiblings("{*}r", preceding=True)), None) is None


def _is_drawn(line: Element | None) -> bool:
    return attribute(line, "val") not in ("", "none", "nil")


def _shade(shading: Element | None) -> str:
    """A pattern is drawn in its own colour, over the fill."""
    pattern = attribute(shading, "val")
    if pattern in ("", "clear", "nil", "pct5", "pct10"):
        return attribute(shading, "fill")
    return attribute(shading, "color").replace("auto", "") or "000000"
