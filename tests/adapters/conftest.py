"""A chat platform's stand-in and its adapter. A folder about one platform overrides `platform_name`."""

import asyncio
from importlib import import_module

import pytest

from bot.ports.actions import Connected
from tests.adapters.recorder import Recorder


@pytest.fixture(params=["slack", "discord"])
def platform_name(request):
    return request.param


@pytest.fixture
async def workspace(platform_name):
    async with import_module(f"tests.standins.{platform_name}").StandIn() as workspace:
        yield workspace
    assert workspace.violations == []


@pytest.fixture
async def connect(workspace):
    """Open a platform, once the test has set the scene."""
    platforms = []

    async def connect():
        platforms.append(platform := workspace.platform())
        await platform.open()
        return platform

    yield connect
    for platform in platforms:
        await platform.close()


@pytest.fixture
async def platform(connect):
    return await connect()


@pytest.fixture
def chat(platform):
    return platform.chat


@pytest.fixture
def channel(workspace):
    return workspace.place(workspace.channel())


@pytest.fixture
def thread(workspace, channel):
    return workspace.place(channel.channel, workspace.start_thread("Lead", "The opener", channel.channel))


@pytest.fixture
def recorder():
    return Recorder()


@pytest.fixture
async def heard(platform, recorder):
    listening = asyncio.create_task(platform.listen(recorder))
    await recorder.next(Connected)
    yield recorder
    listening.cancel()
    await asyncio.gather(listening, return_exceptions=True)
