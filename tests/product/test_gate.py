"""`ask --fail-on`: status 0 only when the table was able to fail the gate, and did not."""

import json
from pathlib import Path

import pytest

from tests.harness import QUESTION, configure, roundtable
from tests.standins.models import Failure
from tests.standins.script import Script

SEATS = ("Skeptic", "Architect", "User Advocate", "Pragmatist")
OPEN = {"form": "open", "motion": "Should this change be merged?"}


async def gate(*arguments, question=QUESTION):
    return await roundtable("ask", question, "--quick", "--yes", "--json", *arguments)


@pytest.mark.parametrize(
    ("flags", "turn", "vote", "status"),
    [
        ((), "statement", "oppose", 3),
        ((), "statement", "support", 0),
        (("--format=council",), "analysis", "oppose", 3),
    ],
)
async def test_an_open_question_is_put_to_a_vote(models, flags, turn, vote, status):
    models.answer.on("framing", "*", OPEN).on(turn, "*", {"vote": vote})
    ran = await gate("--fail-on=against", *flags, question="Review this change")

    assert (ran.status, ran.json["motion"], models.answer.count("study")) == (status, OPEN["motion"], 0)


@pytest.mark.parametrize(("fail_on", "answers"), [("split", 0), ("provisional", 3)])
async def test_an_open_question_gets_a_whole_answer_only_if_that_could_fail(models, fail_on, answers):
    models.answer.on("framing", "*", OPEN)
    ran = await gate(f"--fail-on={fail_on}", question="Review this change")

    assert (ran.status, models.answer.count("study")) == (0, answers)


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (("--fail-on=against", "--format=panel"), "a panel takes no"),
        (("--fail-on=against", "--format=tribunal"), "a tribunal takes no"),
        (("--fail-on=against", "--options=merge,do not merge"), "Leave out --options"),
        (("--fail-on=",), "--fail-on is empty"),
        (("--fail-on", " , "), "--fail-on is empty"),
        (("--fail-on=split", "--dry-run"), "A dry run"),
        (("--fail-on=against", "--file=empty.txt"), "empty.txt: it is empty"),
    ],
)
async def test_a_gate_that_could_not_fail_is_refused_before_any_call(models, arguments, told):
    Path("empty.txt").touch()
    ran = await gate(*arguments)

    assert (ran.status, told in ran.err, models.calls) == (2, True, [])


async def test_a_default_format_that_takes_no_vote_is_refused_too(models):
    configure('[defaults]\nformat = "panel"')
    ran = await gate("--fail-on=against")

    assert (ran.status, "--format=debate" in ran.err, models.calls) == (2, True, [])


async def test_a_missing_key_does_not_hand_the_gate_to_the_small_local_model(models, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")  # Nothing is to be downloaded.
    ran = await gate("--fail-on=against")

    assert (ran.status, "No model has a key" in ran.err) == (2, True)


async def test_a_question_that_turns_out_to_be_a_choice_is_refused_before_any_seat_is_asked(models):
    models.answer.on("framing", "*", {"form": "options", "options": ["Hold", "Merge"]})
    ran = await gate("--fail-on=against", question="Hold or merge?")

    assert (ran.status, "yes-or-no" in ran.err, len(models.calls)) == (2, True, 1)


@pytest.mark.parametrize(
    ("votes", "ruling"),
    [
        (("support", "oppose") * 2, {}),
        (("oppose",) * 4, {"outcome": "support", "ground": "The seats misread the diff."}),
    ],
    ids=["a split", "the chair overrules a count against"],
)
async def test_only_a_vote_in_favour_passes_against(models, votes, ruling):
    models.answer.votes("statement", **dict(zip(SEATS, votes, strict=True))).on("ruling", "*", ruling)

    assert (await gate("--fail-on=against")).status == 3


async def test_an_escalation_does_not_pass_against(models):
    models.answer.on("vote", "*", {"confidence": 6})
    ran = await gate("--fail-on=against", "--aggregator=unanimity-or-escalate")

    assert (ran.status, ran.json["status"]) == (3, "escalated")


async def test_evidence_that_no_seat_scored_does_not_pass_provisional(models):
    def without_a_score(asked):  # As from an endpoint that does not hold its model to the schema.
        reply = Script().reply(asked)
        del reply["turn"]["gaps"]
        return json.dumps(reply)

    models.answer.on("statement", "*", without_a_score)
    ran = await gate("--fail-on=provisional")

    assert ran.status == 3


async def test_every_use_of_the_option_counts(models):
    models.answer.on("statement", "*", {"vote": "oppose"})

    assert (await gate("--fail-on=against", "--fail-on=split")).status == 3


async def test_a_table_with_no_result_does_not_pass(models):
    models.answer.on("statement", "*", Failure.BAD_KEY)
    no_quorum = await gate("--fail-on=against")
    declined = await roundtable("ask", QUESTION, "--fail-on=against", typed="n\n")

    assert (no_quorum.status, no_quorum.json["status"], declined.status) == (1, "no_quorum", 1)
    listed = (await roundtable("search")).out
    assert ("no quorum" in listed, "seats answered" in listed) == (True, False)


@pytest.mark.parametrize(
    ("flags", "terminal", "listed"), [((), False, 0), ((), True, 1), (("--fail-on=split",), True, 0)]
)
async def test_a_scripts_table_awaits_no_outcome(models, monkeypatch, flags, terminal, listed):
    if terminal:
        monkeypatch.setattr("adapters.cli.streams._Sink.isatty", lambda _: True)
    await gate(*flags)

    assert (await roundtable("list", "--json")).json["total"] == listed


@pytest.mark.parametrize("command", ["ask", "decided"])
async def test_the_terminal_refuses_private_rather_than_ignoring_it(models, command):
    ran = await roundtable(command, "We let Sam go --private")

    assert (ran.status, "--private is for chat" in ran.err, models.calls) == (2, True, [])
