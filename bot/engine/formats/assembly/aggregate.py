"""The assembly's binding count, and the reasons for handing a decision back to people."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from bot.engine.tally import Stand, Tally
from bot.text import listed

Aggregator = Literal["weighted", "majority", "unanimity-or-escalate"]
MANDATE = Fraction(3, 5)
FIRM = 7  # the confidence that every seat needs under unanimity-or-escalate


@dataclass(frozen=True)
class Count:
    """`leader` wins unless there is an `escalation`."""

    leader: str
    weights: dict[str, int]
    escalation: str = ""


def aggregate(
    stands: Mapping[str, Stand], how: Aggregator, noted: Collection[str], concerns: Mapping[str, str]
) -> Count:
    """`noted` are the seats with a dissent note, and `concerns` the value that a seat said is at stake."""
    backers = {stand.side: [s for s in stands if stands[s].side == stand.side] for stand in stands.values()}
    sureness = {side: [stands[seat].confidence or 0 for seat in seats] for side, seats in backers.items()}
    weights = {side: sum(numbers) for side, numbers in sureness.items()}
    score = {side: len(seats) for side, seats in backers.items()} if how == "majority" else weights
    leader = max(
        score, key=lambda s: (score[s], max(sureness[s]), -sum(seat in noted for seat in backers[s]))
    )

    raised = [
        f"{seat} dissents on {value}" for seat, value in concerns.items() if stands[seat].side != leader
    ]
    certain = [seat for seat, stand in stands.items() if stand.side != leader and stand.confidence == 10]
    # More confidence on the leading side can change which of these is given, but never brings one about.
    reasons = {
        "not every seat backs one option at 7 or more": how == "unanimity-or-escalate"
        and (len(backers) > 1 or min(sureness[leader]) < FIRM),
        "the count is tied": list(score.values()).count(score[leader]) > 1,
        "no option has more than half of the votes": how == "majority" and 2 * score[leader] <= len(stands),
        "no option has 60% of the confidence": how != "majority"
        and weights[leader] < MANDATE * sum(weights.values()),
        " and ".join(raised): bool(raised),
        "two opposed seats are both at 10": bool(certain) and 10 in sureness[leader],
        f"{listed(certain)} voted the other way at 10": bool(certain),
    }
    return Count(leader, weights, next((reason for reason, holds in reasons.items() if holds), ""))


def settled(stands: Mapping[str, Stand]) -> bool:
    one_side = len({stand.side for stand in stands.values()}) == 1
    return one_side and all((stand.confidence or 0) >= 8 for stand in stands.values())


def lone_voice(stands: Mapping[str, Stand], challenged: Collection[str]) -> str | None:
    """The one seat that is certain, and unchallenged, while the rest are at 3 or less and not with it."""
    above = [seat for seat, stand in stands.items() if (stand.confidence or 0) > 3]
    lone = len(above) == 1 and stands[above[0]].confidence == 10 and above[0] not in challenged
    return above[0] if lone and stands[above[0]].side != Tally(stands).winner else None
