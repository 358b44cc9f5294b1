"""Queries over many decisions: which are still open, and what became of the advice."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, false, func, union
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
    listing, counting = _page_statements(scopes is not None, bool(person_id))
    values = {"scopes": list(scopes or ()), "person": person_id, "offset": offset, "limit": limit}
    numbers = db.connection().scalars(listing, values).all()
    return search.load(db, numbers), db.connection().scalars(counting, values).one()


@cache
def _page_statements(in_scopes: bool, of_a_person: bool) -> tuple[Select[int], Select[int]]:
    query = select(DecisionRow.number, DecisionRow.due_on).where(_OPEN)
    if in_scopes:
        query = query.where(col(DecisionRow.scope).in_(bindparam("scopes")))
    # With an OR in place of the union, neither index would be used.
    theirs = (
        query.where(col(whose) == bindparam("person"))
        for whose in (DecisionRow.asker_id, DecisionRow.owner_id)
    )
    found = (union(*theirs) if of_a_person else query).subquery()
    order = found.c.due_on == "", found.c.due_on, found.c.number.desc()
    listing = select(found.c.number).order_by(*order).offset(bindparam("offset")).limit(bindparam("limit"))
    return listing, select(func.count()).select_from(found)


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
