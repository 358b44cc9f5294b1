"""A clock for scenarios, which ticks quickly only while a test may be waiting for it."""

from contextvars import ContextVar
from math import inf
from time import monotonic

from bot import clock
from storage.database import Database

IDLE_SECONDS, BUSY_SECONDS = 0.2, 1


def tick_quickly_when_idle(monkeypatch):
    """While the bot is at work, quick ticks would find nothing to do, and add a tenth to a scenario's CPU time."""
    tick, run = clock._tick, Database.run
    in_chore = ContextVar("in_chore", default=False)
    ticked_at, worked_at = {}, -inf

    async def run_and_note(*arguments, **keywords):
        nonlocal worked_at
        if not in_chore.get():
            worked_at = monotonic()
        return await run(*arguments, **keywords)

    async def tick_if_due(chore):
        busy = monotonic() - worked_at < IDLE_SECONDS / 2
        if not busy or monotonic() - ticked_at.get(chore, -inf) >= BUSY_SECONDS:
            ticked_at[chore] = monotonic()
            in_chore.set(True)
            await tick(chore)

    monkeypatch.setattr(clock, "TICK_SECONDS", IDLE_SECONDS)
    monkeypatch.setattr(clock, "_tick", tick_if_due)
    monkeypatch.setattr(Database, "run", run_and_note)
