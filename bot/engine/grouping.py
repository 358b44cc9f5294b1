"""Counting free answers: the chair sorts them into positions, and code does the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bot.engine.fence import Fenced, turn
from bot.engine.tally import Stand
from bot.engine.turns import MalformedError, Said, Shape
from bot.engine.verdict import Verdict
from bot.text import clip

LONGEST_LABEL = 60


class Position(Shape):
    label: Said
    seats: list[int]


def numbered(answers: Mapping[str, object]) -> dict[str, int]:
    """The numbers by which the chair refers to the seats."""
    return {seat: number for number, seat in enumerate(answers, 1)}


def check_groups(positions: Sequence[Position], answers: Mapping[str, object]) -> None:
    if sorted(n for position in positions for n in position.seats) != list(numbered(answers).values()):
        raise MalformedError(f"each seat number from 1 to {len(answers)} belongs in exactly one position")
    if len({clip(position.label, LONGEST_LABEL).casefold() for position in positions}) < len(positions):
        raise MalformedError("each position needs a different label, of at most 5 words")


def grouped(positions: Sequence[Position], stands: Mapping[str, Stand]) -> dict[str, Stand]:
    """The stands, each moved to the side that the chair put it on."""
    sides = {n: clip(position.label, LONGEST_LABEL) for position in positions for n in position.seats}
    return {
        seat: replace(stands[seat], side=sides.get(n, stands[seat].side))
        for seat, n in numbered(stands).items()
    }


def ungrouped(answer: str, confidence: int) -> Stand:
    """Until the chair has grouped it, an answer is a side of its own."""
    return Stand(clip(answer, LONGEST_LABEL), answer, confidence)


def counted(stands: Mapping[str, Stand]) -> Fenced:
    """The chair's own earlier grouping, so that it can keep its labels."""
    return turn(
        {f"seat {n}": stands[seat].side for seat, n in numbered(stands).items()}, by="your first grouping"
    )


def uncounted(verdict: Verdict) -> Verdict:
    """With no grouping, code cannot tell agreement from disagreement, and claims neither."""
    said = "The chair could not group the answers, so they are not counted. Read them in the thread."
    return verdict.but(
        status="split", count="not counted", recommendation=said, decided="", confidence="low", grouped=False
    )
