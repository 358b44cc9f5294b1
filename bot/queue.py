"""A line for something that only so many may use at once, such as a table or a download."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field


@dataclass(eq=False)
class _Ticket:
    person: str
    on_place: Callable[[int], None]
    admitted: asyncio.Event = field(default_factory=asyncio.Event)


class FairQueue:
    """Everyone's first turn goes before anyone's second. `each` is the most that one person may hold."""

    def __init__(self, limit: int, each: int | None = None) -> None:
        self._limit = limit
        self._each = each or limit
        self._tickets: list[_Ticket] = []

    @property
    def waiting(self) -> int:
        return sum(not ticket.admitted.is_set() for ticket in self._tickets)

    @asynccontextmanager
    async def turn(
        self, person: str, on_place: Callable[[int], None] = lambda _: None
    ) -> AsyncIterator[None]:
        """Hold a turn. While there is a wait, `on_place` hears the place in line, from 1."""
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
