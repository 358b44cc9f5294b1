"""Reading a place and its files. Whatever is not read is named."""

import asyncio
import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from bot.evidence import sources
from bot.evidence.masking import Masker
from bot.evidence.pack import Skip
from bot.evidence.sources import Source
from bot.frozen import Frozen
from bot.ports.chat import Attachment, Chat, ChatError, Conversation, Message, Place
from bot.ports.documents import Document, Picture, Reader, UnreadableError
from bot.settings import Limits
from bot.text import clip

DOWNLOADS_AT_ONCE = 4
MEGABYTE = 1_000_000


class Scan(Frozen):
    """A picture that waits to be transcribed."""

    source: str
    url: str
    media_type: str
    base64: str
    given: bool = False

    @property
    def picture(self) -> Picture:
        return Picture(base64.b64decode(self.base64), self.media_type)


@dataclass
class Gathered:
    """`given` are the sources that the thread does not hold, and so could not be read from it again."""

    messages: int = 0
    sources: list[Source] = field(default_factory=list)
    given: list[Source] = field(default_factory=list)
    scans: list[Scan] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)
    read_until: datetime | None = None
    speakers: tuple[str, ...] = ()


@dataclass(frozen=True)
class Gatherer:
    chat: Chat
    reader: Reader
    limits: Limits
    mask: Masker
    adds_something: Callable[[str], bool] = bool
    """Whether words addressed to the bot are evidence. A command, or this table's own question, is not."""

    async def gather(
        self, place: Place, given: Sequence[Attachment], last: int | None, asking: Message | None = None
    ) -> Gathered:
        """`asking` is the message that asks. It is evidence even where no other message is read."""
        began = datetime.now(UTC)
        conversation = await self._read(place, last)
        messages = await asyncio.to_thread(list, map(self._whole, conversation.messages))
        if asking and all(message.url != asking.url for message in messages):
            messages.append(self._whole(asking))
        found = Gathered(messages=sum(bool(each.text or each.attachments) for each in messages))
        titled = [conversation.title, *messages] if conversation.title else messages
        found.sources.append(await asyncio.to_thread(sources.discussion, titled, self.mask))
        found.read_until = max([began, *(message.sent for message in messages)])
        found.speakers = tuple(dict.fromkeys(each.author_id for each in reversed(messages) if each.author_id))
        found.given += [] if place.thread else found.sources
        if conversation.cut and place.thread:
            reason = f"only its opener and newest messages were read, up to the limit of {len(conversation.messages):,}"
            found.skipped.append(Skip(source="the thread", reason=reason))

        attached = [each for message in messages for each in message.attachments]
        files = self._within_limits(given, attached, found)
        slots = asyncio.Semaphore(DOWNLOADS_AT_ONCE)
        for file, read in zip(
            files, await asyncio.gather(*(self._open(f, slots) for f in files)), strict=True
        ):
            await asyncio.to_thread(
                self._add, file, read, found, given=not place.thread or file not in attached
            )
        return found

    def _whole(self, message: Message) -> Message:
        if message.addressed and self.adds_something(message.addressed):
            return replace(message, text=f"{message.addressed}\n{message.text}")
        return message

    async def _read(self, place: Place, last: int | None) -> Conversation:
        if place.thread:
            return await self.chat.read_thread(place, self.limits.thread_messages)
        count = min(self.limits.thread_messages, self.limits.channel_messages if last is None else last)
        since = datetime.now(UTC) - timedelta(hours=self.limits.channel_hours)
        return await self.chat.read_channel(place, count, since) if count else Conversation(())

    def _within_limits(
        self, given: Sequence[Attachment], attached: Sequence[Attachment], found: Gathered
    ) -> list[Attachment]:
        """The files worth fetching: those that came with the command, then the newest."""
        chosen: list[Attachment] = []
        for file in dict.fromkeys([*given, *reversed(attached)]):
            if file.problem:
                self._skip(file, file.problem, found)
            elif file.size > self.limits.file_mb * MEGABYTE:
                self._skip(file, f"it is larger than the limit of {self.limits.file_mb:g} MB", found)
            elif len(chosen) == self.limits.files:
                self._skip(file, f"the limit is {self.limits.files} files", found)
            else:
                chosen.append(file)
        return [file for file in dict.fromkeys([*attached, *given]) if file in chosen]

    async def _open(self, file: Attachment, slots: asyncio.Semaphore) -> Document | str:
        """A file's contents, or why they cannot be had."""
        try:
            async with slots:
                data = await self.chat.download(file, int(self.limits.file_mb * MEGABYTE))
                return await self.reader.read(file.name, data, file.media_type)
        except (ChatError, UnreadableError) as error:
            return str(error)

    def _add(self, file: Attachment, read: Document | str, found: Gathered, *, given: bool) -> None:
        if isinstance(read, str):
            self._skip(file, read, found)
            return
        name = self._name(file)
        found.skipped += [Skip(source=name, reason=self.mask(omission)) for omission in read.omissions]
        for picture in read.pictures:
            source, data = (
                ", ".join(filter(None, [name, self.mask(picture.label)])),
                base64.b64encode(picture.data).decode(),
            )
            found.scans.append(
                Scan(source=source, url=file.url, media_type=picture.media_type, base64=data, given=given)
            )
        if read.parts:
            found.sources.append(sources.document(name, file.url, read, self.mask))
            found.given += found.sources[-1:] if given else []

    def _skip(self, file: Attachment, reason: str, found: Gathered) -> None:
        found.skipped.append(Skip(source=self._name(file), reason=reason))

    def _name(self, file: Attachment) -> str:
        return clip(self.mask(file.name), 100)
