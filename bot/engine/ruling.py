"""From votes and a chair's summing-up to a verdict."""

from collections.abc import Mapping
from typing import Annotated, Literal

from bot.engine.table import Table
from bot.engine.tally import Stand, Tally, backing, side_of
from bot.engine.turns import AnyCase, Choice, MalformedError, Shape, Summing, Text
from bot.engine.verdict import Dissent, Verdict

SPLIT = "The table is split: no side has more than half of the votes."


class Objection(Shape):
    claim: Text
    status: Annotated[Literal["stands", "answered"], AnyCase]


class Ruling(Summing):
    kind: Literal["ruling"]
    objections: list[Objection]
    ground: Text
    outcome: Choice


def summed(summing: Summing | None, tally: Tally, decided: str | None) -> Verdict:
    """The count and the dissent, with the chair's words if there are any. No decision is a split."""
    verdict = Verdict(
        status="verdict" if decided else "split",
        recommendation=f"The table voted {backing(decided)}." if decided else SPLIT,
        decided=decided or "",
        count=tally.describe(),
        dissent=tuple(tally.dissent(decided)),
    )
    if summing is None:
        return verdict
    return verdict.advising(summing.recommendation).but(
        reasons=summing.reasons,
        consensus=tuple(summing.consensus),
        would_change=tuple(summing.would_change),
        search_terms=tuple(summing.search_terms),
    )


async def rule(
    table: Table,
    first: Mapping[str, Stand],
    later: Mapping[str, Stand],
    claims: Mapping[str, Dissent],
    doubts: Mapping[str, Dissent],
    record: str,
    ranks: Mapping[str, int] | None = None,
) -> Verdict:
    """Count, and have the chair weigh the record. It points at `claims` by id, and code prints their words.

    `doubts` holds the worry that each seat stated about its own view.
    A seat that was lost after the first round keeps its blind vote: dropping it could bury a dissent.
    """
    tally, options = Tally({**first, **later}), table.agenda.options

    def check(ruling: Ruling) -> None:
        if tally.winner not in (None, side_of(ruling.outcome, options)) and not ruling.ground:
            raise MalformedError("an outcome that goes against the count needs its ground")

    count = tally.describe() if tally.winner else f"split, {tally.score}"
    ruling = await table.conclude(Ruling, check, record=record, count=count)
    decided = side_of(ruling.outcome, options) if ruling and tally.winner else tally.winner
    overruled = decided != tally.winner
    verdict = summed(ruling, tally, decided)

    marked = ruling.objections if ruling else []
    ids = dict.fromkeys(each.claim.upper() for each in marked if each.status == "stands")
    standing = [claims[claim] for claim in ids if claim in claims]
    printed = [*verdict.dissent, *standing[: 1 if decided else 0]]
    return verdict.but(
        confidence=tally.band(reviewed=bool(later), lost=table.lost, overruled=overruled),
        ground=ruling.ground if ruling and overruled else "",
        dissent=tuple(printed or _caveat(tally, doubts)),
        more_dissent=len([each for each in standing if each not in printed]),
        votes=tally.votes(first, ranks),
    )


def _caveat(tally: Tally, doubts: Mapping[str, Dissent]) -> list[Dissent]:
    """With nobody against, the least sure seat's condition or worry stands in, labelled as what it is."""
    seat, stand = min(tally.stands.items(), key=lambda pair: (not pair[1].condition, pair[1].confidence or 0))
    if stand.condition:
        return [Dissent(seat=seat, text=stand.condition, label="condition")]
    return [doubts[seat]]
