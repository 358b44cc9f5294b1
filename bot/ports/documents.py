"""What the product asks of a file reader."""

from dataclasses import dataclass, replace
from typing import Protocol

from bot.errors import RoundtableError


@dataclass(frozen=True)
class Part:
    """A stretch of a document. `label` says where it is ("p. 3", "slide 2"), if the format has places."""

    text: str
    label: str = ""
    picture_id: str = ""
    """For a page that has to be seen, its picture. That picture's transcript is to take the place of this text."""


@dataclass(frozen=True)
class Picture:
    """A screenshot or a page, as a PNG or JPEG small enough for every vision model.

    One that is past a limit has no `data`, and is there only to be named.
    """

    data: bytes
    media_type: str
    label: str = ""
    id: str = ""
    """The same whenever this picture is read from this file."""
    layer: str = ""
    """The words that a page shows, as its file spells them."""
    every_word: str = ""
    """Those words and the hidden ones, which a model may yet make out. It is only searched for secrets."""

    def past_the_limit(self) -> "Picture":
        return replace(self, data=b"", layer="")


@dataclass(frozen=True)
class Drawing:
    """How many of a file's pictures are wanted. Pages that have the `keywords` are preferred."""

    most: int = 20
    keywords: tuple[str, ...] = ()


TEXT_ONLY = Drawing(most=0)


@dataclass(frozen=True)
class Document:
    """A converted file. `markdown` is false for code, logs and PDF text, where a leading `#` is not a heading."""

    parts: tuple[Part, ...] = ()
    pictures: tuple[Picture, ...] = ()
    """The most useful come first."""
    markdown: bool = False
    omissions: tuple[str, ...] = ()
    """Clauses that name what was left out of a file which was otherwise read, or what may be wrong in it."""


class UnreadableError(RoundtableError):
    """A file cannot be read. The message is a clause that follows the file's name: "it is password-protected"."""


class Reader(Protocol):
    async def read(
        self, name: str, data: bytes, media_type: str = "", drawing: Drawing = TEXT_ONLY
    ) -> Document:
        """Convert a file without blocking the event loop, or raise `UnreadableError`."""

    def read_plain(self, data: bytes) -> Document:
        """Decode a text file, or raise `UnreadableError`. It blocks, but needs no process of its own."""
