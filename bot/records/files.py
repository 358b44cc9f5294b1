"""The files that are offered for import, and which of them are records by their names."""

import re
import zipfile
import zlib
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from bot.ports.documents import UnreadableError
from bot.settings import MEGABYTE

LARGEST_BYTES = MEGABYTE

_MARKDOWN = (".md", ".markdown", ".mdx", ".qmd")
_INDEXES = ("readme", "index", "_index")
_OTHER_PAGES = re.compile(
    r"summary|toc|_sidebar|contributing|changelog|licen[cs]e|code.of.conduct|agents|claude|(adr|decision)s?.(index|log)"
)
# "0007-email-template" is a record, so every other word of a template's name must be one of these.
_TEMPLATE = re.compile(
    r"(?:(?:\w{2,6}-)?adr|madr|dr|architectur\w+|decisions?|records?|bare|minimal|short|long|x+|n+|\d++|[-_. ])*+"
    r"(?:template|vorlage|plantilla)s?(?:adr|bare|minimal|short|long|full|[-_. ])*+"
)


@dataclass(frozen=True)
class RecordFile:
    name: str
    """Its path below the folder that is imported, with forward slashes."""
    location: str
    """Where that folder is."""
    size: int
    read: Callable[[], Awaitable[bytes]]
    """Gives its bytes, or raises `UnreadableError`."""
    url: str = ""

    @property
    def is_index(self) -> bool:
        return PurePosixPath(self.name).stem.lower() in _INDEXES

    @property
    def why_skipped(self) -> str:
        """Say what the file is instead of a record, if its name shows that."""
        path = PurePosixPath(self.name.lower())
        if path.suffix not in _MARKDOWN:
            return "Not Markdown"
        if any(_TEMPLATE.fullmatch(each) for each in (*path.parts[:-1], path.stem)):
            return "Templates"
        # Some teams give each record a folder, so an index further down has to be read.
        return (
            "Indexes" if _OTHER_PAGES.fullmatch(path.stem) or (self.is_index and not path.parent.name) else ""
        )


def short_name(path: str) -> str:
    """Return what a record is called: its file's name without the ending or, for an index, its folder's name."""
    file = PurePosixPath(path)
    if file.suffix.lower() not in _MARKDOWN:
        return file.name
    return file.parent.name if file.stem.lower() in _INDEXES else file.stem


def is_hidden(name: str) -> bool:
    return any(part.startswith(".") or part in ("node_modules", "__MACOSX") for part in name.split("/"))


def files_in_zip(data: IO[bytes], location: str) -> Iterator[RecordFile]:
    """Give the files of an archive such as `export all` makes in chat. `data` must stay open while they are read."""
    try:
        archive = zipfile.ZipFile(data)
    except (zipfile.BadZipFile, ValueError):
        raise UnreadableError("it is not a whole zip file") from None
    names = [name for name in archive.namelist() if not (name.endswith("/") or is_hidden(name))]
    only_folder = len({name.partition("/")[0] for name in names}) == 1
    for name in dict.fromkeys(names):
        inside = name.split("/", 1)[-1] if only_folder else name
        yield RecordFile(inside, location, archive.getinfo(name).file_size, partial(_unzipped, archive, name))


async def _unzipped(archive: zipfile.ZipFile, name: str) -> bytes:
    try:
        with archive.open(name) as file:
            return file.read(LARGEST_BYTES)  # An archive may lie about a size.
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError):
        raise UnreadableError("it is damaged or password-protected") from None
