"""Queues and deadlines: for the event loop, for a provider's rate limit, and for anything with limited places."""

import asyncio
from asyncio import sleep
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from time import monotonic, thread_time

SHORT_PASS = 0.005  # seconds of the loop's own CPU time
MOST_PASSES = 50  # so that work still gets through when the loop is always busy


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
    """Limits how many calls to one provider run at once.

    An eighth of the slots are kept for urgent calls, which a person is waiting on. Other calls wait at a
    separate semaphore first, so an urgent call is also next when every slot is taken.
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


class RateLimitQueue:
    """The calls on one model that a rate limit has delayed, from every table in this process.

    Only the first call in the queue retries. The next moves up when the first is accepted or gives up.
    """

    def __init__(self) -> None:
        self.front = asyncio.Lock()
        self.paused = False
        """Whether the first call is waiting out the provider's delay, so that a new call would only be refused."""
        self.moved_at = float("-inf")


class Waiter:
    """Does one call's waiting between attempts.

    Time spent in the rate-limit `queue` extends the deadline. Any other wait counts against the deadline.
    """

    def __init__(self, deadline: Deadline, queue: RateLimitQueue | None) -> None:
        self.deadline = deadline
        self._queue = queue
        self._limited_at: float | None = None
        self.is_first = False

    @property
    def must_queue(self) -> bool:
        return bool(self._queue and self._queue.paused)

    def patience(self, *, limited: bool) -> float:
        """Return the longest wait after which another attempt is still worth making."""
        if not (limited and self._queue):
            # An attempt with no time to finish would be billed for nothing.
            return self.deadline.left - self.deadline.seconds / 6
        # Counted from the queue's last move, so that a spent quota fails all its calls together.
        self._limited_at = self._limited_at or monotonic()
        return max(self._limited_at, self._queue.moved_at) + self.deadline.seconds - monotonic()

    async def wait(self, seconds: float, *, limited: bool) -> None:
        if not (limited and self._queue):
            self.leave()
            await sleep(seconds)
            return
        began = monotonic()
        self._limited_at = self._limited_at or began
        if not self.is_first:
            await self._queue.front.acquire()
            self.is_first = True
        self._queue.paused = True
        await sleep(max(began + seconds - monotonic(), 0))
        self._queue.paused = False
        self.deadline.extend(monotonic() - began)

    def accepted(self) -> None:
        """Note that the provider has begun to answer, and let the next call in the queue go ahead."""
        self._limited_at = None
        if self._queue and self.is_first:
            self._queue.moved_at = monotonic()
        self.leave()

    def leave(self) -> None:
        if self._queue and self.is_first:
            self.is_first = self._queue.paused = False
            self._queue.front.release()


@dataclass(eq=False)
class _Ticket:
    person: str
    on_place: Callable[[int], None]
    admitted: asyncio.Event = field(default_factory=asyncio.Event)


class FairQueue:
    """Admits up to `limit` holders at once, with everyone's first turn before anyone's second.

    `each` is the most turns that one person may hold.
    """

    def __init__(self, limit: int, each: int | None = None) -> None:
        self._limit = limit
        self._each = each or limit
        self._tickets: list[_Ticket] = []

    @property
    def holding(self) -> int:
        return len(self._tickets) - self.waiting

    @property
    def waiting(self) -> int:
        return sum(not ticket.admitted.is_set() for ticket in self._tickets)

    @asynccontextmanager
    async def turn(
        self, person: str, on_place: Callable[[int], None] = lambda _: None
    ) -> AsyncIterator[None]:
        """Wait for a turn, and hold it.

        During the wait, `on_place` is called with the place in the queue, from 1.
        """
        ticket = _Ticket(person, on_place)
        self._tickets.append(ticket)
        try:
            self._advance()
            await ticket.admitted.wait()
            yield
        finally:
            self._tickets.remove(ticket)
            self._advance()

    def _advance(self) -> None:
        held = Counter(ticket.person for ticket in self._tickets if ticket.admitted.is_set())
        free, nth = self._limit - held.total(), {}
        for ticket in self._tickets:
            if not ticket.admitted.is_set():
                nth[ticket] = held[ticket.person]
                held[ticket.person] += 1
        for place, ticket in enumerate(sorted(nth, key=nth.__getitem__), 1 - free):
            if place < 1 and nth[ticket] < self._each:
                ticket.admitted.set()
            else:
                ticket.on_place(max(place, 1))
