"""Paying for model calls that are not a table's turns, such as framing, `doctor` and `eval`.

They get what a table's calls get: the caps are checked, and each call is reserved, journalled and settled.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from decimal import Decimal

from bot.durable.caller import Caller
from bot.durable.journal import Journal
from bot.engine.data import reminder_prompt
from bot.services import Services
from bot.spending import caps
from storage import sessions
from storage.rows import SessionRow, Status


class RepeatedEventError(Exception):
    """The platform sent an event again, and its first copy has been dealt with."""


async def metered(services: Services, row: SessionRow, allowance: Decimal) -> Caller:
    """A caller that can spend `allowance` on top of what this session has spent. Raises `CapError`."""
    await services.database.run(caps.allow, row, services.settings.caps, allowance)
    return Caller(services, await Journal.open(services.database, row), reminder_prompt())


@asynccontextmanager
async def drafted(services: Services, row: SessionRow, allowance: Decimal) -> AsyncIterator[Caller]:
    """Like `metered`, for calls that belong to no table. `row` is new, and is kept only for the ledger."""
    if await services.database.run(caps.draft, row, services.settings.caps) is None:
        raise RepeatedEventError
    try:
        yield await metered(services, row, allowance)
    finally:
        await services.database.run(sessions.move, row.id, sessions.WAITING, Status.CANCELLED, closed=True)
