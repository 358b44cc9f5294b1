import json
import re

import pytest

from bot.engine.formats import every_format, format_named
from bot.engine.turns import envelope
from tests.harness import OPENER
from tests.standins.script import mark
from tests.table import LOST, catalog, sit


def letter_of(seat, asked):
    return re.search(
        rf'position="(\w)"[^>]*>\n<part name="headline">The headline of {mark(seat)}', asked.prompt
    )[1]


def standing(*claims):
    """A ruling that marks these (seat, number) claims as standing."""
    return lambda asked: {
        "objections": [{"claim": f"{letter_of(seat, asked)}{n}", "status": "stands"} for seat, n in claims]
    }


@pytest.mark.parametrize(
    ("votes", "flags", "status", "count", "band"),
    [
        ({}, "", "verdict", "4 to 0 for", "high"),
        ({}, "--quick", "verdict", "4 to 0 for", "medium"),
        ({"Skeptic": ("support", 6), "Architect": ("support", 6)}, "", "verdict", "4 to 0 for", "medium"),
        (
            {"Skeptic": "oppose", "Architect": "conditional"},
            "",
            "verdict",
            "3 to 1 for (1 with a condition)",
            "medium",
        ),
        (
            {"Skeptic": "oppose", "Architect": "oppose", "Pragmatist": "oppose"},
            "",
            "verdict",
            "3 to 1 against",
            "medium",
        ),
        ({"Skeptic": ("oppose", 10), "Architect": ("oppose", 10)}, "", "split", "2 to 2", "low"),
        ({"Skeptic": "option_2"}, "--options build,buy", "verdict", "3 to 1 for “build”", "medium"),
        ({"Skeptic": "option_2", "Architect": "option_3"}, "--options a,b,c", "split", "2 to 1 to 1", "low"),
    ],
)
async def test_code_does_the_count(script, votes, flags, status, count, band):
    verdict, _ = await sit(script.votes("review", **votes), flags)

    assert (verdict.status, verdict.count, verdict.confidence) == (status, count, band)


async def test_the_dissent_is_the_surest_losers_reason_and_then_the_strongest_standing_objection(script):
    script.votes("review", Skeptic=("oppose", 5), Planner=("oppose", 9))
    script.on("ruling", "*", standing(("Skeptic", 2), ("Planner", 1), ("Skeptic", 5)))
    verdict, _ = await sit(script, "--who Skeptic,Planner,Architect,Pragmatist,Auditor")

    assert [(each.seat, each.text) for each in verdict.dissent] == [
        ("Planner", f"The review reason of {mark('Planner')}."),
        ("Skeptic", f"Claim 2 of {mark('Skeptic')}."),
    ]
    assert (verdict.more_dissent, verdict.dissent[1].citation.id, verdict.confidence) == (3, "E1", "low")
    assert [(each.seat, each.text) for each in verdict.objections] == [
        ("Skeptic", f"The review reason of {mark('Skeptic')}."),
        ("Planner", f"Claim 1 of {mark('Planner')}."),
        ("Skeptic", f"The rebuttal of {mark('Skeptic')}."),
    ]


async def test_an_objection_that_the_chair_made_up_is_not_printed(script):
    script.on("ruling", "*", {"objections": [{"claim": "Z9", "status": "stands"}]})
    verdict, _ = await sit(script.votes("review", Pragmatist=("support", 4)))

    assert [(d.seat, d.label, d.text) for d in verdict.dissent] == [
        ("Pragmatist", "risk", f"The risk of {mark('Pragmatist')}.")
    ]


async def test_a_split_keeps_both_sides_and_the_chairs_view_is_only_its_note(script):
    verdict, _ = await sit(script.votes("review", Skeptic="oppose", Architect="oppose"))

    assert {each.label for each in verdict.dissent} == {"for", "against"}
    assert "split" in verdict.recommendation
    assert verdict.chair_note.startswith("Move billing")


async def test_a_chair_against_the_count_must_name_its_ground_and_costs_a_band(script):
    script.on(
        "ruling", "*", {"outcome": "oppose"}, {"outcome": "oppose", "ground": "Nobody read the forecast."}
    )
    verdict, _ = await sit(script)

    assert (verdict.count, verdict.confidence, verdict.ground) == (
        "4 to 0 for",
        "medium",
        "Nobody read the forecast.",
    )
    assert verdict.dissent[0].text.startswith("The review reason")


async def test_without_the_chair_the_count_and_the_dissent_remain(script):
    verdict, _ = await sit(script.votes("review", Skeptic="oppose").on("ruling", "*", LOST))

    assert (verdict.status, verdict.recommendation, verdict.dissent[0].seat) == (
        "verdict",
        "The table voted for.",
        "Skeptic",
    )
    assert ("chair gave no summing-up" in verdict.notes[0], list(verdict.absent)) == (True, ["Chair"])


async def test_a_seat_lost_in_round_one_is_named_asked_no_more_and_costs_a_band(script):
    verdict, host = await sit(script.on("statement", "Skeptic", LOST))

    assert (verdict.count, verdict.confidence, verdict.absent) == (
        "3 to 0 for",
        "medium",
        {"Skeptic": LOST.cause},
    )
    assert "Skeptic" not in host.prompts("review")


async def test_a_dissenter_lost_in_review_keeps_its_blind_vote(script):
    verdict, _ = await sit(script.votes("statement", Skeptic="oppose").on("review", "Skeptic", LOST))

    assert (verdict.count, verdict.confidence, verdict.dissent[0].seat) == ("3 to 1 for", "low", "Skeptic")


async def test_when_the_review_fails_altogether_the_blind_votes_stand(script):
    verdict, _ = await sit(script.votes("statement", Skeptic="oppose").on("review", "*", LOST))

    assert (verdict.status, verdict.count) == ("verdict", "3 to 1 for")
    assert "cross-review failed altogether" in verdict.notes[0]


async def test_below_quorum_there_is_no_verdict_but_what_was_said_is_kept(script):
    verdict, host = await sit(script.on("statement", "Skeptic", LOST).on("statement", "Architect", LOST))

    assert (verdict.status, len(verdict.record), len(host.calls), verdict.votes) == ("no_quorum", 2, 4, ())
    assert "Only 2 of 4 seats answered" in verdict.recommendation


async def test_a_table_at_which_no_seat_answered_says_none(script):
    verdict, _ = await sit(script.on("statement", "*", LOST))

    assert verdict.recommendation.startswith("None of the 4 seats answered, and a verdict needs 3.")


@pytest.mark.parametrize(
    "bad",
    [
        {"ranking": ["A", "A", "B", "C"]},
        {"ranking": ["A"]},
        {"target": "Z1"},
        {"vote": "option_1"},
        {"reason": ""},
    ],
)
async def test_an_invalid_review_gets_one_retry(script, bad):
    verdict, _ = await sit(script.on("review", "Skeptic", bad, {}).on("review", "Architect", bad))

    assert list(verdict.absent) == ["Architect"]
    assert verdict.absent["Architect"].startswith("gave an unusable reply twice")


async def test_ranks_leave_out_a_seats_view_of_itself(script):
    def ranking(asked):
        order = dict.fromkeys([asked.seat, "Pragmatist", "Skeptic", "Architect", "User Advocate"])
        return {"ranking": [letter_of(seat, asked).lower() for seat in order]}

    verdict, _ = await sit(script.on("review", "*", ranking))

    assert {vote.seat: vote.rank for vote in verdict.votes} == {
        "Pragmatist": 1,
        "Skeptic": 2,
        "Architect": 3,
        "User Advocate": 4,
    }


async def test_a_changed_vote_leads_its_reply_and_stray_letters_become_names(script):
    def review(asked):
        return {"vote": "oppose", "reason": f"Position {letter_of('Architect', asked)} convinced me."}

    verdict, host = await sit(script.on("review", "Skeptic", review))
    [speech] = [each for each in host.speeches if each.key == "Cross-review/Skeptic"]

    assert speech.stance == "Changed vote: for → against"
    assert speech.points[0].text == verdict.dissent[0].text == "Architect convinced me."


async def test_stray_letters_become_names_in_conditions_alternatives_and_questions_too(script):
    def citing(asked):
        return f"As Position {letter_of('Architect', asked)} says."

    script.on("statement", "*", {"settled": 2})
    script.on("review", "Skeptic", lambda asked: {"vote": "option_1", "condition": citing(asked)})
    script.on("review", "Pragmatist", lambda asked: {"vote": "none_of_these", "instead": citing(asked)})
    script.on("ruling", "*", lambda asked: {"questions": [citing(asked)]})
    verdict, _ = await sit(script, "--options build,buy")
    votes = {vote.seat: vote for vote in verdict.votes}

    assert [votes["Skeptic"].condition, votes["Pragmatist"].instead, *verdict.questions] == [
        "As Architect says."
    ] * 3


async def test_a_name_that_the_team_itself_uses_survives_anonymising(script):
    script.on("statement", "Skeptic", {"headline": "As Claude, I think Claude is dearer than Gemini."})
    _, host = await sit(script, evidence="We pay for Claude.")

    assert (
        "[name withheld], I think Claude is dearer than [name withheld]."
        in host.prompts("review")["Architect"]
    )


async def test_quotations_are_the_sources_own_and_are_counted(script):
    arguments = [
        {"claim": "It recurs.", "quote": "the THIRD time since august", "evidence": "E7"},
        {"claim": "It is dire.", "quote": "we lost every invoice", "evidence": "E1"},
    ]
    verdict, host = await sit(script.on("statement", "*", {"arguments": arguments}))
    found, dropped = (point.citation for point in host.speeches[0].points[1:3])

    assert (found.id, found.words, dropped.words) == ("E1", OPENER, "")
    assert (verdict.quotes_found, verdict.quotes_dropped) == (1, 1)
    assert not any("lost every invoice" in call.prompt for call in host.calls)


async def test_every_brief_is_told_to_press_its_side(script):
    saved = catalog(tables={"Legal": {"Counsel": "Mind the law.", "Sales": "Close it.", "Risk": "Doubt it."}})
    for flags in ("", "--who Vet,Planner,Cook", "--table legal"):
        _, host = await sit(script, flags, models=saved)
        assert all("Press your side" in prompt for prompt in host.prompts("statement").values())
    assert list(host.prompts("statement")) == ["Counsel", "Sales", "Risk"]


async def test_depth_asks_for_longer_turns(script):
    _, host = await sit(script, "--depth")

    assert "each at most 45 words" in host.prompts("statement")["Skeptic"]
    assert "in at most 48 words" in host.prompts("ruling")["Chair"]


async def test_a_small_model_gets_plain_questions_and_low_confidence(script):
    local = catalog("local", providers={"local": {"balanced": "tiny"}})
    verdict, host = await sit(script, models=local)

    assert (verdict.count, verdict.confidence, len(host.speeches)) == ("4 to 0 for", "low", 8)
    assert all("Skeptic" not in call.prompt and len(call.prompt) < 400 for call in host.calls)


@pytest.mark.parametrize("name", [form.name for form in every_format() if form.shared])
def test_a_shared_schema_is_small_and_tagged(name):
    schema = envelope(*format_named(name).shared).model_json_schema()

    assert len(json.dumps(schema, separators=(",", ":"))) < 4000
    for branch in schema["properties"]["turn"]["anyOf"]:
        fields = schema["$defs"][branch["$ref"].rpartition("/")[2]]
        assert (next(iter(fields["properties"])), fields["required"]) == ("kind", list(fields["properties"]))


async def test_a_seats_name_is_hidden_even_where_the_team_uses_the_word(script):
    script.on("statement", "Architect", {"headline": "From the Architect's chair, our architect is wrong."})
    _, host = await sit(script, evidence="The architect likes this architecture.")

    assert "From the [name withheld]'s chair, our architect is wrong." in host.prompts("review")["Skeptic"]
