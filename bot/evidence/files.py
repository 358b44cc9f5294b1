"""Fetching and converting a command's files, and the pages that it links to."""

import asyncio
import base64
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from bot.engine.evidence import Origin
from bot.evidence import sources
from bot.evidence.limits import Documents, Throttle
from bot.evidence.links import Page, shown, without_doubtful_words
from bot.evidence.masking import Masker
from bot.evidence.page_secrets import without_secrets
from bot.evidence.sources import Gathered, Scan, Skip, untranscribed
from bot.ports.chat import Attachment, Chat, ChatError, Place
from bot.ports.documents import Document, Drawing, Reader, UnreadableError
from bot.ports.links import Links, MissingPageError, UnreadLinkError
from bot.settings import Limits
from bot.text import clip, printable


@dataclass(frozen=True)
class Files:
    """Reads a command's files and linked pages into `found`, and records there why any of them was skipped."""

    chat: Chat
    links: Links | None
    reader: Reader
    limits: Limits
    mask: Masker
    throttle: Throttle
    place: Place
    found: Gathered
    origins: Mapping[Attachment, Origin]
    subjects: Collection[Attachment]
    """The documents that the question is taken to be about."""
    drawing: Drawing

    async def read(
        self,
        first: Sequence[Attachment],
        others: Sequence[Attachment],
        again: Collection[Attachment],
        incidental: Collection[Attachment],
    ) -> None:
        """Download and convert the files, and add their contents to `found`.

        `first` came with the command, and are preferred if there are too many files. `others` are oldest
        first. `again` are the files that a reconvened table will find again in the thread.
        """
        files = self._within_limits(first, others)
        documents = Documents(
            self.limits.pictures, [at for at, file in enumerate(files) if file in incidental]
        )
        opened = await asyncio.gather(*(self._open(file, at, documents) for at, file in enumerate(files)))
        pages = set[str]()
        for at, (file, result) in enumerate(zip(files, opened, strict=True)):
            if isinstance(result, str):
                self.skip(file, result)
                continue
            if isinstance(result, Page):
                if result.url in pages:  # Two links can lead to one page.
                    continue
                pages.add(result.url)
            document = documents.take(at)
            ranks = [documents.ranks[at, n] for n in range(len(document.pictures))]
            await self.throttle.compute(
                self._add,
                file,
                result,
                document,
                ranks,
                given=file not in again,
                incidental=file in incidental,
            )

    def skip(self, file: Attachment, reason: str) -> None:
        self.found.skipped.append(
            Skip(
                source=self._name(file),
                reason=reason,
                origin=self.origins[file],
                mostly_unread=file in self.subjects,
            )
        )

    def _within_limits(self, first: Sequence[Attachment], others: Sequence[Attachment]) -> list[Attachment]:
        """Choose the files to fetch: first those that came with the command, then the newest."""
        chosen: list[Attachment] = []
        for file in dict.fromkeys([*first, *reversed(others)]):
            if file.problem:
                self.skip(file, file.problem)
            elif file.size > self.limits.file_bytes:
                self.skip(file, f"it is larger than the limit of {self.limits.file_mb:g} MB")
            elif len(chosen) == self.limits.files:
                self.skip(file, f"the limit is {self.limits.files} files")
            else:
                chosen.append(file)
        return [file for file in dict.fromkeys([*others, *first]) if file in chosen]

    async def _open(self, file: Attachment, position: int, documents: Documents) -> Attachment | str:
        """Add a file's contents to `documents`.

        Return the file as it is to be cited, or why it could not be read.
        """
        try:
            async with self.throttle.file():
                file, document = await self._converted(file)
                await self.throttle.compute(documents.add, position, document)
        except (ChatError, UnreadableError, UnreadLinkError) as error:
            return str(error)
        return file

    async def _converted(self, file: Attachment) -> tuple[Attachment, Document]:
        most = self.limits.file_bytes
        if self.links and isinstance(file, Page):
            notes: tuple[str, ...] = ()
            try:
                page = await self.links.fetch(file.url, self.place, most)
            except MissingPageError:
                if not (shorter := without_doubtful_words(file.url)):
                    raise
                page = await self.links.fetch(shorter, self.place, most)
                notes = (f"it was read in place of {file.name}, which was not found",)
            cited = replace(file, name=shown(self.mask(page.name)), url=self.mask(page.url))
            read = page.document or await self.reader.read(
                page.file_name, page.data, page.media_type, self.drawing
            )
            return cited, replace(read, omissions=(*notes, *read.omissions))
        data = await self.chat.download(file, most)
        return file, await self.reader.read(file.name, data, file.media_type, self.drawing)

    def _add(
        self,
        file: Attachment,
        cited: Attachment,
        read: Document,
        ranks: Sequence[int],
        *,
        given: bool,
        incidental: bool,
    ) -> None:
        """`cited` is the file itself, or the page that a link led to."""
        name, found, origin = self._name(cited), self.found, self.origins[file]
        if read.omissions:
            found.skipped.append(
                Skip(source=name, reason=self.mask("; ".join(read.omissions)), origin=origin)
            )
        read, with_secrets = without_secrets(_with_ids_under(name, read), self.mask)
        with_text = {part.picture_id for part in read.parts if part.picture_id}
        pages = len(read.pictures) + sum(not part.picture_id for part in read.parts)
        scans = [
            Scan(
                source=", ".join(filter(None, [name, label := self.mask(picture.label)])),
                label=label,
                url=cited.url,
                media_type=picture.media_type,
                base64=base64.b64encode(picture.data).decode(),
                origin=origin,
                given=given,
                id=picture.id,
                rank=rank,
                layer=printable(picture.layer),
                has_text=picture.id in with_text,
                pages_in_question=pages if file in self.subjects else 0,
            )
            for picture, rank in zip(read.pictures, ranks, strict=True)
        ]
        found.scans += (scan for scan in scans if scan.id not in with_secrets)
        withheld = (scan for scan in scans if scan.id in with_secrets)
        found.skipped += untranscribed(withheld, "a secret cannot be masked in a picture")
        if read.parts:
            text = sources.document(name, cited.url, read, self.mask, origin)
            found.add(replace(text, incidental=incidental), given=given)
            if text.cut:
                reason = f"only its first {len(text.items):,} passages were read, as they are so many"
                found.skipped.append(Skip(source=name, reason=reason, origin=origin))

    def _name(self, file: Attachment) -> str:
        return file.name if isinstance(file, Page) else clip(self.mask(file.name), 100)


def _with_ids_under(name: str, read: Document) -> Document:
    """Add the file's name to its pictures' ids, so that a copy under another name is cited by that name."""
    return replace(
        read,
        parts=tuple(
            replace(each, picture_id=each.picture_id and f"{name}/{each.picture_id}") for each in read.parts
        ),
        pictures=tuple(replace(each, id=each.id and f"{name}/{each.id}") for each in read.pictures),
    )
