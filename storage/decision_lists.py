"""Queries over many decisions: which are still open, and what became of the advice."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Select, false, func, union
from sqlmodel import col, select

from storage import polls, search
from storage.rows import ADOPTED, DecisionRow, SessionRow
from storage.transaction import Transaction

_NO_OUTCOME = (col(DecisionRow.outcome) == "") & (col(DecisionRow.band) != "") & ~col(DecisionRow.unattended)
_AWAITS_RESULT = (
    (col(DecisionRow.outcome) == ADOPTED)
    & (col(DecisionRow.result) == "")
    & ((col(DecisionRow.owner_id) != "") | (col(DecisionRow.due_on) != ""))
)
_OPEN = (col(DecisionRow.superseded_by) == "") & (_NO_OUTCOME | _AWAITS_RESULT)
_ASKING = (
    select(SessionRow)
    .where(col(SessionRow.closed) == false(), polls.is_waiting())
    .order_by(col(SessionRow.created_at))
)


def page(
    db: Transaction, scopes: Collection[str] | None, person_id: str, offset: int, limit: int
) -> tuple[Sequence[DecisionRow], int]:
    """Return one page of the open decisions, and how many there are in all.

    Decisions with a due date come first, by that date, and then the newest. With a `person_id`, only the
    decisions that this person asked for or owns are included.
    """
    query = select(DecisionRow.number, DecisionRow.due_on).where(_OPEN)
    if scopes is not None:
        query = query.where(col(DecisionRow.scope).in_(scopes))
    # With an OR in place of the union, neither index would be used.
    theirs = (query.where(whose == person_id) for whose in (DecisionRow.asker_id, DecisionRow.owner_id))
    found = (union(*theirs) if person_id else query).subquery()
    order = found.c.due_on == "", found.c.due_on, found.c.number.desc()
    numbers = db.exec(select(found.c.number).order_by(*order).offset(offset).limit(limit)).all()
    return search.load(db, numbers), db.exec(select(func.count()).select_from(found)).one()


def asking_the_team(db: Transaction) -> Sequence[SessionRow]:
    """The tables that have yet to sit, because they wait for their team's answers."""
    return db.exec(_ASKING).all()


class VerdictCount(NamedTuple):
    """How many verdicts have these values in their columns."""

    band: str
    team_vote: str
    outcome: str
    result: str
    verdicts: int


def counts(db: Transaction, scopes: Collection[str] | None) -> list[VerdictCount]:
    """Count the verdicts for the track record. Advice that was superseded before it had an outcome is left out."""
    groups = [col(getattr(DecisionRow, name)) for name in VerdictCount._fields[:-1]]
    answerable = (col(DecisionRow.superseded_by) == "") | (col(DecisionRow.outcome) != "")
    query: Select[*tuple[Any, ...]] = (
        Select(*groups, func.count()).where(col(DecisionRow.band) != "", answerable).group_by(*groups)
    )
    if scopes is not None:
        query = query.where(col(DecisionRow.scope).in_(scopes))
    return list(map(VerdictCount._make, db.connection().execute(query)))
