"""Looks up the CSS that turbohtml's cascade does not compute: text-decoration and the background shorthand."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from turbohtml import Document as Page
from turbohtml import Element, SelectorSyntaxError, Text
from turbohtml.cssom import StyleSheet


def declared(page: Page, pattern: str) -> Iterator[tuple[Element, re.Match[str]]]:
    """The elements with a declaration that matches: by the style sheets in order, then by their own style."""
    declaration = re.compile(pattern, re.IGNORECASE)
    for sheet in page.select("style"):
        for rule in StyleSheet(sheet.text).rules:
            if found := declaration.search(rule.style.text):
                with suppress(SelectorSyntaxError):  # A browser too skips a rule that it cannot read.
                    yield from ((element, found) for element in page.select(rule.selector_text))
    for element in page.select("[style]"):
        if found := declaration.search(element.attr("style") or ""):
            yield element, found


def decorated(page: Page, line: str) -> list[Element]:
    return [element for element, _ in declared(page, f"text-decoration[^;]{{0,200}}{line}")]


def backgrounds(page: Page) -> dict[Element, str]:
    colours = {element: element.attr("bgcolor") or "" for element in page.select("[bgcolor]")}
    colours |= {element: found[1] for element, found in declared(page, r"background(?:-color)?\s*:([^;!]+)")}
    return {element: hex_colour(colour) for element, colour in colours.items()}


def own_texts(element: Element) -> list[Text]:
    return [child for child in element.children if isinstance(child, Text) and child.text.strip()]


@cache
def hex_colour(colour: str) -> str:
    if colour in ("", "canvastext", "transparent"):
        return ""
    from PIL.ImageColor import getrgb  # Slow to import, and many pages have no colours.

    try:
        return "{:02x}{:02x}{:02x}".format(*getrgb(colour.strip()))
    except ValueError:
        return ""
