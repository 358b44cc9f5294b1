"""What each release left behind, as `tests/fixtures/pin_release.py` recorded it, put back in place."""

import json
import shutil
import sqlite3
from collections import defaultdict
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from tests.standins.workspace import Post

FIXTURES = Path(__file__).parent / "fixtures"
# However old the fixtures grow, their evidence must not expire while a test reads it.
KEEP_EVIDENCE = "[limits]\nevidence_days = 36500\n"


class Release:
    def __init__(self, folder):
        self.folder = folder
        self.tables = self.read("tables.json")

    def __str__(self):
        return self.folder.name

    def read(self, name):
        text = (self.folder / name).read_text(encoding="utf-8")
        return list(map(json.loads, text.splitlines())) if name.endswith(".jsonl") else json.loads(text)

    def restore_sqlite(self, slack, table):
        """Bring back the database and Slack's messages, with only this table left to run."""
        shutil.copy(self.folder / "roundtable.sqlite", "roundtable.db")
        with closing(sqlite3.connect("roundtable.db")) as database, database:
            database.execute("UPDATE sessions SET closed = true WHERE id <> ?", [self.tables[table]["id"]])
            # The bot waits for an unconfirmed post to land, so a clock behind the recording's would stall it.
            database.execute(
                "UPDATE steps SET body = json_set(body, '$.since', ?) WHERE json_extract(body, '$.since') > ?",
                ["2020-01-01T00:00:00+00:00", datetime.now(UTC).isoformat()],
            )
        self.restore_messages(slack, "slack.jsonl")

    def restore_messages(self, slack, name):
        for fields in self.read(name):
            reactions = defaultdict(
                set, {emoji: set(people) for emoji, people in fields["reactions"].items()}
            )
            slack.messages.append(Post(**fields | {"reactions": reactions}))

    def restore_postgres(self, url):
        """Fill an empty database, and check that its schema is the one that the release made."""
        import psycopg
        from procrastinate.schema import SchemaManager

        recorded = self.read("postgres.json")
        queue = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
        scripts = [file for file in queue if file.name <= recorded["queue_migration"]]
        with psycopg.connect(url, autocommit=True) as connection:
            for script in (*scripts, self.folder / "postgres.sql"):
                connection.execute(script.read_text(encoding="utf-8"))
        assert postgres_schema(url) == recorded["schema"]


def postgres_schema(url):
    import psycopg

    with psycopg.connect(url) as connection:
        return dict(
            connection.execute((FIXTURES / "describe_schema.sql").read_text(encoding="utf-8")).fetchall()
        )


def _version(folder):
    return [int(number) for number in folder.name.removeprefix("release-").split(".")]


RELEASES = [Release(folder) for folder in sorted(FIXTURES.glob("release-*"), key=_version)]
