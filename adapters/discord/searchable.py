"""The `SearchableHistory` protocol on Discord."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

import discord

from adapters.discord import search, visibility
from adapters.discord.errors import as_chat_errors
from adapters.discord.history import PAGE, History
from adapters.discord.messages import Payload
from adapters.discord.pacing import PacedRequests
from adapters.discord.search import ChannelSearch, ask_index, identified, is_public_thread_of, past_messages
from bot.ports.chat import GoneError, Message, Place
from bot.ports.search import PastMessages, Queries

NEIGHBOURS = 2  # on each side of a message that is in no thread
NEIGHBOURS_READ = 25  # in all, since the bot's posts and Discord's notices are among them


class DiscordHistory:
    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._requests = PacedRequests()

    async def name_of(self, place: Place) -> str:
        if place.direct:
            return ""
        with as_chat_errors():
            return str((await self._client.http.get_channel(place.channel)).get("name") or "")

    async def has_outsiders(self, place: Place) -> bool:
        return place.direct or await visibility.may_have_guests(self._client, place.channel)

    async def can_all_read(self, place: Place, channel: str) -> bool:
        return await visibility.is_open_to_all(self._client, place.workspace, channel)

    def start_reading(self, place: Place, queries: Queries, since: datetime) -> None:
        """Discord indexes a server when it is first searched, so one search is sent ahead."""
        if not place.direct:
            arguments = [("channel_id", place.channel), ("limit", "1")]
            self._requests.start(partial(ask_index, self._client, place.workspace, arguments))

    async def search(self, place: Place, queries: Queries, since: datetime, seconds: float) -> PastMessages:
        if place.direct:
            return PastMessages(coverage="nothing, as direct messages are not searched")
        return await ChannelSearch(self._client, self._requests, place, queries, since).run(seconds)

    async def read_again(self, place: Place, message_id: str) -> Sequence[Message]:
        place = Place(place.platform, place.workspace, place.channel)
        try:
            if message_id == search.TOPIC:
                return search.topic_of(self._client, place, await self._channel(place.channel))
            where, _, message = message_id.partition("/")
            if where == place.channel:
                found = await self._in_channel(place, message)
            else:
                found = await self._in_thread(place, where, around=message)
        except GoneError:
            return []
        return found if any(each.id == message_id for each in found) else []

    async def close(self) -> None:
        await self._requests.close()

    async def _in_channel(self, place: Place, message: str) -> list[Message]:
        near = past_messages(
            self._client, place, await self._page(place.channel, NEIGHBOURS_READ, message), {}
        )
        for at, each in enumerate(near):
            if each.id == f"{place.channel}/{message}":
                if each.thread:
                    return await self._in_thread(place, each.thread)
                return near[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS + 1]
        return []

    async def _in_thread(self, place: Place, id: str, around: str | None = None) -> list[Message]:
        """Return a thread's opener, and a page of its messages: those around one, or else the newest."""
        thread = await self._channel(id)
        if not is_public_thread_of(place.channel, thread):
            return []
        found = past_messages(self._client, place, await self._page(id, PAGE, around), {id: thread})
        history = History(self._client, Place(place.platform, place.workspace, place.channel, id))
        if opener := await self._requests.send(partial(history.opener, thread["name"])):
            return [identified(opener, id), *(each for each in found if each.url != opener.url)]
        return found

    async def _channel(self, id: str) -> Payload:
        return await self._requests.send(partial(self._client.http.get_channel, id))

    async def _page(self, where: str, limit: int, around: str | None) -> Sequence[Payload]:
        """Return some messages, oldest first."""
        page = await self._requests.send(partial(self._client.http.logs_from, where, limit, around=around))
        return sorted(page, key=lambda each: int(each["id"]))
