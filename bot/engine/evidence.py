"""Numbered evidence, and the check that keeps quotations from being invented."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from bot.engine.fence import Fenced, fence
from bot.frozen import Frozen

SHORTEST_QUOTE = 10  # bytes of letters and digits: anything shorter matches by chance
LONGEST_QUOTE = 600  # characters, once widened to whole sentences

_ELLIPSIS = re.compile(r"\.{2,}|…")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_MARKER = r"(?:[-*+•]|\d+[.)])[ \t]+"
_BULLET = re.compile(rf"([ \t>]*){_MARKER}")
_OPENING = re.compile(rf"^(?:\s*(?:{_MARKER}|[>#]+ ))*")
# A bare line break ends nothing: wrapped text can have "not" on one line and its verb on the next.
_SENTENCE_END = re.compile(
    rf"""(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<!\.)
        (?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\b[A-Z][a-z]{{2}})(?<!\b[A-Z][a-z]{{3}})  # Dr, Inc, Prof
        [.!?]["'”’)*_]*\s+(?![\sa-z\d])
      | [。！？]
      | \n[ \t]*\n
      | \n(?=[ \t>]*(?:{_MARKER}|[|\#]|\[?\d{{2,4}}[-:/]\d))""",
    re.VERBOSE,
)


class Item(Frozen):
    """`source` says where a person finds it, and `spot` is the short of that: an author, a page or a heading.

    `context` is the lead-in that the text needs to make sense.
    """

    id: str = ""
    source: str
    spot: str = ""
    text: str
    url: str = ""
    context: str = ""
    by_model: bool = False

    def fenced(self) -> Fenced:
        author = "a model" if self.by_model else ""
        return fence("item", self.text, id=self.id, source=self.source, under=self.context, written_by=author)

    def cited(self, words: str = "") -> "Citation":
        return Citation(
            id=self.id, source=self.source, spot=self.spot or self.source, url=self.url, words=words
        )


class Citation(Frozen):
    """A pointer to an item. `words` are the item's own whole sentences, or empty."""

    id: str
    source: str
    spot: str
    url: str = ""
    words: str = ""


def cite(evidence: Sequence[Item], item_id: str, quote: str = "") -> Citation | None:
    """Check a seat's reference. The quotation only finds the place, in the item named or in any other."""
    named = [item for item in evidence if item.id == item_id.strip("[]() ").upper()][:1]
    for item in [*named, *evidence] if quote else []:
        if words := _passage(item, html.unescape(quote)):
            return item.cited(words)
    return named[0].cited() if named else None


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence, list item or table row. Together they cover the text."""
    start = 0
    for end in _SENTENCE_END.finditer(text):
        yield start, end.end()
        start = end.end()
    yield start, len(text)


def _passage(item: Item, quote: str) -> str:
    # Sources hold ellipses of their own, so the quotation is first tried whole.
    found = _locate(item.text, [quote]) or _locate(item.text, _ELLIPSIS.split(quote))
    if not found:
        return ""
    spans = list(sentences(item.text))
    touched = [(start, end) for start, end in spans if end > found[0] and start <= found[1]]
    words = item.text[touched[0][0] : touched[-1][1]]
    before = [item.text[start:end] for start, end in spans if end <= touched[0][0]]
    lead_in = _lead_in([item.context.rpartition(" > ")[2], *before], words)
    passage = " … ".join(" ".join(_OPENING.sub("", each).split()) for each in (lead_in, words) if each)
    return passage if len(passage) <= LONGEST_QUOTE else ""


def _lead_in(before: Sequence[str], words: str) -> str:
    """What a list item hangs from, since "we must not:" turns its meaning round."""
    if not (bullet := _BULLET.match(words)):
        return ""
    for sentence in reversed(before):
        sibling = _BULLET.match(sentence)
        if sentence.rstrip().endswith((":", "：")) and not (sibling and len(sibling[1]) >= len(bullet[1])):
            return sentence
        if sentence.endswith("\n\n") and not sibling:
            break
    return ""


def _locate(text: str, pieces: Sequence[str]) -> tuple[int, int] | None:
    """The first and last character of the stretch that holds the pieces in order."""
    wanted = [letters for piece in pieces if (letters := _letters(piece))]
    if len("".join(wanted).encode()) < SHORTEST_QUOTE:
        return None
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
