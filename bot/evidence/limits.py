"""Limits on reading: how much text one command may take in, and how many commands read at once."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import islice
from typing import ParamSpec, TypeVar

from bot.ports.chat import Message
from bot.ports.documents import Document
from bot.waiting import FairQueue

P = ParamSpec("P")
R = TypeVar("R")

SILENT_SECONDS = 1.0  # A shorter wait is not worth a message.

CHARACTERS = 4_000_000  # for a command's files together, and as many again for its messages
# Work and memory also grow with the number of lines and sentences, so each counts as at least this long.
SHORTEST_LINE = 40

_BREAK = re.compile(r"[\n\r\v\f\u2028\u2029。！？]|[.!?][\"'”’)*_~]*+\s")


class ReadingCapacity:
    """The queues that all commands share for downloading files and for processing text.

    No one person can fill either queue, so a heavy thread never blocks the next person's command.
    """

    def __init__(self) -> None:
        # Each place in this queue holds a whole file in memory.
        self.files = FairQueue(4, each=3)
        # Worker threads compete with the event loop for the GIL, so more of them would only slow the loop.
        self.threads = FairQueue(2, each=1)


class Throttle:
    """One command's access to the `ReadingCapacity`. `on_wait` is awaited once if other commands delay this one."""

    def __init__(
        self, capacity: ReadingCapacity, person: str, on_wait: Callable[[], Awaitable[None]] | None = None
    ) -> None:
        self._capacity = capacity
        self._person = person
        self._on_wait = on_wait
        self._held = 0
        self._told = False

    @asynccontextmanager
    async def file(self) -> AsyncIterator[None]:
        """Hold a place in the queue while one file is downloaded and converted.

        Keep none of its bytes afterwards.
        """
        async with self._turn(self._capacity.files):
            yield

    async def compute(self, work: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """Run `work` in a worker thread. Use this for anything whose time grows with the size of the evidence."""
        async with self._turn(self._capacity.threads):
            return await asyncio.to_thread(work, *args, **kwargs)

    @asynccontextmanager
    async def _turn(self, queue: FairQueue) -> AsyncIterator[None]:
        admitted = asyncio.Event()
        telling = asyncio.create_task(self._report_long_wait(admitted))
        try:
            async with queue.turn(self._person):
                admitted.set()
                self._held += 1
                try:
                    yield
                finally:
                    self._held -= 1
            await telling
        finally:
            telling.cancel()

    async def _report_long_wait(self, admitted: asyncio.Event) -> None:
        try:
            async with asyncio.timeout(SILENT_SECONDS):
                await admitted.wait()
        except TimeoutError:
            # A command that holds a turn is only waiting for its own files.
            if self._on_wait and not (self._held or self._told):
                self._told = True
                await self._on_wait()


class Documents:
    """A command's converted files, kept within `CHARACTERS` and a number of pictures as they arrive.

    Files share evenly, and what a short one does not need goes to the others. The order of arrival changes nothing.
    The pictures of `incidental` files, which are given by position, come after all others.
    """

    def __init__(self, pictures: int, incidental: Collection[int] = ()) -> None:
        self._pictures, self._incidental = pictures, incidental
        self.ranks: dict[tuple[int, int], int] = {}
        """By a file's position and a picture's position in that file, the picture's turn to be transcribed."""
        self._held: dict[int, Document] = {}
        self._sizes: dict[int, int] = {}
        self._shortened: set[int] = set()

    def add(self, position: int, document: Document) -> None:
        self._held[position] = document
        self._sizes[position] = sum(counted_length(part.text) for part in document.parts)
        pictures = [*self.ranks, *((position, n) for n in range(len(document.pictures)))]
        pictures.sort(key=lambda each: (each[0] in self._incidental, each[1], each[0]))
        self.ranks = {each: rank for rank, each in enumerate(pictures)}
        share = self._share()
        for at, held in sorted(self._held.items()):
            if self._sizes[at] > share:
                self._shortened.add(at)
            # A picture past the limit is still named on the card, so only its bytes are dropped.
            kept = [
                each if self.ranks[at, n] < self._pictures else each.past_the_limit()
                for n, each in enumerate(held.pictures)
            ]
            self._held[at] = replace(
                _start_of_document(held, share) if at in self._shortened else held, pictures=tuple(kept)
            )

    def take(self, position: int) -> Document:
        document = self._held.pop(position)
        if position not in self._shortened:
            return document
        length = sum(len(part.text) for part in document.parts)
        cut = (
            f"only its first {length:,} characters were read, as there is far more text than a table can hold"
        )
        return replace(document, omissions=(*document.omissions, cut))

    def _share(self) -> int:
        """Return the most characters that any one file may keep."""
        left, sizes = CHARACTERS, sorted(self._sizes.values())
        for done, needed in enumerate(sizes):
            if needed > (share := left // (len(sizes) - done)):
                return share
            left -= needed
        return CHARACTERS


def opener_and_newest(messages: Sequence[Message]) -> list[Message]:
    """Return the first message, and as many of the newest as fit in `CHARACTERS`."""
    room, newest = CHARACTERS - sum(counted_length(each.text) for each in messages[:1]), []
    for message in reversed(messages[1:]):
        if (room := room - counted_length(message.text)) < 0:
            break
        newest.append(message)
    return [*messages[:1], *reversed(newest)]


def counted_length(text: str) -> int:
    """Return how much of `CHARACTERS` a text uses. Counting stops once the text is known to be over the limit."""
    breaks = sum(1 for _ in islice(_BREAK.finditer(text), CHARACTERS // SHORTEST_LINE + 1))
    return max(len(text), breaks * SHORTEST_LINE)


def _start_of_document(document: Document, room: int) -> Document:
    parts = []
    for part in document.parts:
        text = _start_of_text(part.text, room)
        parts += [replace(part, text=text)] if text else []
        if len(text) < len(part.text):
            break
        room -= counted_length(text)
    return replace(document, parts=tuple(parts))


def _start_of_text(text: str, room: int) -> str:
    """Return the start of a text that fits in `room`.

    The cut comes after a line or a sentence, or failing that a word, because half a secret would not be
    masked.
    """
    most = room // SHORTEST_LINE
    ends = [0, *(found.end() for found in islice(_BREAK.finditer(text, 0, room), most + 1))]
    if len(ends) - 1 > most:
        return text[: ends[most]]
    if len(text) <= room:
        return text
    return text[: ends[-1] if ends[-1] > room // 2 else text.rfind(" ", room // 2, room) + 1 or room]
