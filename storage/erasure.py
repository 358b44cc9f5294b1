"""Taking words out of the database: on request, and when raw evidence has been kept long enough."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import delete, update
from sqlmodel import col, select

from storage import archive, polls, search, sessions, steps
from storage.rows import DecisionRow, OutcomeRow, PlanRow, ReminderRow, SessionRow, Status, now
from storage.transaction import Transaction


def matching(db: Transaction, /, **columns: str) -> Sequence[str]:
    """The ids of the sessions, not yet erased, whose columns have these values."""
    query = select(SessionRow.id).where(SessionRow.status != Status.FORGOTTEN).filter_by(**columns)
    return db.exec(query).all()


def erase(db: Transaction, session_ids: Sequence[str]) -> None:
    """Remove the sessions' text. Their amounts stay, so that erasing cannot reset a cap."""
    for session_id in session_ids:
        if decision := archive.get(db, session_id):
            search.remove(db, decision)
            before = col(DecisionRow.scope) == decision.scope, col(DecisionRow.superseded_by) == session_id
            db.exec(update(DecisionRow).where(*before).values(superseded_by=decision.superseded_by))
            db.delete(decision)
        steps.discard(db, session_id)
        polls.discard(db, session_id)
        for table in (PlanRow, OutcomeRow, ReminderRow):
            db.exec(delete(table).where(col(table.session_id) == session_id))
        forgotten = {"status": Status.FORGOTTEN, "closed": True, "card_id": "", "epoch": SessionRow.epoch + 1}
        sessions.change(db, session_id, **forgotten)
    db.flush()
    search.scrub(db)


def anonymise(db: Transaction, person: str) -> None:
    """Take a person's id, name and notes off the ledger and off the outcomes that they recorded."""
    db.exec(update(SessionRow).where(col(SessionRow.asker_id) == person).values(asker_id="", asker_name=""))
    for outcome in db.exec(select(OutcomeRow).where(OutcomeRow.by_id == person)).all():
        decision = archive.get(db, outcome.session_id)
        if decision and decision.outcome_note == outcome.note:
            archive.set_outcome(db, decision, decision.outcome, "")
        outcome.by_id = outcome.by_name = outcome.note = ""


def stale_plans(db: Transaction, before: datetime, limit: int) -> Sequence[PlanRow]:
    """Plans whose raw evidence is older than `before`. A table keeps its own while it may be in session."""
    idle = col(SessionRow.closed) | (col(SessionRow.expires_at) < min(before, now() - timedelta(days=1)))
    query = select(PlanRow).join(SessionRow).where(col(PlanRow.raw_since) < before, idle)
    return db.exec(query.limit(limit)).all()


def plans_citing(db: Transaction, session_id: str) -> Sequence[PlanRow]:
    return db.exec(select(PlanRow).where(PlanRow.cites == session_id)).all()


def keep_track_of(db: Transaction, session_id: str) -> None:
    """Raw words are being added to a session. If retention has been through it already, it must come again."""
    passed = col(PlanRow.session_id) == session_id, col(PlanRow.raw_since).is_(None)
    db.exec(update(PlanRow).where(*passed).values(raw_since=now()))
