"""Which places get a weekly digest, and when."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import delete, update
from sqlmodel import col

from storage.locks import lock
from storage.reminders import RETRY
from storage.rows import DigestRow, now
from storage.transaction import Transaction


def get(db: Transaction, scope: str) -> DigestRow | None:
    return db.get(DigestRow, scope)


def switch_on(db: Transaction, digest: DigestRow) -> DigestRow:
    """One that is on already keeps its time."""
    lock(db.connection(), "digests")
    stored = get(db, digest.scope) or digest
    db.add(stored)
    return stored


def switch_off(db: Transaction, scope: str) -> bool:
    return db.exec(delete(DigestRow).where(col(DigestRow.scope) == scope)).rowcount > 0


def claim_due(db: Transaction, platforms: Collection[str]) -> list[DigestRow]:
    """Each is put off for a while, in case its sender dies."""
    due = update(DigestRow).where(col(DigestRow.due_at) <= now(), col(DigestRow.platform).in_(platforms))
    return list(db.scalars(due.values(due_at=now() + RETRY).returning(DigestRow)))


def set_listed(db: Transaction, digest: DigestRow, session_ids: Sequence[str]) -> None:
    _change(db, digest, listed=list(session_ids))


def move_on(db: Transaction, digest: DigestRow, due_at: datetime) -> None:
    _change(db, digest, listed=[], due_at=due_at, week=due_at.date().isoformat())


def _change(db: Transaction, digest: DigestRow, **values: object) -> None:
    db.exec(update(DigestRow).filter_by(scope=digest.scope, week=digest.week).values(**values))
