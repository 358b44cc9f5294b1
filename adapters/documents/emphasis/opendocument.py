"""Emphasis in an OpenDocument file."""

import re
from collections.abc import Callable, Iterator

from adapters.documents.colours import UNKNOWN, WHITE, hue
from adapters.documents.emphasis import clauses
from adapters.documents.emphasis.drawing import BOXES_IN_A_DIAGRAM
from adapters.documents.emphasis.judge import Emphasis
from adapters.documents.emphasis.layers import Layer, covers_text, fill_under
from adapters.documents.emphasis.looks import BODY, EXEMPT, Cell, Shape, Span
from adapters.documents.office.elements import Element, attribute, child, children, every, name_of
from adapters.documents.pdf.geometry import Box
from adapters.documents.units import points

Look = dict[str, str]
LookOf = Callable[[Element | None], Look]
SHAPES = ("custom-shape", "rect", "ellipse", "circle")
FRAME_ROLES = {"": BODY, "outline": BODY, "notes": BODY, "title": "title"}

_EXEMPT_STYLE = re.compile(r"title|caption|contents|link|placeholder", re.IGNORECASE)


def see_opendocument(body: Element, look_of: LookOf, emphasis: Emphasis) -> None:
    sheets = children(child(body, "spreadsheet"), "table")
    emphasis.see_tabs(look_of(sheet).get("tab-color", "") for sheet in sheets)
    for page in list(children(child(body, "presentation"), "page")) or [body]:
        backdrops = _see_layers(page, look_of, emphasis)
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
            emphasis.see_visibility(spans, _behind(paragraph, look_of, backdrops))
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
            size=points(look.get("font-size", "")),
            backdrop=look.get("background-color", "").replace("transparent", ""),
        )
    for inner in children(element, "span", "a"):
        yield from _spans(inner, look, look_of, role)


def _see_layers(page: Element, look_of: LookOf, emphasis: Emphasis) -> dict[Element, str]:
    """Notice text that is covered. Return the colour behind the text of each of a slide's shapes."""
    layers: list[Layer] = []
    backdrops = {}
    for shape in children(page, "frame", *SHAPES):
        x, y, width, height = (points(attribute(shape, name)) for name in ("x", "y", "width", "height"))
        box = Box(x, -y - height, x + width, -y)
        has_text = any(str(text).strip() for text in shape.itertext("{*}p", "{*}span"))
        fill = _fill(shape, look_of)
        backdrops[shape] = fill or fill_under(box, layers)
        is_opaque = look_of(shape).get("fill-opacity", "100%") == "100%"
        layers.append(Layer(box, fill if is_opaque else "", has_text))
    floating = (shape for shape in every(page, "frame", *SHAPES) if _fill(shape, look_of))
    over_text = any(_floats_over_text(shape, look_of(shape)) for shape in floating)
    emphasis.notice(clauses.INVISIBLE_TEXT, over_text or covers_text(layers))
    return backdrops


def _floats_over_text(shape: Element, look: Look) -> bool:
    """Whether it starts on the text of the cell or the paragraph that it is anchored to."""
    holder = shape.getparent()
    if holder is None or points(attribute(shape, "y")) > 12 or attribute(shape, "anchor-type") == "as-char":
        return False
    if name_of(holder) == "table-cell":
        return child(holder, "p") is not None and points(attribute(shape, "x")) < 12
    in_front = look.get("wrap") == "run-through" and look.get("run-through") != "background"
    return in_front and bool((shape.tail or "").strip() or child(holder, "span") is not None)


def _fill(shape: Element, look_of: LookOf) -> str:
    look = look_of(shape)
    is_table = child(shape, "table") is not None  # It comes with a picture of itself.
    if (child(shape, "image") is not None and not is_table) or look.get("fill") in ("gradient", "bitmap"):
        return UNKNOWN
    return look.get("fill-color", UNKNOWN) if look.get("fill") == "solid" else ""


def _behind(paragraph: Element, look_of: LookOf, backdrops: dict[Element, str]) -> str:
    if shade := look_of(paragraph).get("paragraph-shade", "").replace("transparent", ""):
        return shade
    for holder in paragraph.iterancestors():
        if name_of(holder) in ("frame", *SHAPES):
            return backdrops.get(holder) or _fill(holder, look_of) or UNKNOWN
        if shade := _shade(look_of(holder)).replace("transparent", ""):
            return shade
    return WHITE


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
