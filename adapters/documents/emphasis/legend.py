"""A file that says what its formatting means, as in "Late items are shown in blue". Only English is recognised."""

import re
from collections.abc import Iterable

LEGEND = "it says what its colours or type styles mean, and they were not read"

_COLOUR = "red|amber|orange|yellow|green|blue|purple|pink|gr[ae]y"
_THINGS = "(?:rows?|columns?|cells?|text|type|items?|figures?|values?|numbers?|entries|headings?)"
_MEANS = r"(?:=|means?\b|indicates?\b|denotes?\b)"
_OF_COLOURS = re.compile(
    rf"\b(?:(?:shown|marked|highlighted|shaded|{_THINGS}) in (?:{_COLOUR})\b"
    rf"|(?:{_COLOUR}|shaded|shading|underlined) (?:{_THINGS} )?{_MEANS})"
)
_OF_TYPE = re.compile(rf"\b(?:in (?:bold|italic)|(?:bold|boldface|italics?) (?:{_THINGS} )?{_MEANS})")


def legend_in(texts: Iterable[str]) -> tuple[str, ...]:
    """Bold and italics count only if the text has none, since most formats keep them as asterisks."""
    text = "\n".join(texts).lower()
    return (LEGEND,) if _OF_COLOURS.search(text) or ("**" not in text and _OF_TYPE.search(text)) else ()
