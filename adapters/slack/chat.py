"""The `Chat` protocol on Slack's Web API."""

from collections import deque
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from slack_sdk.web.async_slack_response import AsyncSlackResponse

from adapters.slack import edits, files, messages, render, uploads
from adapters.slack.api import Api, Payload
from adapters.slack.directory import Directory
from adapters.slack.errors import LayoutError, LinkError, error_for
from adapters.slack.history import SlackHistory
from adapters.slack.links import leading_link
from bot.ports.cards import Card, notice, without_links
from bot.ports.chat import (
    Actor,
    Attachment,
    ChatError,
    Conversation,
    GoneError,
    Place,
    Posted,
    Readable,
    RefusedError,
    Traits,
)

ANSWERS = {"white_check_mark": True, "x": False}
CLOCK_SKEW = timedelta(minutes=5)

# This name must have no dot. Slack would drop the metadata, with only a warning.
_EVENT_TYPE = "roundtable_post"


async def send(
    api: Api, method: str, card: Card, file_link: str = "", **arguments: Any
) -> AsyncSlackResponse:
    """Send a card, trying plainer layouts if Slack refuses one. Slack attaches the file at `file_link`."""

    async def attempt(layout: Payload) -> AsyncSlackResponse:
        text = layout["text"] + (f" <{file_link}| >" if file_link else "")
        return await api.call(method, parse="none", text=text, blocks=layout["blocks"], **arguments)

    async def laid_out(version: Card) -> AsyncSlackResponse:
        layouts = render.layouts(version)
        layout = next(layouts)
        while True:
            try:
                return await attempt(layout)
            except LayoutError:
                if not (layout := next(layouts, {})):
                    raise

    try:
        return await laid_out(card)
    except LinkError:
        return await laid_out(without_links(card))


class SlackChat:
    traits = Traits(
        title="Slack",
        ask_command="/roundtable",
        command_prefix="/roundtable ",
        hint="In a thread, @mention me. You see the price first, and ✅ starts it.",
        broadcasts=True,
        form_room=20,
    )

    def __init__(self, api: Api, directory: Directory) -> None:
        self._api = api
        self._directory = directory
        self.history = SlackHistory(api, directory)

    async def read_thread(self, place: Place, limit: int) -> Conversation:
        opener: list[Payload] = []
        replies: deque[Payload] = deque(maxlen=limit + 1)
        async for payload in self._api.paged("conversations.replies", channel=place.channel, ts=place.thread):
            if not messages.is_evidence(self._api, payload):
                continue
            if payload["ts"] == place.thread:
                opener = [payload]  # Slack repeats the first message on every page.
            else:
                replies.append(payload)
        excess = max(len(opener) + len(replies) - limit, 0)
        return await self._conversation(place, [*opener, *list(replies)[excess:]][:limit], cut=excess > 0)

    async def read_channel(self, place: Place, limit: int, since: datetime) -> Conversation:
        newest: list[Payload] = []
        # Given `oldest` alone, Slack pages forward from it, and the newest messages come last.
        async for payload in self._api.paged("conversations.history", channel=place.channel):
            if float(payload["ts"]) <= since.timestamp():
                break
            if messages.is_evidence(self._api, payload):
                newest.append(payload)
            if len(newest) > limit:
                break
        return await self._conversation(place, newest[:limit][::-1], cut=len(newest) > limit)

    async def read_link(self, place: Place, url: str, limit: int) -> Conversation | None:
        if not url.startswith(self._api.me.url) or not (link := leading_link(url)):
            return None
        if link.channel != place.channel:
            raise RefusedError("it leads to another channel")
        try:
            return await self.read_thread(
                Place(place.platform, place.workspace, link.channel, link.thread), limit
            )
        except GoneError:
            raise RefusedError("its message has been deleted") from None

    async def was_edited_after(self, event: str) -> bool:
        return await edits.was_edited_after(self._api, event)

    async def direct_messages(self, place: Place, person_id: str) -> Place:
        opened = await self._api.call("conversations.open", users=person_id)
        return Place(place.platform, place.workspace, opened["channel"]["id"], private=True)

    async def person(self, place: Place, person_id: str) -> Actor | None:
        return await self._directory.person(person_id)

    async def readable_by(self, place: Place, person_id: str, among: Collection[str]) -> Readable:
        """Return the channels that the person has joined.

        Public channels that they have not joined are left out.
        """
        joined = self._api.paged(
            "users.conversations", "channels", user=person_id, types="public_channel,private_channel"
        )
        return Readable(
            {
                Place(place.platform, place.workspace, channel["id"]): channel["name"]
                async for channel in joined
                if channel["id"] in among
            }
        )

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        return await files.download(self._api, attachment, max_bytes)

    async def post(self, place: Place, card: Card, key: str, *, broadcast: bool = False) -> Posted:
        if not card.file:
            return self._posted(place, (await self._post(place, card, key, broadcast))["ts"])
        # A file uploaded straight to a channel appears later, in a message with no key by which to find it.
        # So upload the file privately, and share it from an ordinary message.
        file_id = await uploads.upload(self._api, card.file)
        link = ""
        try:
            link = (await uploads.wait_until_scanned(self._api, file_id))["permalink"]
            message = await self._post(place, card, key, broadcast, link)
            if not message.get("files"):
                await self._attach(place, message["ts"], card, file_id)
        except ChatError as error:
            # After any other error, a message may be showing the file.
            if isinstance(error, RefusedError) or not link:
                with suppress(ChatError):
                    await uploads.discard(self._api, file_id)
            raise
        return self._posted(place, message["ts"])

    def mark(self, card: Card, key: str) -> str:
        return key

    async def find_marked(self, place: Place, mark: str, since: datetime) -> Posted | None:
        async for payload in self._messages_since(place, since - CLOCK_SKEW):
            marks = (payload.get("metadata") or {}).get("event_payload") or {}
            if self._api.me.wrote(payload) and marks.get("key") == mark:
                return self._posted(place, payload["ts"])
        return None

    async def channel_name(self, channel: str) -> str:
        return (await self._directory.names([channel])).get(channel, "")

    async def edit(self, place: Place, message: str, card: Card) -> None:
        await send(self._api, "chat.update", card, channel=place.channel, ts=message)

    async def delete(self, place: Place, message: str) -> None:
        """Delete a message and the bot's files on it.

        The files go first, as only the message leads to them.
        """
        reply = await self._api.call("reactions.get", channel=place.channel, timestamp=message)
        for file in reply["message"].get("files") or ():
            if file.get("user") == self._api.me.user:
                await uploads.discard(self._api, file["id"])
        await self._api.call("chat.delete", channel=place.channel, ts=message)

    async def open_thread(self, place: Place, message: str, title: str) -> Place:
        """Return the thread under a message.

        Slack needs no call for this: the first reply starts the thread.
        """
        return place if place.direct else replace(place, thread=place.thread or message)

    async def clear_thread_title(self, place: Place, message: str) -> None:
        """A Slack thread has no title."""

    async def clear_home(self, person_id: str) -> None:
        view = render.home(notice("Open this tab again to see your open decisions."))
        with suppress(RefusedError):  # The app has no Home tab, or the person has left.
            await self._api.call("views.publish", user_id=person_id, view=view)

    async def add_to_thread(self, place: Place, person_id: str) -> None:
        """Do nothing, because a Slack thread has no members. People follow one when it mentions them."""

    async def offer(self, place: Place, message: str) -> None:
        for name in ANSWERS:
            await self._api.call("reactions.add", channel=place.channel, timestamp=message, name=name)

    async def answers(self, place: Place, message: str) -> Sequence[tuple[Actor, bool]]:
        reply = await self._api.call("reactions.get", channel=place.channel, timestamp=message, full=True)
        given = [
            (user, ANSWERS[name])
            for reaction in reply["message"].get("reactions") or []
            if (name := messages.emoji(reaction["name"])) in ANSWERS
            for user in reaction["users"]
            if user != self._api.me.user
        ]
        answers = [(await self._directory.actor(user), approves) for user, approves in given]
        # Skip a ✅ from someone who cannot be looked up, so that it is tried again and not refused as a
        # guest's.
        return [(actor, approves) for actor, approves in answers if not (approves and actor.unverified)]

    async def pin(self, place: Place, message: str) -> None:
        await self._api.call("pins.add", channel=place.channel, timestamp=message)

    async def unpin(self, place: Place, message: str) -> None:
        await self._api.call("pins.remove", channel=place.channel, timestamp=message)

    async def _attach(self, place: Place, ts: str, card: Card, file_id: str) -> None:
        """Attach a file by editing its message, for when Slack did not turn the file's link into an
        attachment.

        Nobody but the bot could open the bare link, so the message is deleted if the edit is refused.
        """
        try:
            await send(self._api, "chat.update", card, channel=place.channel, ts=ts, file_ids=[file_id])
        except RefusedError:
            await self.delete(place, ts)
            raise

    async def _post(
        self, place: Place, card: Card, key: str, broadcast: bool, file_link: str = ""
    ) -> Payload:
        reply = await send(
            self._api,
            "chat.postMessage",
            card,
            file_link,
            channel=place.channel,
            thread_ts=place.thread or None,
            reply_broadcast=broadcast if place.thread else None,
            metadata={"event_type": _EVENT_TYPE, "event_payload": {"key": key}},
            unfurl_links=False,
            unfurl_media=False,
            **(render.persona(card.speaker) if card.speaker else {}),
        )
        if place.thread and not reply["message"].get("thread_ts"):
            # Slack can put a reply to a deleted thread in the channel itself, and call that success.
            with suppress(ChatError):
                await self.delete(place, reply["ts"])
            raise error_for("thread_not_found")
        return {**reply["message"], "ts": reply["ts"]}

    async def _conversation(self, place: Place, payloads: list[Payload], cut: bool) -> Conversation:
        return Conversation(await messages.read(self._api, self._directory, place.channel, payloads), cut)

    def _messages_since(self, place: Place, since: datetime) -> AsyncIterator[Payload]:
        return self._api.paged(
            "conversations.replies" if place.thread else "conversations.history",
            channel=place.channel,
            ts=place.thread or None,
            oldest=f"{since.timestamp():.6f}",
            include_all_metadata=True,
        )

    def _posted(self, place: Place, ts: str) -> Posted:
        return Posted(ts, self._api.me.permalink(place.channel, ts, place.thread))
