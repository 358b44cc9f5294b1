"""Running sessions as asyncio tasks in this process."""

import asyncio
import logging

from bot.services import Services
from storage.errors import StorageError

log = logging.getLogger(__name__)


async def attempt(services: Services, session_id: str) -> None:
    """Run a session once. If the run raises, the error is logged, and the clock starts the session again later."""
    from bot.session.run import run_session  # A command that runs no table starts sooner without it.

    try:
        await run_session(services, session_id)
    except* StorageError as errors:
        log.error("%s", errors.exceptions[0])
    except* Exception:
        log.exception("the run failed")


class LocalRunner:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._tasks: dict[str, asyncio.Task[None]] = {}

    async def start(self, session_id: str) -> None:
        if session_id not in self._tasks:
            self._tasks[session_id] = asyncio.create_task(attempt(self._services, session_id))
            self._tasks[session_id].add_done_callback(lambda _: self._tasks.pop(session_id))

    async def restart(self, session_id: str) -> None:
        if task := self._tasks.get(session_id):
            task.cancel()
            await asyncio.wait([task])
        await self.start(session_id)

    async def wait(self, seconds: float | None = None) -> None:
        """Wait for the runs that are under way."""
        if self._tasks:
            await asyncio.wait(self._tasks.values(), timeout=seconds)

    async def drain(self, seconds: float) -> None:
        """Give running tables `seconds` to finish, then cancel them.

        A cancelled table resumes at the next start.
        """
        await self.wait(seconds)
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
