"""The posts that decisions' threads are owed, and when."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import delete, update
from sqlmodel import col, select

from storage.rows import DecisionRow, Occasion, ReminderRow, SessionRow, now
from storage.transaction import Transaction

RETRY = timedelta(minutes=2)


def drop(db: Transaction, /, **columns: str) -> bool:
    """Remove the reminders whose columns have these values, and say whether there were any."""
    return db.exec(delete(ReminderRow).filter_by(**columns)).rowcount > 0


def set_revisit(db: Transaction, reminder: ReminderRow) -> None:
    """It takes the place of the same person's earlier one."""
    drop(db, session_id=reminder.session_id, occasion=Occasion.REVISIT, person_id=reminder.person_id)
    db.add(reminder)


def cancel_revisit(db: Transaction, session_id: str, person_id: str) -> bool:
    """A person's own, or failing that one that is nobody's."""
    return any(
        drop(db, session_id=session_id, occasion=Occasion.REVISIT, person_id=whose)
        for whose in (person_id, "")
    )


def claim_due(db: Transaction, platforms: Collection[str]) -> list[ReminderRow]:
    """Each is put off for a while, in case its sender dies.

    An owner's waits for as long as its decision is superseded, since that can be undone.
    """
    ours = select(SessionRow.id).where(
        SessionRow.id == ReminderRow.session_id, col(SessionRow.platform).in_(platforms)
    )
    superseded = select(DecisionRow.number).where(
        DecisionRow.session_id == ReminderRow.session_id, DecisionRow.superseded_by != ""
    )
    waits = (col(ReminderRow.occasion) == Occasion.DUE) & superseded.exists()
    due = update(ReminderRow).where(col(ReminderRow.due_at) <= now(), ours.exists(), ~waits)
    return list(db.scalars(due.values(due_at=now() + RETRY).returning(ReminderRow)))
