"""The `Chat` protocol on a terminal. The result goes to one stream, and progress goes to another."""

import asyncio
import sys
from collections.abc import Collection, Sequence
from datetime import datetime
from pathlib import Path

from rich.console import Console

from adapters.terminal.render import render, show
from bot.ports.cards import Card, File, Form
from bot.ports.chat import (
    TERMINAL,
    Actor,
    Attachment,
    Conversation,
    Message,
    Place,
    Posted,
    Readable,
    RefusedError,
    Traits,
)
from bot.ports.search import KnownHistory, SearchableHistory

PLACE = Place(TERMINAL, TERMINAL, TERMINAL)
STANDARD_INPUT = "-"


def attachment(path: Path) -> Attachment:
    return Attachment(path.name, path.stat().st_size, handle=str(path))


class TerminalChat:
    """A chat with no threads, pins or reactions. Reading a thread or channel returns the given `messages`."""

    traits = Traits(
        title="Terminal",
        ask_command="roundtable ask",
        command_prefix="roundtable ",
        hint="Add evidence with --file. You see the price first.",
        broadcasts=True,
        form_room=20,
    )

    def __init__(
        self,
        results: Console,
        progress: Console,
        messages: Sequence[Message] = (),
        earlier: Sequence[Message] = (),
    ) -> None:
        self.history: SearchableHistory = KnownHistory(earlier)
        self._results = results
        self._progress = progress
        self._messages = messages
        self._shown: set[str] = set()
        self.result_shown = False
        self._status: Card | None = None
        self._spinner = progress.status("")

    async def read_thread(self, place: Place, limit: int) -> Conversation:
        return Conversation(self._messages[-limit:], cut=len(self._messages) > limit)

    async def read_channel(self, place: Place, limit: int, since: datetime) -> Conversation:
        return await self.read_thread(place, limit)

    async def read_link(self, place: Place, url: str, limit: int) -> Conversation | None:
        return None

    async def direct_messages(self, place: Place, person_id: str) -> Place:
        """Return the same place, because the terminal is already private."""
        return place

    async def person(self, place: Place, person_id: str) -> Actor | None:
        """Accept any name as a person, because the terminal has no accounts."""
        return Actor(person_id, person_id)

    async def readable_by(self, place: Place, person_id: str, among: Collection[str]) -> Readable:
        return Readable()

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        def read() -> bytes:
            if attachment.handle == STANDARD_INPUT:
                return sys.stdin.buffer.read(max_bytes + 1)
            with Path(attachment.handle).open("rb") as file:
                return file.read(max_bytes + 1)

        try:
            data = await asyncio.to_thread(read)
        except OSError as error:
            raise RefusedError(f"it could not be opened ({error.strerror})") from None
        return _within(data, max_bytes)

    async def post(self, place: Place, card: Card, key: str, *, broadcast: bool = False) -> Posted:
        if broadcast:
            self._spinner.stop()
        show(self._results if broadcast else self._progress, card)
        self._shown.add(key)
        self.result_shown |= broadcast
        return Posted(key)

    def mark(self, card: Card, key: str) -> str:
        return key

    async def find_marked(self, place: Place, mark: str, since: datetime) -> Posted | None:
        return Posted(mark) if mark in self._shown else None

    async def channel_name(self, channel: str) -> str:
        return ""

    async def edit(self, place: Place, message: str, card: Card) -> None:
        """Show the card's last section as the status line, because printed text cannot be edited."""
        if message in self._shown:
            self._status = Card(sections=card.sections[-1:])
            self._spinner.update(render(self._status))
            self._spinner.start()

    def pause(self) -> None:
        """Take the status line away until the next edit, so that someone can type."""
        self._spinner.stop()

    def close(self) -> None:
        """Leave the last status on the screen."""
        self._spinner.stop()
        if self._status:
            show(self._progress, self._status)

    async def delete(self, place: Place, message: str) -> None:
        self._shown.discard(message)

    async def open_thread(self, place: Place, message: str, title: str) -> Place:
        return place

    async def clear_thread_title(self, place: Place, message: str) -> None:
        """There are no threads."""

    async def clear_home(self, person_id: str) -> None:
        """Nothing stays on show."""

    async def add_to_thread(self, place: Place, person_id: str) -> None:
        """Do nothing, because the terminal has no threads."""

    async def offer(self, place: Place, message: str) -> None:
        """Do nothing, because the command line asks for consent with its own prompt."""

    async def answers(self, place: Place, message: str) -> Sequence[tuple[Actor, bool]]:
        return ()

    async def pin(self, place: Place, message: str) -> None:
        """Do nothing, because the terminal has no pins."""

    async def unpin(self, place: Place, message: str) -> None:
        """Do nothing, because the terminal has no pins."""


class AgentChat(TerminalChat):
    """The chat of a coding agent's tables. It prints nothing and opens no file: a `handle` is the text itself."""

    def __init__(self) -> None:
        super().__init__(Console(quiet=True), Console(quiet=True))

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        return _within(attachment.handle.encode(errors="replace"), max_bytes)

    async def post(self, place: Place, card: Card, key: str, *, broadcast: bool = False) -> Posted:
        return Posted(key)


def _within(data: bytes, max_bytes: int) -> bytes:
    if len(data) > max_bytes:
        raise RefusedError(f"it is larger than the limit of {max_bytes:,} bytes")
    return data


class TerminalResponder:
    def __init__(self, console: Console) -> None:
        self._console = console

    async def tell(self, card: Card, file: File | None = None) -> None:
        show(self._console, card)

    async def ask(self, form: Form) -> None:
        """Do nothing. Forms are opened by buttons, and the terminal shows none."""
