"""The expiry of raw evidence."""

from datetime import timedelta

from bot.durable.caller import CALLS
from bot.planning.plan import Plan
from bot.services import Services
from storage import erasure, polls, steps
from storage.rows import now
from storage.transaction import Transaction

BATCH = 50


async def expire_evidence(services: Services) -> None:
    keep, removed = timedelta(days=services.settings.limits.evidence_days), False
    while await services.database.run(_strip_evidence, keep):
        removed = True
    if removed:
        await services.database.purge(rebuild=False)


def _strip_evidence(db: Transaction, keep: timedelta) -> int:
    """The verdict keeps the excerpts that it quoted."""
    stale = erasure.stale_plans(db, now() - keep, BATCH)
    for stored in stale:
        plan = Plan.model_validate(stored.body).with_agenda(evidence=()).but(scans=())
        stored.body, stored.raw_since = plan.stored(), None
        steps.discard(db, stored.session_id, CALLS)
        polls.discard(db, stored.session_id)
    return len(stale)
