"""Migrations, applied when the database is opened."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Engine

from storage.backup import backup
from storage.errors import NEWER_DATABASE, StorageError
from storage.locks import lock


def configuration() -> Config:
    config = Config()
    config.set_main_option("script_location", "storage:migrations")
    return config


def upgrade(engine: Engine) -> None:
    """Bring the schema up to date, after a backup. A newer version's database is refused untouched."""
    _upgrade_tables(engine)
    if engine.name == "postgresql":
        from storage.queue_schema import upgrade_queue  # It needs the extra `postgres`.

        upgrade_queue(engine)


def _upgrade_tables(engine: Engine) -> None:
    config = configuration()
    scripts = ScriptDirectory.from_config(config)
    with engine.connect() as connection:
        current = MigrationContext.configure(connection).get_current_revision()
    if current == scripts.get_current_head():
        return
    if current and current not in {script.revision for script in scripts.walk_revisions()}:
        raise StorageError(NEWER_DATABASE)
    if current and engine.name == "sqlite":
        backup(engine, Path(f"{engine.url.database}.schema-{current}.bak"))
    with engine.begin() as connection:
        lock(connection, "schema")  # Alembic reads the revision again, so whoever comes second does nothing.
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
