"""An SQLite file is migrated whole or not at all, refused if it is too new, and restored from a backup."""

import asyncio
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from adapters.cli import backup, browsing, configuration
from bot.commands.search import Filters
from storage.database import Database
from storage.errors import StorageError
from tests.harness import BRIEF, QUIET, sql
from tests.recordings import Recording
from tests.standins.server import until

pytestmark = pytest.mark.sqlite_only


def test_a_migration_that_fails_changes_nothing_and_leaves_no_copy():
    Recording("schema-0006/sqlite").restore("sqlite:///roundtable.db")
    queries = [f"SELECT * FROM {name}" for name in ("sqlite_master", "alembic_version", "plans", "decisions")]
    with closing(sqlite3.connect("roundtable.db")) as old:
        old.execute("UPDATE plans SET body = '{}' WHERE session_id = (SELECT max(session_id) FROM plans)")
        old.commit()
        before = [old.execute(each).fetchall() for each in queries]
        with pytest.raises(KeyError):
            Database("sqlite:///roundtable.db")

        assert [old.execute(each).fetchall() for each in queries] == before
    assert list(Path().glob("*.bak")) == []


def test_a_newer_versions_database_is_refused_untouched():
    sql("UPDATE alembic_version SET version_num = '9999'")
    before = Path("roundtable.db").read_bytes()

    with pytest.raises(StorageError, match="written by a newer Roundtable"):
        Database("sqlite:///roundtable.db")
    assert Path("roundtable.db").read_bytes() == before


async def test_a_backup_taken_under_load_restores(team, monkeypatch, capsys):
    await team.decide(BRIEF)
    cards = [await team.card(QUIET) for _ in range(3)]
    rulings = team.hold("ruling")
    running = asyncio.gather(*map(team.confirm, cards))
    await until(lambda: team.script.count("review"))
    await backup.backup(configuration.load(), Path("copy.db"))
    rulings.set()
    await running
    await team.stop()

    monkeypatch.setenv("ROUNDTABLE_DATABASE_URL", "sqlite:///copy.db")
    assert sql("SELECT count(*) FROM sessions WHERE status = 'running'") > [(0,)]
    assert sql("PRAGMA integrity_check") == [("ok",)]
    assert sql("SELECT sum(spent) FROM sessions") == sql("SELECT sum(cost) FROM calls")
    await team.start()
    await until(lambda: sql("SELECT count(*) FROM sessions WHERE NOT closed") == [(0,)])
    capsys.readouterr()
    await browsing.search(configuration.load(), ["billing"], Filters(), "", True)
    assert len(json.loads(capsys.readouterr().out)) == 4
