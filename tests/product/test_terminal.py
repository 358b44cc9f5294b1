"""The terminal commands."""

import asyncio
import io
import json
import re
import signal
import sys
from pathlib import Path

import pytest
from typer.main import get_group

from adapters.cli import browsing, chat_commands, configuration, exporting
from adapters.cli.ask import AskOptions, again, ask, demo, question_from_arguments
from adapters.cli.main import app
from bot.errors import RoundtableError, UsageError
from tests import samples
from tests.harness import BRIEF, QUESTION, QUICK, bill, configure, fork, roundtable, roundtable_process, sql
from tests.standins.models import Failure
from tests.standins.server import until
from tests.storage.rows import decide

AT_ONCE = AskOptions(yes=True, json=True)


@pytest.fixture
def printed(capsys):
    """Calls a command with the current settings, and gives what it printed."""

    async def call(command, *arguments):
        await command(configuration.load(), *arguments)
        return capsys.readouterr().out

    return call


@pytest.mark.forks
async def test_ask_prints_one_object_and_its_progress_goes_to_standard_error(models):
    Path("my plan.pdf").write_bytes(samples.pdf(["It takes five weeks."]))
    Path("empty.txt").touch()
    models.answer.on("statement", "*", {"headline": "\x1b]0;owned\x07[bold]Go[/]"})
    files = ("--file", "my plan.pdf", "--file=empty.txt")
    ran = await roundtable_process(
        "ask", "--who", "Skeptic, Tax Lawyer,Planner", QUESTION, *files, "--json", typed="y\n"
    )
    report = ran.json

    assert (ran.status, report["status"], report["motion"]) == (0, "verdict", QUESTION)
    assert [vote["seat"] for vote in report["votes"]] == ["Skeptic", "Tax Lawyer", "Planner"]
    assert [(item["id"], item["source"]) for item in report["evidence"]] == [("E1", "my plan.pdf, p. 1")]
    assert report["skipped"] == [{"source": "empty.txt", "reason": "it is empty"}]
    assert report["cost"]["actual"] == float(bill(models)) < report["cost"]["ceiling"]
    assert ("Start? [y/N]" in ran.err, "[bold]Go[/]" in ran.err, "\x1b" in ran.err) == (True, True, False)


@pytest.mark.forks
async def test_exit_statuses(models):
    models.answer.on("statement", "*", Failure.BAD_KEY)
    failed, mistyped, unserved = await asyncio.gather(
        roundtable_process("ask", QUESTION, "--yes"),
        roundtable_process("ask", QUESTION, "--quik"),
        roundtable_process("serve"),
    )

    assert (failed.status, "check ANTHROPIC_API_KEY" in failed.out) == (1, True)
    assert (mistyped.status, mistyped.err) == (2, "--quik is not a flag. Did you mean --quick?\n")
    assert (unserved.status, "SLACK_BOT_TOKEN" in unserved.err) == (2, True)


@pytest.mark.forks
async def test_ctrl_c_stops_the_table(models):
    models.answer.on("statement", "*", Failure.HANG)
    process = await fork("ask", QUESTION, "--yes", "--json")
    await until(lambda: models.answer.count("statement") == 4, 90)
    process.send_signal(signal.SIGINT)
    out, err = await process.communicate()

    assert (process.returncode, json.loads(out)["status"], b"It cost at most" in err) == (1, "stopped", True)


async def test_a_dry_run_calls_no_model_and_stores_nothing(models, printed):
    card = await printed(ask, QUESTION, [], AskOptions(dry_run=True))
    report = json.loads(await printed(ask, QUESTION, [], AskOptions(dry_run=True, json=True)))

    assert f"Never more than ${report['cost']['ceiling']:.2f}" in card
    assert (report["status"], report["verdict"], models.calls, sql("SELECT * FROM sessions")) == (
        "planned",
        None,
        [],
        [],
    )


async def test_without_a_yes_no_seat_is_asked(models, printed, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\n"))
    assert json.loads(await printed(ask, QUESTION, [], AskOptions(json=True)))["status"] == "stopped"
    with pytest.raises(UsageError, match="Add --yes"):
        await printed(ask, QUESTION, [], AskOptions())

    assert (models.answer.count("statement"), sql("SELECT DISTINCT status FROM sessions")) == (
        0,
        [("cancelled",)],
    )


async def test_the_demo_is_debated_and_then_lives_in_the_archive(models, printed):
    name = json.loads(await printed(demo, AT_ONCE))["id"]
    assert "41 invoices went out a day late" in models.calls[-1].shared

    await printed(chat_commands.outcome, name, "Adopted", "From Monday.")
    [found] = (await roundtable("search", "postgres", "--outcome", "adopted", "--json")).json
    assert (found["id"], found["count"]) == (name, "4 to 0 for")
    assert "Adopted by" in await printed(browsing.show, f"#{name.upper()}", False)
    assert "status: accepted" in await printed(exporting.export, name, "", "", None)

    second = json.loads(await printed(again, name, AT_ONCE))
    assert (second["follows"], len(second["evidence"])) == (name, 7)
    await printed(exporting.export, "all", "", "terminal", Path("log"))
    assert len(re.findall(r"\]\(\S+\.md\)", Path("log/index.md").read_text())) == 2
    assert (await roundtable("export", "all", "--out", "log")).status == 0
    Path("log/index.md").write_text("# Decisions\n\nOur own list.")
    assert (await roundtable("export", "all", "--out", "log")).status == 2
    assert "Our own list." in Path("log/index.md").read_text()

    before = json.loads(await printed(chat_commands.usage, None, True))
    assert "Erased 2 tables" in await printed(chat_commands.forget, "", "", second["asker"], True)
    after = json.loads(await printed(chat_commands.usage, None, True))
    assert before["cost"] == after["cost"] == float(bill(models))
    assert [each["person"] for each in after["by_person"]] == [""]
    with pytest.raises(RoundtableError, match="There is no table"):
        await printed(browsing.show, name, False)


async def test_the_operator_erases_a_channel_and_its_posts(team, printed):
    other = team.workspace.channel("other")
    await team.decide(BRIEF)
    await team.decide(QUICK, channel=other)

    assert "Erased 1 table" in await printed(chat_commands.forget, "", other, "", True)
    assert {post.channel for post in team.workspace.posts()} == {team.channel}


async def test_a_stray_file_or_short_option_is_not_taken_for_the_question_and_no_file_is_overwritten(printed):
    Path("plan.md").write_text("Mine")
    for stray, told in (("plan.md", "Put --file before each file"), ("-y", "-y is not an option")):
        with pytest.raises(UsageError, match=told):
            question_from_arguments([QUESTION, stray])
    with pytest.raises(UsageError, match="exists already"):
        await printed(exporting.export, "k3f9", "", "", Path("plan.md"))

    assert (
        question_from_arguments(["--format=panel Is plan.md -y good?"])
        == "--format=panel Is plan.md -y good?"
    )


@pytest.mark.parametrize(
    ("votes", "settled", "fail_on", "status"),
    [
        (("support",) * 4, 9, "against,split,provisional", 0),
        (("oppose",) * 4, 9, "against", 3),
        (("oppose",) * 4, 9, "split, provisional", 0),
        (("support", "oppose") * 2, 9, "split", 3),
        (("support",) * 4, 2, "Provisional", 3),
        (("support",) * 4, 9, "rejected", 2),
    ],
)
async def test_fail_on_gives_a_script_its_exit_status(models, database, votes, settled, fail_on, status):
    for seat, vote in zip(("Skeptic", "Architect", "User Advocate", "Pragmatist"), votes, strict=True):
        models.answer.on("statement", seat, {"vote": vote, "settled": settled})
    ran = await roundtable("ask", QUESTION, "--quick", f"--fail-on={fail_on}", "--yes", "--json")

    assert ran.status == status
    assert not models.calls if status == 2 else ran.json["verdict"]


async def test_a_table_that_sat_here_is_listed_owned_and_given_its_result(models):
    name = (await roundtable("ask", QUICK, "--yes", "--json")).json["id"]
    await roundtable("outcome", name, "adopted", "--owner", "The platform team", "--due", "2099-03-31")
    [listed] = (await roundtable("list", "mine", "--json")).json["decisions"]
    await chat_commands.outcome(configuration.load(), name, "Mixed", "Slower than hoped.")
    record = (await roundtable("usage", "--json")).json["track_record"]

    assert (listed["id"], listed["owner"], listed["due"]) == (name, "The platform team", "2099-03-31")
    assert (record["adopted"], record["mixed"], sql("SELECT count(*) FROM reminders")) == (1, 1, [(0,)])


@pytest.mark.parametrize("arguments", [["--help"], ["help", "commands"]])
async def test_help_lists_every_command_once_and_the_everyday_ones_first(arguments):
    text = (await roundtable(*arguments)).out
    listed = re.findall(r"(?m)^(?:  )?([a-z]+) +[A-Z]", text)

    assert (listed[:2], sorted(listed)) == (["ask", "search"], sorted(get_group(app).commands))
    assert re.search(r"(?s)Everyday.*search .*Advanced.*export .*For operators.*serve ", text)


async def test_help_says_what_a_command_takes():
    ran = await roundtable("help", "decided")
    assert (ran.status, "--supersedes" in ran.out) == (0, True)


async def test_only_a_free_demo_starts_unasked(models):
    paid = await roundtable("demo")
    assert (paid.status, "Add --yes" in paid.err, models.answer.count("statement")) == (2, True, 0)

    free_models = (f'[prices."anthropic/claude-{name}"]' for name in ("sonnet-5-6", "haiku-5-5"))
    prices = "input = 0\noutput = 0\ncache_read = 0\ncache_write = 0\n"
    configure("".join(f"{table}\n{prices}" for table in free_models))
    free = await roundtable("demo", "--json")
    assert (free.status, free.json["status"], "Start?" in free.err) == (0, "verdict", False)


async def test_search_takes_its_options_as_options(database):
    for name, channel in (("a1", "C1"), ("b2", "C2")):
        await database.run(decide, name, "Use Kafka?", motion="Use Kafka?", channel=channel, scope=channel)

    assert [
        each["id"] for each in (await roundtable("search", "kafka", "--channel", "C1", "--json")).json
    ] == ["a1"]
    assert (await roundtable("search", "kafka", "--channel=C3", "--json")).json == []
    assert (await roundtable("search", "kafka", "--chanel", "C1")).status == 2
    for command in (["search", "kafka"], ["export", "all"], ["forget", "--yes"]):
        named = await roundtable(*command, "--channel", "#general")
        assert (named.status, "takes a channel's id" in named.err) == (2, True)
