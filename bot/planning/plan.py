"""The plan: everything that the card shows and ✅ agrees to. It is frozen, and stored, when the card is."""

from decimal import Decimal
from typing import Any

from pydantic import AliasChoices, Field

from bot.engine.agenda import Agenda
from bot.engine.order import Order
from bot.engine.rosters import Role
from bot.evidence.gather import Scan
from bot.evidence.pack import Skip
from bot.frozen import Frozen
from bot.ports.chat import Place
from bot.spending.catalog import Model
from storage import sessions
from storage.rows import PlanRow, SessionRow
from storage.transaction import Transaction


class Plan(Frozen):
    version: int = 1
    order: Order
    agenda: Agenda = Field(validation_alias=AliasChoices("agenda", "setup"), serialization_alias="setup")
    """It is stored under the key `setup`, which released databases hold."""
    models: dict[str, Model]
    left_out: dict[str, str] = Field(default_factory=dict)
    """Seats whose model is not available, and that model."""
    composed: tuple[Role, ...] = ()
    """The roles that framing made up for `--table`."""
    likely: Decimal = Decimal(0)

    messages: int = 0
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
    follows: str = ""
    """The session that this one reconvenes."""

    @property
    def providers(self) -> list[str]:
        return list(dict.fromkeys(model.provider for model in self.models.values()))

    @property
    def bounded(self) -> bool:
        """Whether every model's bill can be capped, so that the ceiling is a promise."""
        return all(model.bounded for model in self.models.values())

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)

    def row(self, session_id: str) -> PlanRow:
        cites = self.precedent if self.precedent_item else ""
        return PlanRow(session_id=session_id, body=self.stored(), cites=cites)

    def without_precedent(self) -> "Plan":
        return self.with_agenda(
            evidence=tuple(each for each in self.agenda.evidence if each.id != self.precedent_item)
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
