import asyncio

import pytest

from bot.ports.actions import Connected
from tests.standins.server import until


class Inbox:
    """A handler that keeps each action with its responder."""

    verbs = ()

    def __init__(self):
        self.unread = []

    async def handle(self, action, responder):
        self.unread.append((action, responder))

    async def take(self, kind):
        found = (await until(lambda: [each for each in self.unread if isinstance(each[0], kind)], 10))[0]
        self.unread.remove(found)
        return found

    async def next(self, kind):
        return (await self.take(kind))[0]


@pytest.fixture
def platform_name():
    return "slack"


@pytest.fixture
def slack(workspace):
    return workspace


@pytest.fixture
async def listen(connect):
    inboxes = []

    async def listen():
        inboxes.append(inbox := Inbox())
        inbox.listening = asyncio.create_task((await connect()).listen(inbox))
        await inbox.next(Connected)
        return inbox

    yield listen
    for inbox in inboxes:
        inbox.listening.cancel()
    await asyncio.gather(*(inbox.listening for inbox in inboxes), return_exceptions=True)


@pytest.fixture
async def inbox(listen):
    return await listen()


@pytest.fixture
def read_back(slack, chat, thread):
    """Say something in the thread, and give the last message that the adapter then reads there."""

    async def read_back(text="", **post):
        slack.say("Lead", text, thread.channel, thread.thread, **post)
        return (await chat.read_thread(thread, 100)).messages[-1]

    return read_back
