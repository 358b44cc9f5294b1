"""Purging SQLite's file in place."""

import random
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from storage import erasure, search
from storage.search import fts5
from storage.wiping import Wiper
from tests.benchmarks.search import store
from tests.storage.rows import record

pytestmark = pytest.mark.sqlite_only


@pytest.mark.parametrize("setting", ["page_size=4096", "page_size=512", "page_size=65536", "auto_vacuum=1"])
def test_the_copies_that_secure_delete_misses_are_wiped_and_nothing_else(setting):
    def traces():
        return {int(each) for each in re.findall(rb"<(\d+)>", Path("file.db").read_bytes())}

    chance = random.Random(0)
    with closing(sqlite3.connect("file.db", isolation_level=None)) as db:
        db.executescript(f"PRAGMA {setting}; PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON")
        db.executescript("CREATE TABLE t (n INTEGER PRIMARY KEY, words); CREATE INDEX i ON t (words); BEGIN")
        for number in chance.choices(range(3000), k=9000):
            db.execute("REPLACE INTO t VALUES (?, ?)", [number, f"<{number}>" * chance.randrange(1, 150)])
        db.executescript("DELETE FROM t WHERE n % 4; PRAGMA wal_checkpoint(TRUNCATE)")
        kept = db.execute("SELECT * FROM t").fetchall()
        assert traces() > {number for number, _ in kept}
        with closing(Wiper("file.db")) as wiper:
            wiper.wipe()

            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert db.execute("SELECT * FROM t").fetchall() == kept
            assert traces() == {number for number, _ in kept}


async def test_the_index_takes_changes_while_it_is_written_afresh(database, monkeypatch):
    def change(db):
        erasure.erase(db, ["a0", "a5"])
        for name in ("a1", "a4"):
            record(db, name, "adopted", "giraffe")
        store(db, [6], 1)

    async def found(text):
        return {row.session_id for row in await database.run(search.find, search.Query(text))}

    monkeypatch.setattr(fts5, "REBUILT_AT_ONCE", 3)
    await database.run(store, range(6), 1)
    await database.run(fts5.begin_rebuild)
    await database.run(fts5.rebuild_some)
    await database.run(change)
    while await database.run(fts5.rebuild_some):
        assert await found("giraffe") == {"a1", "a4"}

    assert await found("giraffe") == {"a1", "a4"}
    assert await found("a0 a2 a5 a6") == {"a2", "a6"}
