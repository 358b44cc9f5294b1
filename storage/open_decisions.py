"""The decisions that wait for something: an outcome, an answer or their owner."""

from collections.abc import Collection, Sequence

from sqlalchemy import func, union
from sqlmodel import col, select

from storage import polls, search
from storage.rows import ADOPTED, DecisionRow, SessionRow
from storage.transaction import Transaction

_NO_OUTCOME = (col(DecisionRow.outcome) == "") & (col(DecisionRow.band) != "")
_WITH_ITS_OWNER = (
    (col(DecisionRow.outcome) == ADOPTED)
    & (col(DecisionRow.result) == "")
    & ((col(DecisionRow.owner_id) != "") | (col(DecisionRow.due_on) != ""))
)
_OPEN = (col(DecisionRow.superseded_by) == "") & (_NO_OUTCOME | _WITH_ITS_OWNER)


def page(
    db: Transaction, scopes: Collection[str] | None, person_id: str, offset: int, limit: int
) -> tuple[Sequence[DecisionRow], int]:
    """Some of them, and how many there are. Those with a date come first, by that date, and then the newest.

    With a `person_id`, only those that this person asked for or owns.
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
    query = select(SessionRow).where(col(SessionRow.closed) == False, polls.is_waiting())  # noqa: E712
    return db.exec(query.order_by(col(SessionRow.created_at))).all()
