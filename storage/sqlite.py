"""Connecting to SQLite."""

import sqlite3
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event

BUSY_SECONDS = 10


def engine_for(url: URL) -> Engine:
    file = Path(str(url.database)).expanduser()
    file.parent.mkdir(parents=True, exist_ok=True)
    if not file.exists():
        file.touch(mode=0o600)
    engine = create_engine(
        url.set(database=str(file)),
        connect_args={"timeout": BUSY_SECONDS},
        hide_parameters=True,
        pool_reset_on_return=None,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None
        # NORMAL survives a killed process; only a power cut can lose the last commits.
        for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A transaction that starts as a reader fails at once, without waiting, if another writes first.
        connection.connection.execute("BEGIN IMMEDIATE")

    return engine
