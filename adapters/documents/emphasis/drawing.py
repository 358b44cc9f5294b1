"""Emphasis in DrawingML: a slide, or the shapes on a sheet or a page."""

from adapters.documents.emphasis.judge import Cell, Emphasis, Span
from adapters.documents.office.elements import Element, attribute, child, children, every, is_true

# With this many loose boxes, a slide is likely to be a matrix, a timeline or a chart of teams.
BOXES_IN_A_DIAGRAM = 4
DECORATIVE_ROLES = ("title", "ctrTitle", "subTitle", "ftr", "dt", "sldNum")


def see_drawing(root: Element, emphasis: Emphasis) -> None:
    spans, shades, boxes = [], [], 0
    for shape in every(root, "sp"):
        placeholder = child(shape, "nvSpPr/nvPr/ph")
        own = _spans(shape, decorative=attribute(placeholder, "type") in DECORATIVE_ROLES)
        spans += own
        boxes += bool(own) and placeholder is None
        # An empty circle may be a traffic light. Other empty shapes are ornaments.
        if own or attribute(child(shape, "spPr/prstGeom"), "prst") == "ellipse":
            shades.append(_shade(shape))
    emphasis.see_text(spans)
    emphasis.see_shapes(filter(None, shades))
    for table in every(root, "tbl"):
        emphasis.see_table(
            [Cell(_colour(child(cell, "tcPr/solidFill")), _spans(cell)) for cell in children(row, "tc")]
            for row in children(table, "tr")
        )
    if boxes >= BOXES_IN_A_DIAGRAM:
        emphasis.see_diagram()
    see_arrows(root, emphasis)


def see_arrows(root: Element, emphasis: Emphasis) -> None:
    """A line that has no head and joins nothing is only a rule."""
    heads = [attribute(end, "type") for end in every(root, "headEnd", "tailEnd")]
    heads += [attribute(line, end) for line in every(root, "stroke") for end in ("startarrow", "endarrow")]
    if (
        any(head not in ("", "none") for head in heads)
        or any("arrow" in attribute(shape, "prst").lower() for shape in every(root, "prstGeom"))
        or every(root, "stCxn", "endCxn", "relIds")  # The ends of a connector, and SmartArt.
    ):
        emphasis.see_diagram()


def _spans(root: Element, decorative: bool = False) -> list[Span]:
    return [
        Span(
            text,
            _colour(child(run, "rPr/solidFill")),
            underlined=attribute(child(run, "rPr"), "u") not in ("", "none"),
            highlighted=_colour(child(run, "rPr/highlight")).upper() not in ("", "FFFFFF"),
            bold=is_true(attribute(child(run, "rPr"), "b")),
            decorative=decorative or child(run, "rPr/hlinkClick") is not None,
        )
        for run in every(root, "r")
        if (text := (run.findtext("{*}t") or "").strip())
    ]


def _shade(shape: Element) -> str:
    if child(shape, "spPr/noFill") is not None:
        return ""
    return _colour(child(shape, "spPr/solidFill")) or _colour(child(shape, "style/fillRef"))


def _colour(fill: Element | None) -> str:
    return attribute(next(children(fill, "srgbClr", "schemeClr"), None), "val")
