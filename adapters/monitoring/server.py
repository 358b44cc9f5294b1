"""The HTTP server for `/healthz`, `/readyz` and `/metrics`."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from adapters.monitoring.figures import exposition
from bot.errors import UsageError
from bot.ports.actions import Platform
from bot.services import Services
from storage import metrics
from storage.errors import StorageError

DATABASE_SECONDS = 3
NO_DATABASE = "The database is not answering.\n"


@asynccontextmanager
async def monitoring(
    host: str, port: int | None, services: Services, platforms: Sequence[Platform] = ()
) -> AsyncIterator[None]:
    """Serve the endpoints on `port`, if one is set.

    `/readyz` needs the database and all `platforms` to be up.
    """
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
            async with asyncio.timeout(DATABASE_SECONDS):
                await services.database.run(metrics.ping)
        except (StorageError, TimeoutError):
            faults.append(NO_DATABASE)
        return web.Response(text="".join(faults) or "ok\n", status=503 if faults else 200)

    async def figures(_: web.Request) -> web.Response:
        try:
            async with asyncio.timeout(DATABASE_SECONDS):
                body = await services.database.run(exposition)
        except (StorageError, TimeoutError):
            return web.Response(text=NO_DATABASE, status=503)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    app = web.Application()
    app.add_routes([web.get("/healthz", health), web.get("/readyz", readiness), web.get("/metrics", figures)])
    return app
