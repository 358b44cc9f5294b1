"""Keeping what one person was shown, for the buttons under it. See `PrivateAnswerRow`."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from sqlmodel import col, delete, select

from bot.durable.caller import CALLS
from bot.durable.drafts import cancel
from bot.engine.evidence import Item
from bot.errors import RoundtableError
from bot.evidence import origins
from bot.frozen import Frozen
from storage import steps
from storage.rows import OriginRow, PrivateAnswerRow, SessionRow
from storage.transaction import Transaction


def begin(db: Transaction, session: SessionRow, read: Sequence[Item] = ()) -> None:
    """Mark a draft as one that posts nothing, and note whose words a model is about to read for it."""
    steps.check_lease(db, steps.Lease(session.id, session.epoch))
    db.merge(PrivateAnswerRow(session_id=session.id))
    for key in origins.keys_in([item.model_dump(include={"origin"}) for item in read]):
        db.merge(OriginRow(key=key, session_id=session.id))


def finish(db: Transaction, session: SessionRow, answer: Frozen) -> None:
    """Store the answer and close its session. This raises if any of its words were erased meanwhile."""
    steps.check_lease(db, steps.Lease(session.id, session.epoch))
    db.merge(PrivateAnswerRow(session_id=session.id, body=answer.model_dump(mode="json")))
    steps.discard(db, session.id, CALLS)
    cancel(db, session.id)


def discard(db: Transaction, session_id: str, kept_origins: Collection[str]) -> None:
    """Drop a draft that has become a decision. Its session then holds only the words that the decision quotes."""
    db.exec(delete(PrivateAnswerRow).filter_by(session_id=session_id))
    db.exec(delete(OriginRow).filter_by(session_id=session_id).where(col(OriginRow.key).not_in(kept_origins)))


def was_written_from(db: Transaction, session_id: str, origin_key: str) -> bool:
    return exists(db, session_id) and db.get(OriginRow, (origin_key, session_id)) is not None


def exists(db: Transaction, session_id: str) -> bool:
    return db.get(PrivateAnswerRow, session_id) is not None


def load(db: Transaction, session_id: str, person_id: str) -> tuple[SessionRow, dict[str, Any]]:
    """Return an answer that this person was given, and its session."""
    stored, session = db.get(PrivateAnswerRow, session_id), db.get(SessionRow, session_id)
    if not (stored and stored.body and session and session.asker_id == person_id):
        raise RoundtableError("That answer is no longer kept. Send the command again.")
    return session, stored.body


def expire(db: Transaction, before: datetime, limit: int) -> int:
    """Empty a batch of old answers, and return how many. A row stays, so that a shared post can still be erased."""
    old = db.exec(
        select(PrivateAnswerRow).where(col(PrivateAnswerRow.kept_since) < before).limit(limit)
    ).all()
    for stored in old:
        stored.body, stored.kept_since = {}, None
        steps.discard(db, stored.session_id, CALLS)
    return len(old)
