"""Time in a call: its pace, its slot, its deadline, and the line that calls form when a provider limits their rate."""

import asyncio
from asyncio import sleep
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from time import monotonic, thread_time

SHORT_PASS = 0.005  # seconds of the loop's own CPU time
MOST_PASSES = 50  # so that a loop which never calms down still lets work through


class Pacer:
    """Lets work through one piece at a time, each after a short pass of the event loop.

    An acknowledgement takes several passes, and each pass runs all the work that is ready. Holding work back here
    keeps the passes short, and the loop is no less busy for it.
    """

    def __init__(self) -> None:
        self._front = asyncio.Lock()

    async def wait(self) -> None:
        async with self._front:
            for _ in range(MOST_PASSES):
                began = thread_time()
                await asyncio.sleep(0)
                if thread_time() - began < SHORT_PASS:
                    return


class Slots:
    """A provider's calls in flight.

    An eighth of them are kept for urgent calls, which someone is waiting on. Other calls queue outside, so an
    urgent one is also the next in when every slot is taken.
    """

    def __init__(self, count: int) -> None:
        self._all = asyncio.Semaphore(count)
        self._ordinary = asyncio.Semaphore(count - count // 8)

    @asynccontextmanager
    async def take(self, *, urgent: bool) -> AsyncIterator[None]:
        async with nullcontext() if urgent else self._ordinary, self._all:
            yield


class Deadline:
    """One time limit for all the attempts at a turn."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._ends = monotonic() + seconds

    @property
    def left(self) -> float:
        return self._ends - monotonic()

    def extend(self, seconds: float) -> None:
        self._ends += seconds


class Line:
    """The calls on one model that a rate limit has held up, from every table in this process.

    Only the first in line tries again. The next moves up once the provider has accepted it, or it has given up.
    """

    def __init__(self) -> None:
        self.front = asyncio.Lock()
        self.paused = False
        """Whether the first in line is waiting as it was told to, so that a new call would only be refused."""
        self.moved_at = float("-inf")


class Waiter:
    """One call's waiting. Time in a `line` is added to its deadline. With no line, a wait uses the deadline up."""

    def __init__(self, deadline: Deadline, line: Line | None) -> None:
        self.deadline = deadline
        self._line = line
        self._limited_at: float | None = None
        self.first_in_line = False

    @property
    def must_queue(self) -> bool:
        return bool(self._line and self._line.paused)

    def patience(self, *, limited: bool) -> float:
        """The longest wait that is worth making before another attempt."""
        if not (limited and self._line):
            # An attempt with no time to finish would be billed for nothing.
            return self.deadline.left - self.deadline.seconds / 6
        # Counted from the line's last move, so that a spent quota fails all its calls together.
        self._limited_at = self._limited_at or monotonic()
        return max(self._limited_at, self._line.moved_at) + self.deadline.seconds - monotonic()

    async def wait(self, seconds: float, *, limited: bool) -> None:
        if not (limited and self._line):
            self.leave()
            await sleep(seconds)
            return
        began = monotonic()
        self._limited_at = self._limited_at or began
        if not self.first_in_line:
            await self._line.front.acquire()
            self.first_in_line = True
        self._line.paused = True
        await sleep(max(began + seconds - monotonic(), 0))
        self._line.paused = False
        self.deadline.extend(monotonic() - began)

    def accepted(self) -> None:
        """The provider has begun to answer."""
        self._limited_at = None
        if self._line and self.first_in_line:
            self._line.moved_at = monotonic()
        self.leave()

    def leave(self) -> None:
        if self._line and self.first_in_line:
            self.first_in_line = self._line.paused = False
            self._line.front.release()
