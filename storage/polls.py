"""Questions for the team, and the answers.

Answering and closing each begin with a conditional UPDATE of the poll's row. So an answer that races the close
is either stored before the answers are read, or refused.
"""

import hmac
import secrets
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from enum import Enum, auto

from sqlalchemy import BindParameter, ColumnElement, bindparam, delete, exists, func, or_, true, update
from sqlmodel import col, select

from storage import erasure_jobs
from storage.rows import AnswerRow, PollRow, SessionRow, Status, Timing, now
from storage.transaction import Transaction

MOST_PEOPLE = 200
# How long to wait after an answer: once everyone who was told has answered, and while some have not.
LAST_CALL, WAIT_FOR_OTHERS = timedelta(minutes=2), timedelta(minutes=10)

# These run often, so they are built once.
_STALE = (
    select(PollRow)
    .join(SessionRow)
    .where(col(PollRow.stale) == true(), col(SessionRow.platform).in_(bindparam("platforms")))
)


class AnswerStatus(Enum):
    STORED = auto()
    CLOSED = auto()
    FULL = auto()


def get(db: Transaction, session_id: str, timing: str) -> PollRow | None:
    return db.get(PollRow, (session_id, timing), populate_existing=True)


def exist(db: Transaction, session_id: str) -> bool:
    return any(get(db, session_id, timing) for timing in Timing)


def open_(
    db: Transaction,
    session_id: str,
    timing: Timing,
    questions: Sequence[str],
    closes_at: datetime | None = None,
) -> PollRow:
    poll = get(db, session_id, timing) or PollRow(
        session_id=session_id,
        timing=timing,
        questions=list(questions),
        salt=secrets.token_hex(),
        closes_at=closes_at,
    )
    db.add(poll)
    db.flush()
    return poll


def answers(db: Transaction, session_id: str, timing: str) -> Sequence[AnswerRow]:
    """Return a poll's answers in the order of their keys, which reveals nothing about who answered when."""
    return db.exec(select(AnswerRow).where(*_of(AnswerRow, session_id, timing)).order_by(AnswerRow.key)).all()


def count(db: Transaction, session_id: str, timing: str) -> int:
    return db.exec(select(func.count()).where(*_of(AnswerRow, session_id, timing))).one()


def answer_of(db: Transaction, poll: PollRow, person: str) -> AnswerRow | None:
    return db.get(AnswerRow, (poll.session_id, poll.timing, _key(poll, person)))


def take(db: Transaction, person: str, answer: AnswerRow, told: Collection[str] = ()) -> AnswerStatus:
    """Store a person's answer in place of their earlier one. An empty answer only withdraws the earlier one.

    `told` are the ids of the people who were told of the questions.
    """
    in_time = or_(col(PollRow.closes_at).is_(None), col(PollRow.closes_at) > now())
    if not _change(db, answer.session_id, answer.timing, in_time, changes=PollRow.changes + 1, stale=True):
        return AnswerStatus.CLOSED
    poll = db.get_one(PollRow, (answer.session_id, answer.timing))
    answer.key = _key(poll, person)
    if earlier := answer_of(db, poll, person):
        db.delete(earlier)
        db.flush()
    if answer.facts or answer.side or answer.reason:
        if count(db, poll.session_id, poll.timing) >= MOST_PEOPLE:
            return AnswerStatus.FULL
        db.add(answer)
    answered = set(db.exec(select(AnswerRow.key).where(*_of(AnswerRow, poll.session_id, poll.timing))))
    all_in = all(_key(poll, each) in answered for each in told)
    if poll.timing == Timing.AFTER:  # A card that waits with an answer since changed is replaced at once.
        poll.card_due_at = now() + (timedelta(0) if earlier else LAST_CALL if all_in else WAIT_FOR_OTHERS)
    elif told and all_in and poll.closes_at:
        poll.closes_at = min(poll.closes_at, now() + LAST_CALL)
    return AnswerStatus.STORED


def due_for_a_card(db: Transaction, platforms: Collection[str]) -> Sequence[PollRow]:
    due = col(PollRow.card_due_at) <= now(), ~col(PollRow.closed), col(SessionRow.platform).in_(platforms)
    return db.exec(select(PollRow).join(SessionRow).where(*due)).all()


def move_card(db: Transaction, session_id: str, due_at: datetime | None, to: datetime | None) -> bool:
    """Change when a card is due. Return False if an answer or another server has changed that already."""
    return _change(db, session_id, Timing.AFTER, col(PollRow.card_due_at) == due_at, card_due_at=to)


def mark_announced(db: Transaction, session_id: str) -> None:
    _change(db, session_id, Timing.BEFORE, announced=True)


def end_now(db: Transaction, session_id: str) -> bool:
    """Move a poll's deadline to now. Return False if the deadline has passed already."""
    return _change(db, session_id, Timing.BEFORE, col(PollRow.closes_at) > now(), closes_at=now())


def close(db: Transaction, session_id: str, timing: Timing) -> None:
    if _change(db, session_id, timing, closed=True, salt="", stale=True):
        erasure_jobs.purge_soon(db)  # Any copy of the salt would tell who gave each nameless answer.


def is_waiting() -> ColumnElement[bool]:
    """Return an SQL condition that matches the sessions that are waiting for the team's answers."""
    when_run: BindParameter[datetime] = bindparam("now", callable_=now, unique=True)
    open_now = ~col(PollRow.closed), col(PollRow.announced), col(PollRow.closes_at) > when_run
    return (col(SessionRow.status) == Status.RUNNING) & exists().where(
        col(PollRow.session_id) == SessionRow.id, *open_now
    )


def stale(db: Transaction, platforms: Collection[str]) -> Sequence[PollRow]:
    return db.exec(_STALE, params={"platforms": list(platforms)}).all()


def mark_stale(db: Transaction, session_id: str) -> None:
    db.exec(update(PollRow).where(col(PollRow.session_id) == session_id).values(stale=True))


def mark_drawn(db: Transaction, drawn: PollRow) -> None:
    """Record that a poll's post shows the state in `drawn`. The poll stays stale if it has changed since then."""
    moved_on = (col(PollRow.changes) != drawn.changes) | (col(PollRow.closed) != drawn.closed)
    db.exec(update(PollRow).where(*_of(PollRow, drawn.session_id, drawn.timing)).values(stale=moved_on))


def discard(db: Transaction, session_id: str) -> None:
    for table in (AnswerRow, PollRow):
        db.exec(delete(table).where(col(table.session_id) == session_id))


def discard_by(db: Transaction, person: str) -> set[str]:
    """Delete a person's answers, and return their sessions' ids.

    A nameless answer is found only while its poll is open.
    """
    keys = [_key(poll, person) for poll in db.exec(select(PollRow).where(~col(PollRow.closed)))]
    theirs = (col(AnswerRow.author_id) == person) | col(AnswerRow.key).in_(keys)
    removal = delete(AnswerRow).where(theirs).returning(col(AnswerRow.session_id))
    session_ids = set(db.connection().scalars(removal))
    for session_id in session_ids:
        mark_stale(db, session_id)
    return session_ids


def _key(poll: PollRow, person: str) -> str:
    return hmac.new(poll.salt.encode(), person.encode(), "sha256").hexdigest()


def _change(
    db: Transaction, session_id: str, timing: str, *conditions: ColumnElement[bool], **values: object
) -> bool:
    """Set columns of a poll that is still open, if the conditions hold, and say whether they did."""
    statement = update(PollRow).where(*_of(PollRow, session_id, timing), ~col(PollRow.closed), *conditions)
    return db.connection().execute(statement.values(**values)).rowcount == 1


def _of(table: type[PollRow | AnswerRow], session_id: str, timing: str) -> tuple[ColumnElement[bool], ...]:
    return col(table.session_id) == session_id, col(table.timing) == timing
