"""Whatever the platform, the disk or the process does, a confirmed table ends in its thread exactly once."""

import asyncio
import os
import sqlite3
from contextlib import closing, contextmanager

import pytest
from sqlalchemy.exc import OperationalError

from adapters.slack.chat import SlackChat
from bot.ports.chat import PlatformUnavailableError
from tests.harness import BRIEF, QUESTION, QUICK, id_of, on_both, roundtable, roundtable_process, sql, stored
from tests.standins.models import Failure
from tests.standins.server import until
from tests.standins.workspace import NO, YES


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr("bot.durable.outbox.PAUSES", (0.01, 0.01))


def whole(team, card):
    """Whether the table's eight replies and its verdict are each there once, with the verdict last."""
    _, *replies, last = team.workspace.posts(f"#{id_of(card)}")
    return (
        len(replies) == len({(reply.speaker, reply.text) for reply in replies}) == 8
        and "⚖️ Verdict" in last.text
    )


async def in_review(team, **where):
    """A table whose statements are posted and whose reviews hang."""
    team.script.on("review", "*", Failure.HANG)
    card = await team.card(**where)
    await team.workspace.react("Lead", card, YES)
    await until(lambda: team.script.count("review") == 4 and len(team.replies(card)) == 4)
    team.script.on("review", "*", {})
    return card


@pytest.mark.parametrize(
    ("team", "fault", "times"),
    [
        ("slack", "rate_limit", 3),
        ("slack", "lost_reply", 10),
        ("slack", "outage", 12),
        ("slack", "layout_refused", 1),
        ("discord", "lost_reply", 10),
    ],
    indirect=["team"],
)
async def test_every_post_arrives_once(team, fault, times, monkeypatch):
    monkeypatch.setattr("bot.durable.outbox.SECONDS_TO_LAND", 0)  # These land before their error, or never.
    card = await team.card()
    team.workspace.fail("post", fault, times, after=1)

    assert (await team.confirm(card)).pinned
    assert (whole(team, card), len(team.models.calls)) == (True, 10)


@on_both
async def test_repeated_events_make_one_card_and_one_table(team):
    card = await team.card(thread=team.thread(), repeat=3)
    await asyncio.gather(*(team.workspace.react("Lead", card, YES) for _ in range(3)))
    await team.ending(card)

    assert (whole(team, card), len(team.workspace.posts()), len(team.models.calls)) == (True, 10, 10)


async def test_a_tick_that_was_missed_while_the_socket_was_down_is_honoured(team):
    card = await team.card(BRIEF)
    card.reactions[YES].add("Lead")
    await team.workspace.drop_socket()

    assert (await team.ending(card)).pinned


@pytest.mark.parametrize("fault", ["pins_full", "forbidden"])
async def test_a_failed_pin_does_not_lose_the_verdict(team, fault):
    team.workspace.fail("pin", fault)
    card = await team.card(BRIEF)
    verdict = await team.confirm(card)

    assert (verdict.pinned, "posted and saved, but not pinned" in card.text) == (False, True)


async def test_a_deleted_card_does_not_stop_its_table(team):
    card = await in_review(team, thread=team.thread())
    team.workspace.messages.remove(card)
    await team.start()

    assert await until(lambda: [post for post in team.workspace.posts("⚖️") if post.pinned])


@on_both
async def test_the_verdict_of_a_locked_thread_goes_to_its_channel(team):
    card = await team.card(QUICK, thread=team.thread())
    team.workspace.fail("post", "locked", times=9)  # each reply twice, and the verdict
    verdict = await team.confirm(card)

    assert (verdict.thread, verdict.pinned) == ("", True)


@on_both
async def test_the_verdict_of_a_deleted_thread_goes_to_its_channel(team):
    thread = team.thread()
    await in_review(team, thread=thread)
    await team.stop()
    for post in [post for post in team.workspace.messages if thread in (post.id, post.thread)]:
        team.workspace.messages.remove(post)
    getattr(team.workspace, "channels", {}).pop(thread, None)
    await team.start()

    assert (await team.workspace.post("⚖️ Verdict")).thread == ""


async def test_a_verdict_that_cannot_be_posted_is_still_saved(team):
    card = await team.card(QUICK)
    team.workspace.fail("post", "forbidden", times=100, after=3)

    assert await team.confirm(card) is None
    assert f"use `show {id_of(card)}`" in card.text
    assert "⚖️ Verdict" in (await team.private("show", id_of(card))).text
    assert id_of(card) in (await team.private("search", "billing")).text


async def test_a_cross_cancels_the_calls_in_flight_and_shows_what_was_spent(team):
    card = await in_review(team)
    await team.workspace.react("Lead", card, NO)
    await team.ending(card)

    await until(lambda: all(call.finished for call in team.models.calls))
    assert f"It cost at most ${stored(card).spent:.2f}" in team.workspace.posts()[-1].text
    assert (stored(card).status, team.script.count("ruling")) == ("stopped", 0)


async def test_a_restart_resumes_without_buying_a_finished_call_again(team):
    team.script.on("statement", "Skeptic", Failure.MALFORMED, {})
    card = await in_review(team)
    await team.start()
    await team.ending(card)

    assert (whole(team, card), team.script.count("statement")) == (True, 5)


@on_both
async def test_a_tick_and_a_cross_added_while_the_bot_was_down_are_honoured(team):
    waiting, running = await team.card(BRIEF), await in_review(team)
    await team.stop()
    await team.workspace.react("Lead", waiting, YES)
    await team.workspace.react("Lead", running, NO)
    await team.start()

    assert ((await team.ending(waiting)).pinned, await team.ending(running)) == (True, None)
    assert team.script.count("review") == 4


async def test_a_table_that_keeps_failing_ends_as_failed(team, monkeypatch):
    monkeypatch.setattr("bot.session.run.add_transcripts_and_search", None)
    card = await team.card()
    await team.confirm(card)

    assert (stored(card).status, len(team.workspace.posts("kept failing and was given up"))) == ("failed", 2)


@pytest.mark.sqlite_only
async def test_a_locked_database_gives_a_clear_error_and_nothing_is_bought(team, monkeypatch):
    monkeypatch.setattr("storage.sqlite.BUSY_SECONDS", 0.05)
    await team.start()
    other = sqlite3.connect(os.environ["ROUNDTABLE_DATABASE_URL"].removeprefix("sqlite:///"))
    other.execute("BEGIN IMMEDIATE")

    assert "The database is locked by another program" in await team.refusal(QUESTION)
    assert team.models.calls == []
    other.close()


async def test_a_full_disk_pauses_a_table_and_no_spending_goes_unrecorded(team, monkeypatch):
    def full(*_, **__):
        error = sqlite3.OperationalError("database or disk is full")
        error.sqlite_errorcode = sqlite3.SQLITE_FULL
        raise OperationalError("UPDATE", {}, error)

    card = await team.card(BRIEF)
    with monkeypatch.context() as patch:
        patch.setattr("storage.ledger.settle", full)
        await team.workspace.react("Lead", card, YES)
        await until(lambda: "Paused. The database's disk is full." in card.text)

    assert (await team.ending(card)).pinned
    assert sql("SELECT count(*) FROM calls")[0][0] >= len(team.models.calls) > 6


@pytest.mark.sqlite_only
@pytest.mark.forks
async def test_a_second_serve_is_refused_while_terminal_commands_work(team):
    verdict = await team.decide(BRIEF)
    second, shown = await roundtable_process("serve"), await roundtable("show", id_of(verdict))

    assert (second.status, "Another `roundtable serve`" in second.err) == (2, True)
    assert (shown.status, "4 to 0 for" in shown.out) == (0, True)


async def test_a_post_that_lands_after_its_error_is_not_doubled(team, monkeypatch):
    post, late = SlackChat.post, []

    async def slowly(*arguments):
        await asyncio.sleep(0.1)
        await post(*arguments)

    async def failing_once(*arguments, broadcast):
        if broadcast and not late:
            late.append(asyncio.create_task(slowly(*arguments)))
            raise PlatformUnavailableError("Slack did not answer.")
        return await post(*arguments, broadcast=broadcast)

    monkeypatch.setattr(SlackChat, "post", failing_once)
    monkeypatch.setattr("bot.durable.outbox.SECONDS_TO_LAND", 1)
    await team.decide(BRIEF)
    await late[0]

    assert len(team.workspace.posts("⚖️")) == 1


async def test_a_card_whose_reactions_could_not_be_placed_still_works(team):
    team.workspace.fail("react", "outage", times=3)
    await team.say(BRIEF)
    card = await team.workspace.post("React ✅")
    await until(lambda: stored(card).card_id)

    assert (await team.confirm(card)).pinned


@contextmanager
def locked():
    with closing(sqlite3.connect("roundtable.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@pytest.mark.sqlite_only
async def test_a_tick_and_a_cross_that_meet_a_locked_database_count(team, monkeypatch):
    monkeypatch.setattr("storage.sqlite.BUSY_SECONDS", 0.05)
    waiting, running = await team.card(BRIEF), await in_review(team)
    with locked():
        for card, emoji in ((waiting, YES), (running, NO)):
            await team.workspace.react("Lead", card, emoji)
        await asyncio.sleep(0.4)

    assert ((await team.ending(waiting)).pinned, await team.ending(running)) == (True, None)
    assert team.script.count("review") == 4


@pytest.mark.sqlite_only
@pytest.mark.parametrize("patience", [0.05, 10], ids=["the run fails", "the run waits"])
async def test_after_a_lock_the_card_is_read_before_the_next_call(team, monkeypatch, patience):
    monkeypatch.setattr("storage.sqlite.BUSY_SECONDS", patience)
    card = await team.card(BRIEF)
    statements = team.hold("statement")
    await team.workspace.react("Lead", card, YES)
    await until(lambda: team.script.count("statement") == 4)
    with locked():
        card.reactions[NO].add("Lead")  # No event brings it.
        bought = len(team.models.calls)
        statements.set()
        await until(lambda: all(call.finished for call in team.models.calls))
        await asyncio.sleep(1)  # Long enough for a transaction to count as held up.

    assert await team.ending(card) is None
    assert (stored(card).status, len(team.models.calls)) == ("stopped", bought)


@pytest.mark.parametrize("operation", ["post", "edit"])
async def test_after_an_edit_during_an_outage_the_new_card_comes_by_itself(team, operation):
    old = await team.card(BRIEF)
    team.workspace.fail(operation, "outage", times=5)
    await team.workspace.press("Lead", old, "Edit motion")
    await until(lambda: team.workspace.forms)
    await team.workspace.submit("Lead", motion="Should we wait a year?")
    assert "The change is saved" in (await team.workspace.whisper("Lead")).text
    new = await team.workspace.post("wait a year")

    assert team.workspace.posts("React ✅") == [new]
    assert (await team.confirm(new)).pinned


async def test_the_old_verdict_is_marked_even_if_the_new_one_cannot_be_posted(team):
    first = await team.decide(BRIEF)
    card = await team.card(id_of(first), verb="again")
    team.workspace.fail("post", "forbidden", times=100)

    assert await team.confirm(card) is None
    assert (first.pinned, f"Superseded by #{id_of(card)}" in first.text) == (False, True)
