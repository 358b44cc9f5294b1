"""Emphasis in a Word file. What a paragraph or a table takes from its style is house style."""

import re
from itertools import chain

from adapters.documents.emphasis.drawing import see_arrows
from adapters.documents.emphasis.judge import Cell, Emphasis, Span, hue
from adapters.documents.office.elements import (
    Element,
    attribute,
    child,
    children,
    every,
    is_on,
    is_true,
    name_of,
)

# Word stores its own styles' names in English, whatever its language.
_DECORATIVE_STYLE = re.compile(r"heading|title|caption|toc|link|placeholder", re.IGNORECASE)
_LINK_FIELD = re.compile(r"\b(HYPERLINK|REF)\b")


def see_word(root: Element, styles: Element, emphasis: Emphasis) -> None:
    by_id = {attribute(style, "styleId"): style for style in children(styles, "style")}
    in_cell: dict[Element | None, list[Span]] = {}
    in_link = False
    for run in every(root, "r"):
        if _LINK_FIELD.search(run.findtext("{*}instrText") or ""):
            in_link = True
        elif attribute(child(run, "fldChar"), "fldCharType") == "end":
            in_link = False
        if text := "".join(each.text or "" for each in children(run, "t")).strip():
            cell = next(run.iterancestors("{*}tc"), None)
            in_cell.setdefault(cell, []).append(_span(run, text, by_id, in_link))
    emphasis.see_text(in_cell.get(None, ()))
    for table in every(root, "tbl"):
        emphasis.see_table(
            [Cell(_shade(child(cell, "tcPr")), in_cell.get(cell, ())) for cell in children(row, "tc")]
            for row in children(table, "tr")
        )
    see_arrows(root, emphasis)


def _span(run: Element, text: str, styles: dict[str, Element], in_link: bool) -> Span:
    paragraph = child(next(run.iterancestors("{*}p"), None), "pPr")
    paragraph_style = styles.get(attribute(child(paragraph, "pStyle"), "val"))
    style = styles.get(attribute(child(run, "rPr/rStyle"), "val"))
    look = {name_of(each): each for properties in children(run, "rPr") for each in properties}
    if is_true(attribute(style, "customStyle")):  # Such as "Committed", which its author made.
        look = {name_of(each): each for properties in children(style, "rPr") for each in properties} | look
    names = " ".join(attribute(child(each, "name"), "val") for each in (paragraph_style, style))
    heading = bool(_DECORATIVE_STYLE.search(names)) or child(paragraph, "outlineLvl") is not None
    heading = heading or (is_on(look.get("b")) and "u" in look and _is_a_line_by_itself(run, paragraph))
    shaded = hue(attribute(look.get("shd"), "fill")) or hue(_shade(paragraph))
    return Span(
        text,
        attribute(look.get("color"), "val"),
        underlined=attribute(look.get("u"), "val") not in ("", "none"),
        highlighted=attribute(look.get("highlight"), "val") not in ("", "none", "white")
        or (bool(shaded) and not heading),
        bold=is_on(look.get("b")),
        decorative=heading
        or in_link
        or next(run.iterancestors("{*}hyperlink", "{*}fldSimple"), None) is not None,
    )


def _is_a_line_by_itself(run: Element, paragraph: Element | None) -> bool:
    others = chain(run.itersiblings("{*}r"), run.itersiblings("{*}r", preceding=True))
    return next(others, None) is None and child(paragraph, "numPr") is None


def _shade(properties: Element | None) -> str:
    return attribute(child(properties, "shd"), "fill")
