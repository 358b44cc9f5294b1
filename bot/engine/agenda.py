"""The agenda: all the input to a format, apart from the models' replies."""

from typing import Any

from pydantic import Field

from bot.engine.evidence import Item
from bot.engine.fence import Fenced, fence, fill, stack
from bot.frozen import Frozen

CROWD = 9  # At a table with at least this many seats, they speak in parallel and briefly.


class Seat(Frozen):
    """A participant: a name, a model and a brief. `small` marks a model too weak for its advice to count.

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
    open_ended: bool = False
    """Whether the question asks for an explanation, an audit or a review, and so for a whole answer."""
    seats: tuple[Seat, ...]
    chair: Seat
    judges: tuple[Seat, ...] = ()
    supervisor: Seat | None = None
    specialist: str = ""
    left_out: dict[str, str] = Field(default_factory=dict)
    """Seats whose model is not available, and that model."""
    evidence: tuple[Item, ...] = ()
    prompts: dict[str, str]
    """The prompt templates, by name. They are not stored with the plan, and always come from the running code."""
    seed: int
    """The seed for every shuffle, so that a resumed table shuffles the same way."""
    quick: bool = False
    depth: bool = False
    flags: dict[str, Any] = Field(default_factory=dict)
    """The format's own flags, by their fields."""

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
        """The evidence and the question. Where the asker's words are among the evidence, the motion is the question."""
        items = stack(item.fenced() for item in self.evidence) or self.prompts["no_evidence"]
        if self.motion == self.question or any(item.origin.kind == "question" for item in self.evidence):
            return stack([fence("evidence", items), fence("question", self.motion)])
        return stack(
            [fence("evidence", items), fence("question", self.question), fence("motion", self.motion)]
        )

    def how_to_vote(self) -> Fenced:
        return fill(
            self.prompts["voting_options" if self.options else "voting_motion"], last=len(self.options)
        )

    def fenced_options(self, start: int = 0) -> Fenced:
        """Return the options, rotated to begin at `start`.

        Models favour the first option, so each seat has its own start.
        """
        options = [
            fill(self.prompts["option"], number=n, words=" ".join(text.split()))
            for n, text in enumerate(self.options, 1)
        ]
        start %= len(options) or 1
        return stack([*options[start:], *options[:start]])

    def length(self, seat: Seat) -> float:
        """How long this seat's turns are asked to be, as a multiple of the usual."""
        if seat == self.chair:
            return 1.6 if self.depth else 1
        if self.crowded:
            return 0.4
        if self.depth:
            return 3
        return 2 if self.open_ended else 1

    def cap(self, seat: Seat) -> int:
        """The output cap in tokens. Hosted models reason inside it, which takes most of it."""
        if seat.small:
            return 700
        if seat == self.chair and self.open_ended:
            return 6000
        if seat == self.chair:
            return 5000 if self.depth else 4000
        if self.crowded:
            return 1500
        return 3500 if self.depth or self.open_ended else 2500

    def prompt(self, seat: Seat, name: str, **values: object) -> Fenced:
        """All that follows the shared prefix in a seat's call: the options, and then its task."""
        return stack([self.fenced_options(self.everyone.index(seat)), self.task(seat, name, **values)])

    def task(self, seat: Seat, name: str, **values: object) -> Fenced:
        """A template filled in for a seat. In it, `$w20` is a budget of 20 words at the usual length."""
        budgets = {f"w{n}": max(8, round(n * self.length(seat))) for n in range(10, 65, 5)}
        brief = fence("brief", seat.brief, seat=seat.name)
        return fill(self.prompts[name], brief=brief, **self.instructions(), **budgets, **values)

    def instructions(self) -> dict[str, Fenced]:
        """Return the instructions that many prompts share, by their placeholder names in the templates."""
        length = "full" if self.open_ended else "short"
        asking = fill(self.prompts["asking"])
        return {
            "gaps": fill(self.prompts["gaps"], asking=asking),
            "asking": asking,
            "seat_answer": fill(self.prompts[f"seat_answer_{length}"]),
            "chair_answer": fill(self.prompts[f"chair_answer_{length}"]),
        }
