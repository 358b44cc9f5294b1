"""Health, readiness and Prometheus endpoints. The figures come from the database, so every process gives the same."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import SupportsFloat

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Gauge, generate_latest

from bot.engine.formats import FORMATS
from bot.errors import UsageError
from bot.ports.actions import Platform
from bot.services import Services
from storage import metrics
from storage.errors import StorageError
from storage.rows import Status, now
from storage.transaction import Transaction

DATABASE_SECONDS = 3
CALL_WINDOW, TABLE_WINDOW = timedelta(minutes=15), timedelta(hours=1)
QUANTILES = (0.5, 0.95, 1)
NO_DATABASE = "The database is not answering.\n"


@asynccontextmanager
async def monitoring(
    host: str, port: int | None, services: Services, platforms: Sequence[Platform] = ()
) -> AsyncIterator[None]:
    """Answer on `port`, if there is one. Readiness waits on the database and on `platforms`."""
    if port is None:
        yield
        return
    runner = web.AppRunner(_application(services, platforms), access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await _listen(runner, host, port)
        yield
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except (OSError, UnicodeError):
        raise UsageError(
            "The health endpoints cannot listen: ROUNDTABLE_HEALTH_PORT must be a free port, "
            "and ROUNDTABLE_HEALTH_HOST an address of this machine."
        ) from None


def _application(services: Services, platforms: Sequence[Platform]) -> web.Application:
    async def health(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def readiness(_: web.Request) -> web.Response:
        faults = [
            f"{platform.name.title()} is not connected.\n" for platform in platforms if not platform.connected
        ]
        try:
            await asyncio.wait_for(services.database.run(metrics.ping), DATABASE_SECONDS)
        except (StorageError, TimeoutError):
            faults.append(NO_DATABASE)
        return web.Response(text="".join(faults) or "ok\n", status=503 if faults else 200)

    async def figures(_: web.Request) -> web.Response:
        try:
            body = await asyncio.wait_for(services.database.run(_exposition), DATABASE_SECONDS)
        except (StorageError, TimeoutError):
            return web.Response(text=NO_DATABASE, status=503)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    app = web.Application()
    app.add_routes([web.get("/healthz", health), web.get("/readyz", readiness), web.get("/metrics", figures)])
    return app


def _exposition(db: Transaction) -> bytes:
    registry, moment = CollectorRegistry(), now()

    def gauge(name: str, meaning: str, labels: str, values: Mapping[tuple[str, ...], SupportsFloat]) -> None:
        family = Gauge(f"roundtable_{name}", meaning, labels.split(), registry=registry)
        for key, value in values.items():
            (family.labels(*key) if key else family).set(float(value))

    recent = metrics.recent_tables(db, list(FORMATS), moment - TABLE_WINDOW)
    calls = metrics.ended_calls(db, moment - CALL_WINDOW)
    results = Counter[tuple[str, ...]]((model, result) for model, result, _ in calls)
    today = metrics.spending(db, moment.replace(hour=0, minute=0, second=0, microsecond=0))
    gauge(
        "open_tables", "Tables whose ending is not yet posted.", "state", _by_state(metrics.open_tables(db))
    )
    gauge("recent_tables", "Tables asked for in the last hour.", "state", _by_state(recent))
    gauge("queue_depth", "Confirmed tables with no model call under way.", "", {(): metrics.queue_depth(db)})
    gauge("recent_calls", "Model calls of the last 15 minutes.", "model result", results)
    gauge("call_seconds", "How long the answered ones took.", "model quantile", _latencies(calls))
    gauge("spent_today_dollars", "Spending since 00:00 UTC.", "model", {(k,): v for k, v in today.items()})
    return generate_latest(registry)


def _by_state(counts: Mapping[str, int]) -> dict[tuple[str, ...], int]:
    return {(state,): counts.get(state, 0) for state in Status}


def _latencies(calls: Sequence[tuple[str, str, float]]) -> dict[tuple[str, ...], float]:
    times = defaultdict(list)
    for model, result, seconds in calls:
        if result == "done":
            times[model].append(seconds)
    return {
        (model, str(quantile)): sorted(seconds)[round(quantile * (len(seconds) - 1))]
        for model, seconds in times.items()
        for quantile in QUANTILES
    }
