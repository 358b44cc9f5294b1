"""Clearing the last copies of deleted rows out of an SQLite file, in place.

`secure_delete` zeroes a row where it lies. But a row that once moved between pages can have left a copy in
the old page's unallocated space, which no statement reaches. `VACUUM` would drop those copies, at the price
of a second file and of the write lock for as long as that takes to write. So that space is zeroed here.
SQLite never reads it (sqlite.org/fileformat2.html, "B-tree Pages"), so even a torn write does no harm.
"""

import os
import sqlite3
import struct
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import count

from storage.errors import StorageError

WAIT_SECONDS = 0.2  # A checkpoint keeps writers out while it waits for readers.
TRIES, PAGES_AT_ONCE = 5, 512
HELD_OPEN = "Another program is reading the database, which keeps old copies in its log."

_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # by a b-tree page's first byte
# Every other page begins with a page number. Below this, that number's first byte is 0 or 1.
_MOST_PAGES = 2**25


class Wiper:
    """Closing any descriptor of a file drops all of a process's locks on it, so close this after the engine."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._file = os.open(path, os.O_RDWR)

    def close(self) -> None:
        os.close(self._file)

    def wipe(self) -> None:
        """It blocks its own thread throughout, and other writers for a moment at a time."""
        with closing(sqlite3.connect(self._path, timeout=WAIT_SECONDS, isolation_level=None)) as connection:
            size, pages, has_pointer_maps = (
                connection.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("page_size", "page_count", "auto_vacuum")
            )
            if has_pointer_maps or pages >= _MOST_PAGES:  # A page's first byte does not tell its kind.
                connection.execute("VACUUM")
                with self._alone(connection):
                    return
            for _ in range(2):  # A write can renumber a page, and so carry it past the first search.
                with self._alone(connection):
                    pass
                suspects = list(self._suspects(size))
                for first in range(0, len(suspects), PAGES_AT_ONCE):
                    with self._alone(connection):
                        self._zero(suspects[first : first + PAGES_AT_ONCE], size)
                    time.sleep(WAIT_SECONDS)
            os.fsync(self._file)

    @contextmanager
    def _alone(self, connection: sqlite3.Connection) -> Iterator[None]:
        """With the write lock and an empty log, the file is the whole database and nobody else can change it."""
        for _ in range(TRIES):
            busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if not busy and _begin(connection):
                if not os.stat(f"{os.path.realpath(self._path)}-wal").st_size:  # noqa: PTH116
                    break
                connection.execute("ROLLBACK")
            time.sleep(WAIT_SECONDS)
        else:
            raise StorageError(HELD_OPEN)
        yield
        # Any commit makes the other connections drop their cached pages, which they could write back.
        [version] = connection.execute("PRAGMA user_version").fetchone()
        connection.execute(f"PRAGMA user_version = {version}")
        connection.execute("COMMIT")

    def _suspects(self, size: int) -> Iterator[int]:
        """Where the pages with leftovers begin. No lock is held, so each is read again before it is changed."""
        for start in count(0, size * PAGES_AT_ONCE):
            pages = os.pread(self._file, size * PAGES_AT_ONCE, start)
            if not pages:
                return
            for at in range(0, len(pages), size):
                if pages[at] in _HEADER_BYTES and _leftovers(pages[at : at + size]):
                    yield start + at

    def _zero(self, starts: Sequence[int], size: int) -> None:
        for start in starts:
            if space := _leftovers(os.pread(self._file, size, start)):
                os.pwrite(self._file, bytes(len(space)), start + space.start)


def _begin(connection: sqlite3.Connection) -> bool:
    try:
        connection.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
            raise
    return connection.in_transaction


def _leftovers(page: bytes) -> range | None:
    """The space between a b-tree page's cell pointers and its cells, unless that is all zeroes."""
    if not page or page[0] not in _HEADER_BYTES:
        return None
    cells, content = struct.unpack_from(">HH", page, 3)
    space = range(_HEADER_BYTES[page[0]] + 2 * cells, min(content or len(page), len(page)))
    return space if page[space.start : space.stop] != bytes(len(space)) else None
