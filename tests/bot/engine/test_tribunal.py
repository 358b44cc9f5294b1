import pytest

from tests.standins.script import mark
from tests.table import LOST, catalog, sit

TRIBUNAL = "--format=tribunal"
HAIKU = "claude-haiku-5-5"


def finding(side, confidence=7):
    return {
        "findings": [
            {"dispute": "d1", "reason": f"Side {side} is right.", "side": side, "confidence": confidence}
        ]
    }


@pytest.fixture
def disputed(script):
    """One key point, on which one seat holds out."""
    sides = [{"label": "It can", "seats": [1]}, {"label": "It cannot", "seats": [3]}]
    script.on("digest", "*", {"disputes": [{"question": "Can it lose writes?", "sides": sides, "key": True}]})
    return script.on("pleading", HAIKU, finding(2))


def path(verdict):
    return verdict.details[0].points[0].text


async def test_with_no_dispute_it_goes_to_the_report(script):
    verdict, host = await sit(script, TRIBUNAL)

    assert (len(host.calls), verdict.count, verdict.confidence) == (
        7,
        "consensus · seats 5 to 0 for “Move it”",
        "high",
    )
    assert verdict.consensus == ("The locks are real.",)


async def test_a_point_that_the_seats_come_to_agree_on_needs_no_judge(disputed):
    verdict, host = await sit(disputed.on("pleading", HAIKU, finding(1)), TRIBUNAL)

    assert (host.prompts("judgment"), verdict.count[:9]) == ({}, "consensus")
    assert path(verdict).endswith("(the seats came to agree)")


async def test_the_judges_and_the_chair_work_from_the_digest_and_judges_see_only_the_dispute(disputed):
    verdict, host = await sit(disputed, TRIBUNAL)
    judges = [call for call in host.calls if call.turn.tag() == "judgment"]

    assert not any(
        "Claim 1" in call.prompt for call in host.calls if call.turn.tag() in ("judgment", "report")
    )
    assert len({call.seat.model for call in judges}) == 2
    assert not any(
        call.sees_evidence or "The locks are real" in call.prompt or "claude" in call.prompt
        for call in judges
    )
    assert (verdict.count[:14], verdict.confidence) == ("judge-resolved", "high")
    assert (verdict.dissent[0].seat, verdict.dissent[0].text) == (HAIKU, "Side 2 is right.")


async def test_where_the_judges_split_the_chair_decides(disputed):
    verdict, _ = await sit(
        disputed.on("judgment", "Judge 2", finding(2)).on("report", "*", finding(2)), TRIBUNAL
    )

    assert (verdict.count[:13], verdict.confidence) == ("chair-decided", "medium")
    assert (
        path(verdict)
        == "It cannot. Side 2 is right. (the seats differed → the judges split → the chair decided)"
    )
    assert mark(verdict.dissent[0].seat) in verdict.dissent[0].text


async def test_with_one_judge_it_goes_on_and_says_so(disputed):
    verdict, _ = await sit(disputed.on("judgment", "Judge 1", LOST), TRIBUNAL)

    assert ("one judge ruled" in path(verdict), "Only one judge" in verdict.notes[0]) == (True, True)


async def test_a_sole_model_can_supply_only_one_judge(disputed):
    only = catalog("ollama", providers={"ollama": {"balanced": "solo"}})
    _, host = await sit(
        disputed.on("pleading", "solo #2", finding(2)), f"{TRIBUNAL} --all=ollama", models=only
    )

    assert list(host.prompts("judgment")) == ["Judge 1"]


@pytest.mark.parametrize(
    ("change", "flags", "band"),
    [
        (("submission", "claude-opus-5-6", LOST), "", "medium"),
        (("judgment", "*", finding(1, confidence=3)), "", "low"),
        (("report", "*", LOST), "", "low"),
        (("report", "*", {}), "--models opus,sonnet,haiku", "low"),
    ],
    ids=["a lost seat", "an unsure key point", "no report", "only three seats"],
)
async def test_the_lowest_confidence_that_applies(disputed, change, flags, band):
    assert (await sit(disputed.on(*change), f"{TRIBUNAL} {flags}"))[0].confidence == band


async def test_a_failed_disagreement_round_still_reaches_the_judges(disputed):
    verdict, host = await sit(disputed.on("pleading", HAIKU, "").on("pleading", "*", LOST), TRIBUNAL)

    assert (len(host.prompts("judgment")), "failed altogether" in verdict.notes[0]) == (2, True)


async def test_a_ruling_for_a_side_that_does_not_exist_is_refused(disputed):
    verdict, _ = await sit(disputed.on("judgment", "Judge 1", finding(0)), TRIBUNAL)

    assert "D1 needs a finding" in verdict.absent["Judge 1"]


async def test_judges_can_overrule_the_seats_whose_view_is_then_the_dissent(disputed):
    positions = [{"label": "Safe", "seats": [1, 2, 4]}, {"label": "Unsafe", "seats": [3, 5]}]
    sides = [{"label": "It cannot", "seats": [1, 2, 4]}, {"label": "It can", "seats": [3, 5]}]
    disputed.on(
        "digest",
        "*",
        {"positions": positions, "disputes": [{"question": "Can it?", "sides": sides, "key": True}]},
    )
    verdict, _ = await sit(
        disputed.on("judgment", "*", finding(2)).on("report", "*", {"upheld": 3}), f"{TRIBUNAL} --quick"
    )

    assert (verdict.decided, verdict.count) == ("Unsafe", "judge-resolved · seats 3 to 2 for “Safe”")
    assert verdict.dissent[0].seat == "claude-sonnet-5-6"
