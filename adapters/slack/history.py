"""The `SearchableHistory` protocol on Slack. A bot cannot search there, so this reads as much as it may."""

import asyncio
import logging
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import TypeVar

from adapters.slack import audience, messages, threads
from adapters.slack.allowance import Priority
from adapters.slack.api import Api, Payload
from adapters.slack.directory import Directory
from adapters.slack.errors import BusyError
from adapters.slack.messages import Unnamed
from adapters.slack.threads import Thread, ThreadReader
from adapters.slack.timeline import Timeline, read_timeline
from bot.ports.chat import ChatError, GoneError, Message, Place
from bot.ports.search import PastMessages, Queries
from bot.text import count_of
from bot.times import day_in_words

log = logging.getLogger(__name__)
T = TypeVar("T")

BACKGROUND_SECONDS = 15 * 60
NAMING_SECONDS = 1  # in `read_again`
NEIGHBOURS = 2  # on each side of a message that is in no thread
NEIGHBOUR_SECONDS = 6 * 3600

# The share of a search's time by which each step ends. The rest is for putting names into the texts.
_TIMELINE_BY, _THREADS_BY, _NAMES_BY = 0.6, 0.78, 0.86
_DESCRIPTIONS = {"topic": "Channel topic", "purpose": "Channel description"}


class SlackHistory:
    def __init__(self, api: Api, directory: Directory) -> None:
        self._api = api
        self._directory = directory
        self._threads = ThreadReader(api)
        self._background: dict[str, asyncio.Task[None]] = {}  # by channel
        self._latest_queries: dict[str, Queries] = {}  # for each of those tasks

    async def name_of(self, place: Place) -> str:
        if place.direct:
            return ""
        if public := await self._directory.names([place.channel]):
            return public[place.channel]
        return str(
            (await self._api.call("conversations.info", channel=place.channel))["channel"].get("name", "")
        )

    async def has_outsiders(self, place: Place) -> bool:
        return place.direct or await audience.has_outsiders(self._api, place.channel)

    async def can_all_read(self, place: Place, channel: str) -> bool:
        return await audience.is_public_and_joined(self._api, channel)

    def start_reading(self, place: Place, queries: Queries, since: datetime) -> None:
        if not place.direct:
            self._start_background(place.channel, queries, since)

    async def search(self, place: Place, queries: Queries, since: datetime, seconds: float) -> PastMessages:
        if place.direct:
            return PastMessages(coverage="nothing, as direct messages are not searched")
        channel, began = place.channel, asyncio.get_running_loop().time()
        first_deadline = began + seconds * _TIMELINE_BY
        timeline, descriptions, pins = await asyncio.gather(
            read_timeline(self._api, channel, since, Priority.SEARCH, first_deadline),
            _if_in_time(first_deadline, self._descriptions(channel, Priority.SEARCH)),
            _if_in_time(first_deadline, self._pins(channel)),
        )
        listed = list(timeline.threads.values())
        read = await self._threads.read_until(began + seconds * _THREADS_BY, listed, queries)
        if len(read) < len(listed):
            self._start_background(channel, queries, since, [each for each in listed if each not in read])

        replies = [each for thread in read.values() for each in thread.messages if each.message.sent >= since]
        # A reply that was also sent to the channel is in both lists.
        said = list({each.message.id: each for each in (*replies, *timeline.messages)}.values())
        pinned = [*(descriptions or ()), *(timeline.pinned if pins is None else pins)]
        named = await self._named([*pinned, *said], Priority.BACKGROUND, began + seconds * _NAMES_BY)

        coverage = _coverage(timeline, since, len(said), sum(each.whole for each in read.values()))
        if missed := [
            what for what, got in (("the topic", descriptions), ("the list of pins", pins)) if got is None
        ]:
            coverage += f", but not {' or '.join(missed)}"
        return PastMessages(named[len(pinned) :], named[: len(pinned)], coverage)

    async def read_again(self, place: Place, message_id: str) -> Sequence[Message]:
        if message_id in _DESCRIPTIONS:
            descriptions = await self._descriptions(place.channel, Priority.NEEDED_NOW)
            found = [each for each in descriptions if each.message.id == message_id]
        else:
            found = await self._in_context(place.channel, message_id)
        # The message's own names are looked up first, and may use requests that its neighbours' may not.
        deadline = asyncio.get_running_loop().time() + NAMING_SECONDS
        own = [each for each in found if each.message.id == message_id]
        others = [each for each in found if each.message.id != message_id]
        named = await self._named(own, Priority.NEEDED_NOW, deadline)
        named += await self._named(others, Priority.SEARCH, deadline)
        return sorted(named, key=lambda each: each.sent)

    async def close(self) -> None:
        tasks = list(self._background.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _in_context(self, channel: str, message_id: str) -> list[Unnamed]:
        thread, _, ts = message_id.rpartition("/")
        payloads: list[Payload] = []
        # These wait out a rate limit like a table's own reads, since the later replies may correct the message.
        with suppress(GoneError):
            if thread:
                payloads, _ = await self._threads.fetch(channel, thread)
            else:
                payloads = await self._neighbours(channel, ts)
        if all(each["ts"] != ts for each in payloads):
            # It has been deleted, or is beyond the pages that were read.
            alone = await asyncio.gather(*(self._alone(channel, each) for each in {thread or ts, ts}))
            payloads = [each for each in alone if each]
        found = await asyncio.to_thread(messages.evidence_in, self._api, channel, payloads)
        # A message's id changes with its first reply, so it is given the one that was asked for.
        found = [each.with_id(message_id) if each.message.id.endswith(ts) else each for each in found]
        return found if any(each.message.id == message_id for each in found) else []

    async def _neighbours(self, channel: str, ts: str) -> list[Payload]:
        page = await self._api.call(
            "conversations.history",
            channel=channel,
            oldest=f"{float(ts) - NEIGHBOUR_SECONDS:.6f}",
            latest=f"{float(ts) + NEIGHBOUR_SECONDS:.6f}",
            limit=threads.PAGE_SIZE,
        )
        near = [each for each in page["messages"] if messages.is_evidence(self._api, each)]
        at = next((position for position, each in enumerate(near) if each["ts"] == ts), None)
        return [] if at is None else near[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS + 1]

    async def _alone(self, channel: str, ts: str) -> Payload | None:
        try:
            reply = await self._api.call(
                "reactions.get", priority=Priority.NEEDED_NOW, channel=channel, timestamp=ts
            )
        except GoneError:
            return None
        return dict(reply["message"])

    async def _descriptions(self, channel: str, priority: Priority) -> list[Unnamed]:
        record = (await self._api.call("conversations.info", priority=priority, channel=channel))["channel"]
        return [
            Unnamed(
                Message(
                    author=given.get("creator") or "The channel",
                    text=f"{label}: {given['value']}",
                    sent=datetime.fromtimestamp(given.get("last_set") or record.get("created", 0), UTC),
                    url=self._api.me.channel_link(channel),
                    author_id=given.get("creator") or "",
                    id=kind,
                ),
                user=given.get("creator") or "",
            )
            for kind, label in _DESCRIPTIONS.items()
            if (given := record.get(kind) or {}).get("value")
        ]

    async def _pins(self, channel: str) -> list[Unnamed]:
        items = (await self._api.call("pins.list", priority=Priority.NEEDED_NOW, channel=channel))["items"]
        return messages.evidence_in(
            self._api, channel, [each["message"] for each in items if "message" in each]
        )

    async def _named(self, found: Sequence[Unnamed], priority: Priority, deadline: float) -> list[Message]:
        labels, ids = await asyncio.to_thread(messages.names_needed, found)
        names = labels | await self._directory.names_by(deadline, ids, priority)
        return await asyncio.to_thread(lambda: [each.named(names) for each in found])

    def _start_background(
        self, channel: str, queries: Queries, since: datetime, unread: list[Thread] | None = None
    ) -> None:
        self._latest_queries[channel] = queries
        if channel not in self._background:
            self._background[channel] = asyncio.create_task(self._fill_cache(channel, since, unread))

    async def _fill_cache(self, channel: str, since: datetime, unread: list[Thread] | None) -> None:
        try:
            async with asyncio.timeout(BACKGROUND_SECONDS):
                if unread is None:
                    timeline = await read_timeline(self._api, channel, since, Priority.BACKGROUND)
                    unread = list(timeline.threads.values())
                await self._read_in_turn(channel, unread)
        except (ChatError, TimeoutError) as error:
            log.info("Stopped reading the threads of %s ahead of a search. %s", channel, error)
        finally:
            del self._background[channel], self._latest_queries[channel]

    async def _read_in_turn(self, channel: str, unread: list[Thread]) -> None:
        ranked_for, size = None, 0
        # Reading more would push the most promising threads out of the cache.
        while unread and size < threads.CACHE_BYTES / 2:
            if ranked_for is not self._latest_queries[channel]:
                ranked_for = self._latest_queries[channel]
                unread = await asyncio.to_thread(threads.most_promising_first, unread, ranked_for)
            try:
                with suppress(GoneError):
                    size += (await self._threads.read(unread[0], Priority.BACKGROUND)).size
                del unread[0]
            except BusyError as error:
                await asyncio.sleep(error.seconds)


async def _if_in_time(deadline: float, work: Awaitable[T]) -> T | None:
    with suppress(ChatError, TimeoutError):
        async with asyncio.timeout_at(deadline):
            return await work
    return None


def _coverage(timeline: Timeline, since: datetime, said: int, threads_read: int) -> str:
    back_to, listed = timeline.back_to, len(timeline.threads)
    if back_to and back_to > since:
        coverage = f"only {count_of(said, 'message')}, back to {day_in_words(back_to)}"
    else:
        coverage = f"{count_of(said, 'message')} since {day_in_words(since)}"
    if listed:
        coverage += f", with {threads_read:,} of {count_of(listed, 'thread')}"
    if back_to and back_to <= since:
        coverage += f" (threads begun before {day_in_words(back_to)} may be missing)"
    return coverage
