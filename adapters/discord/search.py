"""One search of a channel: its topic and pins, its newest messages, and the matches of Discord's own search.

Discord's index can go on listing a message that was deleted or edited. So a match is only a pointer, and every
message that is given out comes from a plain read of the channel or thread.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import chain
from typing import Any, TypeVar

import discord
from discord.http import Route

from adapters.discord.history import PAGE, History
from adapters.discord.messages import Payload, readable, with_title
from adapters.discord.pacing import PacedRequests
from adapters.discord.places import CHANNELS_WITH_THREADS, FORUMS, PUBLIC_THREADS
from bot.ports.chat import ChatError, GoneError, Message, Place
from bot.ports.search import PastMessages, Queries
from bot.text import count_of
from bot.times import day_in_words

T = TypeVar("T")

RECENT_PAGES = 3
RECENT_THREADS = 10
MOST_PIN_PAGES = 5  # of 50, which is all that a channel holds
MOST_THREADS = 400  # Discord takes 500, but their ids would make an address of about 16 KB.
MOST_KEYWORDS = 20
MOST_READS = 40  # of the messages around a match
REQUESTS_AT_ONCE = 5
INDEX_NOT_READY = 110000
SHORTEST_PAUSE = 0.25
TOPIC = "topic"

# The share of a search's time by which each step ends.
_THREADS_BY, _MATCHES_BY, _READING_BY = 0.3, 0.6, 0.9


def ask_index(client: discord.Client, guild: str, arguments: Sequence[tuple[str, str]]) -> Awaitable[Any]:
    return client.http.request(
        Route("GET", "/guilds/{guild_id}/messages/search", guild_id=guild), params=arguments
    )


def is_public_thread_of(channel: str, thread: Payload) -> bool:
    return thread["type"] in PUBLIC_THREADS and thread.get("parent_id") == channel


def identified(message: Message, thread: str) -> Message:
    """Give a message the id that ends its link, and its thread. A search opens no files."""
    return replace(message, id="/".join(message.url.split("/")[-2:]), thread=thread, attachments=())


def past_messages(
    client: discord.Client, place: Place, payloads: Iterable[Payload], threads: dict[str, Payload]
) -> list[Message]:
    """Convert people's messages. `threads` has those that they are in, by id."""
    history, found = History(client, place), []
    for payload in payloads:
        thread = payload["channel_id"] if payload["channel_id"] != place.channel else ""
        opens_forum_post = payload["id"] == thread
        if message := history.read(
            with_title(payload, threads[thread]["name"]) if opens_forum_post else payload
        ):
            found.append(identified(message, thread or (payload["id"] if "thread" in payload else "")))
    return found


def topic_of(client: discord.Client, place: Place, channel: Payload) -> list[Message]:
    """Discord does not say who set a topic or when, so it has the date on which the channel was made."""
    if not channel.get("topic"):
        return []
    text = readable(channel["topic"], {}, client.get_guild(int(place.workspace)))
    made = discord.utils.snowflake_time(int(place.channel))
    url = f"https://discord.com/channels/{place.workspace}/{place.channel}"
    return [Message("The channel", f"Channel topic: {text}", made, url, id=TOPIC)]


class ChannelSearch:
    """Each step notes what it gets as it goes, so that running out of time loses nothing."""

    def __init__(
        self, client: discord.Client, requests: PacedRequests, place: Place, queries: Queries, since: datetime
    ) -> None:
        self._client, self._http, self._send = client, client.http, requests.send
        self._place = Place(place.platform, place.workspace, place.channel)
        self._queries, self._since = queries, since
        self._min_id = max(discord.utils.time_snowflake(since), 0)
        self._channel: Payload = {}
        self._threads: dict[str, Payload] = {}
        self._read: dict[str, Payload] = {}
        self._matches: dict[str, Payload] = {}
        self._pins: list[Payload] = []
        self._has_all_threads = self._has_all_pins = self._still_indexing = False
        self._keywords_searched = 0
        self._index_problem = "was too slow"

    async def run(self, seconds: float) -> PastMessages:
        began = asyncio.get_running_loop().time()
        with suppress(TimeoutError):
            async with asyncio.timeout_at(began + seconds * _READING_BY):
                self._channel = await self._send(partial(self._http.get_channel, self._place.channel))
                results = await asyncio.gather(
                    self._read_newest(), self._read_pins(), self._find(began, seconds), return_exceptions=True
                )
                for result in results:
                    if isinstance(result, BaseException):
                        raise result
        return await asyncio.to_thread(self._result)

    async def _read_newest(self) -> None:
        """This is the one step whose failure fails the search, and only if its first page fails."""
        if self._channel["type"] in FORUMS:
            return
        page = await self._send(History(self._client, self._place).latest_page)
        self._keep(page)
        with suppress(ChatError):
            for _ in range(RECENT_PAGES - 1):
                if len(page) < PAGE or int(page[-1]["id"]) < self._min_id:
                    return
                page = await self._read_page(self._place.channel, before=page[-1]["id"])

    async def _read_pins(self) -> None:
        if self._channel["type"] in FORUMS:
            return
        before = None
        with suppress(ChatError):
            for _ in range(MOST_PIN_PAGES):
                page = await self._send(partial(self._http.pins_from, self._place.channel, 50, before))
                self._pins += [each["message"] for each in page["items"]]
                if not (page["has_more"] and page["items"]):
                    self._has_all_pins = True
                    return
                before = page["items"][-1]["pinned_at"]

    async def _find(self, began: float, seconds: float) -> None:
        with suppress(ChatError, TimeoutError):
            async with asyncio.timeout_at(began + seconds * _THREADS_BY):
                await self._list_threads()
        threads = self._newest_threads()
        with suppress(TimeoutError):
            async with asyncio.timeout_at(began + seconds * _MATCHES_BY):
                await _side_by_side(partial(self._search, threads), self._queries.keywords[:MOST_KEYWORDS])
        if self._channel["type"] in FORUMS:
            with suppress(ChatError):
                await self._read_pinned_posts()
        reads_left = MOST_READS

        async def read_around(match: Payload) -> None:
            nonlocal reads_left
            if reads_left and match["id"] not in self._read:
                reads_left -= 1
                await self._read_page(match["channel_id"], around=match["id"])

        await _side_by_side(read_around, await asyncio.to_thread(self._best_matches_first))
        read = {each["channel_id"] for each in self._read.values()}
        await _side_by_side(self._read_page, [each for each in threads[:RECENT_THREADS] if each not in read])

    async def _list_threads(self) -> None:
        if self._channel["type"] not in (*CHANNELS_WITH_THREADS, *FORUMS):
            self._has_all_threads = True
            return
        self._note_threads(await self._send(partial(self._http.get_active_threads, self._place.workspace)))
        before = None
        for _ in range(MOST_THREADS // PAGE):
            page = await self._send(
                partial(self._http.get_public_archived_threads, self._place.channel, before, PAGE)
            )
            self._note_threads(page)
            before = page["threads"][-1]["thread_metadata"]["archive_timestamp"] if page["threads"] else None
            if not (page["has_more"] and before) or datetime.fromisoformat(before) < self._since:
                self._has_all_threads = len(self._threads) <= MOST_THREADS
                return

    def _note_threads(self, reply: Payload) -> None:
        for thread in reply.get("threads") or ():
            if is_public_thread_of(self._place.channel, thread):
                self._threads[thread["id"]] = thread

    def _newest_threads(self) -> list[str]:
        last = {id: int(each.get("last_message_id") or id) for id, each in self._threads.items()}
        return sorted((id for id in last if last[id] >= self._min_id), key=last.__getitem__, reverse=True)[
            :MOST_THREADS
        ]

    async def _search(self, threads: Sequence[str], keyword: str) -> None:
        arguments = [
            ("content", keyword),
            ("sort_by", "relevance"),
            ("limit", "25"),
            ("min_id", str(self._min_id)),
            ("author_type", "-bot"),  # The bot's own debates would crowd out what people wrote.
            ("include_nsfw", "true"),  # This is one channel, and its own readers see the verdict.
            *(("channel_id", each) for each in (self._place.channel, *threads)),
        ]
        while True:
            try:
                reply = await self._send(partial(ask_index, self._client, self._place.workspace, arguments))
            except ChatError:
                self._index_problem = "was unavailable"
                raise
            if reply.get("code") != INDEX_NOT_READY:  # It comes with status 202, which discord.py accepts.
                break
            self._index_problem = "was not ready"
            await asyncio.sleep(max(reply["retry_after"], SHORTEST_PAUSE))
        self._note_threads(reply)
        for match in chain.from_iterable(reply["messages"]):
            if match["channel_id"] == self._place.channel or match["channel_id"] in self._threads:
                self._matches[match["id"]] = match
        self._still_indexing |= reply["doing_deep_historical_index"]
        self._keywords_searched += 1

    def _best_matches_first(self) -> list[Payload]:
        matches = list(self._matches.values())
        best = self._queries.rank([each["content"] for each in matches])
        return [matches[position] for position in dict.fromkeys([*best, *range(len(matches))])]

    async def _read_pinned_posts(self) -> None:
        for id, post in self._threads.items():
            if post.get("flags", 0) & discord.ChannelFlags.pinned.flag:
                self._pins.append(await self._send(partial(self._http.get_message, id, id)))
        self._has_all_pins = self._has_all_threads

    async def _read_page(self, where: str, **position: str) -> Sequence[Payload]:
        page: Sequence[Payload] = await self._send(partial(self._http.logs_from, where, PAGE, **position))
        self._keep(page)
        return page

    def _keep(self, page: Sequence[Payload]) -> None:
        self._read |= {each["id"]: each for each in page}

    def _result(self) -> PastMessages:
        convert = partial(past_messages, self._client, self._place, threads=self._threads)
        said = [each for each in convert(self._read.values()) if each.sent >= self._since]
        pinned = [*topic_of(self._client, self._place, self._channel), *convert(self._pins)]
        return PastMessages(said, pinned, self._coverage(len(said)))

    def _coverage(self, said: int) -> str:
        if self._keywords_searched:
            matches = len(self._matches.keys() & self._read.keys())
            coverage = (
                f"{count_of(said, 'message')} since {day_in_words(self._since)}, from the newest and from around "
                f"{count_of(matches, 'hit')} for {count_of(self._keywords_searched, 'keyword')}"
            )
        else:
            coverage = f"only {count_of(said, 'message')} from the newest"
            coverage += f", as Discord's search {self._index_problem}" if self._queries.keywords else ""
        missed = [
            what
            for what, is_missed in (
                ("messages that Discord has yet to index", self._still_indexing),
                ("some threads", self._keywords_searched and not self._has_all_threads),
                ("some pins", not self._has_all_pins),
            )
            if is_missed
        ]
        return coverage + (f" ({' and '.join(missed)} may be missing)" if missed else "")


async def _side_by_side(work: Callable[[T], Awaitable[object]], items: Iterable[T]) -> None:
    """Work through the items in order, a few at a time. A worker stops at its first failure."""
    waiting = iter(items)

    async def work_through() -> None:
        with suppress(ChatError):
            for item in waiting:
                with suppress(GoneError):  # A thread may be deleted at any time.
                    await work(item)

    await asyncio.gather(*(work_through() for _ in range(REQUESTS_AT_ONCE)))
