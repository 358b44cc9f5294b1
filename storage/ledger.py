"""Money. Every call is reserved at its worst case before it is made, and settled afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Literal

from sqlalchemy import bindparam, case, func, insert, or_, update
from sqlmodel import col, select

from storage import steps
from storage.rows import CallRow, Dollars, SessionRow, Status
from storage.steps import Lease
from storage.transaction import Transaction

Grouping = Literal["day", "person", "channel", "model"]


# These statements run often, so they are built once.
_AMOUNT, _KEPT_BACK = bindparam("amount", type_=Dollars), bindparam("kept_back", type_=Dollars)
_SPEND = (
    update(SessionRow)
    .where(col(SessionRow.id) == bindparam("session"))
    .values(spent=col(SessionRow.spent) + _AMOUNT)
)
_SPEND_WITHIN = _SPEND.where(
    col(SessionRow.epoch) == bindparam("held"),
    col(SessionRow.spent) + _AMOUNT + _KEPT_BACK <= SessionRow.ceiling,
)
_ADD_CALL = insert(CallRow)
_SETTLE = update(CallRow).where(col(CallRow.id) == bindparam("call"), ~col(CallRow.settled))
_PEERS = (
    col(SessionRow.platform) == bindparam("platform"),
    col(SessionRow.workspace) == bindparam("workspace"),
    col(SessionRow.created_at) >= bindparam("since"),
    col(SessionRow.id) != bindparam("session"),
)
_OWN = col(SessionRow.asker_id) == bindparam("asker")
_LIVE = or_(col(SessionRow.status) == Status.DRAFT, col(SessionRow.status) == Status.RUNNING)
_COMMITTED = select(func.sum(case((_LIVE, SessionRow.ceiling), else_=SessionRow.spent))).where(*_PEERS)
_OWN_COMMITTED = _COMMITTED.where(_OWN)
_CARDS = select(col(SessionRow.created_at)).where(*_PEERS, _OWN).order_by(col(SessionRow.created_at))
_RECENT_COSTS = (
    select(col(SessionRow.likely), col(SessionRow.spent))
    .where(
        col(SessionRow.likely) > Decimal(0),
        col(SessionRow.status).in_([Status.VERDICT, Status.SPLIT, Status.ESCALATED]),
        col(SessionRow.format) == bindparam("format"),
    )
    .order_by(col(SessionRow.created_at).desc())
    .limit(bindparam("count"))
)


def reserve(
    db: Transaction, lease: Lease, call_id: str, model: str, worst: Decimal, kept_back: Decimal
) -> bool:
    """Reserve a call's worst case if it fits under the ceiling with `kept_back` to spare."""
    reservation = {"session": lease.session_id, "held": lease.epoch, "amount": worst, "kept_back": kept_back}
    if not db.connection().execute(_SPEND_WITHIN, reservation).rowcount:
        steps.check_lease(db, lease)
        return False
    db.connection().execute(
        _ADD_CALL, {"id": call_id, "session_id": lease.session_id, "model": model, "cost": worst}
    )
    return True


def settle(
    db: Transaction, /, session_id: str, call_id: str, worst: Decimal, cost: Decimal, **values: object
) -> None:
    """Replace a reservation by the real cost. It needs no lease, since the money was spent either way."""
    if db.connection().execute(_SETTLE, {"call": call_id, "settled": True, "cost": cost, **values}).rowcount:
        db.connection().execute(_SPEND, {"session": session_id, "amount": cost - worst})


def committed(db: Transaction, row: SessionRow, since: datetime, *, own: bool) -> Decimal:
    """Return what the workspace's other sessions have cost or may still cost.

    With `own`, count only the asker's.
    """
    return db.connection().scalar(_OWN_COMMITTED if own else _COMMITTED, _peers(row, since)) or Decimal(0)


def cards_since(db: Transaction, row: SessionRow, since: datetime) -> Sequence[datetime]:
    """When the asker's other cards were asked for, oldest first."""
    return db.connection().scalars(_CARDS, _peers(row, since)).all()


def _peers(row: SessionRow, since: datetime) -> dict[str, object]:
    return {
        "platform": row.platform,
        "workspace": row.workspace,
        "session": row.id,
        "asker": row.asker_id,
        "since": since,
    }


def recent_costs(db: Transaction, format_name: str, count: int) -> Sequence[tuple[Decimal, Decimal]]:
    """The estimate and the real cost of a format's latest paid tables that ran to their end."""
    return db.exec(_RECENT_COSTS, params={"format": format_name, "count": count}).all()


@dataclass(frozen=True)
class Total:
    key: str
    cost: Decimal
    saved: Decimal
    calls: int
    name: str = ""
    """In totals by person, the person's name. The `key` is then their id."""


def totals(db: Transaction, /, by: Grouping, since: datetime, **only: str) -> list[Total]:
    """Spending in groups, from the sessions whose columns equal `only`."""
    key = {
        "day": func.date(CallRow.created_at),
        "person": col(SessionRow.asker_id),
        "channel": col(SessionRow.channel),
        "model": col(CallRow.model),
    }[by]
    query = (
        select(key, func.sum(CallRow.cost), func.sum(CallRow.saved), func.count())
        .join_from(CallRow, SessionRow)
        .where(col(CallRow.created_at) >= since, *(getattr(SessionRow, k) == v for k, v in only.items()))
        .group_by(key)
        .order_by(key.desc() if by == "day" else func.sum(CallRow.cost).desc(), key)
    )
    names = _names(db, since) if by == "person" else {}
    return [
        Total(str(each), cost, saved, calls, names.get(each, ""))
        for each, cost, saved, calls in db.exec(query)
    ]


def _names(db: Transaction, since: datetime) -> dict[str, str]:
    """The latest name of each person who has spent since then."""
    spent = col(SessionRow.id).in_(select(CallRow.session_id).where(CallRow.created_at >= since))
    query = select(col(SessionRow.asker_id), col(SessionRow.asker_name)).where(spent)
    return dict(db.exec(query.order_by(col(SessionRow.created_at))).all())
