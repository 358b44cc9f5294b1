"""What the council's rounds have in common, whether or not it votes."""

from collections.abc import Collection, Sequence
from typing import Annotated

from bot.engine.agenda import Seat
from bot.engine.table import Table
from bot.engine.turns import MalformedError, NotEmpty, Said, Shape, Text, at_most
from bot.engine.verdict import Detail, Dissent, Point, Round

ANALYSIS = Round("Analysis", key="Analysis")
CROSS_EXAMINATION = Round("Cross-examination", key="Cross-examination")


class Challenge(Shape):
    text: Said
    seat: Text


Challenges = Annotated[list[Challenge], at_most(2), NotEmpty]


def check_challenges(challenges: Sequence[Challenge], speaker: Seat, seats: Collection[str]) -> None:
    others = [name for name in seats if name != speaker.name]
    if any(challenge.seat not in others for challenge in challenges):
        raise MalformedError(f"a challenge names one of: {', '.join(others)}")


def challenge_points(challenges: Sequence[Challenge]) -> list[Point]:
    """The challenges as people read them."""
    return [Point(label=f"To {each.seat}", text=each.text) for each in challenges]


def challenge_parts(challenges: Sequence[Challenge]) -> dict[str, str]:
    """The challenges as the chair reads them."""
    return {f"challenge {n} to {each.seat}": each.text for n, each in enumerate(challenges, 1)}


def reservation(seat: str, text: str) -> Dissent:
    return Dissent(seat=seat, text=text, label="reservation")


def reservation_id(seat: str) -> str:
    """How the chair points at a seat's reservation."""
    return f"{seat.upper()}-R"


def reservation_part(seat: str, text: str) -> dict[str, str]:
    return {f"{reservation_id(seat)} reservation": text}


def council_detail(table: Table, *, examined: bool) -> Detail:
    models = [Point(label=seat.name, text=seat.model) for seat in table.agenda.seats]
    rounds = Point(label="Cross-examination", text="held" if examined else "not held")
    return Detail(title="The council", points=(*models, rounds))
