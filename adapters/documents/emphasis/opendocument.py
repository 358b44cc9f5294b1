"""Emphasis in an OpenDocument file."""

from collections.abc import Callable, Iterator

from adapters.documents.emphasis.drawing import BOXES_IN_A_DIAGRAM
from adapters.documents.emphasis.judge import Cell, Emphasis, Span, hue
from adapters.documents.office.elements import Element, attribute, child, children, every, name_of

Look = dict[str, str]
LookOf = Callable[[Element | None], Look]
SHAPES = ("custom-shape", "rect", "ellipse")


def see_opendocument(body: Element, look_of: LookOf, emphasis: Emphasis) -> None:
    """`look_of` gives the formatting that was applied to an element, without its house style."""
    for page in list(children(child(body, "presentation"), "page")) or [body]:
        in_cell: dict[Element | None, list[Span]] = {}
        for paragraph in every(page, "p", "h"):
            cell = next(paragraph.iterancestors("{*}table-cell"), None)
            role = attribute(next(paragraph.iterancestors("{*}frame"), None), "class")
            inherited = look_of(cell) | {"background-color": ""}  # That is the cell's shade.
            spans = _spans(paragraph, inherited, look_of, decorative=role not in ("", "outline", "notes"))
            in_cell.setdefault(cell, []).extend(spans)
        emphasis.see_text(in_cell.get(None, ()))
        for table in every(page, "table"):
            emphasis.see_table(
                [Cell(_shade(look_of(cell)), in_cell.get(cell, ())) for cell in children(row, "table-cell")]
                for row in every(table, "table-row")
                if next(row.iterancestors("{*}table")) is table
            )
        _see_shapes(page, look_of, emphasis)


def _spans(element: Element, inherited: Look, look_of: LookOf, decorative: bool) -> Iterator[Span]:
    look = inherited | look_of(element)
    heading = name_of(element) == "h" or look.get("parent-style-name") in ("Title", "Subtitle")
    decorative = decorative or heading or name_of(element) == "a"
    if text := "".join([element.text or "", *(inner.tail or "" for inner in element)]).strip():
        yield Span(
            text,
            look.get("color", ""),
            underlined=look.get("text-underline-style", "none") != "none",
            highlighted=bool(hue(look.get("background-color", ""))),
            bold=look.get("font-weight") == "bold",
            decorative=decorative,
        )
    for inner in children(element, "span", "a"):
        yield from _spans(inner, look, look_of, decorative)


def _see_shapes(page: Element, look_of: LookOf, emphasis: Emphasis) -> None:
    loose = (shape for shape in every(page, "frame", *SHAPES) if not attribute(shape, "class"))
    boxes = [shape for shape in loose if any(str(text).strip() for text in shape.itertext("{*}p", "{*}span"))]
    emphasis.see_shapes(_shade(look_of(box)) for box in boxes if name_of(box) in SHAPES)
    lines = map(look_of, every(page, "line", "polyline", "path"))
    if (
        (name_of(page) == "page" and len(boxes) >= BOXES_IN_A_DIAGRAM)
        or every(page, "connector")
        or any(look.get("marker-start") or look.get("marker-end") for look in lines)
        or any("arrow" in attribute(shape, "type").lower() for shape in every(page, "enhanced-geometry"))
    ):
        emphasis.see_diagram()


def _shade(look: Look) -> str:
    return "" if look.get("fill") == "none" else look.get("background-color") or look.get("fill-color", "")
