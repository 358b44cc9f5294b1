"""The numbered items of evidence, and references to them."""

from typing import Literal

from bot.engine.fence import Fenced, fence
from bot.frozen import Frozen

# One entry for each sentence. It holds the (start, end) of each of its lead-ins, and last that of the sentence.
Outline = tuple[tuple[tuple[int, int], ...], ...]


class Origin(Frozen):
    """Whose words these are, and where they came from. An erasure finds every copy of them by this."""

    kind: Literal["message", "file", "page", "answer", "decision", "question", "other"] = "other"
    people: tuple[str, ...] = ()
    """The platform's ids of whoever wrote the words, sent the file or linked the page."""
    channel: str = ""
    """The channel that the words were read in."""
    table: str = ""
    """The id of the decision that the words describe, or of the table or follow-up that they were said to."""
    found: bool = False
    """Whether the chair found them by searching."""


class Item(Frozen):
    """One piece of evidence.

    `source` says where a person can find it, and `spot` says so briefly: an author, a page or a heading.
    `context` is the lead-in that the text needs to make sense.
    """

    id: str = ""
    source: str
    spot: str = ""
    text: str
    url: str = ""
    context: str = ""
    note: str = ""
    """On the first item of a file: what was left out of the file, or may be wrong in it."""
    by_model: bool = False
    picture_id: str = ""
    """If the text is a picture's transcript, or stands for a page until that is transcribed: the `Scan`'s id."""
    origin: Origin = Origin()
    given: bool = False
    """Whether a reconvened table needs this copy, because it could not read the words again from the thread."""
    quotable: str | None = None
    """If the text is part of a longer source: the text, its lead-ins, and the words around them."""
    outline: Outline = ()
    """The positions in `quotable` of this item's own sentences, as they were divided in the whole source."""
    cuts: tuple[int, ...] | None = None
    """The places in the quotable text where words of the source are left out, if they are known."""

    def fenced(self) -> Fenced:
        author = "a model" if self.by_model else ""
        return fence(
            "item",
            self.text,
            id=self.id,
            source=self.source,
            under=self.context,
            note=self.note,
            written_by=author,
        )

    def cited(self, words: str = "") -> "Citation":
        return Citation(
            id=self.id,
            source=self.source,
            spot=self.spot or self.source,
            url=self.url,
            words=words,
            author=next(iter(self.origin.people), "") if self.origin.kind in ("message", "answer") else "",
            origin=self.origin,
        )


class Citation(Frozen):
    """A pointer to an item. `words` are the source's own, with an ellipsis at each cut, or empty."""

    id: str
    source: str
    spot: str
    url: str = ""
    words: str = ""
    author: str = ""
    """The id of whoever wrote a message or an answer, for the JSON output."""
    origin: Origin = Origin()
