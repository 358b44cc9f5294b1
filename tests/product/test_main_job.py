"""The main job, from the command to the pin, as a team sees it."""

import asyncio
import re
import signal
from datetime import UTC, datetime, timedelta

import pytest

from tests import samples
from tests.harness import (
    OPENER,
    PIPES,
    QUESTION,
    QUICK,
    bill,
    fork,
    id_of,
    on_both,
    spawn,
    sql,
    stored,
)
from tests.standins.script import mark
from tests.standins.server import until
from tests.standins.workspace import NO, YES

SEATS = ["Architect", "Pragmatist", "Skeptic", "User Advocate"]


@on_both
@pytest.mark.forks
async def test_a_real_serve_process_takes_a_long_thread_to_a_pinned_searchable_verdict(team):
    workspace, script = team.workspace, team.script
    thread = team.thread(files={"plan.pdf": samples.pdf(["Cover", "The migration takes five weeks."])})
    for number in range(230):
        workspace.say("Analyst", f"Observation number {number}.", team.channel, thread)
    script.votes("review", Skeptic=("oppose", 8), Pragmatist="conditional")
    process = await (spawn("serve", **PIPES) if workspace.name == "slack" else fork("serve"))
    try:
        await until(lambda: workspace.connected)
        card = await team.card(thread=thread)
        assert re.search(r"Read: 231 messages and plan.pdf", card.text)
        assert re.search(r"About \$0\.\d+\. Never more than \$\d\.\d\d\.", card.text)

        await workspace.react("Bystander", card, YES)
        await team.private("help")  # The bot has handled the reaction by the time it answers this.
        assert [asked.kind for asked in script.asked] == ["framing"]

        verdict = await team.confirm(card)
        found = await team.private("search", "postgresql")
    finally:
        process.send_signal(signal.SIGTERM)
        _, log = await process.communicate()

    replies = team.replies(card)
    assert sorted(reply.speaker for reply in replies) == sorted(SEATS * 2)
    assert {post.thread for post in [*replies, verdict]} == {thread}
    assert [post for post in workspace.messages if post.pinned] == [verdict] == workspace.posts()[-1:]
    assert [post for post in workspace.posts() if post.broadcast] == [verdict] * (workspace.name == "slack")
    assert "⚖️ Verdict · 3 to 1 for (1 with a condition) · medium confidence" in verdict.text
    assert f"Skeptic: The review reason of {mark('Skeptic')}." in verdict.text
    assert re.search(r"Skeptic(:| \|) against \(at first: for\) [·|] 8/10", verdict.text)
    assert f"#{id_of(card)}" in found.text
    for words in (OPENER, "Observation number 0.", "Observation number 229.", 'source="plan.pdf, p. 2"'):
        assert all(words in asked.shared for asked in script.asked[1:])
    assert stored(card).spent == bill(team.models)
    assert process.returncode == 0
    assert not re.search(f'{team.models.KEY}|PostgreSQL|Observation|"error"', log.decode())


@on_both
async def test_in_a_channel_it_reads_the_recent_messages_and_opens_a_thread(team):
    for number in range(25):
        team.workspace.say("Analyst", f"Remark {number}.", team.channel)
    card = await team.card(f"{QUICK} --quiet")
    verdict = await team.confirm(card)

    assert "Read: 20 messages" in card.text
    assert ["Remark 4." in team.script.asked[-1].shared, "Remark 5." in team.script.asked[-1].shared] == [
        False,
        True,
    ]
    assert (card.thread, verdict.thread, verdict.pinned) == ("", card.id, True)
    assert "Read: the question alone" in (await team.card(f"{QUESTION} --last=0")).text


async def test_in_a_thread_the_question_may_be_left_out(team):
    card = await team.card("", thread=team.thread())

    assert "Motion: Should we move billing?" in card.text
    assert OPENER in team.script.asked[0].prompt


async def test_the_cards_progress_and_the_first_replies_show_before_the_table_ends(team):
    release = asyncio.Event()

    async def held(call):
        if 'task is a "review"' in call.prompt:
            await release.wait()
        return team.script(call)

    team.models.answer = held
    card = await team.card()
    await team.workspace.react("Lead", card, YES)
    await until(lambda: len(team.replies(card)) == 4 and "Statement: 4 heard" in card.text)
    release.set()

    assert (await team.ending(card)).pinned


async def test_a_cross_cancels_the_card(team):
    card = await team.card()
    await team.workspace.react("Lead", card, NO)
    await team.ending(card)
    await team.workspace.react("Lead", card, YES)
    await team.private("help")

    assert "Cancelled. No seat was asked." in card.text
    assert len(team.models.calls) == 1


async def test_an_unanswered_card_expires(team):
    card = await team.card()
    assert timedelta(minutes=14) < stored(card).expires_at - datetime.now(UTC) <= timedelta(minutes=15)
    sql("UPDATE sessions SET expires_at = created_at")
    await team.ending(card)
    await team.workspace.react("Lead", card, YES)
    await team.private("help")

    assert ("Expired unconfirmed" in card.text, len(team.models.calls)) == (True, 1)


@on_both
async def test_hostile_model_text_pings_nobody_and_fits(team):
    hostile = "<!channel> @everyone <@U1> https://evil.example/?q=1 [x](https://evil.example) " * 10
    fields = dict.fromkeys(("headline", "risk", "rebuttal", "reason", "recommendation", "reasons"), hostile)
    for kind in ("statement", "review", "ruling"):
        team.script.on(kind, "*", fields | {"consensus": [hostile] * 2})
    verdict = await team.decide()

    assert len(team.replies(verdict)) == 8
    assert not any(post.pings or "evil" in "".join(post.links) for post in team.workspace.posts())


@pytest.mark.parametrize(
    ("question", "told"),
    [
        ("", "There is no question"),
        ("x" * 4001, "limit of 4,000 characters"),
        ("Q? --quik", "Did you mean --quick?"),
    ],
    ids=["empty", "overlong", "mistyped"],
)
async def test_a_bad_question_is_refused_privately_and_spends_nothing(team, question, told):
    assert told in await team.refusal(question)
    assert (team.workspace.posts(), team.models.calls) == ([], [])


@pytest.mark.parametrize("fault", ["not_member", "forbidden"])
async def test_a_thread_that_cannot_be_read_is_not_taken_for_empty(team, fault):
    team.workspace.fail("read", fault, times=5)

    assert re.search("(?i)scope|permission|invite|add ", await team.refusal(QUESTION, thread=team.thread()))
    assert (team.workspace.posts(), team.models.calls) == ([], [])


async def test_framing_keeps_a_yes_or_no_question_as_it_was_typed(team):
    team.script.on("framing", "*", {"motion": "Should we move billing in full?"})
    card = await team.card()

    assert (f"Motion: {QUESTION}" in card.text, "in full" in card.text) == (True, False)
    assert team.models.calls[0].model == "claude-haiku-5-5"


async def test_framing_offers_options_beside_the_askers_words(team):
    framing = {
        "form": "options",
        "motion": "Which store?",
        "options": ["SQLite", "MySQL"],
        "stakes": "lookup",
    }
    team.script.on("framing", "*", framing)
    card = await team.card("where should billing live --quick --quiet")

    for words in ("Motion: Which store?", "MySQL", "Lead asked: where should billing live", "look-up"):
        assert words in card.text
    assert "4 to 0 for “SQLite”" in (await team.confirm(card)).text


async def test_a_question_with_no_motion_in_it_is_offered_a_clearer_wording(team):
    team.script.on("framing", "*", {"form": "unclear", "motion": "Should we move billing?"})

    assert "You could ask: Should we move billing?" in await team.refusal("billing hmm")
    assert team.workspace.posts() == []
    assert sql("SELECT count(*) FROM calls WHERE cost > 0") == [(1,)]


async def test_if_framing_fails_the_question_stands_as_typed(team):
    team.script.on("framing", "*", "Not JSON")
    card = await team.card(f"{QUICK} --quiet")

    assert "The question stands as typed, as the model that frames it gave an unusable reply" in card.text
    assert (await team.confirm(card)).pinned
