"""A short command loads only what it uses."""

from alembic.script import ScriptDirectory

from storage import upgrade
from tests.harness import PIPES, QUESTION, spawn, sql


def test_the_newest_migration_is_known_without_alembic():
    assert (
        upgrade.newest_revision() == ScriptDirectory.from_config(upgrade.configuration()).get_current_head()
    )


async def test_a_dry_run_loads_no_sdk_and_no_migrations(models, monkeypatch):
    sql("SELECT 1")  # It creates the database.
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")

    process = await spawn("ask", "--dry-run", QUESTION, **PIPES)
    _, imports = await process.communicate()

    loaded = {line.rpartition("|")[2].strip() for line in imports.decode().splitlines()}
    assert (process.returncode, models.calls) == (0, [])
    assert "sqlalchemy" in loaded
    assert loaded.isdisjoint({"anthropic", "openai", "alembic", "aiohttp"})
