"""The plan: everything that the card shows and ✅ agrees to. It is frozen, and stored, when the card is."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

from pydantic import AliasChoices, Field, ModelWrapValidatorHandler, model_validator

from bot.engine.agenda import Agenda
from bot.engine.evidence import Item
from bot.engine.follow_up import Asked
from bot.engine.formats import format_of
from bot.engine.order import Order
from bot.engine.rosters import Role
from bot.engine.verdict import TeamVote
from bot.evidence.answers import room_for_answers
from bot.evidence.gathered import Scan
from bot.evidence.pack import Skip, with_added
from bot.frozen import Frozen
from bot.ports.chat import Place
from bot.spending.catalog import Model
from storage import sessions
from storage.rows import PlanRow, SessionRow
from storage.transaction import Transaction

VERSION = 2


class Plan(Frozen):
    version: int = VERSION
    order: Order
    agenda: Agenda = Field(validation_alias=AliasChoices("agenda", "setup"), serialization_alias="setup")
    """It is stored under the key `setup`, which released databases hold."""
    models: dict[str, Model]
    composed: tuple[Role, ...] = ()
    """The roles that framing made up for `--table`."""
    likely: Decimal = Decimal(0)

    messages: int = 0
    read_until: datetime | None = None
    """A message that was sent later than this is not in the evidence."""
    speakers: tuple[str, ...] = ()
    """The ids of the people who wrote the messages, the latest first."""
    team: TeamVote | None = None
    """Set once the team has been asked, and its answers are among the evidence."""
    answers_seen: int = 0
    """How many changes the answers to the table that it reconvenes had had, when they were taken in."""
    files: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    """The ids of the items that the thread does not hold, which a reconvened table carries over."""
    skipped: tuple[Skip, ...] = ()
    masked: int = 0
    notices: tuple[str, ...] = ()

    # Evidence that models add after ✅, and before round one.
    scans: tuple[Scan, ...] = ()
    transcriber: str = ""
    searcher: str = ""

    precedent: str = ""
    precedent_item: str = ""
    """The id of the item that holds the precedent, once the asker has added it."""
    follow_up: Asked | None = None
    """Set if this is no table, but one question to a finished one. Then the agenda holds no evidence."""
    origin: Place | None = None
    """For a private table, the channel or thread that it was asked from."""
    follows: str = ""
    """The session that this one reconvenes."""
    nothing_new: bool = False
    """Whether it would read only what that one read. Then it never starts without ✅."""

    @model_validator(mode="wrap")
    @classmethod
    def _up_to_date(cls, stored: Any, read: ModelWrapValidatorHandler["Plan"]) -> "Plan":
        """A plan of version 1 gets today's prompts, since its own do not explain the fields of today's turns."""
        plan = read(stored)
        if plan.version >= VERSION:
            return plan
        return plan.but(version=VERSION).with_agenda(
            prompts=dict(format_of(plan.agenda).prompts),
            flags=plan.order.model_extra or {},
            left_out=stored.get("left_out", {}),
        )

    @property
    def providers(self) -> list[str]:
        return list(dict.fromkeys(model.provider for model in self.models.values()))

    @property
    def bounded(self) -> bool:
        """Whether every model's bill can be capped, so that the ceiling is a promise."""
        return all(model.bounded for model in self.models.values())

    @property
    def asks_first(self) -> bool:
        """Whether the team has yet to be asked."""
        return bool(self.order.ask_team) and self.team is None

    @property
    def room_for_answers(self) -> int:
        return room_for_answers(min(self.models[seat.model].context for seat in self.agenda.everyone))

    def asked_in(self, row: SessionRow) -> Place:
        """The place whose rules say which providers may see the evidence."""
        return self.origin or place_of(row)

    def new_since(self, earlier: "Plan") -> list[Item]:
        """The items of its evidence that an earlier table did not read."""
        seen = {item.text for item in earlier.agenda.evidence}
        return [item for item in self.agenda.evidence if item.text not in seen]

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)

    def row(self, session_id: str) -> PlanRow:
        cites = self.precedent if self.precedent_item else ""
        return PlanRow(session_id=session_id, body=self.stored(), cites=cites)

    def with_motion(self, motion: str, options: Sequence[str]) -> "Plan":
        """Where seats vote on a motion that is not the question as typed, the asker's words become evidence."""
        question, evidence = self.order.question, self.agenda.evidence
        reworded = question not in ("", motion) and format_of(self.agenda).framed
        if reworded and not any(item.is_question for item in evidence):
            asked = Item(source="the asker's own words", spot="the asker", text=question, is_question=True)
            evidence = with_added(evidence, [asked])
        return self.with_agenda(
            question=question or motion, motion=motion, options=tuple(options), evidence=evidence
        )

    def with_agenda(self, **changes: Any) -> "Plan":
        return self.but(agenda=self.agenda.but(**changes))


def place_of(row: SessionRow) -> Place:
    """Where a session was asked for, which is where its card is."""
    return Place(row.platform, row.workspace, row.channel, row.thread, row.private)


def load_plan(db: Transaction, session_id: str) -> tuple[SessionRow, Plan]:
    """A session that has had a card and has not been erased, with its plan."""
    row, body = sessions.load(db, session_id)
    return row, Plan.model_validate(body)
