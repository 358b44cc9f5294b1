"""What came of one case. Options go by their place in the case, from 0, so a result holds none of its words."""

from collections.abc import Sequence
from decimal import Decimal

from bot.engine.table import Failure
from bot.engine.tally import Stand, Tally, side_of
from bot.engine.verdict import Verdict
from bot.frozen import Frozen


class Meter(Frozen):
    """A session's money and time so far. The time is unknown once the session has been interrupted."""

    cost: Decimal
    seconds: float | None

    def since(self, earlier: "Meter") -> "Meter":
        seconds = None if self.seconds is None or earlier.seconds is None else self.seconds - earlier.seconds
        return Meter(cost=self.cost - earlier.cost, seconds=seconds)


class Pick(Frozen):
    """With neither an option nor a failure, it was a split or an escalation."""

    option: int | None = None
    failure: str = ""
    took: Meter


class Result(Frozen):
    once: Pick
    blind: Pick
    table: Pick
    votes: tuple[tuple[int, int], ...]
    """Each seat's blind vote and its final one."""
    absent: dict[str, str]
    quotes_found: int
    quotes_dropped: int


def result_of(
    options: Sequence[str],
    choice: str | Failure,
    verdict: Verdict,
    *,
    once: Meter,
    blind: Meter,
    table: Meter,
) -> Result:
    """`choice` is the single call's vote."""
    sides = {vote.seat: vote.sides for vote in verdict.votes if vote.sides}
    places: dict[str | None, int] = {side: place for place, side in enumerate(options)}
    first = {seat: Stand(blind_side) for seat, (blind_side, _) in sides.items()}
    failure = "had no quorum" if verdict.status == "no_quorum" else ""
    return Result(
        once=Pick(failure=choice.cause, took=once)
        if isinstance(choice, Failure)
        else Pick(option=places[side_of(choice, options)], took=once),
        blind=Pick(option=places.get(Tally(first).winner) if first else None, failure=failure, took=blind),
        table=Pick(option=places.get(verdict.decided), failure=failure, took=table),
        votes=tuple((places[before], places[after]) for before, after in sides.values()),
        absent=verdict.absent,
        quotes_found=verdict.quotes_found,
        quotes_dropped=verdict.quotes_dropped,
    )
