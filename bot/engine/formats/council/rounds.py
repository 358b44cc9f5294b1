"""What the council's rounds have in common, whether or not it votes."""

from collections.abc import Sequence
from typing import Annotated

from bot.engine.table import Table
from bot.engine.turns import MalformedError, NotEmpty, Said, Shape, Text, at_most
from bot.engine.verdict import Detail, Point, Round

ANALYSIS = Round("Analysis", key="Analysis")
CROSS_EXAMINATION = Round("Cross-examination", key="Cross-examination")


class Challenge(Shape):
    text: Said
    seat: Text


Challenges = Annotated[list[Challenge], at_most(2), NotEmpty]


def check_challenges(challenges: Sequence[Challenge], others: Sequence[str]) -> None:
    if any(challenge.seat not in others for challenge in challenges):
        raise MalformedError(f"a challenge names one of: {', '.join(others)}")


def reservation_id(seat: str) -> str:
    """How the chair points at a seat's reservation."""
    return f"{seat.upper()}-R"


def council_detail(table: Table, *, examined: bool) -> Detail:
    models = [Point(label=seat.name, text=seat.model) for seat in table.agenda.seats]
    rounds = Point(label="Cross-examination", text="held" if examined else "not held")
    return Detail(title="The council", points=(*models, rounds))
