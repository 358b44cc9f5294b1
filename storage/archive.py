"""Decisions, and the lines that reconvening makes of them."""

from collections.abc import Collection, Sequence

from sqlalchemy import text, update
from sqlalchemy.orm import defer
from sqlmodel import col, select

from storage import search
from storage.rows import DecisionRow, SessionRow
from storage.transaction import Transaction

# Each scope is one step in the index, where DISTINCT would read all of it.
_SCOPES = text(
    "WITH RECURSIVE found (scope) AS (SELECT min(scope) FROM decisions UNION ALL"
    " SELECT (SELECT min(scope) FROM decisions WHERE scope > found.scope) FROM found WHERE scope IS NOT NULL)"
    " SELECT scope FROM found WHERE scope IS NOT NULL"
)


def add(db: Transaction, decision: DecisionRow) -> None:
    db.add(decision)
    db.flush()
    search.index(db, decision)


def get(db: Transaction, session_id: str) -> DecisionRow | None:
    return db.exec(select(DecisionRow).where(DecisionRow.session_id == session_id)).first()


def before(db: Transaction, session_id: str) -> list[DecisionRow]:
    """The decisions that come before this one in its line, oldest first."""
    found: list[DecisionRow] = []
    while earlier := db.exec(select(DecisionRow).where(DecisionRow.reconvened_as == session_id)).first():
        found.insert(0, earlier)
        session_id = earlier.session_id
    return found


def after(db: Transaction, decision: DecisionRow) -> list[DecisionRow]:
    """The decisions that come after this one in its line, oldest first."""
    found = [decision]
    while found[-1].reconvened_as and (later := get(db, found[-1].reconvened_as)):
        found.append(later)
    return found[1:]


def line(db: Transaction, session_id: str) -> list[DecisionRow]:
    """A decision with all that it reconvened and all that reconvened it, oldest first."""
    decision = get(db, session_id)
    return [*before(db, session_id), decision, *after(db, decision)] if decision else []


def scopes(db: Transaction) -> Sequence[str]:
    """Every scope that has a decision."""
    return db.connection().scalars(_SCOPES).all()


def newest_in(db: Transaction, scope: str, thread: str) -> str:
    """A table sat in a thread if it was asked there, or if the thread is the one under its card."""
    here = (col(SessionRow.thread) == thread) | (col(SessionRow.card_id) == thread)
    query = select(DecisionRow.session_id).join(SessionRow).where(DecisionRow.scope == scope, here)
    return db.exec(query.order_by(col(DecisionRow.number).desc()).limit(1)).first() or ""


def listing(db: Transaction, scope: str | None, channel: str) -> Sequence[str]:
    """The ids of decisions, oldest first: all of them, or those of a scope or a channel."""
    query = select(DecisionRow.session_id).join(SessionRow).order_by(col(DecisionRow.number))
    query = query if scope is None else query.where(DecisionRow.scope == scope)
    return db.exec(query.where(SessionRow.channel == channel) if channel else query).all()


def summaries(db: Transaction, session_ids: Sequence[str]) -> Sequence[DecisionRow]:
    """These decisions, oldest first, without the whole `verdict`, which is nearly all of a row's size."""
    query = select(DecisionRow).where(col(DecisionRow.session_id).in_(session_ids))
    light = query.options(defer(DecisionRow.verdict, raiseload=True))  # type: ignore[arg-type]
    return db.exec(light.order_by(col(DecisionRow.number))).all()


def amend(db: Transaction, /, session_id: str, **values: str) -> None:
    """Set columns that are not searched."""
    db.exec(update(DecisionRow).where(col(DecisionRow.session_id) == session_id).values(**values))


def asked_in(db: Transaction, person_id: str, among: Collection[str]) -> Sequence[str]:
    """Those of some scopes in which a person asked for a decision."""
    theirs = col(DecisionRow.asker_id) == person_id, col(DecisionRow.scope).in_(among)
    return db.exec(select(DecisionRow.scope).where(*theirs).distinct()).all()
