"""The numbered items of evidence, and references to them."""

from bot.engine.fence import Fenced, fence
from bot.frozen import Frozen

# For each sentence, the start and end of each of its lead-ins, and then its own.
Outline = tuple[tuple[tuple[int, int], ...], ...]


class Item(Frozen):
    """`source` says where a person finds it, and `spot` says so briefly: an author, a page or a heading.

    `context` is the lead-in that the text needs to make sense.
    """

    id: str = ""
    source: str
    spot: str = ""
    text: str
    url: str = ""
    context: str = ""
    by_model: bool = False
    is_question: bool = False
    """Whether it holds the asker's own wording of the question."""
    author: str = ""
    """The platform's id of whoever said it, so that their words can be erased."""
    quotable: str | None = None
    """Where the text begins or ends inside a sentence or a list, the text with those made whole."""
    outline: Outline = ()
    """The quotable text's sentences, as its whole source shows them. Read alone, it might divide otherwise."""

    def fenced(self) -> Fenced:
        author = "a model" if self.by_model else ""
        return fence("item", self.text, id=self.id, source=self.source, under=self.context, written_by=author)

    def cited(self, words: str = "") -> "Citation":
        return Citation(
            id=self.id,
            source=self.source,
            spot=self.spot or self.source,
            url=self.url,
            words=words,
            author=self.author,
        )


class Citation(Frozen):
    """A pointer to an item. `words` are the item's own whole sentences, or empty."""

    id: str
    source: str
    spot: str
    url: str = ""
    words: str = ""
    author: str = ""
