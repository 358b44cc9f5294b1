"""The count, the ranks and the confidence band. No model has a say in any of them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import median
from typing import get_args

from bot.engine.turns import Ballot, MalformedError
from bot.engine.verdict import Band, Dissent, Vote

FOR, AGAINST = "for", "against"
SURE = 7


@dataclass(frozen=True)
class Stand:
    """Where a seat stands. `side` is for, against, or the words of an option."""

    side: str
    reason: str = ""
    confidence: int | None = None
    condition: str = ""

    @property
    def label(self) -> str:
        return f"{self.side}, with a condition" if self.condition else self.side


def side_of(choice: str, options: Sequence[str]) -> str:
    """The side that a choice names. Support with conditions is support."""
    sides = {f"option_{n}": option for n, option in enumerate(options, 1)}
    sides = sides or {"support": FOR, "conditional": FOR, "oppose": AGAINST}
    if choice not in sides:
        raise MalformedError(f"{choice} is not on offer: choose among {', '.join(sides)}")
    return sides[choice]


def stand_of(ballot: Ballot, options: Sequence[str]) -> Stand:
    if ballot.vote == "conditional" and not ballot.condition:
        raise MalformedError("a conditional vote must state its condition")
    condition = ballot.condition if options or ballot.vote == "conditional" else ""
    return Stand(side_of(ballot.vote, options), ballot.reason, ballot.confidence, condition)


def score(numbers: Sequence[int]) -> str:
    return " to ".join(map(str, numbers if len(numbers) > 1 else [*numbers, 0]))


def backing(side: str) -> str:
    return side if side in (FOR, AGAINST) else f"for “{side}”"


@dataclass(frozen=True)
class Tally:
    """The final stands, by seat."""

    stands: Mapping[str, Stand]

    @property
    def counts(self) -> list[tuple[str, int]]:
        return Counter(stand.side for stand in self.stands.values()).most_common()

    @property
    def winner(self) -> str | None:
        """The side with more than half. Nothing breaks a split."""
        side, votes = self.counts[0]
        return side if votes * 2 > len(self.stands) else None

    @property
    def score(self) -> str:
        return score([votes for _, votes in self.counts])

    def describe(self) -> str:
        if self.winner is None:
            return self.score
        conditional = sum(s.side == self.winner and bool(s.condition) for s in self.stands.values())
        return f"{self.score} {backing(self.winner)}" + (
            f" ({conditional} with a condition)" if conditional > 0 else ""
        )

    def band(self, *, reviewed: bool, lost: bool, overruled: bool = False) -> Band:
        share = Fraction(self.counts[0][1], len(self.stands))
        sure = median(stand.confidence or 0 for stand in self.stands.values()) >= SURE
        level = 2 if share == 1 and sure and reviewed else 1 if share >= Fraction(2, 3) else 0
        bands: tuple[Band, ...] = get_args(Band)
        return bands[max(0, level - lost - overruled)]

    def dissent(self, decided: str | None) -> list[Dissent]:
        """The reason of the surest seat against the decision; with none, that of each side's surest."""
        surest: dict[str, Dissent] = {}
        for seat, stand in sorted(self.stands.items(), key=lambda pair: -(pair[1].confidence or 0)):
            if stand.side != decided:
                label = "" if decided else stand.side
                surest.setdefault(stand.side, Dissent(seat=seat, text=stand.reason, label=label))
        return list(surest.values())[: 1 if decided else None]

    def votes(self, first: Mapping[str, Stand], ranks: Mapping[str, int] | None = None) -> tuple[Vote, ...]:
        return tuple(
            Vote(
                seat=seat,
                first=first[seat].label,
                final=stand.label,
                sides=(first[seat].side, stand.side),
                confidence=stand.confidence,
                rank=(ranks or {}).get(seat),
                condition=stand.condition,
            )
            for seat, stand in self.stands.items()
        )


def ranks(rankings: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Each seat's rank by the mean place that the others gave it. Equal means share a rank."""
    places = defaultdict(list)
    for reviewer, ranking in rankings.items():
        for place, seat in enumerate(seat for seat in ranking if seat != reviewer):
            places[seat].append(place)
    means = {seat: Fraction(sum(given), len(given)) for seat, given in places.items()}
    return {seat: 1 + sum(other < mean for other in means.values()) for seat, mean in means.items()}


def movement(before: Stand, after: Stand) -> str:
    """The lead of a later reply, which marks a changed vote."""
    if before.label == after.label:
        return f"Still {backing(after.side)}" + (", with a condition" if after.condition else "")
    return f"Changed vote: {before.label} → {after.label}"
