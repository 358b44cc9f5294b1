"""What users have stored opens whole: through migrations, and from a backup."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.script import ScriptDirectory

from adapters.cli import archive, backup, configuration
from bot.commands.export import SHAPES, one
from bot.decision import load_decision
from bot.engine.formats import FORMATS
from bot.planning.plan import Plan
from bot.views.json_output import session_report
from storage import search, sessions, upgrade
from storage.database import Database, engine_for
from storage.errors import StorageError
from storage.rows import Status
from tests.harness import QUESTION, ROOT, on_slack, sql
from tests.interface import printed_json
from tests.standins.server import until

FIXTURES = sorted((ROOT / "tests/fixtures").glob("schema-*.db"))

pytestmark = pytest.mark.sqlite_only


def test_there_is_a_fixture_at_the_newest_schema():
    assert (
        FIXTURES[-1].stem
        == f"schema-{ScriptDirectory.from_config(upgrade.configuration()).get_current_head()}"
    )


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
async def test_a_stored_database_opens_whole(fixture):
    shutil.copy(fixture, "roundtable.db")
    rows = sql("SELECT id, status, format FROM sessions")
    assert ({row[1] for row in rows}, {row[2] for row in rows}) == (set(Status), {*FORMATS, ""})

    with closing(Database("sqlite:///roundtable.db")) as database:
        for name, status, _ in rows:
            row, body = await database.run(sessions.load, name)
            decision = await database.run(load_decision, name)
            assert bool(body) == (status not in ("draft", "forgotten"))
            assert bool(decision) == (status in ("verdict", "split", "escalated", "no_quorum"))
            if body:
                assert (
                    session_report(row, Plan.model_validate(body), decision)["motion"]
                    == body["setup"]["motion"]
                )
            for shape in SHAPES if decision else ():
                assert decision.verdict.recommendation in one(decision, shape).data.decode()
        found = [await database.run(search.find, search.Query(text)) for text in ("monday", "检索")]
    assert [[row.outcome or row.format for row in each] for each in found] == [["adopted"], ["assembly"]]


def test_the_releases_outcomes_and_reminders_migrate_whole_and_an_earlier_outcome_becomes_findable():
    queries = (
        "SELECT number, session_id, outcome, note, by_id, by_name, recorded_at FROM outcomes",
        "SELECT session_id, key, due_at FROM reminders",
        "SELECT session_id, outcome, superseded_by FROM decisions ORDER BY number",
    )
    with closing(sqlite3.connect(shutil.copy(FIXTURES[0], "roundtable.db"))) as released:
        before = [released.execute(query).fetchall() for query in queries]

    assert all(before)
    assert list(map(sql, queries)) == before
    assert [row["outcome"] for row in printed_json("roundtable.db", "search", "deferred")] == ["adopted"]


@on_slack
async def test_a_stored_table_that_was_running_resumes(team):
    shutil.copy(FIXTURES[0], "roundtable.db")
    await team.start()
    await until(lambda: sql("SELECT count(*) FROM sessions WHERE status = 'running'") == [(0,)])

    assert (team.script.count("statement"), team.script.count("review"), team.script.count("ruling")) == (
        0,
        2,
        1,
    )


def test_a_migration_takes_a_backup_first():
    engine, config = engine_for("sqlite:///roundtable.db"), upgrade.configuration()
    with engine.begin() as config.attributes["connection"]:
        command.upgrade(config, "0001")
    engine.dispose()
    Database("sqlite:///roundtable.db").close()

    with closing(sqlite3.connect("roundtable.db.schema-0001.bak")) as copy:
        assert copy.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]


def test_a_newer_versions_database_is_refused_untouched():
    sql("UPDATE alembic_version SET version_num = '9999'")
    before = Path("roundtable.db").read_bytes()

    with pytest.raises(StorageError, match="written by a newer Roundtable"):
        Database("sqlite:///roundtable.db")
    assert Path("roundtable.db").read_bytes() == before


@on_slack
async def test_a_backup_taken_under_load_restores(team, monkeypatch, capsys):
    await team.decide()
    cards = [await team.card(f"{QUESTION} --format=assembly") for _ in range(3)]
    running = asyncio.gather(*map(team.confirm, cards))
    await until(lambda: team.script.count("deepening"))
    await backup.backup(configuration.load(), Path("copy.db"))
    await running
    await team.stop()

    monkeypatch.setenv("ROUNDTABLE_DATABASE_URL", "sqlite:///copy.db")
    assert sql("SELECT count(*) FROM sessions WHERE status = 'running'") > [(0,)]
    assert sql("PRAGMA integrity_check") == [("ok",)]
    assert sql("SELECT sum(spent) FROM sessions") == sql("SELECT sum(cost) FROM calls")
    await team.start()
    await until(lambda: sql("SELECT count(*) FROM sessions WHERE NOT closed") == [(0,)])
    capsys.readouterr()
    await archive.search(configuration.load(), ["billing"], True)
    assert len(json.loads(capsys.readouterr().out)) == 4
