"""Searching a folder on this machine. Nothing is indexed ahead, and only the best passages are held."""

import asyncio
import os
import re
import threading
import time
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePath
from urllib.parse import quote, unquote_to_bytes

from adapters.terminal.files import Files, is_secret
from bot.errors import UsageError
from bot.evidence.masking import Masker
from bot.evidence.passages import Passage, passages
from bot.ports.documents import Document, Reader, UnreadableError
from bot.ports.search import Hit, Hits, Queries
from bot.text import clip, count_of, listed, printable

MOST_HITS = 60
HITS_BEFORE_OTHER_FILES = 8
RANKED_AT_ONCE, KEPT = 3000, 300  # passages
MOST_TEXT_BYTES = 2_000_000
PREVIEW = 400  # The characters of a hit that are sure to be seen when it is picked.
DOCUMENTS_AT_ONCE = 2
SHARE_FOR_READING = 0.85  # of the time. The rest is for the last ranking.

MARKDOWN = (".md", ".markdown", ".mdx")
PROSE = (*MARKDOWN, ".txt", ".rst", ".adoc", ".org")
DOCUMENTS = (
    *(".pdf", ".docx", ".doc", ".odt", ".rtf", ".pptx", ".ppt", ".odp", ".xlsx", ".xls", ".ods"),
    *(".eml", ".msg", ".mht", ".mhtml", ".html", ".htm", ".xhtml", ".ipynb", ".csv", ".tsv"),
)
"""What needs converting, which takes a process for each file. The likeliest to hold a fact come first."""

# What became of a file. Each but READ follows a number in `coverage`.
READ = "read"
SECRET, LINKED, LARGE = "named like secrets", "behind links", "too large"
UNREADABLE, NO_TIME = "with no readable text", "for lack of time"

_SENTENCE = re.compile(r"\S.*?(?:[.!?。](?=\s)|$)", re.MULTILINE)


class _LeftOutError(Exception):
    """Its message is the reason, as `coverage` gives it."""


@dataclass(frozen=True)
class _Piece:
    """A passage, with its file, its place there ("line 40", "p. 3") and its number among the file's passages."""

    file: str
    place: str
    number: int
    passage: Passage

    @property
    def id(self) -> str:
        checksum = zlib.crc32(self.passage.text.encode(errors="replace"))
        return f"{quote(os.fsencode(self.file))}#{self.number}#{checksum:x}"

    @property
    def searched(self) -> str:
        return "\n".join(
            [clip(self.file, 200), self.passage.heading, self.passage.context, self.passage.text]
        )

    def hit(self, text: str) -> Hit:
        where = [clip(self.file, 200), self.place, self.passage.heading]
        return Hit(self.id, ", ".join(filter(None, where)), text)


class Folder:
    """`reader` converts its documents of up to `most_bytes`."""

    def __init__(self, path: str, reader: Reader, most_bytes: int) -> None:
        if not os.path.isdir(path):  # noqa: PTH112 - To `Path`, an empty path is the current folder.
            raise UsageError(f"There is no folder at “{clip(path, 200)}”. Give the path of one.")
        self._root = Path(path).resolve()
        self._files = Files(self._root)
        self._reader, self._most_bytes = reader, most_bytes

    @property
    def name(self) -> str:
        return f"the folder {clip(self._root.name or str(self._root), 100)}"

    async def search(self, queries: Queries, seconds: float) -> Hits:
        started = time.monotonic()
        names, is_all = await asyncio.to_thread(self._files.names, started + seconds / 2)
        search = _Search(queries, started + seconds * SHARE_FOR_READING)
        texts, documents = await asyncio.to_thread(_in_reading_order, names, queries)
        try:
            await asyncio.gather(
                asyncio.to_thread(self._search_texts, texts, search),
                *(self._search_documents(documents, search) for _ in range(DOCUMENTS_AT_ONCE)),
            )
        finally:
            search.deadline = 0  # A thread cannot be cancelled, so this is what stops it after Ctrl-C.
        return Hits(
            await asyncio.to_thread(search.hits), search.coverage(len(names), is_all, self._files.in_git)
        )

    async def read_again(self, hit_id: str) -> Sequence[Hit]:
        """The passage, wherever it has moved to in its file. If it was edited, the one that is now in its place."""
        if not (wanted := re.fullmatch(r"([^#]+)#([0-9]{1,9})(#\w+)", hit_id)):
            return []
        name = os.fsdecode(unquote_to_bytes(wanted[1]))
        if not await asyncio.to_thread(self._files.has, name):
            return []
        try:
            is_document = _suffix(name) in DOCUMENTS
            document = await (self._converted(name) if is_document else asyncio.to_thread(self._text, name))
        except _LeftOutError:
            return []
        pieces = await asyncio.to_thread(list, _pieces(name, document))
        same = [each for each in pieces if each.id.endswith(wanted[3])] or pieces[int(wanted[2]) :][:1]
        if not same:
            return []
        piece = min(same, key=lambda each: abs(each.number - int(wanted[2])))
        hits = [piece.hit(piece.passage.text)]
        if piece.passage.context:
            hits.append(Hit(f"{piece.id}-context", f"{hits[0].name}, listed under", piece.passage.context))
        if piece.number and document.markdown:  # The opening says what the file is, and if it is superseded.
            hits += [each.hit(each.passage.text) for each in _opening(pieces[: piece.number])]
        return hits

    def _search_texts(self, names: Iterator[str], search: "_Search") -> None:
        for name in names:
            if time.monotonic() > search.deadline:
                return
            try:
                search.add(name, self._text(name))
            except _LeftOutError as reason:
                search.count(str(reason))

    async def _search_documents(self, names: Iterator[str], search: "_Search") -> None:
        for name in names:
            try:
                async with asyncio.timeout(search.deadline - time.monotonic()):
                    document = await self._converted(name)
            except _LeftOutError as reason:
                await asyncio.to_thread(search.count, str(reason))
            except TimeoutError:
                return
            else:
                await asyncio.to_thread(search.add, name, document)

    def _text(self, name: str) -> Document:
        data = self._bytes(name, min(self._most_bytes, MOST_TEXT_BYTES))
        with suppress(UnreadableError):
            return Document(
                self._reader.read_plain(data).parts if data else (), markdown=_suffix(name) in MARKDOWN
            )
        raise _LeftOutError(UNREADABLE)

    async def _converted(self, name: str) -> Document:
        data = await asyncio.to_thread(self._bytes, name, self._most_bytes)
        with suppress(UnreadableError):
            if (document := await self._reader.read(f"file{_suffix(name)}", data)).parts:
                return document
        raise _LeftOutError(UNREADABLE)

    def _bytes(self, name: str, most: int) -> bytes:
        if is_secret(f"{self._root.name}/{name}"):
            raise _LeftOutError(SECRET)
        if not self._files.is_inside(name):
            raise _LeftOutError(LINKED)
        path = self._root / name
        with suppress(OSError):
            if path.is_file():  # Opening a pipe would wait for ever.
                if (size := path.stat().st_size) > most:
                    raise _LeftOutError(LARGE)
                with path.open("rb") as file:
                    return file.read(size)
        raise _LeftOutError(UNREADABLE)


class _Search:
    """The best passages so far, and what became of each file. Several threads add to it."""

    def __init__(self, queries: Queries, deadline: float) -> None:
        self.deadline = deadline
        self._queries, self._lock = queries, threading.Lock()
        self._pieces: list[_Piece] = []
        self._files, self._in_part = Counter[str](), 0

    def add(self, name: str, document: Document) -> None:
        pieces = _pieces(name, document)
        with self._lock:
            while some := list(islice(pieces, RANKED_AT_ONCE)):
                if time.monotonic() > self.deadline:
                    return
                if len(self._pieces) >= RANKED_AT_ONCE:
                    self._pieces = self._best()[:KEPT]
                self._pieces += some
            self._files[READ] += 1
            self._in_part += bool(document.omissions or document.pictures)

    def count(self, reason: str) -> None:
        with self._lock:
            self._files[reason] += 1

    def hits(self) -> list[Hit]:
        return [each.hit(self._from_its_match(each.passage.text)) for each in self._best()[:MOST_HITS]]

    def coverage(self, total: int, is_all: bool, in_git: bool) -> str:
        files = self._files + Counter({NO_TIME: total - self._files.total()})
        coverage = count_of(total, "tracked file" if in_git else "visible file")
        if files[READ] < total or not is_all:
            coverage = f"{files[READ]:,} of {'' if is_all else 'at least '}{coverage}"
        if self._in_part:
            coverage += f" ({self._in_part:,} perhaps only in part)"
        reasons = [
            f"{files[each]:,} {each}" for each in (NO_TIME, LARGE, UNREADABLE, SECRET, LINKED) if files[each]
        ]
        return f"{coverage}, leaving out {listed(reasons)}" if reasons else coverage

    def _best(self) -> list[_Piece]:
        """One file with many matches, such as a lock file, does not crowd out the others."""
        first, rest, seen = list[_Piece](), list[_Piece](), Counter[str]()
        for at in self._queries.rank([each.searched for each in self._pieces]):
            piece = self._pieces[at]
            seen[piece.file] += 1
            (first if seen[piece.file] <= HITS_BEFORE_OTHER_FILES else rest).append(piece)
        return first + rest

    def _from_its_match(self, text: str) -> str:
        """A passage from its best sentence on, if that would not be seen otherwise."""
        sentences = list(_SENTENCE.finditer(text))
        best = self._queries.rank([each[0] for each in sentences])
        return text[sentences[best[0]].start() :] if best and sentences[best[0]].end() > PREVIEW else text


def _suffix(name: str) -> str:
    return PurePath(name).suffix.lower()


def _in_reading_order(names: Sequence[str], queries: Queries) -> tuple[Iterator[str], Iterator[str]]:
    """Return the text files and the documents.

    In case time runs out, prose comes first, then files whose names match, and then those near the top.
    """
    matching = {names[at] for at in queries.rank([printable(name) for name in names])}
    names = sorted(
        names, key=lambda name: (_suffix(name) not in PROSE, name not in matching, name.count("/"), name)
    )
    documents = [name for name in names if _suffix(name) in DOCUMENTS]
    documents.sort(key=lambda name: DOCUMENTS.index(_suffix(name)))
    return (name for name in names if _suffix(name) not in DOCUMENTS), iter(documents)


def _pieces(name: str, document: Document) -> Iterator[_Piece]:
    number, has_lines = 0, _suffix(name) not in DOCUMENTS
    for part in document.parts:
        # A private key is longer than a passage, and only its beginning shows what it is.
        text = Masker()(part.text) if "PRIVATE KEY" in part.text else part.text
        line, start, end = 1, 0, 0
        for passage in passages(text, markdown=document.markdown):
            found = text.find(passage.text, end)
            if found >= 0:
                line, start, end = line + text.count("\n", start, found), found, found + len(passage.text)
            is_known = has_lines and found >= 0 and text == part.text
            place = ", ".join(filter(None, [f"line {line}" if is_known else "", part.label]))
            yield _Piece(name, place, number, passage)
            number += 1


def _opening(pieces: Sequence[_Piece]) -> Iterator[_Piece]:
    """The first passages, as far as they are short."""
    room = PREVIEW
    for piece in pieces[:2]:
        room -= len(piece.passage.text)
        if room >= 0:
            yield piece
