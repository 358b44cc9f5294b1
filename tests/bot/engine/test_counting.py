from collections import Counter
from dataclasses import replace
from statistics import median

from hypothesis import given
from hypothesis import strategies as st

from bot.engine.confidence import rated_by_count, with_common_limits
from bot.engine.formats.assembly.aggregate import aggregate
from bot.engine.ruling import counted_verdict
from bot.engine.tally import Stand, Tally, ranks

stand = st.builds(
    Stand, st.sampled_from(["a", "b", "c"]), st.just("Why"), st.integers(1, 10), st.sampled_from(["", "If"])
)
tables = st.lists(stand, min_size=2, max_size=21).map(
    lambda stands: {f"S{n}": each for n, each in enumerate(stands)}
)
LEVELS = {"low": 0, "medium": 1, "high": 2}


@given(tables, st.randoms())
def test_the_winner_has_more_than_half_whatever_the_order_or_the_confidence(stands, random):
    heads = Counter(each.side for each in stands.values())
    shuffled = {
        seat: Stand(stands[seat].side, confidence=1) for seat in random.sample(list(stands), len(stands))
    }

    assert (
        Tally(stands).winner
        == Tally(shuffled).winner
        == next((s for s in heads if heads[s] * 2 > len(stands)), None)
    )
    assert sum(map(int, Tally(stands).score.split(" to "))) == len(stands)


@given(tables, st.booleans(), st.booleans(), st.booleans())
def test_the_band_falls_one_step_for_each_weakness(stands, reviewed, lost, overruled):
    tally = Tally(stands)

    def level(*, lost=False, overruled=False):
        verdict = counted_verdict(None, tally, tally.winner).but(
            votes=tally.votes(stands), ground="Why" * overruled
        )
        verdict = with_common_limits(
            rated_by_count(verdict, tally, reviewed=reviewed), missing=["S"] * lost, small=False
        )
        return LEVELS[verdict.confidence]

    best = level()
    sureness = median([each.confidence for each in stands.values() if each.side == tally.winner] or [0])
    assert level(lost=lost, overruled=overruled) == max(0, best - lost - overruled)
    assert (best == 2) == (reviewed and len(tally.counts) == 1 and len(stands) > 2 and sureness >= 8)
    assert (best > 0) == (tally.counts[0][1] * 3 >= len(stands) * 2 and sureness >= 5)


@given(tables, st.sampled_from(["weighted", "majority", "unanimity-or-escalate"]), st.data())
def test_more_confidence_never_hurts_a_side(stands, how, data):
    before = aggregate(stands, how, (), {})
    surer = {
        seat: replace(each, confidence=data.draw(st.integers(each.confidence, 10)))
        if each.side == before.leader
        else each
        for seat, each in stands.items()
    }
    after = aggregate(surer, how, (), {})

    assert after.leader == before.leader
    assert before.escalation or not after.escalation


@given(tables)
def test_whoever_is_outvoted_is_heard(stands):
    tally = Tally(stands)
    losers = [each.confidence for each in stands.values() if each.side != tally.winner]
    heard = [stands[each.seat] for each in tally.dissent(tally.winner)]

    assert [each.confidence for each in heard[:1]] == sorted(losers)[-1:]
    assert tally.winner or {each.side for each in heard} == {each.side for each in stands.values()}


@given(st.fixed_dictionaries({seat: st.permutations("wxyz") for seat in "wxyz"}))
def test_no_seat_can_move_its_own_rank(rankings):
    boastful = {seat: [seat, *(each for each in order if each != seat)] for seat, order in rankings.items()}

    assert ranks(rankings) == ranks(boastful)
    assert min(ranks(rankings).values()) == 1


def test_equal_means_share_a_rank():
    assert ranks({"x": "yzx", "y": "zxy", "z": "xyz"}) == {"x": 1, "y": 1, "z": 1}


@given(tables, st.sampled_from(["weighted", "majority", "unanimity-or-escalate"]))
def test_an_assembly_decides_only_with_a_clear_lead(stands, how):
    count = aggregate(stands, how, (), {})
    backers = [each for each in stands.values() if each.side == count.leader]
    heads = Counter(each.side for each in stands.values())

    assert sum(count.weights.values()) == sum(each.confidence for each in stands.values())
    assert (
        len(backers) == max(heads.values())
        if how == "majority"
        else count.weights[count.leader] == max(count.weights.values())
    )
    if not count.escalation:
        assert len({each.side for each in stands.values() if each.confidence == 10}) < 2
        assert how == "majority" or count.weights[count.leader] * 5 >= sum(count.weights.values()) * 3
        assert how != "majority" or list(heads.values()).count(len(backers)) == 1
        assert how != "unanimity-or-escalate" or all(
            each in backers and each.confidence >= 7 for each in stands.values()
        )


def test_a_tie_is_led_by_the_surest_seat_and_then_by_fewer_dissent_notes():
    surer = {"x": Stand("a", confidence=4), "y": Stand("a", confidence=4), "z": Stand("b", confidence=8)}
    level = {"x": Stand("a", confidence=8), "z": Stand("b", confidence=8)}

    assert aggregate(surer, "weighted", ["z"], {}).leader == "b"
    assert [aggregate(level, "weighted", [seat], {}).leader for seat in "xz"] == ["b", "a"]
    assert aggregate(level, "weighted", (), {}).escalation == "the count is tied"
