"""What the product asks of whatever reads a link to the web."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from bot.errors import RoundtableError
from bot.ports.chat import Place
from bot.ports.documents import Document


@dataclass(frozen=True)
class Fetched:
    """What a link leads to: a `document` that is ready, or else a file's `data` for a `Reader` to convert.

    `name` is what people call it, such as "acme/billing#12", and `url` is where they open it.
    """

    name: str
    url: str
    document: Document | None = None
    data: bytes = b""
    file_name: str = ""
    media_type: str = ""


@dataclass(frozen=True)
class ListedFile:
    """A file in a repository. `name` is its path below the folder that was listed, and `url` is for `fetch`."""

    name: str
    url: str
    size: int


class UnreadLinkError(RoundtableError):
    """A link cannot be read.

    The message is a clause that follows the link: "its host is not on the admin's list".
    """


class MissingPageError(UnreadLinkError):
    """The host says that there is no page at the address."""


class Links(Protocol):
    def refusal(self, url: str, place: Place) -> str:
        """Why this link will not be fetched for this place, as a clause, or "" if it will. It makes no request."""

    async def fetch(self, url: str, place: Place, max_bytes: int) -> Fetched:
        """Fetch one page, without following its links.

        Raise `UnreadLinkError` if it is refused or cannot be read.
        """

    async def list_files(self, url: str, place: Place, most: int) -> Sequence[ListedFile]:
        """List the files at a link to a listed repository, or to a folder or a file in one.

        Raise `UnreadLinkError` if it is refused, cannot be read, or holds `most` files and folders or more.
        """

    async def close(self) -> None: ...
