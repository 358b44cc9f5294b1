"""Storing a trial's session, which is in the ledger like any other but never in the decision log."""

import uuid
from collections.abc import Sequence

from bot.evaluation.results import Result
from bot.evaluation.trials import Trial
from bot.planning.plan import store_plan
from bot.ports.chat import TERMINAL, Actor
from bot.settings import Caps
from bot.spending import caps
from storage import erasure, sessions, steps
from storage.errors import RunReplacedError
from storage.rows import SessionRow, Status, now
from storage.steps import Lease
from storage.transaction import Transaction

# A trial's channel and its format. Having a format of its own keeps it out of real formats' likely costs.
EVAL = "eval"
RESULT = "result"


def finished(db: Transaction, trials: Sequence[Trial]) -> dict[str, Result]:
    """The results that are already in, by their trial's key."""
    stored = ((trial, steps.step(db, found, RESULT)) for trial in trials for found in _find(db, trial))
    return {trial.key: Result.model_validate(body) for trial, body in stored if body}


def check_caps(db: Transaction, trials: Sequence[Trial], actor: Actor, limits: Caps) -> None:
    for trial in trials:
        caps.check(db, _new_row(trial, actor), limits, trial.ceiling)


def start_over(db: Transaction, trials: Sequence[Trial]) -> None:
    for earlier in [found for trial in trials for found in _find(db, trial)]:
        erasure.erase(db, earlier)


def claim(db: Transaction, trial: Trial, actor: Actor) -> SessionRow:
    """Begin a trial's session, or take it up again."""
    session_id = next(iter(_find(db, trial)), None) or _create(db, trial, actor)
    claimed = sessions.claim(db, session_id)
    if claimed is None:
        raise RunReplacedError
    return claimed[0]


def conclude(db: Transaction, lease: Lease, status: str, result: Result) -> None:
    steps.write(db, lease, RESULT, result.model_dump(mode="json"))
    steps.check_lease(db, lease, status=status, closed=True)


def _find(db: Transaction, trial: Trial) -> Sequence[str]:
    return erasure.matching(db, platform=TERMINAL, channel=EVAL, thread=trial.key)


def _create(db: Transaction, trial: Trial, actor: Actor) -> str:
    row = _new_row(trial, actor)
    sessions.create(db, row)
    db.flush()
    db.expunge(row)  # Claiming changes it with an UPDATE, which this copy would not show.
    store_plan(db, row.id, trial.plan)  # Retention finds a session's raw words by its plan.
    return row.id


def _new_row(trial: Trial, actor: Actor) -> SessionRow:
    return SessionRow(
        event=f"{EVAL}:{uuid.uuid4().hex}",
        platform=TERMINAL,
        workspace=TERMINAL,
        channel=EVAL,
        thread=trial.key,
        asker_id=actor.id,
        asker_name=actor.name,
        format=EVAL,
        status=Status.RUNNING,
        likely=trial.likely,
        expires_at=now(),
    )
