"""The workers' heartbeats, which procrastinate keeps and has no call to read."""

from sqlalchemy import text

from storage.transaction import Transaction

_UNATTENDED = text(
    "SELECT count(DISTINCT lock) FROM procrastinate_jobs WHERE NOT EXISTS"
    " (SELECT FROM procrastinate_workers WHERE last_heartbeat > now() - make_interval(secs => :seconds))"
)


def unattended(db: Transaction, seconds: float) -> int:
    """How many sessions have a job, if no worker has been heard from for `seconds`."""
    return int(db.connection().execute(_UNATTENDED, {"seconds": seconds}).scalar_one())
