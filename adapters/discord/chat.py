"""The `Chat` protocol on Discord. It uses REST alone, so it works with no gateway and an empty cache."""

from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from hashlib import sha256

import discord

from adapters.discord import downloads, history, render, visibility
from adapters.discord.errors import THREAD_ARCHIVED, THREAD_EXISTS, as_chat_errors
from adapters.discord.history import Clock, History
from adapters.discord.members import look_up
from adapters.discord.messages import Payload
from adapters.discord.places import CHANNELS_WITH_THREADS, LINK, PUBLIC_THREADS, channel_id_of, link_in
from adapters.discord.searchable import DiscordHistory
from bot.ports.cards import Card
from bot.ports.chat import (
    Actor,
    Attachment,
    Conversation,
    GoneError,
    Place,
    Posted,
    Readable,
    RefusedError,
    Traits,
)

NONCE_LENGTH = 25
CLOCK_MARGIN = timedelta(seconds=5)

APPROVES = {"✅": True, "❌": False}
REACTORS_PER_PAGE = 100


class DiscordChat:
    traits = Traits(
        title="Discord",
        ask_command="/roundtable",
        command_prefix="/roundtable-",
        hint="It works in threads too. You see the price first, and ✅ starts it.",
        broadcasts=False,
        form_room=4,
    )

    def __init__(self, client: discord.Client, clock: Clock) -> None:
        self._client = client
        self._clock = clock
        self.history = DiscordHistory(client)

    async def read_thread(self, place: Place, limit: int) -> Conversation:
        with as_chat_errors(history.PERMISSION):
            return await History(self._client, place).thread(limit)

    async def read_channel(self, place: Place, limit: int, since: datetime) -> Conversation:
        with as_chat_errors(history.PERMISSION):
            return await History(self._client, place).channel(limit, since)

    async def read_link(self, place: Place, url: str, limit: int) -> Conversation | None:
        if not (link := LINK.fullmatch(url)):
            return None
        try:
            with as_chat_errors(history.PERMISSION):
                return await self._linked(place, link["channel"], link["message"], limit)
        except GoneError:
            raise RefusedError("its message has been deleted") from None

    async def direct_messages(self, place: Place, person_id: str) -> Place:
        with as_chat_errors():
            opened = await self._client.http.start_private_message(person_id)
        return Place(place.platform, place.workspace, str(opened["id"]), private=True)

    async def person(self, place: Place, person_id: str) -> Actor | None:
        with as_chat_errors():
            return (
                await look_up(self._client, place.workspace, int(person_id))
                if person_id.isdecimal()
                else None
            )

    async def readable_by(self, place: Place, person_id: str, among: Collection[str]) -> Readable:
        return await visibility.readable_by(self._client, place, person_id, among)

    async def history_is_restricted(self, place: Place) -> bool:
        return await visibility.history_is_restricted(self._client, place)

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        return await downloads.download(attachment, max_bytes)

    async def post(self, place: Place, card: Card, key: str, *, broadcast: bool = False) -> Posted:
        """Post a card.

        Discord cannot show a thread's message in its channel, so `broadcast` changes nothing.
        """
        nonce = sha256(f"{channel_id_of(place)}/{key}".encode()).hexdigest()[:NONCE_LENGTH]
        allowed = discord.AllowedMentions.none()
        with as_chat_errors():
            allowed.users = await self._to_notify(place, card) or False

        async def send(body: render.Body) -> discord.Message:
            return await self._channel(place).send(
                **body,
                files=render.uploads(card.file),
                allowed_mentions=allowed,
                silent=card.speaker is not None,
                nonce=nonce,
            )

        with as_chat_errors(_permission_to_send(place) + (" or Attach Files" if card.file else "")):
            sent = await render.deliver(card, send)
        return _posted(place, str(sent.id))

    def mark(self, card: Card, key: str) -> str:
        """Return the hashes by which `find_marked` recognises a card, posted as an embed or as plain text.

        The hashes are of the card's words, because Discord's history leaves out a message's nonce.
        """
        embed = _digest({"content": render.mentions(card), "embeds": [render.embed(card).to_dict()]})
        return f"{embed} {_digest({'content': render.content(card)})}"

    async def find_marked(self, place: Place, mark: str, since: datetime) -> Posted | None:
        with as_chat_errors(history.PERMISSION):
            own = await History(self._client, place).own(self._clock.at(since) - CLOCK_MARGIN)
        return next((_posted(place, each["id"]) for each in own if _digest(each) in mark.split()), None)

    async def channel_name(self, channel: str) -> str:
        with as_chat_errors():
            return str((await self._client.http.get_channel(channel)).get("name") or "")

    async def edit(self, place: Place, message: str, card: Card) -> None:
        target = self._message(place, message)
        with as_chat_errors(_permission_to_send(place)):
            await self._reopen_if_archived(
                place, partial(render.deliver, card, lambda body: target.edit(**body))
            )

    async def delete(self, place: Place, message: str) -> None:
        with as_chat_errors():
            await self._message(place, message).delete()

    async def open_thread(self, place: Place, message: str, title: str) -> Place:
        with as_chat_errors("Create Public Threads"):
            if (
                place.thread
                or (await self._client.http.get_channel(place.channel))["type"] not in CHANNELS_WITH_THREADS
            ):
                return place
            name = render.label(title, render.THREAD_NAME)
            try:
                await self._client.http.start_thread_with_message(
                    place.channel, message, name=name, auto_archive_duration=1440
                )
            except discord.HTTPException as error:
                if error.code != THREAD_EXISTS:
                    raise
        return replace(place, thread=message)  # A thread has the id of the message that it is under.

    async def clear_thread_title(self, place: Place, message: str) -> None:
        """A thread's creator can rename it, where deleting it would need Manage Threads."""
        if place.thread or place.direct:
            return
        with as_chat_errors(), suppress(discord.NotFound):
            thread: Payload = await self._client.http.get_channel(message)
            if self._client.user and thread["owner_id"] == str(self._client.user.id):
                await self._client.http.edit_channel(message, name="Roundtable", archived=False)

    async def clear_home(self, person_id: str) -> None:
        """Discord has no such page."""

    async def add_to_thread(self, place: Place, person_id: str) -> None:
        if place.thread:
            with as_chat_errors(_permission_to_send(place)):
                await self._reopen_if_archived(
                    place, partial(self._client.http.add_user_to_thread, place.thread, person_id)
                )

    async def offer(self, place: Place, message: str) -> None:
        with as_chat_errors("Add Reactions"):
            for emoji in APPROVES:
                await self._reopen_if_archived(
                    place, partial(self._message(place, message).add_reaction, emoji)
                )

    async def answers(self, place: Place, message: str) -> Sequence[tuple[Actor, bool]]:
        with as_chat_errors(history.PERMISSION):
            return await _answers(self._client, place, message)

    async def pin(self, place: Place, message: str) -> None:
        with as_chat_errors("Pin Messages"):
            await self._reopen_if_archived(place, self._message(place, message).pin)

    async def unpin(self, place: Place, message: str) -> None:
        with as_chat_errors("Pin Messages"):
            await self._reopen_if_archived(place, self._message(place, message).unpin)

    async def _to_notify(self, place: Place, card: Card) -> list[discord.Object]:
        """Return the people whom a card may notify.

        A mention adds someone to a thread, so in a private thread only its current members are notified.
        """
        people = render.notified(card)
        if not (place.private and place.thread):
            return people
        return [each for each in people if await visibility.is_in_thread(self._client, place.thread, each.id)]

    async def _linked(self, place: Place, channel: str, message: str | None, limit: int) -> Conversation:
        if channel == place.channel and message:
            linked: Payload = await self._client.http.get_message(channel, message)
            if "thread" not in linked:
                return History(self._client, place).only(linked)
            channel = message
        target: Payload = await self._client.http.get_channel(channel)
        public = target["type"] in PUBLIC_THREADS and target.get("parent_id") == place.channel
        if not (public or channel == place.thread):
            raise RefusedError("it leads to another channel, or to a private thread")
        return await History(self._client, replace(place, thread=channel, private=not public)).thread(limit)

    async def _reopen_if_archived(self, place: Place, change: Callable[[], Awaitable[object]]) -> None:
        """Make a change, and if the thread is archived, reopen it and try again.

        Any member of a thread may reopen it, unless it is locked.
        """
        try:
            await change()
        except discord.HTTPException as archived:
            if archived.code != THREAD_ARCHIVED:
                raise
            try:
                await self._client.http.edit_channel(channel_id_of(place), archived=False)
            except discord.Forbidden:
                raise archived from None
            await change()

    def _channel(self, place: Place) -> discord.PartialMessageable:
        return self._client.get_partial_messageable(channel_id_of(place), guild_id=int(place.workspace))

    def _message(self, place: Place, message: str) -> discord.PartialMessage:
        return self._channel(place).get_partial_message(int(message))


def _permission_to_send(place: Place) -> str:
    return "Send Messages in Threads" if place.thread else "Send Messages"


def _posted(place: Place, message: str) -> Posted:
    return Posted(message, link_in(place, message))


def _digest(payload: Payload) -> str:
    embed: Payload = next(iter(payload.get("embeds", ())), {})
    parts = (
        payload.get("content"),
        embed.get("author", {}).get("name"),
        embed.get("title"),
        embed.get("description"),
        embed.get("footer", {}).get("text"),
    )
    return sha256(ascii([part or "" for part in parts]).encode()).hexdigest()


async def _answers(client: discord.Client, place: Place, message: str) -> list[tuple[Actor, bool]]:
    found = []
    for emoji, approves in APPROVES.items():
        users = {user async for user in _reactor_ids(client, place, message, emoji)}
        for user in sorted(users - {client.user.id if client.user else 0}):
            if actor := await look_up(client, place.workspace, user):
                if not place.direct:
                    actor = await visibility.with_fetched_access(client, channel_id_of(place), actor)
                found.append((actor, approves))
    return found


async def _reactor_ids(client: discord.Client, place: Place, message: str, emoji: str) -> AsyncIterator[int]:
    # Discord lists super reactions separately.
    for kind in (discord.ReactionType.normal, discord.ReactionType.burst):
        after = None
        while True:
            page = await client.http.get_reaction_users(
                channel_id_of(place), message, emoji, REACTORS_PER_PAGE, after, kind.value
            )
            for user in page:
                yield int(user["id"])
            if len(page) < REACTORS_PER_PAGE:
                break
            after = page[-1]["id"]
