from contextlib import AsyncExitStack
from dataclasses import dataclass

import pytest
from pydantic import SecretStr

from adapters.links.reader import LinkReader
from bot.ports.chat import Place
from bot.ports.links import Links, UnreadLinkError
from bot.settings import LinkSettings

CHANNEL = Place("slack", "T1", "C1")


@dataclass
class Asker:
    links: Links

    def refusal(self, url, place=CHANNEL):
        return self.links.refusal(url, place)

    async def fetch(self, url, place=CHANNEL, max_bytes=20_000_000):
        return await self.links.fetch(url, place, max_bytes)

    async def unread(self, url, **options):
        """Why it could not be read."""
        with pytest.raises(UnreadLinkError) as raised:
            await self.fetch(url, **options)
        return str(raised.value)


@pytest.fixture
async def allow():
    """Open the links with these settings and variables."""

    def allow(variables=None, **settings):
        secrets = {name: SecretStr(value) for name, value in (variables or {}).items()}
        links = LinkReader(LinkSettings(**settings), secrets)
        stack.push_async_callback(links.close)
        return Asker(links)

    async with AsyncExitStack() as stack:
        yield allow
