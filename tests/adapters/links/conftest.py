from contextlib import AsyncExitStack
from dataclasses import dataclass

import pytest
from pydantic import SecretStr

from adapters.links import open_links
from bot.ports.chat import Place
from bot.ports.links import Links, UnreadLinkError
from bot.settings import LinkSettings
from tests.standins.github import GitHub
from tests.standins.pages import Site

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
        links = open_links(LinkSettings(**settings), secrets)
        stack.push_async_callback(links.close)
        return Asker(links)

    async with AsyncExitStack() as stack:
        yield allow


@pytest.fixture
async def github():
    async with GitHub() as github:
        yield github
    assert github.violations == []


@pytest.fixture
async def site():
    async with Site() as site:
        yield site


@pytest.fixture
async def other():
    async with Site() as other:
        yield other
