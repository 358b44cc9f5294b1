import asyncio
import logging
import re

import discord
import pytest
from aiohttp import web
from discord.gateway import DiscordWebSocket

from adapters.discord.permissions import PERMISSIONS
from adapters.discord.platform import DiscordPlatform
from bot.errors import UsageError
from bot.ports.actions import Command, Connected
from bot.ports.cards import File, notice
from bot.ports.chat import PlatformUnavailableError
from tests.adapters.recorder import Recorder
from tests.standins import discord_rules
from tests.standins.discord import StandIn
from tests.standins.server import Server


async def refusal(platform, error=UsageError):
    with pytest.raises(error) as raised:
        await platform.open()
    await platform.close()
    return str(raised.value)


async def test_a_bad_token_names_its_setting_and_not_itself(guild):
    message = await refusal(DiscordPlatform("wrong-token", guild.env()["DISCORD_API_URL"], guild.gateway_url))
    assert "DISCORD_BOT_TOKEN" in message
    assert "wrong-token" not in message


@pytest.mark.parametrize(
    ("application", "fix"),
    [
        ({"flags": 0}, "turn on Message Content Intent"),
        ({"interactions_endpoint_url": "https://bot.example"}, "clear Interactions Endpoint URL"),
    ],
)
async def test_a_wrong_portal_setting_is_named_before_connecting(guild, application, fix):
    guild.application |= application
    assert fix in await refusal(guild.platform())


async def test_no_answer_at_sign_in_is_one_sentence():
    async with StandIn() as stopped:
        platform = stopped.platform()
    assert "check the network" in await refusal(platform, PlatformUnavailableError)


async def test_a_proxys_page_at_sign_in_is_one_sentence():
    async def page(_):
        return web.Response(text="Sign in to the network")

    class Proxy(Server):
        def routes(self):
            return [web.get("/users/@me", page)]

    async with Proxy() as proxy:
        assert "DISCORD_API_URL" in await refusal(
            DiscordPlatform("token", proxy.url), PlatformUnavailableError
        )


@pytest.mark.parametrize(
    ("code", "fix"), [(4014, "Message Content Intent"), (4004, "DISCORD_BOT_TOKEN"), (4011, "4011")]
)
async def test_a_gateway_that_will_never_open_ends_listening(guild, platform, code, fix):
    guild.gateway.close_code = code
    with pytest.raises(UsageError, match=fix):
        await platform.listen(Recorder())


async def test_an_outage_at_start_is_waited_out(guild, platform, monkeypatch):
    monkeypatch.setattr("adapters.discord.platform.RETRY_SECONDS", 0)
    monkeypatch.setattr("discord.backoff.ExponentialBackoff.delay", lambda _: 0)
    guild.rest.sync_outages = guild.gateway.outages = 2
    recorder = Recorder()
    listening = asyncio.create_task(platform.listen(recorder))

    await recorder.next(Connected)
    assert guild.rest.syncs == 1
    listening.cancel()


async def test_listening_stops_even_just_as_the_gateway_opens(platform, monkeypatch):
    open_gateway = DiscordWebSocket.from_client

    async def open_and_stop(*arguments, **options):
        gateway = await open_gateway(*arguments, **options)
        listening.cancel()
        return gateway

    monkeypatch.setattr(DiscordWebSocket, "from_client", open_and_stop)
    listening = asyncio.create_task(platform.listen(Recorder()))
    await asyncio.wait([listening], timeout=10)

    assert (listening.cancelled(), platform.connected) == (True, False)


async def test_it_asks_for_four_intents_and_offers_its_slash_commands_in_direct_messages_too(guild, heard):
    assert guild.gateway.intents == 1 << 0 | 1 << 10 | 1 << 13 | 1 << 15
    assert {name: command["contexts"] for name, command in guild.rest.commands.items()} == {
        name: [0, 1] for name in ("roundtable", "roundtable-show", "roundtable-usage", "roundtable-help")
    } | {"Ask the roundtable": [0], "Log this decision": [0]}


async def test_the_invite_link_is_logged_and_nothing_private_is(guild, thread, caplog):
    caplog.set_level(logging.DEBUG)
    guild.application["flags"] = 1 << 18  # The intent as a verified application has it.
    platform = guild.platform()
    await platform.open()
    await platform.chat.read_thread(thread, 10)
    await platform.close()

    assert re.search(
        rf"authorize\?client_id=\d+&scope=bot\+applications.commands&permissions={PERMISSIONS.value}",
        caplog.text,
    )
    assert guild.token not in caplog.text
    assert "The opener" not in caplog.text


async def test_the_invite_asks_for_exactly_the_permissions_that_are_used(guild, chat, heard, channel):
    card = await chat.post(channel, notice("Card"), "card")
    thread = await chat.open_thread(channel, card.id, "Title")
    verdict = await chat.post(thread, notice("Verdict"), "verdict")
    await chat.read_thread(thread, 10)
    await chat.edit(thread, verdict.id, notice("Changed"))
    for operation in (chat.offer, chat.answers, chat.pin, chat.unpin, chat.delete):
        await operation(thread, verdict.id)
    heard.answer = lambda _, responder: responder.tell(notice("Here"), File("record.md", b"#"))
    await guild.command("Lead", "", channel.channel, verb="help")
    await heard.next(Command)

    assert discord.Permissions(**dict.fromkeys(guild.rest.permissions_used, True)) == PERMISSIONS


@pytest.mark.skipif(
    not discord_rules.OPENAPI.exists(),
    reason="Requests are not being checked against Discord's OpenAPI description: set DISCORD_OPENAPI to it",
)
async def test_requests_are_checked_against_discords_own_description(guild, platform, channel):
    with pytest.raises(discord.HTTPException):
        await platform.client.http.logs_from(channel.channel, 101)

    assert "maximum of 100" in guild.violations.pop()


async def test_requests_the_gateway_and_downloads_go_through_the_proxy(guild, thread, recorder, monkeypatch):
    """The stand-in is its own proxy, for a name that leads nowhere without one."""
    monkeypatch.setenv("HTTPS_PROXY", guild.url)
    guild.url = "http://discord.invalid"
    guild.say("Lead", "", thread.channel, thread.thread, files={"plan.txt": b"Plan"})
    platform = guild.platform()
    await platform.open()
    listening = asyncio.create_task(platform.listen(recorder))
    await recorder.next(Connected)

    [file] = (await platform.chat.read_thread(thread, 10)).messages[-1].attachments
    assert await platform.chat.download(file, 10) == b"Plan"
    listening.cancel()
    await platform.close()
