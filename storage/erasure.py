"""Taking words out of the database: on request, and when raw evidence has been kept long enough."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Text, cast, delete, update
from sqlmodel import col, select

from storage import archive, outcomes, polls, reminders, search, sessions, steps
from storage.rows import (
    DecisionRow,
    FollowUpRow,
    OutcomeRow,
    PlanRow,
    ReminderRow,
    SessionRow,
    Status,
    StepRow,
    now,
)
from storage.transaction import Transaction


@dataclass(frozen=True)
class Searched:
    session_id: str
    mentions: bool
    lacks_ids: bool


def matching(db: Transaction, /, **columns: str) -> Sequence[str]:
    """The ids of the sessions, not yet erased, whose columns have these values."""
    query = select(SessionRow.id).where(SessionRow.status != Status.FORGOTTEN).filter_by(**columns)
    return db.exec(query).all()


def erase(db: Transaction, session_ids: Sequence[str]) -> None:
    """Remove the sessions' text. Their amounts stay, so that erasing cannot reset a cap.

    The ids of their posts stay too, until `drop_posts`.
    """
    for session_id in session_ids:
        if decision := archive.get(db, session_id):
            search.remove(db, decision)
            outcomes.leave_line(db, decision)
            db.delete(decision)
        is_post = col(StepRow.name).startswith(steps.POSTS)
        db.exec(delete(StepRow).where(col(StepRow.session_id) == session_id, ~is_post))
        polls.discard(db, session_id)
        for table in (PlanRow, OutcomeRow, ReminderRow, FollowUpRow):
            db.exec(delete(table).where(col(table.session_id) == session_id))
        forgotten = {"status": Status.FORGOTTEN, "closed": True, "card_id": "", "epoch": SessionRow.epoch + 1}
        sessions.change(db, session_id, **forgotten)


def drop_posts(db: Transaction, session_id: str) -> None:
    steps.discard(db, session_id, steps.POSTS)


def anonymise(db: Transaction, person: str) -> set[str]:
    """Take a person off the ledger, the reminders and the outcomes. Returns those outcomes' sessions."""
    db.exec(update(SessionRow).where(col(SessionRow.asker_id) == person).values(asker_id="", asker_name=""))
    reminders.drop(db, person_id=person)
    return outcomes.anonymise(db, person)


def mentioning(db: Transaction, person: str, after: str, limit: int) -> list[Searched]:
    """The next tables in the order of their ids, and whether each one's plan or verdict holds a person's id."""
    query = (
        select(PlanRow.session_id, cast(PlanRow.body, Text), cast(DecisionRow.verdict, Text))
        .outerjoin(DecisionRow, col(DecisionRow.session_id) == PlanRow.session_id)
        .where(PlanRow.session_id > after)
    )
    found, wanted = [], json.dumps(person)
    for session_id, plan, verdict in db.exec(query.order_by(col(PlanRow.session_id)).limit(limit)):
        body = json.loads(plan)
        lacks_ids = bool(body.get("messages")) and not body.get("speakers")
        found.append(Searched(session_id, wanted in plan or wanted in (verdict or ""), lacks_ids))
    return found


def drop_pictures(db: Transaction, session_id: str) -> None:
    """They cannot be masked, so they are kept only while a table may still have them transcribed."""
    if (stored := db.get(PlanRow, session_id)) and stored.body.get("scans"):
        stored.body = stored.body | {"scans": []}


def stale_plans(db: Transaction, before: datetime, limit: int) -> Sequence[PlanRow]:
    """Plans whose raw evidence is older than `before`. A table keeps its own while it may be in session."""
    idle = col(SessionRow.closed) | (col(SessionRow.expires_at) < min(before, now() - timedelta(days=1)))
    query = select(PlanRow).join(SessionRow).where(col(PlanRow.raw_since) < before, idle)
    return db.exec(query.limit(limit)).all()


def showing_as_precedent(db: Transaction, row: SessionRow) -> set[str]:
    """The sessions that have this one's verdict among their evidence, or on a card that waits for ✅."""
    citing = db.exec(select(PlanRow.session_id).where(PlanRow.cites == row.id))
    waiting = select(SessionRow.id).filter_by(closed=False, status=Status.PLANNED, channel=row.channel)
    offered = col(PlanRow.session_id).in_(waiting), col(PlanRow.body)["precedent"].as_string() == row.id
    return {*citing, *db.exec(select(PlanRow.session_id).where(*offered))}


def later_in_thread(db: Transaction, row: SessionRow, thread: str) -> Sequence[str]:
    """The sessions that can have reconvened this one, which sat in `thread`."""
    here = {"platform": row.platform, "workspace": row.workspace, "channel": row.channel, "thread": thread}
    return db.exec(
        select(SessionRow.id).filter_by(**here).where(SessionRow.created_at > row.created_at)
    ).all()


def keep_track_of(db: Transaction, session_id: str) -> None:
    """Raw words are being added to a session. If retention has been through it already, it must come again."""
    passed = col(PlanRow.session_id) == session_id, col(PlanRow.raw_since).is_(None)
    db.exec(update(PlanRow).where(*passed).values(raw_since=now()))
