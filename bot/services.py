"""The settings, database, adapters and shared queues that the bot's code is given."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from bot.evidence.limits import ReadingCapacity
from bot.evidence.masking import Masker
from bot.ports.chat import Chat, Place
from bot.ports.documents import Reader
from bot.ports.links import Links
from bot.ports.models import Provider
from bot.ports.search import Library
from bot.settings import Settings
from bot.spending.catalog import Catalog
from bot.waiting import FairQueue, Pacer, RateLimitQueue, Slots
from storage.database import Database


@dataclass(frozen=True)
class Services:
    """The bot's dependencies.

    `providers` are the configured providers, most preferred first. `secrets` are their keys and the
    platforms' tokens, which are masked wherever they appear.
    """

    settings: Settings
    database: Database
    reader: Reader
    providers: Mapping[str, Provider]
    chats: Mapping[str, Chat]
    secrets: Collection[str] = ()
    links: Links | None = None
    repositories_for: Callable[[Place], Library | None] = lambda _: None
    """The repositories that an admin has listed for a place, if there are any."""
    folder_at: Callable[[str], Library] | None = None
    """Opens a folder on this machine. Only the terminal has it."""

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.settings, tuple(self.providers))

    @cached_property
    def call_slots(self) -> dict[str, Slots]:
        return {name: Slots(each.calls_at_once) for name, each in self.settings.providers.items()}

    @cached_property
    def rate_limit_queues(self) -> defaultdict[str, RateLimitQueue]:
        """One queue for each model, because providers set their rate limits by model."""
        return defaultdict(RateLimitQueue)

    @cached_property
    def call_starts(self) -> asyncio.Semaphore:
        """Limits how many calls start at once.

        Hundreds in one pass of the event loop would delay acknowledgements.
        """
        return asyncio.Semaphore(4)

    @cached_property
    def pacer(self) -> Pacer:
        return Pacer()

    @cached_property
    def queue(self) -> FairQueue:
        return FairQueue(self.settings.limits.tables_at_once)

    @cached_property
    def reading_capacity(self) -> ReadingCapacity:
        return ReadingCapacity()

    def masker(self) -> Masker:
        return Masker(self.secrets)


class Runner(Protocol):
    """Whatever runs sessions: tasks in this process, or jobs on a queue."""

    async def start(self, session_id: str) -> None:
        """Have a session run, unless it is running already."""

    async def restart(self, session_id: str) -> None:
        """Cancel the run of a session whose state has changed, and have it run again."""
