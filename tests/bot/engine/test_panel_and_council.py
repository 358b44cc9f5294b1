import pytest

from tests.standins.script import mark
from tests.table import LOST, sit

PANEL = "--format=panel --models opus,sonnet,haiku"
OPUS, SONNET, HAIKU = "claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5"


def groups(*seats):
    return {"positions": [{"label": f"Way {n}", "seats": list(each)} for n, each in enumerate(seats, 1)]}


async def test_a_panel_that_agrees_holds_no_critique(script):
    verdict, host = await sit(script, PANEL)

    assert (script.count("critique"), verdict.count, verdict.confidence) == (
        0,
        "3 to 0 for “Move it”",
        "medium",
    )
    assert (verdict.grouped, verdict.dissent) == (True, ())
    assert len(set(host.prompts("answer").values())) == 1


async def test_conflicting_reasoning_is_critiqued_by_model_name(script):
    script.on("comparison", "*", {"reasoning_conflicts": True}).on("synthesis", "*", {"dissent_to_keep": 3})
    verdict, host = await sit(script, PANEL)

    assert f'model="{OPUS}"' in host.prompts("critique")[HAIKU]
    assert (verdict.confidence, verdict.dissent[0].text) == ("high", f"The case against {mark(HAIKU)}.")


async def test_the_chair_groups_and_code_counts(script):
    script.on("comparison", "*", groups([1], [2, 3])).on("synthesis", "*", groups([1, 2], [3]))
    verdict, _ = await sit(script, PANEL)

    assert [(vote.first, vote.final) for vote in verdict.votes] == [
        ("Way 1", "Way 1"),
        ("Way 2", "Way 1"),
        ("Way 2", "Way 2"),
    ]
    assert (verdict.count, verdict.dissent[0].text) == (
        "2 to 1 for “Way 1”",
        f"The later advice of {mark(HAIKU)}.",
    )


async def test_on_a_split_the_chairs_call_is_its_note(script):
    script.on("comparison", "*", groups([1], [2], [3])).on("synthesis", "*", groups([1], [2], [3]))
    verdict, _ = await sit(script, PANEL)

    assert (verdict.status, verdict.chair_note[:12], len(verdict.dissent)) == ("split", "Move billing", 3)


@pytest.mark.parametrize("flags", [PANEL, "--format=tribunal --models opus,sonnet,haiku"])
async def test_a_chair_whose_first_grouping_fails_groups_at_the_end_or_nothing_is_counted(script, flags):
    same_label = {
        "positions": [
            {"label": "Move " * 20 + when, "seats": seats}
            for when, seats in (("now", [1, 2]), ("later", [3]))
        ]
    }
    script.on("comparison", "*", groups([1, 2])).on("digest", "*", same_label)
    verdict, _ = await sit(script, flags)
    assert ("3 to 0" in verdict.count, "In an earlier turn the chair" in verdict.notes[0]) == (True, True)

    verdict, _ = await sit(script.on("comparison", "*", LOST).on("digest", "*", LOST), flags)
    assert (verdict.count, verdict.grouped, list(verdict.absent)) == ("not counted", False, ["Chair"])
    assert verdict.recommendation.endswith("in the full record.")  # A quiet or a private table has no thread.


@pytest.mark.parametrize("flags", [PANEL, "--format=tribunal --models opus,sonnet,haiku"])
async def test_answers_that_were_given_once_and_grouped_only_at_the_end_show_no_change(script, flags):
    script.on("comparison", "*", groups([1])).on("digest", "*", groups([1]))
    script.on("synthesis", "*", groups([1, 2], [3])).on("report", "*", groups([1, 2], [3]))
    verdict, _ = await sit(script, f"{flags} --quick")

    assert [vote.sides for vote in verdict.votes] == [
        ("Way 1", "Way 1"),
        ("Way 1", "Way 1"),
        ("Way 2", "Way 2"),
    ]


async def test_a_failed_critique_leaves_the_answers(script):
    verdict, _ = await sit(script.on("comparison", "*", groups([1, 3], [2])).on("critique", "*", LOST), PANEL)

    assert (verdict.count, "critique failed altogether" in verdict.notes[0]) == ("2 to 1 for “Way 1”", True)


async def test_a_panel_of_two_has_no_quorum(script):
    assert (await sit(script.on("answer", SONNET, LOST), PANEL))[0].status == "no_quorum"


async def test_a_council_cross_examines_by_name_and_reports_its_models(script):
    verdict, host = await sit(
        script.votes("examination", Muse="oppose"), "--scholar=opus --template=investment"
    )

    assert "base rate" in host.prompts("analysis")["Scholar"]
    assert f"Claim 1 of {mark('Muse')}" in host.prompts("examination")["Scholar"]
    assert (verdict.count, verdict.dissent[0].seat) == ("2 to 1 for", "Muse")
    assert [point.text for point in verdict.details[0].points] == [
        f"anthropic/{OPUS}",
        *[f"anthropic/{SONNET}"] * 2,
        "held",
    ]


async def test_a_quick_council_says_that_round_two_did_not_run(script):
    script.on("ruling", "*", {"objections": [{"claim": "muse-r", "status": "stands"}]})
    verdict, host = await sit(script, "--format=council --quick")

    assert (len(host.calls), verdict.details[0].points[-1].text) == (4, "not held")
    assert verdict.dissent[0].text == f"The reservation of {mark('Muse')}."


async def test_a_councils_quorum_is_two(script):
    script.on("analysis", "Muse", LOST)
    assert (await sit(script, "--format=council"))[0].count == "2 to 0 for"
    script.on("analysis", "Scholar", LOST)
    assert (await sit(script, "--format=council"))[0].status == "no_quorum"


async def test_a_failed_cross_examination_leaves_the_analyses(script):
    verdict, _ = await sit(script.on("examination", "*", LOST), "--format=council")

    assert (verdict.status, "failed altogether" in verdict.notes[0]) == ("verdict", True)
