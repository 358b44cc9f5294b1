"""The check that keeps quotations from being invented."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache

from bot.engine.evidence import Citation, Item
from bot.engine.sentences import Sentence, sentences, without_markup

SHORTEST_QUOTE = 10  # bytes of letters and digits: anything shorter matches by chance
LONGEST_QUOTE = 600  # characters, once widened to whole sentences

_ELLIPSIS = re.compile(r"\.{2,}|…")
_NOT_A_LETTER = re.compile(r"[\W_]+")


def cite(evidence: Sequence[Item], item_id: str, quote: str = "") -> Citation | None:
    """Check a seat's reference. The quotation only finds the place, in the item named or in any other."""
    named = [item for item in evidence if item.id == item_id.strip("[]() ").upper()][:1]
    searches = _searches(html.unescape(quote))
    for item in [*named, *evidence] if searches else []:
        if words := _passage(item, searches):
            return item.cited(words)
    return named[0].cited() if named else None


def _searches(quote: str) -> list[list[str]]:
    """The runs of letters to look for. Sources hold ellipses of their own, so the quotation is first tried whole."""
    pieces = [letters for piece in _ELLIPSIS.split(quote) if (letters := _letters(piece))]
    whole = "".join(pieces)
    return [[whole], pieces] if len(whole.encode()) >= SHORTEST_QUOTE else []


def _passage(item: Item, searches: Sequence[Sequence[str]]) -> str:
    """The whole sentences that hold a quotation, after what they hang from. Empty if there are none."""
    text = item.text if item.quotable is None else item.quotable
    found = next(filter(None, (_locate(text, wanted) for wanted in searches)), None)
    if not found:
        return ""
    divided = [Sentence(*each[-1], each[:-1]) for each in item.outline] or sentences(text)
    touched = [each for each in divided if each.end > found[0] and each.start <= found[1]]
    stretches = (*touched[0].lead_ins, (touched[0].start, touched[-1].end))
    passage = " … ".join(filter(None, (without_markup(text[start:end]) for start, end in stretches)))
    return passage if len(passage) <= LONGEST_QUOTE else ""


def _locate(text: str, wanted: Sequence[str]) -> tuple[int, int] | None:
    """The first and last character of the stretch that holds these runs of letters in order."""
    source, end = _letters(text), 0
    for letters in wanted:
        if (at := source.find(letters, end)) < 0:
            return None
        end = at + len(letters)
    start = end
    for letters in reversed(wanted):  # Walking back gives the tightest stretch.
        start = source.rfind(letters, 0, start)
    places = [at for at, character in enumerate(text) if character.isalnum() for _ in character.casefold()]
    return places[start], places[end - 1]


@lru_cache(maxsize=512)
def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text).casefold()
