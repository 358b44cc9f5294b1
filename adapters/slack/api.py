"""Calls to Slack's Web API. A call waits out rate limits, and raises every failure as a `ChatError`."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from yarl import URL

from adapters.slack.allowance import Allowance, Priority
from adapters.slack.errors import ALREADY_DONE, BusyError, error_for, no_answer
from bot.ports.chat import RefusedError
from bot.ports.proxy import proxy_for

Payload = dict[str, Any]

REQUEST_SECONDS = 30
RATE_LIMIT_SECONDS = 120
RATE_LIMIT_TRIES = 10
PAGE_SIZE = 500

# The SDK logs whole messages at levels below WARNING.
sdk_log = logging.getLogger("adapters.slack.sdk")
sdk_log.setLevel(logging.WARNING)


@dataclass(frozen=True)
class Identity:
    """The bot's own ids and workspace. `scopes` is None when the server does not list them."""

    team: str
    enterprise: str
    user: str
    bot: str
    url: str
    scopes: frozenset[str] | None

    def channel_link(self, channel: str) -> str:
        return f"{self.url.rstrip('/')}/archives/{channel}"

    def permalink(self, channel: str, ts: str, thread: str = "") -> str:
        link = f"{self.channel_link(channel)}/p{ts.replace('.', '')}"
        return f"{link}?thread_ts={thread}&cid={channel}" if thread and thread != ts else link

    def wrote(self, message: Payload) -> bool:
        return message.get("user") == self.user or message.get("bot_id") == self.bot


class RateLimitWaiter:
    """Waits out the rate limits of one request, and raises after too many tries or too long a wait."""

    def __init__(self) -> None:
        self._tries = 0
        self._seconds = 0

    async def wait(self, headers: Mapping[str, str]) -> None:
        pause = _retry_after(headers)
        self._tries += 1
        self._seconds += pause
        if self._tries >= RATE_LIMIT_TRIES or self._seconds > RATE_LIMIT_SECONDS:
            raise error_for("ratelimited")
        await asyncio.sleep(pause)


class Api:
    session: aiohttp.ClientSession
    me: Identity

    def __init__(self, token: str, url: str | None) -> None:
        # No retry handlers: the default one sends a post again when its reply is lost.
        self.client = AsyncWebClient(token, url or AsyncWebClient.BASE_URL, retry_handlers=[], logger=sdk_log)
        self.client.proxy = proxy_for(self.client.base_url)
        self._allowance = Allowance()

    async def open(self) -> None:
        self.client.session = self.session = aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=REQUEST_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            raise_for_status=self._require_json,
        )
        reply = await self.call("auth.test")
        scopes = reply.headers.get("x-oauth-scopes")
        self.me = Identity(
            team=reply["team_id"],
            enterprise=reply["enterprise_id"] or "",
            user=reply["user_id"],
            bot=reply["bot_id"] or "",
            url=reply["url"],
            scopes=None if scopes is None else frozenset(scopes.replace(",", " ").split()),
        )

    async def close(self) -> None:
        if self.client.session:
            await self.client.session.close()

    async def call(
        self, method: str, /, token: str = "", priority: Priority | None = None, **arguments: Any
    ) -> AsyncSlackResponse:
        """Call an API method, leaving out the arguments that are None.

        An error that only says the work was already done, such as `already_pinned`, counts as success.
        A call with a `priority` gives way to the others: it raises `BusyError` instead of waiting.
        """
        given = {name: value for name, value in arguments.items() if value is not None}
        headers = {"Authorization": f"Bearer {token or self.client.token}"}
        rate_limit = RateLimitWaiter()
        while True:
            if priority and (seconds := self._allowance.seconds_until_free(method, priority)):
                raise BusyError(seconds)
            self._allowance.note_request(method)
            if (reply := await self._send(method, given, headers)).status_code != 429:
                break
            self._allowance.note_rate_limit(method, _retry_after(reply.headers))
            if priority:
                raise BusyError(_retry_after(reply.headers))
            await rate_limit.wait(reply.headers)
        if reply.status_code >= 500 or not isinstance(reply.data, dict) or "ok" not in reply.data:
            raise no_answer()
        if reply["ok"] or reply["error"] in ALREADY_DONE:
            return reply
        raise error_for(reply["error"], reply["needed"] or "")

    async def paged(self, method: str, key: str = "messages", /, **arguments: Any) -> AsyncIterator[Payload]:
        """Yield the items that a method lists under `key`, from every page."""
        cursor = None
        while True:
            page = await self.call(method, cursor=cursor, limit=PAGE_SIZE, **arguments)
            for each in page[key]:
                yield each
            if not (cursor := (page["response_metadata"] or {}).get("next_cursor")):
                return

    async def deliver(self, url: str, body: Payload | bytes) -> None:
        """Post to a response URL or an upload URL. These need no token, so none is sent."""
        data = body if isinstance(body, bytes) else aiohttp.JsonPayload(body)
        try:
            async with self.session.post(url, data=data, proxy=proxy_for(url)) as response:
                if not response.ok:
                    raise RefusedError(f"Slack refused a delivery with status {response.status}: try again.")
        except (aiohttp.ClientError, TimeoutError):
            raise no_answer() from None

    async def _require_json(self, response: aiohttp.ClientResponse) -> None:
        """Reject an API reply that is not JSON. A proxy may send plain text, which would crash the SDK."""
        method = str(response.url).startswith(str(URL(self.client.base_url)))
        if method and response.status == 200 and response.content_type != "application/json":
            response.close()
            raise aiohttp.ContentTypeError(response.request_info, response.history)

    async def _send(self, method: str, arguments: Payload, headers: dict[str, str]) -> AsyncSlackResponse:
        try:
            # Every method takes a form, but blocks are several times quicker to send as JSON.
            if "blocks" in arguments:
                return await self.client.api_call(method, json=arguments, headers=headers)
            form = {name: _encoded(value) for name, value in arguments.items()}
            return await self.client.api_call(method, data=form, headers=headers)
        except SlackApiError as error:
            if isinstance(error.response, AsyncSlackResponse):
                return error.response
            raise no_answer() from None
        except (aiohttp.ClientError, TimeoutError):
            raise no_answer() from None


def _retry_after(headers: Mapping[str, str]) -> int:
    asked = headers.get("Retry-After", "")
    return int(asked) if asked.isdecimal() else 1


def _encoded(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
