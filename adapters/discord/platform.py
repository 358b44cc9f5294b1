"""The connection to Discord, and the checks on its set-up."""

import asyncio
import logging
from collections.abc import Collection, Sequence

import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

from adapters.discord import commands, history
from adapters.discord.chat import DiscordChat
from adapters.discord.errors import BAD_TOKEN, as_chat_errors
from adapters.discord.events import DiscordEvents
from adapters.discord.history import Clock
from adapters.discord.messages import Payload, attachment_of
from adapters.discord.permissions import invite_link, withheld
from adapters.discord.places import PLATFORM, channel_id_of
from bot.errors import UsageError
from bot.ports.actions import Appearance, Check, Handler
from bot.ports.chat import ChatError, Place, PlatformUnavailableError, RefusedError
from bot.ports.proxy import proxy_for
from bot.ports.under_way import UnderWay

# History is read over REST, so no message events are needed. Without `message_content`, its text is blank.
INTENTS = discord.Intents(guilds=True, guild_reactions=True, dm_reactions=True, message_content=True)
NORMAL_CLOSURE, AUTHENTICATION_FAILED = 1000, 4004
RETRY_SECONDS = 5.0

NO_INTENT = (
    "Discord hides what messages say from this bot: turn on Message Content Intent "
    "on the Bot page of the Developer Portal."
)
ENDPOINT_SET = (
    "Discord sends this bot's commands to a web address: clear Interactions Endpoint URL "
    "on the General Information page of the Developer Portal."
)
NOT_DISCORD = "Something other than Discord answered, so check DISCORD_API_URL and any proxy."
NO_SERVER = (
    "No Discord server is served until its id is in ROUNDTABLE_DISCORD_GUILDS: "
    "turn on Developer Mode, right-click the server and choose Copy Server ID."
)

log = logging.getLogger(__name__)


class DiscordPlatform:
    name = PLATFORM

    def __init__(
        self,
        token: str,
        api_url: str | None = None,
        gateway_url: str | None = None,
        guilds: Collection[str] = (),
    ) -> None:
        """`guilds` are the ids of the servers to serve. Their members may also use direct messages."""
        self._guilds = guilds
        _configure_library(api_url, gateway_url)
        self._token = token
        self._under_way = UnderWay()
        clock = Clock()
        self.client = discord.Client(
            intents=INTENTS,
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            proxy=proxy_for(Route.BASE),
            http_trace=clock.trace,
        )
        self.chat = DiscordChat(self.client, clock)

    @property
    def connected(self) -> bool:
        return self.client.is_ready() and self.client.ws is not None and self.client.ws.open

    @property
    def invitation(self) -> str:
        return invite_link(self._application.id)

    async def open(self) -> None:
        try:
            with as_chat_errors():
                await self.client.login(self._token)
        except discord.LoginFailure:
            raise UsageError(BAD_TOKEN) from None
        except (TypeError, KeyError):  # discord.py reads whatever comes with status 200 as a user.
            raise PlatformUnavailableError(NOT_DISCORD) from None
        application = self._application
        if not (
            application.flags.gateway_message_content or application.flags.gateway_message_content_limited
        ):
            raise UsageError(NO_INTENT)
        if application.interactions_endpoint_url:
            raise UsageError(ENDPOINT_SET)
        log.info("Add Roundtable to a Discord server: %s", self.invitation)

    async def attach(self, handler: Handler) -> None:
        """Publish the handler's commands and subscribe it to events, without connecting to the gateway."""
        DiscordEvents(self.client, handler, self._guilds, self._under_way).subscribe()
        definitions = commands.definitions(handler.verbs)
        while True:
            try:
                with as_chat_errors():
                    await self.client.http.bulk_upsert_global_commands(self._application.id, definitions)
                return
            except PlatformUnavailableError as error:
                log.warning("Could not publish the commands yet: %s", error)
                await asyncio.sleep(RETRY_SECONDS)
            except ChatError as error:
                raise UsageError(f"Could not publish the commands: {error}") from error

    async def listen(self, handler: Handler) -> None:
        await self.attach(handler)
        connection = asyncio.create_task(self._stay_connected())
        try:
            await asyncio.shield(connection)
        finally:
            # On Python 3.11, discord.py loses a cancellation that comes just as the gateway opens.
            while connection.cancel():
                await asyncio.wait([connection], timeout=0.1)
            # Close only the gateway. Work that is under way still needs REST.
            if self.client.ws is not None and self.client.ws.open:
                await self.client.ws.close(code=NORMAL_CLOSURE)
            await self._under_way.finish()

    async def _stay_connected(self) -> None:
        while not self.client.is_closed():
            try:
                await self.client.connect()
            except discord.PrivilegedIntentsRequired:
                raise UsageError(NO_INTENT) from None
            except discord.ConnectionClosed as error:
                refused = f"Discord closed the gateway for good (code {error.code}), so update Roundtable."
                raise UsageError(BAD_TOKEN if error.code == AUTHENTICATION_FAILED else refused) from None
            except AttributeError:
                # When its very first connection fails, discord.py waits, then resumes a socket it never had.
                # Its only other mode, `reconnect=False`, closes the client that running tables post through.
                if self.client.ws is not None:
                    raise

    async def examine(self, workspaces: Collection[str]) -> Sequence[Check]:
        servers = [await self._examine_server(guild) for guild in sorted(workspaces)]
        return [
            Check("ok", "Discord token and intent"),
            *(servers or [Check("failed", "Discord servers", NO_SERVER)]),
        ]

    async def locate(self, channel: str) -> Place:
        with as_chat_errors():
            found: Payload = await self.client.http.get_channel(channel)
        if "guild_id" not in found:
            raise RefusedError("That channel is in no server, so name one that is.")
        if "thread_metadata" in found:
            return Place(PLATFORM, found["guild_id"], found["parent_id"], channel)
        return Place(PLATFORM, found["guild_id"], channel)

    async def inspect_message(self, place: Place, message: str) -> Appearance:
        with as_chat_errors(history.PERMISSION):
            shown: Payload = await self.client.http.get_message(channel_id_of(place), message)
        return Appearance(
            pinned=shown["pinned"],
            in_channel=False,
            buttons=sum(len(row["components"]) for row in shown.get("components") or ()),
            previews=sum(embed.get("type", "rich") != "rich" for embed in shown["embeds"]),
            files=tuple(map(attachment_of, shown["attachments"])),
        )

    async def remove_thread(self, thread: Place) -> bool:
        """Delete a thread and return True, or archive it and return False if deleting is forbidden.

        Deleting needs Manage Threads, which the invite does not ask for. A thread's creator may always
        archive it.
        """
        with as_chat_errors("Manage Threads"):
            try:
                await self.client.http.delete_channel(thread.thread)
            except discord.Forbidden:
                await self.client.http.edit_channel(thread.thread, archived=True)
                return False
        return True

    async def close(self) -> None:
        await self.chat.history.close()
        await self.client.close()

    async def _examine_server(self, guild: str) -> Check:
        if not (guild.isdecimal() and 0 < int(guild) < 1 << 63):
            return Check("failed", "Discord servers", f"One of the ids is not an id. {NO_SERVER}")
        with as_chat_errors():
            joined: Sequence[Payload] = await self.client.http.get_guilds(1, after=int(guild) - 1)
        subject = f"Discord server {guild}"
        if not joined or joined[0]["id"] != guild:
            fix = f"correct ROUNDTABLE_DISCORD_GUILDS, or add it at {self.invitation}"
            return Check("failed", subject, f"The bot is not in it: {fix}")
        if lacked := withheld(discord.Permissions(int(joined[0]["permissions"]))):
            fix = f"give its role each one, or add it again at {self.invitation}"
            return Check("failed", subject, f"The bot lacks {', '.join(lacked)}: {fix}")
        return Check("ok", subject, "has every permission")

    @property
    def _application(self) -> discord.AppInfo:
        assert self.client.application, "open() comes first"
        return self.client.application


def _configure_library(api_url: str | None, gateway_url: str | None) -> None:
    """Set discord.py's addresses and logging. These settings apply to the whole process."""
    if api_url:
        Route.BASE = api_url.rstrip("/")
    if gateway_url:
        DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(gateway_url)
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    logging.getLogger("discord").setLevel(logging.WARNING)  # Debug lines contain messages and tokens.
