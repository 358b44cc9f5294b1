"""Slack as a `Platform`: the start-up checks, and the two directions."""

import re
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager

from adapters.slack import files, scopes, uploads
from adapters.slack.api import Api
from adapters.slack.chat import SlackChat
from adapters.slack.connection import Connection, socket_url
from adapters.slack.directory import Directory
from adapters.slack.errors import TokenError
from adapters.slack.events import PLATFORM, Events
from bot.errors import UsageError
from bot.ports.actions import Check, Handler
from bot.ports.cards import File
from bot.ports.chat import Attachment, Place

_BOT_TOKEN_FIX = "copy the Bot User OAuth Token, which begins with xoxb-, from OAuth & Permissions"
_APP_TOKEN_FIX = "make an app-level token, which begins with xapp-, under Basic Information"


class SlackPlatform:
    name = PLATFORM

    def __init__(self, bot_token: str, app_token: str, api_url: str | None = None) -> None:
        self._app_token = app_token.strip()
        self._api = Api(bot_token, api_url)
        self._directory = Directory(self._api)
        self.chat = SlackChat(self._api, self._directory)
        self._connection: Connection | None = None

    @property
    def connected(self) -> bool:
        return self._connection is not None and self._connection.up

    async def open(self) -> None:
        self._check_settings()
        if not re.fullmatch(r"xapp-[!-~]+", self._app_token):
            raise UsageError(f"SLACK_APP_TOKEN is not an app-level token: {_APP_TOKEN_FIX}.")
        try:
            await self.sign_in()
            await socket_url(self._api, self._app_token)
        except BaseException:
            await self.close()
            raise

    async def sign_in(self) -> None:
        """The half of `open` that needs only the bot token."""
        self._check_settings()
        try:
            await self._api.open()
        except TokenError:
            raise UsageError(f"Slack refused SLACK_BOT_TOKEN: {_BOT_TOKEN_FIX}.") from None
        if self._api.me.scopes is not None:
            scopes.check(self._api.me.scopes)

    async def listen(self, handler: Handler) -> None:
        self._connection = Connection(self._api, self._app_token, Events(self._api, self._directory, handler))
        await self._connection.run()

    async def examine(self, workspaces: Collection[str]) -> Sequence[Check]:
        granted = self._api.me.scopes
        doubts = ["The server does not list them."] if granted is None else scopes.shortfalls(granted)
        return [
            Check("ok", "Slack tokens and Socket Mode"),
            *([Check("warning", "Slack scopes", doubt) for doubt in doubts] or [Check("ok", "Slack scopes")]),
        ]

    async def locate(self, channel: str) -> Place:
        return Place(PLATFORM, self._api.me.team, channel)

    @asynccontextmanager
    async def uploaded(self, place: Place, file: File) -> AsyncIterator[Attachment]:
        file_id = await uploads.upload(self._api, file, place.channel, place.thread)
        try:
            described = await uploads.scanned(self._api, file_id)
            [attachment] = await files.attachments(self._api, {"files": [described]})
            yield attachment
        finally:
            await uploads.withdraw(self._api, file_id, place)

    async def close(self) -> None:
        await self._api.close()

    def _check_settings(self) -> None:
        if not re.fullmatch(r"xoxb-[!-~]+", self._api.client.token or ""):
            raise UsageError(f"SLACK_BOT_TOKEN is not a bot token: {_BOT_TOKEN_FIX}.")
        if not self._api.client.base_url.startswith(("https://", "http://")):
            raise UsageError("SLACK_API_URL is not a web address: write it like https://slack-gov.com/api/.")
