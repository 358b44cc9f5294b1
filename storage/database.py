"""The connection. Most other modules here are plain functions of a transaction, which `Database.run` calls."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Engine, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError

from storage import sqlite
from storage.errors import StorageError, explain
from storage.retries import Retrier
from storage.transaction import Transaction
from storage.upgrade import upgrade

P = ParamSpec("P")
R = TypeVar("R")

BAD_URL = (
    "ROUNDTABLE_DATABASE_URL should look like sqlite:////path/to/roundtable.db "
    "or postgresql://user:password@host/roundtable."
)
NO_EXTRA = "PostgreSQL needs the extra `postgres`: install Roundtable as `roundtable-bot[postgres]`."


class Database:
    def __init__(self, url: str) -> None:
        """Open the database, creating or upgrading it if need be."""
        self.shared = is_shared(url)
        try:
            self.engine = engine_for(url)
            upgrade(self.engine)
            self._retrier = Retrier(self.engine) if self.shared else None
        except (DatabaseError, sqlite3.Error, OSError) as error:
            raise explain(error) from None  # The cause can quote a part of the URL.
        # One thread is the quickest way to use SQLite, and on either database it keeps writes in order.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="database")

    async def run(
        self, work: Callable[Concatenate[Transaction, P], R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Call `work` in one transaction. Once asked for, it happens even if the caller is cancelled.

        After a lost connection `work` may be called again, but only one call's writes are ever kept.
        """
        job = self._thread.submit(self._transact, lambda db: work(db, *args, **kwargs), time.monotonic())
        return await asyncio.shield(asyncio.wrap_future(job))

    async def purge(self, *, rebuild: bool) -> None:
        """Remove the copies of deleted rows from SQLite's write-ahead log.

        `rebuild` rewrites the file too, since SQLite leaves stray copies when it moves rows between pages.
        """
        if not self.shared:
            await asyncio.wrap_future(self._thread.submit(sqlite.purge, self.engine, rebuild))

    def close(self) -> None:
        self._thread.shutdown()
        self.engine.dispose()

    def _transact(self, work: Callable[[Transaction], R], asked_at: float) -> R:
        try:
            if self._retrier:
                return self._retrier.transact(work, asked_at)
            with Transaction(self.engine, expire_on_commit=False) as db, db.begin():
                return work(db)
        except (DatabaseError, sqlite3.Error) as error:
            raise explain(error) from error


def is_shared(url: str) -> bool:
    """Whether it is PostgreSQL, which several machines can use at once."""
    return url.startswith(("postgresql://", "postgres://", "postgresql+psycopg://"))


def engine_for(url: str) -> Engine:
    try:
        address = make_url(url)
        if address.get_backend_name() == "sqlite" and address.database:
            return sqlite.engine_for(address)
    except (ArgumentError, ValueError):
        raise StorageError(BAD_URL) from None
    if not is_shared(url):
        raise StorageError(BAD_URL)
    if not (find_spec("psycopg") and find_spec("procrastinate")):
        raise StorageError(NO_EXTRA)
    from storage import postgres

    return postgres.engine_for(address)
