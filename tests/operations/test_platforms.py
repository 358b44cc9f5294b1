"""A platform that is added by one line is set up, shown, checked and served like the others."""

import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from adapters.cli import configuration, effective, platforms
from adapters.cli.doctor import doctor
from adapters.cli.serve import serve
from adapters.cli.setup import setup
from bot.errors import UsageError
from bot.ports.actions import Check, Command
from bot.ports.chat import Actor, Place
from bot.ports.setup import ServedWorkspaces, Variable
from tests.harness import ROOT

KEY = "coo-coo-1234"


class Pigeon:
    """The made-up platform. It hears one command from a stranger's loft and one from its own."""

    name, chat, connected = "pigeon", None, True

    def __init__(self, key, answers):
        self.key, self.answers = key, answers

    async def open(self):
        if self.key != KEY:
            raise UsageError("Pigeon refused PIGEON_KEY.")

    async def examine(self, workspaces):
        return [Check("ok", f"Loft {loft}") for loft in workspaces]

    async def listen(self, handler):
        for loft in ("south", "north"):
            place = Place(self.name, loft, "#perch")
            await handler.handle(Command(Actor("ann", "Ann"), place, loft, "billing", "search"), self)

    async def tell(self, card, file=None):
        self.answers.append(repr(card))

    async def close(self):
        pass


class PigeonSetup:
    name = "pigeon"
    variables = (
        Variable("PIGEON_KEY", "token", "The key on its ring"),
        Variable("PIGEON_HOME", "address"),
        Variable("PIGEON_LOFTS", "text", "Lofts to serve"),
    )
    first_steps, last_step, channel_hint = "Catch a pigeon.", "Open the window.", "like #perch"

    def __init__(self):
        self.answers = []

    def is_channel(self, text):
        return text.startswith("#")

    def served(self, values):
        return ServedWorkspaces(frozenset(values.get("PIGEON_LOFTS", "").split()), "PIGEON_LOFTS", "loft")

    def build(self, values):
        return Pigeon(values["PIGEON_KEY"], self.answers)

    async def check(self, name, values):
        await self.build(values).open()
        return [Check("ok", name, "It flies.")]


SETUP = PigeonSetup()


@pytest.fixture
def pigeon(monkeypatch):
    monkeypatch.setattr(platforms, "REGISTRY", [*platforms.REGISTRY, f"{__name__}:SETUP"])
    SETUP.answers.clear()


@pytest.fixture
def configured(pigeon, models, monkeypatch):
    monkeypatch.setenv("PIGEON_KEY", KEY)
    monkeypatch.setenv("PIGEON_LOFTS", "north")


async def test_setup_gives_its_steps_asks_its_questions_and_checks_the_answers(
    pigeon, models, monkeypatch, capsys
):
    monkeypatch.setenv("PIGEON_HOME", "http://127.0.0.1:9")
    monkeypatch.setattr("sys.stdin", io.StringIO(f"pigeon\nwrong\n{KEY}\nnorth\n" + "\n" * 5))

    assert await setup(configuration.load(), {}, guided=True)
    said = "".join(capsys.readouterr())
    for words in ("Catch a pigeon.", "its ring:", "refused PIGEON_KEY", "It flies.", "Open the window."):
        assert words in said
    saved = {"PIGEON_KEY": KEY, "PIGEON_LOFTS": "north", "PIGEON_HOME": "http://127.0.0.1:9"}
    assert configuration.read_dotenv(Path(".env")).items() >= saved.items()


async def test_with_no_platform_every_one_is_offered(pigeon, capsys):
    await setup(configuration.load(), {}, guided=False)

    said = capsys.readouterr().out
    assert "Or, for Pigeon:\nCatch a pigeon." in said
    assert "(SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or DISCORD_BOT_TOKEN, or PIGEON_KEY)" in said


async def test_config_shows_its_variables_and_hides_its_token(configured, capsys):
    await effective.show(configuration.load(), as_json=True)

    shown = json.loads(capsys.readouterr().out)
    values = [shown[variable.name]["value"] for variable in SETUP.variables]
    assert values == ["[secret]", None, "north"]
    assert KEY in configuration.load().secrets
    assert KEY not in repr(configuration.load())


@pytest.mark.parametrize(
    ("name", "told"), [("PIGEON_KEY", "It holds a character"), ("PIGEON_HOME", "Write a whole address")]
)
def test_a_value_of_the_wrong_form_is_refused(pigeon, name, told):
    with pytest.raises(UsageError, match=f"{name}: {told}"):
        configuration.load({name: "two words"})


async def test_doctor_examines_it_and_knows_its_channels(configured, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))

    await doctor(configuration.load(), "#perch")
    said = capsys.readouterr().out
    assert "ok      Loft north" in said
    assert "post in #perch on Pigeon" in said

    hints = "like C0123ABCD on Slack, or all digits on Discord, or like #perch on Pigeon"
    with pytest.raises(UsageError, match=hints):
        await doctor(configuration.load(), "12345")


async def test_serve_answers_only_in_the_workspaces_that_it_names(configured):
    await serve(configuration.load())

    refusal, answer = SETUP.answers
    assert "This loft is not served. Whoever runs the bot can add south to PIGEON_LOFTS." in refusal
    assert "Nothing decided here matches" in answer


async def test_serve_warns_when_it_names_no_workspace(configured, monkeypatch, capsys):
    monkeypatch.delenv("PIGEON_LOFTS")
    await serve(configuration.load())

    assert "No Pigeon loft is served until its id is in PIGEON_LOFTS." in capsys.readouterr().err


def test_the_command_line_names_a_platform_only_in_the_registry():
    names = "|".join(platform.name for platform in platforms.registered())
    lines = [
        line.strip(' ",')
        for file in (ROOT / "adapters/cli").rglob("*.py")
        for line in file.read_text(encoding="utf-8").splitlines()
        if re.search(names, line, re.IGNORECASE)
    ]
    assert lines == platforms.REGISTRY


def test_describing_the_platforms_imports_no_sdk():
    """It takes a process of its own, as this one has imported them already."""
    script = (
        "import sys; before = {*sys.modules}; from adapters.cli import platforms; platforms.registered();"
        "print(*{name.split('.')[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names)"
    )
    imported = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )

    assert set(imported.stdout.split()) == {"adapters", "bot"}
