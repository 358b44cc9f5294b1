"""A provider that is made at its first use, since importing an SDK takes longer than a whole dry run."""

from collections.abc import Callable
from functools import cached_property

from bot.ports.models import Listing, Provider, Reply, Request


class DeferredProvider:
    def __init__(self, make: Callable[[], Provider]) -> None:
        self._make = make

    @cached_property
    def _provider(self) -> Provider:
        return self._make()

    async def complete(self, request: Request, on_start: Callable[[], None] | None = None) -> Reply:
        return await self._provider.complete(request, on_start)

    async def look_up(self, model: str) -> Listing | None:
        return await self._provider.look_up(model)

    async def close(self) -> None:
        if "_provider" in vars(self):
            await self._provider.close()
