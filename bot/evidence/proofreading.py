"""Holds a model's transcript of a page against the words that the page's file has.

This finds a figure that was misread, made up or lost. It cannot find one that was put in the wrong cell.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

from bot.engine.figures import SCALES

UNCONFIRMED = " [unconfirmed]"
LOST = "The page's raw text, whose layout is unsure, also has these, so the transcript may be incomplete:"
MOST_MARKS = 25  # Past this, the whole transcript is labelled, since the figures are probably in a picture.
MOST_CELLS = 30  # that a text layer may have run together

_FIGURE = re.compile(
    r"(?P<minus>(?<![\w)%–-])[-−–][$€£¥₹]?|\((?=[$€£¥₹]?[\d.,]{1,30}%?\)))?[$€£¥₹]?"
    r"(?P<digits>(?:(?<![\w.])\.)?\d++(?:[.,]\d++)*+)%?(?(minus)\)?)(?=(?P<unit>[A-Za-z]{0,4}\b|))"
)
_WORD = re.compile(r"[^\W\d_]{3,}")


def proofread(transcript: str, layer: str) -> tuple[str, str]:
    """Return the transcript with its doubts marked, and any doubt that applies to all of it."""
    figures, in_layer = list(_FIGURE.finditer(transcript)), list(_FIGURE.finditer(layer))
    on_page = Counter(map(_value, in_layer))
    values = _as_in_the_layer(figures, on_page)
    units = defaultdict[str, set[tuple[str, str]]](set)
    for each in in_layer:
        units[_value(each)].add(_units(each))
    unconfirmed = [
        figure
        for figure, value in zip(figures, values, strict=True)
        if value and not any(_agree(_units(figure), each) for each in units[value])
    ]
    lost = _lost(layer, on_page, Counter(filter(None, values)), transcript)
    doubt = ""
    if len(unconfirmed) > MOST_MARKS:
        unconfirmed, doubt = [], "figures unconfirmed"
    for figure in reversed(unconfirmed):
        end = figure.end() + len(figure["unit"])
        transcript = transcript[:end] + UNCONFIRMED + transcript[end:]
    if lost:
        return "\n".join([transcript.rstrip(), "", LOST, *lost]), doubt or "incomplete"
    return transcript, doubt


def _plain(text: str) -> str:
    """Ligatures and raised letters become ordinary small ones."""
    return unicodedata.normalize("NFKC", text).casefold()


def _value(figure: re.Match[str]) -> str:
    return "-" * bool(figure["minus"]) + figure["digits"]


def _units(figure: re.Match[str]) -> tuple[str, str]:
    """The currency and the scale that are written against a figure. Either may be empty."""
    return "".join(each for each in figure[0] if each in "$€£¥₹"), str(SCALES.get(figure["unit"].lower(), ""))


def _agree(units: tuple[str, str], others: tuple[str, str]) -> bool:
    return all(one == other or not (one and other) for one, other in zip(units, others, strict=True))


def _figures(text: str) -> list[str]:
    return [_value(each) for each in _FIGURE.finditer(text)]


def _as_in_the_layer(figures: Sequence[re.Match[str]], on_page: Counter[str]) -> list[str]:
    """Each figure's value. Of cells that the layer runs together, the first gets the whole run and the rest ""."""
    values = [_value(each) for each in figures]
    missing, at = on_page - Counter(values), 0
    while at < len(values):
        run = values[at]
        for end in range(at + 1, min(at + MOST_CELLS, len(values))):
            if "|" not in figures[end].string[figures[end - 1].end() : figures[end].start()]:
                break
            run += values[end]
            if missing[run] > 0:
                missing[run] -= 1
                values[at : end + 1], at = [run, *[""] * (end - at)], end
                break
        at += 1
    return values


def _lost(layer: str, on_page: Counter[str], figures: Counter[str], transcript: str) -> list[str]:
    """The layer's lines that the transcript lacks, and then any other figures that it has too few of."""
    letters = re.sub(r"<br>|[\W\d_]", "", _plain(transcript))
    missing = on_page - figures
    lost = []
    for line in layer.splitlines():
        words = _WORD.findall(_plain(line))
        absent = sum(word not in letters for word in words)
        if absent * 3 > len(words) or any(not figures[each] for each in _figures(line)):
            lost.append(line)
            missing.subtract(_figures(line))
    return lost + (["; ".join(missing.elements())] if +missing else [])
