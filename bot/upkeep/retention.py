"""The expiry of raw evidence."""

from datetime import timedelta

from bot.durable.caller import CALLS
from bot.planning.plan import Plan
from bot.services import Services
from bot.upkeep.erasure import finish
from storage import erasure, erasure_jobs, polls, steps
from storage.rows import Task, now
from storage.transaction import Transaction

BATCH = 50
JOB = "retention"


async def expire_evidence(services: Services) -> None:
    while await services.database.run_gently(
        _strip_evidence, timedelta(days=services.settings.limits.evidence_days)
    ):
        pass
    await finish(services, JOB)


def _strip_evidence(db: Transaction, keep: timedelta) -> int:
    """The verdict keeps the excerpts that it quoted."""
    stale = erasure.stale_plans(db, now() - keep, BATCH)
    for stored in stale:
        plan = Plan.model_validate(stored.body).with_agenda(evidence=()).but(scans=())
        stored.body, stored.raw_since = plan.stored(), None
        steps.discard(db, stored.session_id, CALLS)
        if polls.exist(db, stored.session_id):  # Its verdict may show a teammate's reason, or take answers.
            erasure_jobs.add(db, JOB, Task.REDRAW_VERDICT, stored.session_id)
        polls.discard(db, stored.session_id)
    if stale:
        erasure_jobs.add(db, JOB, Task.PURGE)
    return len(stale)
