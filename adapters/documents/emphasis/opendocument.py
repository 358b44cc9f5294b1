"""Emphasis in an OpenDocument file."""

import re
from collections.abc import Callable, Iterator

from adapters.documents.colours import hue
from adapters.documents.emphasis import clauses
from adapters.documents.emphasis.drawing import BOXES_IN_A_DIAGRAM
from adapters.documents.emphasis.judge import Emphasis
from adapters.documents.emphasis.looks import BODY, EXEMPT, Cell, Shape, Span
from adapters.documents.office.elements import Element, attribute, child, children, every, name_of

Look = dict[str, str]
LookOf = Callable[[Element | None], Look]
SHAPES = ("custom-shape", "rect", "ellipse", "circle")
FRAME_ROLES = {"": BODY, "outline": BODY, "notes": BODY, "title": "title"}

_EXEMPT_STYLE = re.compile(r"title|caption|contents|link|placeholder", re.IGNORECASE)


def see_opendocument(body: Element, look_of: LookOf, emphasis: Emphasis) -> None:
    for page in list(children(child(body, "presentation"), "page")) or [body]:
        in_cell: dict[Element | None, list[Span]] = {}
        for paragraph in every(page, "p", "h"):
            cell = next(paragraph.iterancestors("{*}table-cell"), None)
            role = FRAME_ROLES.get(
                attribute(next(paragraph.iterancestors("{*}frame"), None), "class"), EXEMPT
            )
            if name_of(paragraph) == "h":
                role = f"level {attribute(paragraph, 'outline-level')}"
            inherited = look_of(cell) | {"background-color": ""}  # That is the cell's shade.
            spans = list(_spans(paragraph, inherited, look_of, role))
            in_cell.setdefault(cell, []).extend(spans)
            if _is_on_bare_page(paragraph, look_of):
                for span in spans:
                    emphasis.see_text_on_white(span.colour, "" if span.highlighted else span.text)
        emphasis.see_text(in_cell.get(None, ()))
        for table in every(page, "table"):
            rows = [
                list(children(row, "table-cell"))
                for row in every(table, "table-row")
                if next(row.iterancestors("{*}table")) is table
            ]
            emphasis.see_table(
                ([Cell(_shade(look_of(cell)), in_cell.get(cell, ())) for cell in row] for row in rows),
                bold_is_read=child(body, "spreadsheet") is None,
            )
            inner = (look_of(cell) for row in rows[1:] for cell in row[1:])
            diagonals = (look.get(f"diagonal-{way}", "none") for look in inner for way in ("bl-tr", "tl-br"))
            emphasis.notice(clauses.DRAWN_MARKS, any(line != "none" for line in diagonals))
        _see_shapes(page, look_of, emphasis)


def _spans(element: Element, inherited: Look, look_of: LookOf, role: str) -> Iterator[Span]:
    look = inherited | look_of(element)
    style_names = f"{attribute(element, 'style-name')} {look.get('parent-style-name')}"
    role = EXEMPT if name_of(element) == "a" or _EXEMPT_STYLE.search(style_names) else role
    if text := "".join([element.text or "", *(inner.tail or "" for inner in element)]).strip():
        yield Span(
            text,
            look.get("color", ""),
            underlined=look.get("text-underline-style", "none") != "none",
            highlighted=bool(hue(look.get("background-color", ""))),
            bold=look.get("font-weight") == "bold",
            role=role,
        )
    for inner in children(element, "span", "a"):
        yield from _spans(inner, look, look_of, role)


def _is_on_bare_page(paragraph: Element, look_of: LookOf) -> bool:
    holder = paragraph.getparent()
    unshaded = {_shade(look_of(holder)), _shade(look_of(paragraph))} <= {"", "transparent"}
    return holder is not None and name_of(holder) in ("text", "table-cell") and unshaded


def _see_shapes(page: Element, look_of: LookOf, emphasis: Emphasis) -> None:
    loose = [shape for shape in every(page, "frame", *SHAPES) if not attribute(shape, "class")]
    boxes = {shape for shape in loose if any(str(text).strip() for text in shape.itertext("{*}p", "{*}span"))}
    forms = {shape: attribute(child(shape, "enhanced-geometry"), "type").lower() for shape in loose}
    emphasis.see_shapes(
        Shape(_shade(look_of(shape)), shape in boxes, "rect" in name_of(shape) + form)
        for shape, form in forms.items()
        if name_of(shape) in SHAPES and "arrow" not in form
    )
    lines = map(look_of, every(page, "line", "polyline", "path"))
    emphasis.notice(
        clauses.ARRANGEMENT,
        (name_of(page) == "page" and len(boxes) >= BOXES_IN_A_DIAGRAM)
        or every(page, "connector")
        or any(look.get("marker-start") or look.get("marker-end") for look in lines)
        or any("arrow" in form for form in forms.values()),
    )


def _shade(look: Look) -> str:
    return "" if look.get("fill") == "none" else look.get("background-color") or look.get("fill-color", "")
