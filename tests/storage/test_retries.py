"""PostgreSQL through a connection that fails."""

import asyncio
import threading
from decimal import Decimal

import pytest
from sqlalchemy import text

from bot.settings import Caps
from bot.spending import caps
from storage import ledger, outcomes, sessions, steps
from storage.database import Database
from storage.errors import StorageError
from storage.rows import OutcomeRow, Status
from storage.steps import Lease
from tests.harness import sql
from tests.postgres import needs_postgres
from tests.standins.proxy import Proxy
from tests.storage.rows import decide, draft

pytestmark = needs_postgres


@pytest.fixture
async def proxy(database_url):
    async with Proxy(database_url) as proxy:
        yield proxy


@pytest.fixture
async def relayed(proxy):
    database = await asyncio.to_thread(Database, proxy.url)
    yield database
    await asyncio.to_thread(database.close)


def conclude(db, lease):
    steps.check_lease(db, lease, status=Status.VERDICT)
    decide(db, lease.session_id, "word")


@pytest.mark.parametrize("arrives", [True, False], ids=["committed", "rolled back"])
async def test_each_step_of_a_session_happens_once_when_its_commit_goes_unanswered(proxy, relayed, arrives):
    async def run(work, *arguments):
        proxy.drop_at_commit(arrives=arrives)
        result = await relayed.run(work, *arguments)
        assert not proxy.armed
        return result

    row = await run(sessions.create, draft(status=Status.PLANNED, card_id="m1", ceiling=Decimal(1)))
    assert await run(caps.confirm, row.id, "m1", Caps()) is True
    claimed, _ = await run(sessions.claim, row.id)
    lease = Lease(claimed.id, claimed.epoch)
    assert await run(ledger.reserve, lease, "c1", "m", Decimal("0.6"), Decimal(0)) is True
    await run(ledger.settle, row.id, "c1", Decimal("0.6"), Decimal("0.25"))
    await run(conclude, lease)
    await run(outcomes.record, OutcomeRow(decision_id=row.id, outcome="adopted", by_id="U1", by_name="Lead"))

    assert sql("SELECT id, status, epoch, spent FROM sessions") == [(row.id, "verdict", 1, 250_000_000)]
    assert [sql(f"SELECT count(*) FROM {name}") for name in ("calls", "decisions", "outcomes")] == [
        [(1,)]
    ] * 3
    assert sql("SELECT uses FROM search_words WHERE word = 'word'") == [(1,), (1,)]


async def test_work_waits_for_the_end_of_an_outage(proxy, relayed):
    proxy.cut()
    asyncio.get_running_loop().call_later(1, proxy.mend)
    row = await relayed.run(sessions.create, draft())

    assert sql("SELECT id FROM sessions") == [(row.id,)]


async def test_a_long_outage_is_reported_and_then_recovered_from(proxy, relayed, monkeypatch):
    monkeypatch.setattr("storage.retries.OUTAGE_SECONDS", 0.5)
    proxy.cut()
    with pytest.raises(StorageError, match="cannot be reached"):
        await relayed.run(sessions.create, draft())
    proxy.mend()

    assert await relayed.run(sessions.create, draft())


async def test_a_frozen_transaction_loses_its_locks_and_is_then_done_again(
    database, database_url, monkeypatch
):
    row = await database.run(sessions.create, draft())
    monkeypatch.setattr("storage.postgres.IDLE_SECONDS", 1)
    frozen, holding, thaw = Database(database_url), threading.Event(), threading.Event()

    def count(db):
        db.connection().execute(text("UPDATE sessions SET stalls = stalls + 1"))

    def freeze(db):
        count(db)
        holding.set()
        thaw.wait(60)

    stuck = asyncio.create_task(frozen.run(freeze))
    await asyncio.to_thread(holding.wait)
    await asyncio.wait_for(database.run(count), 30)
    thaw.set()
    await stuck
    frozen.close()

    assert (await database.run(sessions.get, row.id)).stalls == 2
