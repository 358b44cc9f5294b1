"""The one budget for reading, which every command in the process shares."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import ParamSpec, TypeVar

from bot.queue import FairQueue

P = ParamSpec("P")
R = TypeVar("R")

SILENT_SECONDS = 1.0  # A shorter wait is not worth a message.


class ReadingBudget:
    """Nobody can take all of either queue, so one person's heavy thread never shuts out the next person."""

    def __init__(self) -> None:
        # Each of these holds a whole file in memory.
        self.files = FairQueue(4, each=3)
        # Threads take turns with the event loop at the interpreter, so more of them would only slow it.
        self.threads = FairQueue(2, each=1)


class Turns:
    """One command's use of the budget. `on_wait` is awaited, once, if other commands hold this one up."""

    def __init__(
        self, budget: ReadingBudget, person: str, on_wait: Callable[[], Awaitable[None]] | None = None
    ) -> None:
        self._budget = budget
        self._person = person
        self._on_wait = on_wait
        self._held = 0
        self._told = False

    @asynccontextmanager
    async def file(self) -> AsyncIterator[None]:
        """Hold this while one thing is downloaded and converted, and keep none of its bytes afterwards."""
        async with self._turn(self._budget.files):
            yield

    async def compute(self, work: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """Call `work`, whose time grows with the evidence, off the event loop."""
        async with self._turn(self._budget.threads):
            return await asyncio.to_thread(work, *args, **kwargs)

    @asynccontextmanager
    async def _turn(self, queue: FairQueue) -> AsyncIterator[None]:
        admitted = asyncio.Event()
        telling = asyncio.create_task(self._tell_unless(admitted))
        try:
            async with queue.turn(self._person):
                admitted.set()
                self._held += 1
                try:
                    yield
                finally:
                    self._held -= 1
            await telling
        finally:
            telling.cancel()

    async def _tell_unless(self, admitted: asyncio.Event) -> None:
        try:
            await asyncio.wait_for(admitted.wait(), SILENT_SECONDS)
        except TimeoutError:
            # A command that holds a turn is only waiting for its own files.
            if self._on_wait and not (self._held or self._told):
                self._told = True
                await self._on_wait()
