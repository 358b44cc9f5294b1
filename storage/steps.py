"""The journal of a session. Running the session again skips whatever is written here."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import bindparam, delete, insert, update
from sqlmodel import col, select

from storage.errors import RunReplacedError
from storage.rows import SessionRow, Status, StepRow
from storage.transaction import Transaction

POSTS = "post/"
"""How the names of the steps for posts begin."""
DRAFT = "draft"
"""The step that holds what was typed, for as long as its session has no plan."""


@dataclass(frozen=True)
class Lease:
    """The right to write to a session, which lasts until its epoch is raised."""

    session_id: str
    epoch: int


# These run some fifty times a table, and building a statement costs several times more than running it.
_STEP = col(StepRow.session_id) == bindparam("session"), col(StepRow.name) == bindparam("step")
_UPDATE_IF_LEASED = update(SessionRow).where(
    col(SessionRow.id) == bindparam("session"),
    col(SessionRow.epoch) == bindparam("held"),
    col(SessionRow.status) != Status.FORGOTTEN,
)
_FIND = select(col(StepRow.body)).where(*_STEP)
_STATUS = select(col(SessionRow.status)).where(col(SessionRow.id) == bindparam("session"))
_AMEND = update(StepRow).where(*_STEP)
_INSERT = insert(StepRow)
_READ = select(col(StepRow.name), col(StepRow.body)).where(_STEP[0])


def read(db: Transaction, session_id: str) -> dict[str, dict[str, Any]]:
    return dict(db.connection().execute(_READ, {"session": session_id}).all())


def step(db: Transaction, session_id: str, name: str) -> dict[str, Any] | None:
    body: dict[str, Any] | None = db.connection().scalar(_FIND, {"session": session_id, "step": name})
    return body


def check_lease(db: Transaction, /, lease: Lease, **values: object) -> None:
    """Check the lease and set the session's columns, or raise `RunReplacedError`. It locks the session's row."""
    held = {"session": lease.session_id, "held": lease.epoch, "epoch": lease.epoch}
    if not db.connection().execute(_UPDATE_IF_LEASED, held | values).rowcount:
        raise RunReplacedError


def write(db: Transaction, lease: Lease, name: str, body: dict[str, Any]) -> None:
    check_lease(db, lease, stalls=0)
    if not amend(db, lease.session_id, name, body):
        db.connection().execute(_INSERT, {"session_id": lease.session_id, "name": name, "body": body})


def begin(db: Transaction, lease: Lease, name: str, body: dict[str, Any]) -> bool:
    """Write a step unless it exists, and return whether it was new.

    The session's lock makes this safe in a race.
    """
    check_lease(db, lease)
    if step(db, lease.session_id, name) is not None:
        return False
    db.connection().execute(_INSERT, {"session_id": lease.session_id, "name": name, "body": body})
    return True


def amend(db: Transaction, session_id: str, name: str, body: dict[str, Any]) -> bool:
    return db.connection().execute(_AMEND, {"session": session_id, "step": name, "body": body}).rowcount > 0


def receipt(db: Transaction, session_id: str, name: str, body: dict[str, Any]) -> bool:
    """Complete a step that was begun. False means that the session has been erased since."""
    amend(db, session_id, name, body)
    return db.connection().scalar(_STATUS, {"session": session_id}) != Status.FORGOTTEN


def note(db: Transaction, session_id: str, name: str) -> None:
    """Write a step with an empty body."""
    db.merge(StepRow(session_id=session_id, name=name, body={}))
    db.flush()


def mention_prefix(person_id: str) -> str:
    """A step with this prefix, followed by a post's name, records that the post mentions this person."""
    return f"naming/{person_id}/"


def sessions_with(db: Transaction, prefix: str) -> set[str]:
    return set(db.exec(select(StepRow.session_id).where(col(StepRow.name).startswith(prefix))))


def discard(db: Transaction, session_id: str, prefix: str = "") -> None:
    db.exec(
        delete(StepRow).where(col(StepRow.session_id) == session_id, col(StepRow.name).startswith(prefix))
    )
