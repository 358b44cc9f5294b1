"""Output that is not UTF-8, or cannot be written. These need a process with streams of its own."""

import re
from functools import partial
from pathlib import Path

import pytest

from adapters.cli import configuration
from adapters.cli.ask import AskOptions, ask
from adapters.terminal import chat
from bot.errors import RoundtableError
from tests import forked
from tests.harness import PIPES, QUICK, environment, roundtable, spawn

pytestmark = [
    pytest.mark.usefixtures("database"),
    pytest.mark.skipif(not forked.AVAILABLE, reason="it needs to fork"),
]
needs_a_full_disk = pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")


async def ask_after(prepare, *flags):
    process = await forked.start(("ask", QUICK, "--yes", *flags), environment(), prepare=prepare)
    out, err = await process.communicate()
    return process.returncode, out, err


async def in_a_new_interpreter(*arguments, **streams):
    process = await spawn(*arguments, **PIPES | streams)
    out, err = await process.communicate()
    return process.returncode, out, err


@pytest.mark.forks
async def test_signs_that_cannot_be_written_are_replaced(models, monkeypatch):
    models.answer.on("ruling", "*", {"recommendation": "Pay Zoë €20 → go."})
    status, out, err = await ask_after(forked.write_cp1252)
    assert (status, b"Pay Zo\xeb \x8020 ? go." in out) == (0, True)
    assert (b"Never more than" in err, b"\\u" in err) == (True, False)

    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    status, out, _ = await in_a_new_interpreter("search")
    assert (status, b"Pay Zo? ?20 ? go." in out) == (0, True)


@pytest.mark.parametrize(
    ("prepare", "flags"),
    [(forked.close_the_pipe, ()), (forked.close_the_pipe, ("--json",)), (forked.close_stdout, ())],
)
@pytest.mark.forks
async def test_a_verdict_with_nowhere_to_go_fails_and_can_be_shown(models, prepare, flags):
    status, _, err = await ask_after(prepare, *flags)
    told = re.search(r"could not be printed.*`roundtable show (\w+)`", err.decode())

    assert (status, bool(told), b"Traceback" in err) == (1, True, False)
    assert (await roundtable("show", told[1], "--json")).json["status"] == "verdict"


@needs_a_full_disk
@pytest.mark.forks
async def test_a_full_disk_fails_a_command_only_if_its_result_is_lost(models):
    status, _, err = await ask_after(partial(forked.fill_the_disk, 1))
    assert (status, b"No space left" in err, b"`roundtable show " in err) == (1, True, True)

    status, out, _ = await ask_after(partial(forked.fill_the_disk, 2))
    assert (status, b"4 to 0 for" in out) == (0, True)

    with Path("/dev/full").open("wb") as full:
        status, _, err = await in_a_new_interpreter("export", "all", "csv", stdout=full)
    assert (status, b"No space left" in err, b"Traceback" in err) == (1, True, False)


async def test_a_verdict_that_cannot_be_drawn_fails(models, monkeypatch):
    def show(console, card):
        if not console.stderr:
            raise ValueError

    monkeypatch.setattr(chat, "show", show)
    monkeypatch.setattr("bot.session.run.MOST_DELIVERIES", 1)
    monkeypatch.setattr("bot.durable.outbox.SECONDS_TO_LAND", 0)

    with pytest.raises(RoundtableError, match="`roundtable show "):
        await ask(configuration.load(), QUICK, [], AskOptions(yes=True))
