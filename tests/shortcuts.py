"""Set-up that the product does once in its life, and that would otherwise be done again for each test."""

from functools import cache
from pathlib import Path

from httpx2._transports import default as transports

from storage.database import Database
from storage.upgrade import upgrade


def share_certificates(monkeypatch):
    """Each SDK client reads every root certificate. The stand-ins speak plain HTTP, so one reading will do."""
    monkeypatch.setattr(transports, "create_ssl_context", cache(transports.create_ssl_context))


def migrated_file(folder):
    """The bytes of a new SQLite database, as the migrations make it."""
    Database(f"sqlite:///{folder}/template.db").close()
    return (folder / "template.db").read_bytes()


def copy_new_databases(monkeypatch, template):
    """A new SQLite file becomes a copy of `template`. Any other database is migrated as usual."""

    def copy_or_upgrade(engine):
        if engine.name == "sqlite" and not (file := Path(engine.url.database)).stat().st_size:
            file.write_bytes(template)
        else:
            upgrade(engine)

    monkeypatch.setattr("storage.database.upgrade", copy_or_upgrade)
