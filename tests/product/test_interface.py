"""The public interface, name by name. Add to `interface.json` when it grows; never take from it."""

import json
import re
import shutil
from datetime import UTC, datetime
from typing import get_args

import pytest
from typer.main import get_command

from adapters.cli import archive, configuration
from adapters.cli.environment import variable_names
from adapters.cli.main import app
from bot.commands.search import FILTERS
from bot.commands.verbs import VERBS
from bot.planning.flags import FLAGS
from bot.settings import FileSettings
from tests.harness import ROOT, sql


def keys(value, path):
    if isinstance(value, dict):
        for name, inner in value.items():
            yield f"{path}.{name}"
            yield from keys(inner, f"{path}.{name}")
    elif isinstance(value, list):
        for inner in value:
            yield from keys(inner, path)


def settings():
    for section, field in FileSettings.model_fields.items():
        group = (get_args(field.annotation) or [field.annotation])[-1]
        yield from [f"{section}.{name}" for name in getattr(group, "model_fields", ())] or [section]


async def interface(printed):
    shutil.copy(min((ROOT / "tests/fixtures").glob("schema-*.db")), "roundtable.db")
    config, found = configuration.load(), set()
    for (name,) in sql("SELECT session_id FROM decisions"):
        await archive.show(config, name, True)
        found.update(keys(printed(), "session"))
    await archive.search(config, [], True)
    found.update(keys(printed(), "search"))
    await archive.usage(config, datetime(2000, 1, 1, tzinfo=UTC), True)
    found.update(keys(printed(), "usage"))
    commands = get_command(app).commands
    return {
        "commands": {
            name: [option for each in command.params for option in each.opts]
            for name, command in commands.items()
        },
        "chat": [verb.name for verb in VERBS],
        "filters": list(FILTERS.valued),
        "flags": {name: list(flag.choices) for name, flag in FLAGS.items()},
        "variables": variable_names(),
        "settings": list(settings()),
        "json": sorted(found),
    }


@pytest.mark.sqlite_only
async def test_the_public_interface_is_the_pinned_one(capsys):
    pinned = json.loads((ROOT / "tests/fixtures/interface.json").read_text(encoding="utf-8"))

    assert await interface(lambda: json.loads(capsys.readouterr().out)) == pinned


def test_the_docs_name_every_command_and_flag():
    compatibility, formats = (
        (ROOT / f"docs/{page}.md").read_text(encoding="utf-8") for page in ("compatibility", "formats")
    )

    assert [name for name in get_command(app).commands if f"`{name}`" not in compatibility] == []
    assert [name for name in FLAGS if f"`--{name}" not in formats] == []


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
