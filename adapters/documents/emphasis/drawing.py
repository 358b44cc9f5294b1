"""Emphasis in DrawingML: a slide, or the shapes on a sheet or a page."""

from itertools import pairwise

from adapters.documents.colours import BLACK, WHITE, grey
from adapters.documents.emphasis import clauses
from adapters.documents.emphasis.judge import Emphasis
from adapters.documents.emphasis.looks import BODY, EXEMPT, Cell, Shape, Span
from adapters.documents.office.elements import (
    Element,
    attribute,
    child,
    children,
    every,
    integer,
    is_true,
    name_of,
)

# With this many loose boxes, a slide is likely to be a matrix, a timeline or a chart of teams.
BOXES_IN_A_DIAGRAM = 4
ROLES = {
    "title": "title",
    "subTitle": "subtitle",
    **dict.fromkeys(["ctrTitle", "ftr", "dt", "sldNum"], EXEMPT),
}
BRIGHTNESSES = {"bg1": 1, "lt1": 1, "white": 1, "window": 1, "tx1": 0, "dk1": 0, "black": 0, "windowText": 0}
NAMED_COLOURS = {"red": "FF0000", "green": "008000", "yellow": "FFFF00", "black": BLACK, "white": WHITE}
PERCENT = 100_000
POINT = 12_700  # in DrawingML's unit of length


def see_drawing(root: Element, emphasis: Emphasis) -> None:
    spans, loose = [], []
    for shape in every(root, "sp"):
        placeholder = child(shape, "nvSpPr/nvPr/ph")
        own = _spans(shape, ROLES.get(attribute(placeholder, "type"), BODY))
        spans += own
        loose += [shape] if own and placeholder is None else []
    emphasis.see_text(spans)
    for table in every(root, "tbl"):
        emphasis.see_table(
            [Cell(_fill(child(cell, "tcPr")), _spans(cell)) for cell in children(row, "tc")]
            for row in children(table, "tr")
        )
    diagonals = every(root, "lnTlToBr", "lnBlToTr")
    emphasis.notice(clauses.DRAWN_MARKS, any(map(_fill, diagonals)))
    emphasis.notice(clauses.ARRANGEMENT, len(loose) >= BOXES_IN_A_DIAGRAM or _goes_back_up(loose))
    see_shapes(root, emphasis)


def see_shapes(root: Element, emphasis: Emphasis) -> None:
    """Word has them too, in DrawingML or in the older VML."""
    shapes = [each for each in every(root, "sp", "wsp", "cxnSp") if child(each, "nvSpPr/nvPr/ph") is None]
    emphasis.see_shapes(filter(None, map(_shape, shapes)))
    emphasis.notice(clauses.DRAWN_MARKS, every(root, "contentPart", "ink", "oval"))
    emphasis.notice(clauses.ARRANGEMENT, _has_arrow(root) or every(root, "relIds"))  # The last is SmartArt.


def is_opaque(shape: Element) -> bool:
    """Whether it is a picture or a filled shape, and is not set to let what is under it show through."""
    properties = child(shape, "spPr")
    if name_of(shape) == "pic":
        return not every(shape, "alphaModFix", "clrChange")
    fills = children(properties, "solidFill", "gradFill")
    is_clear = any(every(fill, "alpha") for fill in fills)
    return bool(_fill(properties, child(shape, "style/fillRef"))) and not is_clear


def _shape(shape: Element) -> Shape | None:
    """Nothing for a rule, an arrow (which has its own clause) or an empty box that cannot be seen."""
    properties = child(shape, "spPr")
    form = attribute(child(properties, "prstGeom"), "prst").lower()
    shade = _fill(properties, child(shape, "style/fillRef"))
    if any(text.text and text.text.strip() for text in every(shape, "t")):
        return Shape(shade, has_text=True, is_rectangle=form.endswith("rect"))
    if _has_arrow(shape):
        return None
    size = child(properties, "xfrm/ext")
    thin = size is not None and min(integer(size.get("cx")), integer(size.get("cy"))) < 4 * POINT
    outline = _fill(child(properties, "ln"), child(shape, "style/lnRef"))
    if thin or not (shade or outline):
        return None
    return Shape(shade, has_text=False, is_rectangle=form.endswith("rect"))


def _has_arrow(root: Element) -> bool:
    """A connector that is joined to a shape counts as one."""
    heads = [attribute(end, "type") for end in every(root, "headEnd", "tailEnd")]
    heads += [attribute(line, end) for line in every(root, "stroke") for end in ("startarrow", "endarrow")]
    return (
        any(head not in ("", "none") for head in heads)
        or any("arrow" in attribute(shape, "prst").lower() for shape in every(root, "prstGeom"))
        or bool(every(root, "stCxn", "endCxn"))
    )


def _goes_back_up(boxes: list[Element]) -> bool:
    """Boxes are read in the order in which they were drawn. Whether one is straight above the one before it."""
    corners = (child(box, "spPr/xfrm/off") for box in boxes)
    places = [(integer(attribute(each, "x")), integer(attribute(each, "y"))) for each in corners]
    return any(abs(x - last_x) < 72 * POINT and y < last_y for (last_x, last_y), (x, y) in pairwise(places))


def _spans(root: Element, role: str = BODY) -> list[Span]:
    return [
        Span(
            text,
            _fill(child(run, "rPr")),
            underlined=attribute(child(run, "rPr"), "u") not in ("", "none"),
            highlighted=_colour(child(run, "rPr/highlight")).lower() not in ("", WHITE),
            bold=is_true(attribute(child(run, "rPr"), "b")),
            role=role if child(run, "rPr/hlinkClick") is None else EXEMPT,
        )
        for run in every(root, "r")
        if (text := (run.findtext("{*}t") or "").strip())
    ]


def _fill(properties: Element | None, from_style: Element | None = None) -> str:
    if child(properties, "noFill") is not None:
        return ""
    fills = (child(properties, path) for path in ("solidFill", "gradFill/gsLst/gs", "pattFill/fgClr"))
    own = next((fill for fill in fills if fill is not None), None)
    return _colour(own) or ("" if attribute(from_style, "idx") == "0" else _colour(from_style))


def _colour(fill: Element | None) -> str:
    colour = next(children(fill, "srgbClr", "schemeClr", "prstClr", "sysClr"), None)
    name = attribute(colour, "val")
    scale = integer(attribute(child(colour, "lumMod"), "val"), PERCENT) / PERCENT
    if name in BRIGHTNESSES:
        return grey(BRIGHTNESSES[name] * scale + integer(attribute(child(colour, "lumOff"), "val")) / PERCENT)
    return f"{name} {scale}" if name.startswith("accent") else NAMED_COLOURS.get(name, name)
