"""Runs each table of `roundtable mcp` in a process of its own, since a host kills the server as it leaves."""

import asyncio
import gc
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from adapters.cli import configuration
from adapters.cli.configuration import Configuration
from adapters.cli.wiring import open_services
from adapters.terminal.chat import AgentChat
from bot.access import LOCAL_AGENT
from bot.session.runner import attempt
from storage import sessions
from storage.database import Database


class DetachedRunner:
    """A `Runner`. The process holds a lock, so that a second one does not replace its run and pay again."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    async def start(self, session_id: str) -> None:
        lock = await _lock_for(self._database, session_id)
        self._processes = {name: each for name, each in self._processes.items() if each.poll() is None}
        if session_id in self._processes:
            return
        with suppress(Timeout):
            lock.acquire()
            lock.release()
            # -P keeps the working folder, which is the agent's project, from supplying the modules.
            self._processes[session_id] = subprocess.Popen(  # noqa: ASYNC220 - asyncio would kill it at exit.
                [sys.executable, "-P", "-m", __name__, session_id],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    async def restart(self, session_id: str) -> None:
        """A run that was stopped ends by itself, at its next write."""
        await self.start(session_id)


async def _lock_for(database: Database, session_id: str) -> BaseFileLock:
    """The event is random, so the lock is not that of another database's table, and its name cannot be guessed."""
    row, _ = await database.run(sessions.load, session_id)
    name = f"roundtable-{row.event.rpartition(':')[2]}.lock"
    return FileLock(Path(tempfile.gettempdir(), name), timeout=0)


async def _run(config: Configuration, session_id: str) -> None:
    async with open_services(config, {LOCAL_AGENT: AgentChat()}) as services:
        # The wait outlasts another process's test of the lock.
        with suppress(Timeout), (await _lock_for(services.database, session_id)).acquire(timeout=1):
            await attempt(services, session_id)


if __name__ == "__main__":
    gc.set_threshold(100_000)  # As for any command, since it makes the SDKs load sooner.
    asyncio.run(_run(configuration.load(), sys.argv[1]))
    gc.freeze()
