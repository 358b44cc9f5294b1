"""A database's fault is named by its cause, whatever words the driver's message happens to hold."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import make_url

from storage.database import Database
from storage.errors import StorageError
from tests.postgres import needs_postgres


async def refusal(database, *statements):
    with pytest.raises(StorageError) as caught:
        await database.run(lambda db: [db.connection().exec_driver_sql(each) for each in statements])
    return str(caught.value)


@pytest.mark.parametrize("column", ["locked", "full_name", "password", "connection"])
async def test_a_missing_column_is_not_taken_for_what_its_name_suggests(database, column):
    told = "lacks a table or a column" if database.shared else "cannot be used"

    assert told in await refusal(database, f"SELECT {column} FROM sessions")


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("pragma", "told"), [("max_page_count = 1", "disk is full"), ("query_only = true", "is read-only")]
)
async def test_sqlite_refusing_a_write_is_explained(database, pragma, told):
    assert told in await refusal(database, f"PRAGMA {pragma}", "CREATE TABLE big AS SELECT zeroblob(999999)")


@pytest.mark.sqlite_only
def test_a_damaged_file_is_explained():
    with closing(sqlite3.connect("roundtable.db")) as connection:
        connection.execute("CREATE TABLE notes (text)")
    data = Path("roundtable.db").read_bytes()
    Path("roundtable.db").write_bytes(data[:100].ljust(len(data), b"\xff"))  # Only the header is left.

    with pytest.raises(StorageError, match="is damaged"):
        Database("sqlite:///roundtable.db")


@needs_postgres
@pytest.mark.parametrize(
    ("statements", "told"),
    [
        (["SELECT FROM absent"], "lacks a table or a column"),
        (["SET TRANSACTION READ ONLY", "DELETE FROM sessions"], "PostgreSQL is read-only"),
        (["SET LOCAL ROLE pg_monitor", "DELETE FROM sessions"], "denied permission"),
        (["DO $$ BEGIN RAISE disk_full; END $$"], "disk is full"),
        (["SELECT 'too many'::integer"], "cannot be used"),
    ],
)
async def test_postgresql_refusing_a_statement_is_explained(database, statements, told):
    assert told in await refusal(database, *statements)


@needs_postgres
@pytest.mark.parametrize("name", ["full_archive", "passwords"])
def test_a_missing_database_is_not_taken_for_what_its_name_suggests(database_url, name):
    with pytest.raises(StorageError, match="lacks the database"):
        Database(make_url(database_url).set(database=name).render_as_string(hide_password=False))
