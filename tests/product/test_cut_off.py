"""A command that has no card yet, when the bot is stopped or killed."""

import asyncio
import signal

import pytest

from tests import postgres
from tests.harness import BRIEF, QUESTION, QUICK, fork, id_of, on_both, on_discord, roundtable, sql
from tests.standins.server import until

CUT_OFF = "I was stopped before"
SECRET = "sk-ant-api03-" + "a1B2" * 8


def hold_calls(team):
    """Model calls hang until the returned event is set. Also returns the list of those that hung."""
    release, held = asyncio.Event(), []

    async def answer(call):
        held.append(call)
        await release.wait()
        return team.script(call)

    team.models.answer = answer
    return release, held


def stored_words():
    return sql("SELECT body FROM steps WHERE name = 'draft'")


async def cut_off(team, command):
    """Restart the bot during a command's model call, and return what the asker is told."""
    release, held = hold_calls(team)
    await command
    await until(lambda: held)
    await team.start()
    release.set()
    told = await team.workspace.post(CUT_OFF)
    await until(lambda: not sql("SELECT 1 FROM sessions WHERE NOT closed"))
    assert (team.workspace.posts(CUT_OFF), stored_words()) == ([told], [])
    return told


@on_both
@pytest.mark.forks
async def test_at_sigterm_a_command_under_way_still_gets_its_card(team):
    release, held = hold_calls(team)
    process = await fork("serve")
    try:
        await until(lambda: team.workspace.connected)
        await team.say(QUICK)
        await until(lambda: held)
        process.send_signal(signal.SIGTERM)
        await until(lambda: not team.workspace.connected)
        release.set()
        await process.communicate()
    finally:
        process.kill()

    assert (process.returncode, len(team.workspace.posts("Seats:"))) == (0, 1)
    assert (team.workspace.posts(CUT_OFF), stored_words()) == ([], [])


@on_both
@pytest.mark.forks
async def test_after_a_kill_the_asker_gets_their_words_back_and_the_money_is_released(team, monkeypatch):
    _, held = hold_calls(team)
    process = await fork("serve")
    try:
        await until(lambda: team.workspace.connected)
        await team.say(f"Should we rotate {SECRET} today? --quick")
        await until(lambda: held)
    finally:
        process.kill()
        await process.communicate()
    await until(lambda: not team.workspace.connected)
    assert SECRET not in str(sql("SELECT body FROM steps"))
    if postgres.SERVER:  # There, a draft may be another server's until it has been silent for a while.
        monkeypatch.setattr("bot.durable.drafts.SILENT_SECONDS", 0)

    await team.start()

    told = await team.workspace.post(CUT_OFF)
    assert "Should we rotate [secret] today? --quick" in told.text
    assert (told.channel, told.notified) == (team.channel, {"Lead"})
    await until(lambda: sql("SELECT status, closed FROM sessions") == [("cancelled", True)])
    assert stored_words() == []


async def test_a_private_question_comes_back_in_direct_messages_and_can_be_erased(team):
    told = await cut_off(team, team.say(f"{QUESTION} --private"))

    assert f"{QUESTION} --private" in told.text
    assert {post.channel for post in team.workspace.posts()} == {team.workspace.direct("Lead")}
    [(session_id,)] = sql("SELECT id FROM sessions")
    assert session_id in told.text
    await roundtable("forget", session_id, "--yes")
    assert (team.workspace.posts(), sql("SELECT name FROM steps")) == ([], [])


@on_discord
async def test_a_question_too_long_for_a_message_comes_back_whole(team):
    question = "Should we?\n" + "Consider this too. " * 200 + "And the end."
    told = await cut_off(team, team.say(question, files={"costs.txt": b"It is dear."}))

    assert list(told.files.values()) == [question.encode()]
    assert "costs.txt" in told.text


async def test_a_mention_that_is_being_sorted_comes_back(team):
    thread = team.thread()
    verdict = await team.decide(BRIEF, thread=thread)

    told = await cut_off(team, team.say("Why not wait for the audit?", thread=thread))

    assert ("Why not wait for the audit?" in told.text, told.thread) == (True, thread)
    await roundtable("forget", id_of(verdict), "--yes")
    assert team.workspace.posts(CUT_OFF) == []


async def test_a_mention_that_may_be_meant_as_private_is_refused_before_it_is_stored(team):
    thread = team.thread()
    await team.decide(BRIEF, thread=thread)

    assert "Nothing was posted" in await team.refusal("Should I --private resign over it?", thread=thread)
    assert team.script.count("triage") == 0


@pytest.mark.parametrize(
    ("button", "held_in", "words"),
    [
        ("Reconvene", "bot.commands.ask.propose", "again {id}"),
        ("Ask about this", "bot.commands.follow_ups.offer", "followup {id} Why now?"),
    ],
)
async def test_a_reconvene_and_a_follow_up_come_back_as_commands(team, monkeypatch, button, held_in, words):
    verdict, held = await team.decide(BRIEF), []

    async def hang(*_, **__):
        held.append(True)
        await asyncio.Event().wait()

    monkeypatch.setattr(held_in, hang)
    await team.workspace.press("Lead", verdict, button)
    if button == "Ask about this":
        await team.workspace.submit("Lead", text="Why now?")
    await until(lambda: held)
    await team.start()

    assert words.format(id=id_of(verdict)) in (await team.workspace.post(CUT_OFF)).text


async def test_the_words_wait_out_an_outage_of_the_platform(team, monkeypatch):
    monkeypatch.setattr("bot.durable.outbox.PAUSES", ())
    team.workspace.fail("post", "outage", times=2)

    assert QUESTION in (await cut_off(team, team.say(QUESTION))).text


async def test_the_words_go_with_a_card_and_with_a_refusal(team):
    await team.card(QUICK)
    await team.refusal(f"{QUICK} --max-cost=0.0001")

    assert sorted(sql("SELECT status FROM sessions")) == [("cancelled",), ("planned",)]
    assert stored_words() == []
