"""Decisions, what became of them, and when to look at them again."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from sqlalchemy import delete, update
from sqlalchemy.orm import defer
from sqlmodel import col, select

from storage import search
from storage.rows import DecisionRow, OutcomeRow, ReminderRow, SessionRow
from storage.transaction import Transaction


def add(db: Transaction, decision: DecisionRow) -> None:
    db.add(decision)
    db.flush()
    search.index(db, decision)


def get(db: Transaction, session_id: str) -> DecisionRow | None:
    return db.exec(select(DecisionRow).where(DecisionRow.session_id == session_id)).first()


def newest(db: Transaction, session_id: str) -> str:
    """The last in the line of decisions that have superseded this one."""
    while (decision := get(db, session_id)) and decision.superseded_by:
        session_id = decision.superseded_by
    return session_id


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


def record_outcome(db: Transaction, outcome: OutcomeRow) -> None:
    if decision := get(db, outcome.session_id):
        db.add(outcome)
        set_outcome(db, decision, outcome.outcome, outcome.note)


def set_outcome(db: Transaction, decision: DecisionRow, outcome: str, note: str) -> None:
    search.remove(db, decision)
    decision.outcome, decision.outcome_note = outcome, note
    db.flush()
    search.index(db, decision)


def outcomes(db: Transaction, session_id: str) -> Sequence[OutcomeRow]:
    query = select(OutcomeRow).where(OutcomeRow.session_id == session_id)
    return db.exec(query.order_by(col(OutcomeRow.number))).all()


def set_reminder(db: Transaction, reminder: ReminderRow) -> None:
    db.merge(reminder)


def drop_reminder(db: Transaction, session_id: str, key: str | None = None) -> bool:
    """Remove a session's reminder; with `key`, only if it has not been set anew."""
    same = [col(ReminderRow.key) == key] if key else []
    return db.exec(delete(ReminderRow).where(col(ReminderRow.session_id) == session_id, *same)).rowcount > 0


def claim_reminders(
    db: Transaction, platforms: Collection[str], moment: datetime, retry: timedelta
) -> list[tuple[str, str]]:
    """The session and key of each due reminder. It is put off by `retry`, in case its sender dies."""
    ours = select(SessionRow.id).where(
        SessionRow.id == ReminderRow.session_id, col(SessionRow.platform).in_(platforms)
    )
    due = update(ReminderRow).where(col(ReminderRow.due_at) <= moment, ours.exists())
    claimed = due.values(due_at=moment + retry).returning(col(ReminderRow.session_id), col(ReminderRow.key))
    return [(session_id, key) for session_id, key in db.connection().execute(claimed)]
