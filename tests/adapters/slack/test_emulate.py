"""The adapter against someone else's Slack: `emulate`, which has the Web API but no Socket Mode."""

import asyncio
import json
import shutil
import socket
import subprocess
from contextlib import AsyncExitStack
from datetime import UTC, datetime

import pytest

from adapters.slack.api import Api
from adapters.slack.chat import SlackChat
from adapters.slack.directory import Directory
from adapters.slack.scopes import REQUIRED
from bot.ports.cards import Card, Section, Speaker, line, notice
from bot.ports.chat import GoneError, Place, PlatformUnavailableError

SCOPES = [*REQUIRED, "channels:join"]  # The last stands in for /invite.
SEED = {
    "users": [{"name": "roundtable"}, {"name": "lead", "real_name": "Lead"}],
    "channels": [{"name": "general"}],
    "tokens": [
        {"token": "xoxb-bot", "user": "roundtable", "scopes": SCOPES},
        {"token": "xoxp-lead", "user": "lead", "scopes": [*SCOPES, "pins:read"]},
    ],
    "strict_scopes": True,
}


@pytest.fixture
def emulator(tmp_path):
    if not (program := shutil.which("emulate")):
        pytest.skip("emulate is not on PATH: install emulate@0.12.2 from npm, with Node 24")
    (seed := tmp_path / "seed.json").write_text(json.dumps({"slack": SEED}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    options = ["--service", "slack", "--host", "127.0.0.1", "--port", port, "--seed", seed]
    with subprocess.Popen([program, "start", *options], stdout=subprocess.DEVNULL) as process:
        yield process, f"http://127.0.0.1:{port}/api/"
        process.kill()


@pytest.fixture
async def sign_in(emulator):
    process, url = emulator

    async def sign_in(token):
        api = Api(token, url)
        while process.poll() is None:
            try:
                await api.open()
            except PlatformUnavailableError:
                await api.close()
                await asyncio.sleep(0.1)
            else:
                stack.push_async_callback(api.close)
                return api
        pytest.fail("emulate did not start: it needs Node 24")

    async with AsyncExitStack() as stack:
        yield sign_in


async def test_posting_reading_and_pinning(sign_in):
    bot, lead = await sign_in("xoxb-bot"), await sign_in("xoxp-lead")
    chat, began = SlackChat(bot, Directory(bot)), datetime.now(UTC)
    channel = (await lead.call("conversations.list"))["channels"][0]["id"]
    for member in (bot, lead):
        await member.call("conversations.join", channel=channel)
    opener = (await lead.call("chat.postMessage", channel=channel, text="Is a &lt; b?"))["ts"]
    await lead.call("chat.postMessage", channel=channel, thread_ts=opener, text=f"Ask <@{lead.me.user}>")
    thread = Place("slack", bot.me.team, channel, opener)

    card = Card("Verdict", (Section((line("Move billing."),)),), speaker=Speaker("Chair", 0))
    posted = await chat.post(thread, card, "k3f9/verdict", broadcast=True)
    assert await chat.find_marked(thread, chat.mark(card, "k3f9/verdict"), began) == posted
    read = await chat.read_thread(thread, 10)
    assert [each.text for each in read.messages] == ["Is a < b?", f"Ask @{read.messages[0].author}"]
    assert read.messages[0].author.lower() == "lead"

    await chat.edit(thread, posted.id, notice("Stay."))
    for _ in range(2):
        await chat.offer(thread, posted.id)
        await chat.pin(thread, posted.id)
    [pin] = (await lead.call("pins.list", channel=channel))["items"]
    assert (pin["message"]["ts"], pin["message"]["blocks"][0]["text"]["text"]) == (posted.id, "Stay.")

    await lead.call("reactions.add", channel=channel, timestamp=posted.id, name="x")
    assert [(who.id, yes) for who, yes in await chat.answers(thread, posted.id)] == [(lead.me.user, False)]

    for _ in range(2):
        await chat.unpin(thread, posted.id)
    assert (await lead.call("pins.list", channel=channel))["items"] == []
    await chat.delete(thread, posted.id)
    with pytest.raises(GoneError):
        await chat.edit(thread, posted.id, card)
