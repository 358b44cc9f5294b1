"""The team's own decisions, and questions to the log, on each platform and in the terminal."""

import re
from contextlib import closing

import pytest

from adapters.cli import chat_commands, configuration
from storage import search
from storage.database import Database
from storage.transaction import Transaction
from tests.bot.offline import claim, everything_stored
from tests.harness import on_both, roundtable, sql
from tests.recordings import Recording

WHY = "Why did we choose Pulumi?"


def answers_from_the_log(script):
    script.on("framing", "*", {"stakes": "history"}).picks("Pulumi")
    script.on("recall", "*", {"answer": [claim("We all know the language.", "we all write TypeScript")]})


async def logged(workspace, person="Lead"):
    return re.match(r"#(\w+) is logged", (await workspace.whisper(person)).text)[1]


@on_both
async def test_a_thread_is_logged_corrected_found_from_another_channel_superseded_and_erased(team):
    workspace, thread = team.workspace, team.thread("Terraform or Pulumi?")
    last = workspace.say("Ops", "We go with Pulumi, as we all write TypeScript.", team.channel, thread)
    finance = workspace.channel("finance")
    reason = claim("We all write TypeScript.", "we all write TypeScript")
    team.script.on(
        "record", "*", {"decision": [claim("We use Pulumi.", "We go with Pulumi")], "reasons": [reason]}
    )
    answers_from_the_log(team.script)
    await team.start()

    await workspace.log_from_menu("Lead", last)
    await workspace.press("Lead", await workspace.whisper("Lead", "not saved yet"), "Correct and save")
    await workspace.submit("Lead", team_decision="We use Pulumi for zyxstacks.")
    name = await logged(workspace)
    [post] = workspace.posts()
    assert (post.thread, "The team's own decision" in post.text) == (thread, True)
    assert last.id.replace(".", "") in post.links[0]

    await workspace.press("Lead", post, "Correct")
    await workspace.submit("Lead", turned_down="Terraform, for its *HCL* @everyone")
    await workspace.whisper("Lead", "is saved")
    assert ("Turned down: Terraform, for its *HCL* @" in post.text, post.pings) == (True, False)

    for verb, text in (("search", "--everywhere hcl"), ("show", name), ("", WHY)):
        found = await team.private(verb, text, "Analyst", channel=finance)
        assert ("for zyxstacks" in found.text, "#general" in found.text) == (True, True)
    assert (workspace.posts(), post.id.replace(".", "") in found.links[0]) == ([post], True)
    await workspace.press("Analyst", found, "Share")
    assert (await workspace.post("shared by Analyst")).channel == finance

    await team.say(f"We use Chef --supersedes={name}", verb="decided")
    assert f"Superseded by #{await logged(workspace)}" in post.text
    assert "was superseded by" in (await team.private("", WHY, "Analyst", channel=finance)).text

    await workspace.press("Lead", await team.private("forget", name), "Erase it")
    await workspace.whisper("Lead", "Erased 1 decision")
    assert ["We use Chef" in each.text and name not in each.text for each in workspace.posts()] == [True]
    assert "zyx" not in everything_stored()


@on_both
async def test_a_private_channels_decision_reaches_no_outsiders_answer_prompt_or_count(team):
    workspace = team.workspace
    board = workspace.private_channel("board", "Lead")
    answers_from_the_log(team.script)
    await team.say("We use Pulumi, because we all write TypeScript", verb="decided")
    await logged(workspace)

    async def all_that_is_seen(name):
        team.script.asked.clear()
        typed = [("", WHY), ("search", "--everywhere pulumi zyx"), ("list", "mine"), ("show", name)]
        seen = [(await team.private(verb, text, "Analyst")).text for verb, text in typed]
        return [text.replace(name, "") for text in seen], [each.prompt for each in team.script.asked]

    before = await all_that_is_seen("k3f9")
    await team.say("We sell our Pulumi stacks to Zyxcorp", verb="decided", channel=board)
    assert await all_that_is_seen(await logged(workspace)) == before

    await workspace.press("Lead", await team.private("", WHY), "Share")
    assert "Zyxcorp" in team.script.asked[-1].prompt
    assert "cannot be shared" in (await workspace.whisper("Lead")).text


@on_both
async def test_a_lone_message_or_a_bare_command_in_a_thread_is_drafted_and_a_slip_is_caught(team):
    workspace = team.workspace
    await team.start()
    await workspace.log_from_menu("Lead", workspace.say("Ops", "Lunch is at zyxnoon.", team.channel))
    await workspace.whisper("Lead", "I found no decision")
    assert "I found no decision" in (await team.private("decided", thread=team.thread())).text

    assert ["zyxnoon" in each.prompt for each in team.script.asked] == [True, False]
    assert "Did you mean `search postgres`?" in await team.refusal("serach postgres")
    assert workspace.posts() == []


async def test_the_terminal_logs_a_decision_answers_why_and_puts_it_to_a_table(models, capsys):
    answers_from_the_log(models.answer)
    await chat_commands.decided(configuration.load(), "We use Pulumi, because we all write TypeScript", "")
    name = capsys.readouterr().out.split()[0]
    models.answer.on("framing", "*", {})  # `why` asks the log, whatever the question seems to be.
    await chat_commands.why(configuration.load(), WHY)

    assert f"We all know the language. ({name})" in capsys.readouterr().out

    verdict = (await roundtable("again", name, "--yes", "--json")).json
    assert (f"#{verdict['follows']}", "we all write TypeScript" in verdict["evidence"][0]["text"]) == (
        name,
        True,
    )
    assert sql("SELECT superseded_by FROM decisions") == [("",), ("",)]
    await chat_commands.outcome(configuration.load(), verdict["id"], "adopted", "")
    assert sql("SELECT superseded_by FROM decisions ORDER BY number") == [(verdict["id"],), ("",)]


@pytest.mark.sqlite_only
def test_the_reasons_of_a_verdict_from_an_earlier_release_are_searched(database_url):
    Recording("schema-0006/sqlite").restore(database_url)
    with closing(Database(database_url)) as database, Transaction(database.engine) as db:
        found = search.find(db, search.Query('"needs three writers"', scopes=None))

    assert {row.reasons for row in found} == {"The launch needs three writers."}
