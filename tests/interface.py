"""The public names that the code offers. `python -m tests.interface` adds them to `fixtures/interface.json`."""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import chdir, closing
from typing import get_args

from typer.main import get_command
from typer.testing import CliRunner

from adapters.cli.environment import variable_names
from adapters.cli.main import app
from bot.commands.search import FILTERS
from bot.commands.verbs import VERBS
from bot.planning.flags import FLAGS
from bot.settings import FileSettings
from tests.harness import isolate
from tests.releases import FIXTURES

PINNED = FIXTURES / "interface.json"


def offered():
    """It needs an empty working directory, for a copy of a database."""
    return {
        "commands": {
            name: [option for each in command.params for option in each.opts]
            for name, command in get_command(app).commands.items()
        },
        "chat": [verb.name for verb in VERBS],
        "filters": [*FILTERS.valued, *FILTERS.switches],
        "flags": {name: list(flag.choices) for name, flag in FLAGS.items()},
        "variables": variable_names(),
        "settings": list(_settings()),
        "json": sorted(set(_json_keys())),
    }


def names(interface):
    """An interface as a flat set, with members such as "commands ask --json"."""
    if isinstance(interface, list):
        return set(interface)
    return {*interface, *(f"{key} {name}" for key, inner in interface.items() for name in names(inner))}


def merged(old, new):
    """All that is in `old`, in its order, and then whatever `new` adds."""
    if isinstance(old, list):
        return list(dict.fromkeys(old + new))
    return old | {key: merged(old[key], inner) if key in old else inner for key, inner in new.items()}


def read(file):
    return json.loads(file.read_text(encoding="utf-8"))


def printed_json(database, *arguments):
    """What a command prints with `--json`, given this SQLite file."""
    environment = {"ROUNDTABLE_DATABASE_URL": f"sqlite:///{database}"}
    result = CliRunner().invoke(app, [*arguments, "--json"], env=environment, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def _settings():
    for section, field in FileSettings.model_fields.items():
        group = (get_args(field.annotation) or [field.annotation])[-1]
        yield from [f"{section}.{name}" for name in getattr(group, "model_fields", ())] or [section]


def _json_keys():
    database = shutil.copy(min(FIXTURES.glob("schema-*.db")), "interface.db")
    with closing(sqlite3.connect(database)) as connection:
        decided = connection.execute("SELECT session_id FROM decisions").fetchall()
    for (name,) in decided:
        yield from _keys(printed_json(database, "show", name), "session")
    yield from _keys(printed_json(database, "search"), "search")
    yield from _keys(printed_json(database, "list"), "list")
    yield from _keys(printed_json(database, "usage", "--since=2000-01-01"), "usage")


def _keys(value, path):
    if isinstance(value, dict):
        for name, inner in value.items():
            yield f"{path}.{name}"
            yield from _keys(inner, f"{path}.{name}")
    elif isinstance(value, list):
        for inner in value:
            yield from _keys(inner, path)


def main():
    isolate(os.environ.pop)
    pinned = read(PINNED)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        grown = merged(pinned, offered())
    PINNED.write_text(json.dumps(grown, indent=1) + "\n", encoding="utf-8")
    print("\n".join(f"Added {name}" for name in sorted(names(grown) - names(pinned))) or "Nothing to add.")


if __name__ == "__main__":
    main()
