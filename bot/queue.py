"""The line for a table, when more are confirmed than may run at once."""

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
    """Everyone's first table goes before anyone's second."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._tickets: list[_Ticket] = []

    @property
    def waiting(self) -> int:
        return sum(not ticket.admitted.is_set() for ticket in self._tickets)

    @asynccontextmanager
    async def turn(self, person: str, on_place: Callable[[int], None]) -> AsyncIterator[None]:
        """Hold a table. While there is a wait, `on_place` hears the place in line, from 1."""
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
            if place < 1:
                ticket.admitted.set()
            else:
                ticket.on_place(place)
