"""Erasing tables: their posts, their words, and what later tables quoted from them."""

from collections.abc import Sequence
from functools import partial

from bot.decision import load_decision
from bot.durable.caller import CALLS
from bot.durable.outbox import Outbox, patiently
from bot.engine.verdict import Verdict
from bot.planning.plan import Plan
from bot.ports.chat import TERMINAL, ChatError, GoneError
from bot.services import Services
from bot.text import count_of
from bot.upkeep.pins import refresh
from storage import archive, erasure, sessions, steps
from storage.rows import PlanRow, SessionRow
from storage.transaction import Transaction


async def erase(services: Services, session_ids: Sequence[str], person: str = "") -> str:
    """Delete the sessions' posts where that is possible, erase their text, and say how it went.

    `person` is also taken off the ledger and the outcomes.
    """
    left = 0
    for session_id in session_ids:
        row, _ = await services.database.run(sessions.load, session_id)
        left += await _delete_posts(services, row)
    neighbours = await services.database.run(_erase, session_ids, person)
    await services.database.purge(rebuild=True)
    for session_id in neighbours:
        await refresh(services, session_id, repin=True)
    remains = f" {count_of(left, 'post')} could not be deleted: remove them by hand." if left else ""
    return f"Erased {count_of(len(session_ids), 'table')}. The ledger keeps only the amounts.{remains}"


async def _delete_posts(services: Services, row: SessionRow) -> int:
    """Returns how many are left. The card goes last, since the others may be its thread."""
    if row.platform not in services.chats:
        rows = await services.database.run(steps.read, row.id)
        return 0 if row.platform == TERMINAL else sum("id" in step for step in rows.values())
    outbox, left = await Outbox.open(services, row), 0
    for _, (place, posted) in sorted(outbox.sent().items(), key=lambda each: each[0].startswith("card")):
        try:
            await patiently(partial(outbox.chat.delete, place, posted.id))
        except ChatError as error:
            left += not isinstance(error, GoneError)
    return left


def _erase(db: Transaction, session_ids: Sequence[str], person: str) -> list[str]:
    """Also takes the verdicts out of later tables' evidence. Returns the decisions that showed their words."""
    neighbours: list[str] = []
    for session_id in session_ids:
        if decision := load_decision(db, session_id):
            neighbours += filter(None, [decision.plan.follows, decision.row.superseded_by])
        for stored in erasure.plans_citing(db, session_id):
            _drop_precedent(db, stored)
    if person:
        erasure.anonymise(db, person)
    erasure.erase(db, session_ids)
    return neighbours


def _drop_precedent(db: Transaction, stored: PlanRow) -> None:
    """From a later table's evidence, and from what its seats quoted."""
    plan = Plan.model_validate(stored.body)
    stored.body, stored.cites = plan.without_precedent().stored(), ""
    if later := archive.get(db, stored.session_id):
        later.verdict = (
            Verdict.model_validate(later.verdict).uncited(plan.precedent_item).model_dump(mode="json")
        )
        steps.discard(db, stored.session_id, CALLS)
