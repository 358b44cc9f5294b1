"""The live check of a channel: everything that a table does there, and then clearing it away."""

import uuid
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import TypeVar

from bot.ports.actions import Check, Platform
from bot.ports.cards import Card, File, Speaker, notice
from bot.ports.chat import ChatError, Place, RefusedError
from storage.rows import now

T = TypeVar("T")

FILE = File("roundtable-doctor.txt", b"Roundtable is checking that it can read a file here.\n")
OPENER = notice("Roundtable is checking that it can work here. This will be deleted in a moment.")
REPLY = Card(sections=notice("A reply.").sections, speaker=Speaker("Doctor", 0x808080))
CLEANING = "Clean up"


class _Trial:
    """A step that fails is reported, and gives None."""

    def __init__(self, platform: Platform, report: Callable[[Check], None], undo: AsyncExitStack) -> None:
        self._platform, self._chat, self._report, self._undo = platform, platform.chat, report, undo
        self._began, self._key = now(), uuid.uuid4().hex

    async def run(self, channel: str) -> None:
        if not (place := await self._step("Read the channel", self._read(channel))):
            return
        if not (opener := await self._step("Post", self._post(place, OPENER, "opener"))):
            return
        opening = self._chat.open_thread(place, opener, "Roundtable's check")
        if not (thread := await self._step("Open a thread", opening)):
            return
        if not (reply := await self._step("Reply in it", self._post(thread, REPLY, "reply"))):
            return
        await self._step("Read the thread back", self._read_back(thread, reply))
        await self._step("Upload and download a file", self._exchange_file(thread))
        await self._step("React", self._react(thread, reply))
        await self._step("Edit", self._chat.edit(thread, reply, notice("An edited reply.")))
        await self._step("Pin a reply", self._pin(thread, reply))

    async def _step(self, subject: str, work: Awaitable[T]) -> T | None:
        try:
            result = await work
        except ChatError as error:
            self._report(Check("failed", subject, str(error)))
            return None
        self._report(Check("ok", subject))
        return result

    async def _read(self, channel: str) -> Place:
        place = await self._platform.locate(channel)
        await self._chat.read_channel(place, 1, self._began)
        return place

    async def _post(self, place: Place, card: Card, name: str) -> str:
        posted = await self._chat.post(place, card, f"{self._key}/{name}")
        self._undo.push_async_callback(self._chat.delete, place, posted.id)
        return posted.id

    async def _read_back(self, thread: Place, reply: str) -> None:
        """A thread's reading leaves out the bot's own posts, so the reply is sought as a restart would seek it."""
        await self._chat.read_thread(thread, 10)
        found = await self._chat.find(thread, REPLY, f"{self._key}/reply", self._began)
        if not found or found.id != reply:
            raise RefusedError(
                "The reply was not found again, so a restart could double a post: please report this."
            )

    async def _exchange_file(self, thread: Place) -> None:
        attachment = await self._undo.enter_async_context(self._platform.uploaded(thread, FILE))
        try:
            data = await self._chat.download(attachment, 1 << 20)
        except ChatError as error:
            raise RefusedError(f"The file was not downloaded, as {error}.") from None
        if data != FILE.data:
            raise RefusedError("The file came back changed: check any proxy on the way.")

    async def _react(self, thread: Place, reply: str) -> None:
        await self._chat.offer(thread, reply)
        await self._chat.answers(thread, reply)

    async def _pin(self, thread: Place, reply: str) -> None:
        await self._chat.pin(thread, reply)
        await self._chat.unpin(thread, reply)


async def try_channel(platform: Platform, channel: str, report: Callable[[Check], None]) -> None:
    try:
        async with AsyncExitStack() as undo:
            await _Trial(platform, report, undo).run(channel)
    except ChatError as error:
        report(Check("failed", CLEANING, f"{error} Delete what is left by hand."))
    else:
        report(Check("ok", CLEANING))
