"""Running a trial. As with any session, resuming is running it again: what the journal holds is skipped."""

import time
from collections.abc import Awaitable, Callable
from decimal import Decimal

from bot.durable.caller import Caller
from bot.durable.journal import Journal
from bot.durable.meter import metered
from bot.engine.agenda import Agenda, Seat
from bot.engine.formats import format_of
from bot.engine.table import B, Failure, Host, Table
from bot.errors import RoundtableError
from bot.evaluation import once, store
from bot.evaluation.results import Meter, Result, result_of
from bot.evaluation.trials import Trial
from bot.planning.estimate import estimate
from bot.ports.chat import Actor
from bot.services import Services
from bot.session.host import SessionHost
from storage import sessions
from storage.errors import ReplacedError


async def run_trial(services: Services, trial: Trial, actor: Actor) -> Result:
    try:
        row = await services.database.run(store.claim, trial, actor)
        # The allowance is new on each run, since a call that was cut off stays charged at its worst case.
        return await _run(trial, await metered(services, row, trial.ceiling))
    except* ReplacedError:
        raise RoundtableError("Another `roundtable eval` has taken over this run. Let it finish.") from None


async def _run(trial: Trial, caller: Caller) -> Result:
    journal = caller.journal
    plan, meters = trial.plan, _Meters(journal)

    said = await SessionHost(plan, caller, Decimal(0), lambda _: None).ask(once.call(plan.agenda))
    start = await meters.read("once")

    host = SessionHost(plan, caller, estimate(plan).last_word, lambda _: None)
    verdict = await _MeteredTable(plan.agenda, host, meters).sit()
    # A table without a quorum ends inside its blind round, which is then read here for the first time.
    blind, end = await meters.read("blind"), await meters.read("table")

    choice = said if isinstance(said, Failure) else said.vote
    result = result_of(
        plan.agenda.options, choice, verdict, once=start, blind=blind.since(start), table=end.since(start)
    )
    await journal.database.run(store.conclude, journal.lease, verdict.status, result)
    return result


class _Meters:
    """Each reading is taken once and journalled, so that a replay does not move it."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._began = None if journal.steps else time.monotonic()

    async def read(self, name: str) -> Meter:
        step = f"meter/{name}"
        if step not in self._journal.steps:
            seconds = None if self._began is None else time.monotonic() - self._began
            row, _ = await self._journal.database.run(sessions.load, self._journal.lease.session_id)
            await self._journal.write(step, Meter(cost=row.spent, seconds=seconds).model_dump(mode="json"))
        return Meter.model_validate(self._journal.steps[step])


class _MeteredTable(Table):
    """The blind majority is the table's own first round, so it is measured as that round ends."""

    def __init__(self, agenda: Agenda, host: Host, meters: _Meters) -> None:
        super().__init__(format_of(agenda), agenda, host)
        self._meters = meters

    async def open(self, speak: Callable[[Seat], Awaitable[B | None]]) -> dict[str, B]:
        answers = await super().open(speak)
        await self._meters.read("blind")
        return answers
