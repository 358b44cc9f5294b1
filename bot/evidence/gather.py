"""Reading a place and its files. Whatever is not read is named."""

import asyncio
import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from bot.evidence import sources
from bot.evidence.allowance import Documents, opener_and_newest
from bot.evidence.budget import Turns
from bot.evidence.masking import Masker
from bot.evidence.pack import Skip
from bot.evidence.sources import Source
from bot.frozen import Frozen
from bot.ports.chat import Attachment, Chat, ChatError, Conversation, Message, Place
from bot.ports.documents import Document, Picture, Reader, UnreadableError
from bot.settings import Limits
from bot.text import clip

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
    turns: Turns
    adds_something: Callable[[str], bool] = bool
    """Whether words addressed to the bot are evidence. A command, or this table's own question, is not."""

    async def gather(
        self, place: Place, given: Sequence[Attachment], last: int | None, asking: Message | None = None
    ) -> Gathered:
        """`asking` is the message that asks. It is evidence even where no other message is read."""
        began = datetime.now(UTC)
        conversation = await self._read(place, last)
        messages = await self.turns.compute(self._readable, conversation)
        cut = len(messages) < len(conversation.messages)
        if asking and all(message.url != asking.url for message in messages):
            messages.append(self._whole(asking))
        found = Gathered(messages=sum(bool(each.text or each.attachments) for each in messages))
        titled = [conversation.title, *messages] if conversation.title else messages
        found.sources.append(await self.turns.compute(sources.discussion, titled, self.mask))
        found.read_until = max([began, *(message.sent for message in messages)])
        found.speakers = tuple(dict.fromkeys(each.author_id for each in reversed(messages) if each.author_id))
        found.given += [] if place.thread else found.sources
        if cut:
            reason = (
                f"only {len(messages):,} messages, the first and the newest, were read, as they are so long"
            )
            found.skipped.append(Skip(source=sources.DISCUSSION, reason=reason))
        elif conversation.cut and place.thread:
            reason = f"only its opener and newest messages were read, up to the limit of {len(conversation.messages):,}"
            found.skipped.append(Skip(source="the thread", reason=reason))

        attached = [each for message in messages for each in message.attachments]
        files = self._within_limits(given, attached, found)
        documents = Documents(self.limits.pictures)
        problems = await asyncio.gather(*(self._open(file, at, documents) for at, file in enumerate(files)))
        for at, (file, problem) in enumerate(zip(files, problems, strict=True)):
            if problem is None:
                is_given = not place.thread or file not in attached
                await self.turns.compute(self._add, file, documents.take(at), found, given=is_given)
            else:
                self._skip(file, problem, found)
        return found

    def _readable(self, conversation: Conversation) -> list[Message]:
        return opener_and_newest([self._whole(message) for message in conversation.messages])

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

    async def _open(self, file: Attachment, position: int, documents: Documents) -> str | None:
        """Add a file's contents to `documents`, or return why they cannot be had."""
        try:
            async with self.turns.file():
                await self.turns.compute(documents.add, position, await self._converted(file))
        except (ChatError, UnreadableError) as error:
            return str(error)
        return None

    async def _converted(self, file: Attachment) -> Document:
        data = await self.chat.download(file, int(self.limits.file_mb * MEGABYTE))
        return await self.reader.read(file.name, data, file.media_type)

    def _add(self, file: Attachment, read: Document, found: Gathered, *, given: bool) -> None:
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
            if found.sources[-1].cut:
                reason = (
                    f"only its first {len(found.sources[-1].items):,} passages were read, as they are so many"
                )
                found.skipped.append(Skip(source=name, reason=reason))

    def _skip(self, file: Attachment, reason: str, found: Gathered) -> None:
        found.skipped.append(Skip(source=self._name(file), reason=reason))

    def _name(self, file: Attachment) -> str:
        return clip(self.mask(file.name), 100)
