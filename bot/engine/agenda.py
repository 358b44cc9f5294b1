"""Everything that a format is a function of, apart from the replies."""

from typing import Any

from pydantic import Field, model_validator

from bot.engine.data import load
from bot.engine.evidence import Item
from bot.engine.fence import Fenced, fence, fill, stack
from bot.frozen import Frozen

CROWD = 9  # A table of this many speaks in parallel and in single lines.


class Seat(Frozen):
    """A brief plus a model. `small` marks a model too weak for its advice to count.

    `methods` names the published methods that the seat draws on, when they were asked for.
    """

    name: str
    model: str
    brief: str = ""
    methods: str = ""
    small: bool = False


class Agenda(Frozen):
    format: str
    question: str
    motion: str
    options: tuple[str, ...] = ()
    seats: tuple[Seat, ...]
    chair: Seat
    judges: tuple[Seat, ...] = ()
    supervisor: Seat | None = None
    specialist: str = ""
    evidence: tuple[Item, ...] = ()
    prompts: dict[str, str]
    seed: int
    quick: bool = False
    depth: bool = False
    flags: dict[str, Any] = Field(default_factory=dict)
    """The format's own flags, by their fields."""

    @model_validator(mode="before")
    @classmethod
    def _from_first_release(cls, stored: Any) -> Any:
        """It kept the one flag that a running format needed in a field of its own."""
        if isinstance(stored, dict) and "aggregator" in stored:
            return stored | {"flags": {"aggregator": stored["aggregator"]}}
        return stored

    @property
    def everyone(self) -> tuple[Seat, ...]:
        return (*self.seats, *filter(None, [self.supervisor]), *self.judges, self.chair)

    @property
    def crowded(self) -> bool:
        return len(self.seats) >= CROWD

    @property
    def small(self) -> bool:
        return any(seat.small for seat in self.seats)

    @property
    def system(self) -> str:
        return self.prompts["system"].strip()

    def fenced(self) -> Fenced:
        """The evidence and the question, each part inside its tag."""
        items = stack(item.fenced() for item in self.evidence) or self.prompts["no_evidence"]
        options = (fence("option", text, id=f"option_{n}") for n, text in enumerate(self.options, 1))
        motion = fence("motion", self.motion) if self.motion != self.question else ""
        return stack([fence("evidence", items), fence("question", self.question), motion, *options])

    def length(self, seat: Seat) -> float:
        """How long this seat's turns are asked to be, as a multiple of the usual."""
        if seat == self.chair:
            return 1.6 if self.depth else 1
        return 0.4 if self.crowded else 3 if self.depth else 1

    def cap(self, seat: Seat) -> int:
        """The output cap in tokens. Hosted models reason inside it, which takes most of it."""
        if seat.small:
            return 700
        if seat == self.chair:
            return 5000 if self.depth else 4000
        return 1500 if self.crowded else 3500 if self.depth else 2500

    def prompt(self, seat: Seat, name: str, **values: object) -> Fenced:
        """A template filled in for a seat. In it, `$w20` is a budget of 20 words at the usual length."""
        budgets = {f"w{n}": max(8, round(n * self.length(seat))) for n in range(10, 65, 5)}
        brief = fence("brief", seat.brief, seat=seat.name)
        return fill(self.prompts[name], brief=brief, voting=self._voting, **budgets, **values)

    @property
    def _voting(self) -> Fenced:
        return fill(
            self.prompts["voting_options" if self.options else "voting_motion"], last=len(self.options)
        )


def reminder_prompt() -> str:
    """What a model is told when its reply could not be used."""
    return str(load("prompts/common")["reminder"])
