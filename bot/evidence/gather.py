"""Reading a place, its files and its links. Whatever is not read is named."""

import asyncio
import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from bot.evidence import sources
from bot.evidence.allowance import Documents, opener_and_newest
from bot.evidence.budget import Turns
from bot.evidence.linked import Page, shown, sort_links
from bot.evidence.links import links_in
from bot.evidence.masking import Masker
from bot.evidence.pack import Skip
from bot.evidence.sources import Source
from bot.frozen import Frozen
from bot.ports.chat import Attachment, Chat, ChatError, Conversation, Message, Place
from bot.ports.documents import Document, Picture, Reader, UnreadableError
from bot.ports.links import Links, UnreadLinkError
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

    def keep_everything(self) -> None:
        """For a table that sits somewhere else, and will not read this place again."""
        self.given = list(self.sources)
        self.scans = [scan.but(given=True) for scan in self.scans]


@dataclass(frozen=True)
class Gatherer:
    chat: Chat
    reader: Reader
    limits: Limits
    mask: Masker
    turns: Turns
    adds_something: Callable[[str], bool] = bool
    """Whether words addressed to the bot are evidence. A command, or this table's own question, is not."""
    links: Links | None = None

    async def gather(
        self,
        place: Place,
        given: Sequence[Attachment | str],
        last: int | None,
        asking: Message | None = None,
        question: str = "",
    ) -> Gathered:
        """`given` are the files and links that came with the command.

        `asking` is the message that asks. It is evidence even where no other message is read.
        """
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

        await self._add_attached(place, messages, given, question, found)
        return found

    async def _add_attached(
        self,
        place: Place,
        messages: Sequence[Message],
        given: Sequence[Attachment | str],
        question: str,
        found: Gathered,
    ) -> None:
        """Links are taken from text that has been masked, so that no secret is sent anywhere."""
        asked = links_in(question)
        mentioned = await self.turns.compute(_links_in, found.sources[0])
        named = [self.mask(each) for each in given if isinstance(each, str)]
        urls = list(dict.fromkeys([*asked, *named, *mentioned]))
        linked = await sort_links(urls, self.chat, self.links, place, self.limits)
        found.skipped += linked.skips
        read_again = {*asked, *(mentioned if place.thread else ())}  # by a table that reconvenes this one
        for url, conversation in linked.conversations.items():
            await self.turns.compute(
                self._add_messages, url, conversation, messages, found, given=url not in read_again
            )

        attached = [each for message in messages for each in message.attachments]
        first = [
            *(page for page in linked.pages if page.url in (*asked, *named)),
            *(each for each in given if isinstance(each, Attachment)),
        ]
        others = [*reversed(linked.pages), *attached]
        files = self._within_limits(first, others, found)
        documents = Documents(self.limits.pictures)
        problems = await asyncio.gather(
            *(self._open(place, file, at, documents) for at, file in enumerate(files))
        )
        pages = list[Document]()
        for at, (file, problem) in enumerate(zip(files, problems, strict=True)):
            if problem is not None:
                self._skip(file, problem, found)
                continue
            read = documents.take(at)
            if isinstance(file, Page) and read in pages:  # Two links can lead to one page.
                continue
            pages += [read] if isinstance(file, Page) else []
            in_thread = (
                file.url in read_again if isinstance(file, Page) else place.thread and file in attached
            )
            await self.turns.compute(self._add, file, read, found, given=not in_thread)

    def _add_messages(
        self, url: str, conversation: Conversation, known: Sequence[Message], found: Gathered, *, given: bool
    ) -> None:
        name, seen = shown(url), {message.url for message in known}
        messages = [each for each in self._readable(conversation) if each.url not in seen]
        if items := sources.discussion(messages, self.mask).items:
            found.sources.append(Source(name, [item.but(source=f"{name}, {item.source}") for item in items]))
            found.given += found.sources[-1:] if given else []
        if not conversation.messages:
            found.skipped.append(Skip(source=name, reason="it leads to nothing that a person wrote"))
        if conversation.cut:
            found.skipped.append(Skip(source=name, reason="only its opener and newest messages were read"))
        for file in (file for message in messages for file in message.attachments):
            self._skip(file, "it is attached to a linked message, whose files are not read", found)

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

    async def _open(self, place: Place, file: Attachment, position: int, documents: Documents) -> str | None:
        """Add a file's contents to `documents`, or return why they cannot be had."""
        try:
            async with self.turns.file():
                await self.turns.compute(documents.add, position, await self._converted(place, file))
        except (ChatError, UnreadableError, UnreadLinkError) as error:
            return str(error)
        return None

    async def _converted(self, place: Place, file: Attachment) -> Document:
        most = int(self.limits.file_mb * MEGABYTE)
        if self.links and isinstance(file, Page):
            page = await self.links.fetch(file.url, place, most)
            return page.document or await self.reader.read(page.file_name, page.data, page.media_type)
        data = await self.chat.download(file, most)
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
        return file.name if isinstance(file, Page) else clip(self.mask(file.name), 100)


def _links_in(discussion: Source) -> list[str]:
    """The newest first."""
    return [url for item in reversed(discussion.items) for url in links_in(item.text)]
