"""Plain-text spellings, the same in every format, for what a page shows by appearance alone."""

import re

_SUPERSCRIPTS = dict(zip("0123456789+-−–=()n ", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ ", strict=True))
_SUBSCRIPTS = dict(zip("0123456789+-−–=() ", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ ", strict=True))
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10}
_ROMAN |= {"ix": 9, "v": 5, "iv": 4, "i": 1}
# These say the same on the line: ordinal endings, signs such as ® and †, and references such as [12].
_SAME_ON_THE_LINE = re.compile(r"st|nd|rd|th|er|re|ème|[^\w.,]*|\[.*\]", re.IGNORECASE)
_TOUCHING_STRIKES = re.compile(r"(?<=[^~\s。！？])~~~~(?=[^~\s])")
_BETWEEN_SENTENCES = re.compile(r"((?<=[.!?])\s+|(?<=[。！？])|\n)")


def raised(text: str) -> str:
    """A superscript, so that 10⁶ is not taken for 106."""
    return _off_the_line(text, _SUPERSCRIPTS, "^")


def lowered(text: str) -> str:
    return _off_the_line(text, _SUBSCRIPTS, "_")


def struck(text: str) -> str:
    """Each sentence is marked by itself, since it may be quoted by itself."""
    return "".join(enclosed(piece, "~~", "~~") for piece in _BETWEEN_SENTENCES.split(text.replace("~~", "")))


def join_strikes(text: str) -> str:
    """Makes one strike of two that touch, as when a struck number has a superscript."""
    return _TOUCHING_STRIKES.sub("", text)


def checkbox(ticked: bool) -> str:
    return "[x]" if ticked else "[ ]"


def list_label(numbering: str, number: int) -> str:
    """Such as "c." or "IV.", for a numbering such as "lower-alpha" or "upper-roman"."""
    label = ""
    if "alpha" in numbering and 0 < number < 4000:
        label = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif "roman" in numbering and 0 < number < 4000:
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            label += letters * times
    return f"{(label.upper() if 'upper' in numbering else label) or number}."


def fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}\n{code.rstrip()}\n{fence}"


def enclosed(text: str, opening: str, closing: str) -> str:
    """Markdown wants the marks against the words, with any spaces outside them."""
    words = text.strip()
    return text.replace(words, opening + words + closing, 1) if words else text


def _off_the_line(text: str, small_forms: dict[str, str], sign: str) -> str:
    if all(character in small_forms for character in text):
        return "".join(small_forms[character] for character in text)
    return text if _SAME_ON_THE_LINE.fullmatch(text.strip()) else enclosed(text, f"{sign}(", ")")
