"""What the product asks of wherever the chair looks for facts: a channel's history, a repository or a folder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Protocol

from bot.ports.chat import Message, Place
from bot.text import count_of


@dataclass(frozen=True)
class Queries:
    """What to look for. A model wrote `texts`, so each is plain words and must never be read as search syntax."""

    texts: Sequence[str]
    keywords: Sequence[str]
    """Their single words without the everyday ones, in lower case, taken from each text in turn."""
    rank: Callable[[Sequence[str]], list[int]]
    """Returns the indexes of the texts that match, the best first. It blocks, so call it in a thread."""


@dataclass(frozen=True)
class PastMessages:
    """What a search of a channel's history came across, in any order. The bot's own posts are left out."""

    messages: Sequence[Message] = ()
    pinned: Sequence[Message] = ()
    """The channel's topic and people's pinned messages, whatever their age."""
    coverage: str = ""
    """How far the search got, such as "1,240 messages since 2 Oct 2026, with 31 of 300 threads"."""


class SearchableHistory(Protocol):
    """A platform's past messages. A channel's history includes its public threads, and never a private one.

    Each message has an `id` that `read_again` takes. Errors are `ChatError`s.
    """

    async def name_of(self, place: Place) -> str:
        """The name of the channel that a place is in, without "#". It is empty if there is no history to search."""

    async def has_outsiders(self, place: Place) -> bool:
        """Whether a guest, or someone from another organisation, can read this place. In doubt, it says so."""

    async def can_all_read(self, place: Place, channel: str) -> bool:
        """Whether another channel is public, with history that every member who can read `place` may read too."""

    def start_reading(self, place: Place, queries: Queries, since: datetime) -> None:
        """Begin, in the background, whatever would let a later `search` of this channel get further."""

    async def search(self, place: Place, queries: Queries, since: datetime, seconds: float) -> PastMessages:
        """Look through the channel that a place is in, and return what there is after at most `seconds`.

        It may give messages that match nothing. It never gives one that has been deleted.
        """

    async def read_again(self, place: Place, message_id: str) -> Sequence[Message]:
        """A message as it is now, among the others of its thread or else its nearest neighbours, oldest first.

        It is empty if the message has been deleted.
        """


class KnownHistory:
    """The history of one channel whose messages are all at hand, as in the demo and in `eval`."""

    def __init__(self, messages: Sequence[Message] = (), pinned: Sequence[Message] = ()) -> None:
        numbered = [replace(each, id=str(number)) for number, each in enumerate([*messages, *pinned])]
        self._messages, self._pinned = numbered[: len(messages)], numbered[len(messages) :]

    async def name_of(self, place: Place) -> str:
        return "general" if self._messages or self._pinned else ""

    async def has_outsiders(self, place: Place) -> bool:
        return False

    async def can_all_read(self, place: Place, channel: str) -> bool:
        return False

    def start_reading(self, place: Place, queries: Queries, since: datetime) -> None:
        """There is nothing to fetch."""

    async def search(self, place: Place, queries: Queries, since: datetime, seconds: float) -> PastMessages:
        return PastMessages(self._messages, self._pinned, count_of(len(self._messages), "message"))

    async def read_again(self, place: Place, message_id: str) -> Sequence[Message]:
        wanted = [*self._messages, *self._pinned][int(message_id)]
        if wanted in self._pinned:
            return [wanted]
        return [each for each in self._messages if each.thread == wanted.thread]


@dataclass(frozen=True)
class Hit:
    """A passage of a file, an issue or a pull request. `name` says where it is, such as "docs/adr/7.md, line 40"."""

    id: str
    """All that `read_again` needs. It is stored, so it holds none of the text."""
    name: str
    text: str
    url: str = ""
    author: str = ""
    written: datetime | None = None


@dataclass(frozen=True)
class Hits:
    hits: Sequence[Hit] = ()
    """The best first."""
    coverage: str = ""
    """How far the search got, such as "412 files"."""


class Library(Protocol):
    """Documents that can be searched, such as a folder or some repositories. Errors are `RoundtableError`s."""

    @property
    def name(self) -> str:
        """What the card calls it, such as "acme/billing on GitHub"."""

    async def search(self, queries: Queries, seconds: float) -> Hits:
        """Return what there is after at most `seconds`."""

    async def read_again(self, hit_id: str) -> Sequence[Hit]:
        """A hit as it is now, first, and then whatever is needed to understand it. It is empty if it has gone."""
