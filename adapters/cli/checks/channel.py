"""The live check of a channel: it tries everything that a table does there, and then deletes what it posted."""

import sys
import uuid
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from typing import TypeVar

from adapters.cli.checks import person
from bot.ports.actions import Check, Platform
from bot.ports.cards import Button, Card, File, Section, Span, Speaker, line, notice
from bot.ports.chat import ChatError, GoneError, Place, Posted, RefusedError
from storage.rows import now

T = TypeVar("T")

FILE = File("roundtable-doctor.txt", b"Roundtable is checking that it can read a file here.\n")
OPENER = notice("Roundtable is checking that it can work here. This will be deleted in a moment.")
REPLY = replace(notice("A reply."), speaker=Speaker("Doctor", 0x808080))
BROADCAST = replace(notice("A reply that shows in the channel."), buttons=(Button("A button", "doctor", ""),))
CLEANING = "Clean up"


class _CosmeticError(ChatError):
    """A fault that only warrants a warning: tables will work, but will not look as they should."""


class _ChannelCheck:
    """Tries each step in a channel and reports how it went. `_step` returns None for a step that failed."""

    def __init__(self, platform: Platform, report: Callable[[Check], None], undo: AsyncExitStack) -> None:
        self._platform, self._chat, self._report, self._undo = platform, platform.chat, report, undo
        self._began, self._key = now(), uuid.uuid4().hex

    async def run(self, channel: str) -> None:
        if not (place := await self._step("Read the channel", self._read(channel))):
            return
        if not (opener := await self._step("Post", self._post(place, OPENER, "opener"))):
            return
        if not (thread := await self._step("Open a thread", self._open_thread(place, opener))):
            return
        if not (reply := await self._step("Reply in it", self._post(thread, REPLY, "reply"))):
            return
        link = Card(sections=(Section((line(Span("A citation", url=opener.url)),)),))
        citing = await self._step("Cite a message", self._post(thread, link, "citation"))
        await self._step("Read the thread back", self._read_back(thread, reply.id))
        await self._step("Upload and download a file", self._exchange_file(thread))
        await self._step("React", self._react(thread, reply.id))
        await self._step("Edit", self._chat.edit(thread, reply.id, notice("An edited reply.")))
        await self._step("Pin a reply", self._pin(thread, reply.id))
        if self._chat.traits.broadcasts and thread.thread:
            await self._step("Broadcast a reply and edit it", self._broadcast(thread))
        await self._involve_a_person(thread)
        await self._step("Delete a seat's post", self._chat.delete(thread, reply.id))
        if citing:  # Last, because a preview is added some time after its message.
            await self._step("Keep a citation free of previews", self._look_for_previews(thread, citing.id))

    async def _step(self, subject: str, work: Awaitable[T]) -> T | None:
        try:
            result = await work
        except ChatError as error:
            self._report(
                Check("warning" if isinstance(error, _CosmeticError) else "failed", subject, str(error))
            )
            return None
        self._report(Check("ok", subject))
        return result

    async def _read(self, channel: str) -> Place:
        place = await self._platform.locate(channel)
        await self._chat.read_channel(place, 1, self._began)
        return place

    async def _post(self, place: Place, card: Card, name: str, *, broadcast: bool = False) -> Posted:
        posted = await self._chat.post(place, card, f"{self._key}/{name}", broadcast=broadcast)
        self._undo.push_async_callback(self._delete, place, posted.id)
        return posted

    async def _delete(self, place: Place, message: str) -> None:
        with suppress(GoneError):
            await self._chat.delete(place, message)

    async def _open_thread(self, place: Place, opener: Posted) -> Place:
        thread = await self._chat.open_thread(place, opener.id, "Roundtable's check")
        if thread != place:
            self._undo.push_async_callback(self._remove_thread, thread)
        return thread

    async def _remove_thread(self, thread: Place) -> None:
        if not await self._platform.remove_thread(thread):
            left = "The bot may not delete it, so it is left empty and archived. A moderator can delete it."
            self._report(Check("warning", "Delete the thread", left))

    async def _read_back(self, thread: Place, reply: str) -> None:
        """Read the thread, and find the bot's reply as a restart would.

        `read_thread` omits the bot's posts.
        """
        await self._chat.read_thread(thread, 10)
        found = await self._chat.find_marked(
            thread, self._chat.mark(REPLY, f"{self._key}/reply"), self._began
        )
        if not found or found.id != reply:
            raise RefusedError(
                "The reply was not found again, so a restart could double a post: please report this."
            )

    async def _exchange_file(self, thread: Place) -> None:
        posted = await self._post(thread, replace(notice("A file."), file=FILE), "file")
        if not (files := (await self._platform.inspect_message(thread, posted.id)).files):
            raise RefusedError("The message was posted without its file: please report this.")
        try:
            data = await self._chat.download(files[0], 1 << 20)
        except ChatError as error:
            raise RefusedError(f"The file was not downloaded, as {error}.") from None
        if data != FILE.data:
            raise RefusedError("The file came back changed: check any proxy on the way.")

    async def _react(self, thread: Place, reply: str) -> None:
        await self._chat.offer(thread, reply)
        await self._chat.answers(thread, reply)

    async def _pin(self, thread: Place, reply: str) -> None:
        await self._chat.pin(thread, reply)
        pinned = (await self._platform.inspect_message(thread, reply)).pinned
        await self._chat.unpin(thread, reply)
        if not pinned:
            raise _CosmeticError("The pin was accepted, but the reply did not come back as pinned.")

    async def _broadcast(self, thread: Place) -> None:
        posted = await self._post(thread, BROADCAST, "broadcast", broadcast=True)
        await self._chat.edit(thread, posted.id, replace(BROADCAST, title="Edited"))
        shown = await self._platform.inspect_message(thread, posted.id)
        if not (shown.in_channel and shown.buttons):
            raise _CosmeticError("After an edit, the reply was no longer in the channel with its button.")

    async def _look_for_previews(self, thread: Place, message: str) -> None:
        if (await self._platform.inspect_message(thread, message)).previews:
            raise _CosmeticError("A link to a message was previewed, so seats' replies will look longer.")

    async def _involve_a_person(self, thread: Place) -> None:
        if not sys.stdin.isatty():
            checks = person.not_tried("it needs a person, so run this at a terminal")
        elif posted := await self._step("Ask for a reaction", self._post(thread, person.REQUEST, "request")):
            print(f"Within {person.SECONDS} s, do what this message asks: {posted.url}", flush=True)
            checks = await person.await_answers(self._platform, posted.id)
        else:
            checks = person.not_tried("the request was not posted")
        for check in checks:
            self._report(check)


async def try_channel(platform: Platform, channel: str, report: Callable[[Check], None]) -> None:
    try:
        async with AsyncExitStack() as undo:
            await _ChannelCheck(platform, report, undo).run(channel)
    except ChatError as error:
        report(Check("failed", CLEANING, f"{error} Delete what is left by hand."))
    else:
        report(Check("ok", CLEANING))
