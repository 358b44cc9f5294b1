"""Reading a place's past messages, over REST."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from datetime import datetime

import discord

from adapters.discord.errors import UNKNOWN_MESSAGE, lacking
from adapters.discord.messages import Payload, message_of
from adapters.discord.places import FORUMS, container
from bot.ports.chat import Conversation, Message, Place, RefusedError

PAGE = 100
PERMISSION = "Read Message History"


class History:
    def __init__(self, client: discord.Client, place: Place) -> None:
        self._client = client
        self._place = place
        self._container = container(place)

    async def thread(self, limit: int) -> Conversation:
        thread: Payload = await self._client.http.get_channel(self._container)
        opener = await self._opener(thread["name"])
        return replace(await self._messages(opener, limit), title=self._title(thread, opener))

    def _title(self, thread: Payload, opener: Message | None) -> Message | None:
        """Unless someone changes it, a thread's name is the start of its opener."""
        name, owner = thread["name"], thread.get("owner_id", "")
        repeated = opener and "".join(name.split()).rstrip(".…") in "".join(opener.text.split())
        ours = self._client.user is not None and owner == str(self._client.user.id)
        if not self._place.thread or repeated or ours:
            return None
        url = f"https://discord.com/channels/{self._place.workspace}/{self._container}"
        return Message(
            "The thread's title", name, discord.utils.snowflake_time(self._container), url, author_id=owner
        )

    async def _messages(self, opener: Message | None, limit: int) -> Conversation:
        newest = await self._newest(limit + 1)
        if opener:
            newest = [opener, *(message for message in newest if message.url != opener.url)]
        if len(newest) <= limit:
            return Conversation(newest)
        opener = opener or await self._first() or newest[0]
        return Conversation([opener, *newest[len(newest) - limit + 1 :]][:limit], cut=True)

    async def channel(self, limit: int, since: datetime) -> Conversation:
        newest = await self._newest(limit + 1, since)
        cut = len(newest) > limit
        return Conversation(newest[1:] if cut else newest, cut)

    def only(self, payload: Payload) -> Conversation:
        return Conversation(list(filter(None, [self._read(payload)])))

    async def own(self, since: datetime) -> list[Payload]:
        """The bot's messages, newest first."""
        return [payload async for payload in self._backwards(since) if self._is_own(payload)]

    async def _newest(self, count: int, since: datetime | None = None) -> list[Message]:
        found: list[Message] = []
        async for payload in self._backwards(since):
            if message := self._read(payload):
                found.append(message)
            if len(found) == count:
                break
        return found[::-1]

    async def _opener(self, title: str) -> Message | None:
        """The message with the thread's id: inside a forum post, and otherwise in the parent channel."""
        if self._place.private or not self._place.thread:
            return None
        parent = await self._client.http.get_channel(self._place.channel)
        if parent["type"] not in FORUMS:
            payload = await self._fetch(int(self._place.channel), self._container)
        elif payload := await self._fetch(self._container, self._container):
            payload = {**payload, "content": f"{title}\n{payload['content']}".strip()}
        return self._read(payload) if payload else None

    async def _first(self) -> Message | None:
        """What stands in for the opener of a thread that was not started from a person's message."""
        page = await self._client.http.logs_from(self._container, PAGE, after=self._container)
        return next(filter(None, map(self._read, reversed(page))), None)

    async def _backwards(self, since: datetime | None) -> AsyncIterator[Payload]:
        page = await self._latest_page()
        while page:
            for payload in page:
                if since and datetime.fromisoformat(payload["timestamp"]) <= since:
                    return
                yield payload
            if len(page) < PAGE:
                return
            page = await self._client.http.logs_from(self._container, PAGE, before=page[-1]["id"])

    async def _latest_page(self) -> Sequence[Payload]:
        """Without the permission Discord answers with an empty list, so emptiness has to be proved."""
        page = await self._client.http.logs_from(self._container, PAGE)
        if page or await self._is_empty():
            return page
        # The first message may have arrived between those two requests.
        if page := await self._client.http.logs_from(self._container, PAGE):
            return page
        raise RefusedError(lacking(PERMISSION))

    async def _is_empty(self) -> bool:
        channel: Payload = await self._client.http.get_channel(self._container)
        if channel.get("message_count"):
            return False
        last = channel.get("last_message_id")
        return not last or not await self._fetch(self._container, int(last))

    async def _fetch(self, channel: int, message: int) -> Payload | None:
        try:
            return await self._client.http.get_message(channel, message)
        except discord.NotFound as error:
            if error.code != UNKNOWN_MESSAGE:
                raise
            return None

    def _read(self, payload: Payload) -> Message | None:
        if self._is_own(payload):
            return None
        guild = self._place.workspace
        return message_of(payload, "@me" if self._place.direct else guild, self._client.get_guild(int(guild)))

    def _is_own(self, payload: Payload) -> bool:
        return self._client.user is not None and int(payload["author"]["id"]) == self._client.user.id
