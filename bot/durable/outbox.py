"""Posting each message exactly once, even after a crash.

The journal records an intent before a post is sent, and a receipt with the message's id afterwards. If there
is only an intent, the message is looked for before it is sent again.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, TypeVar

from bot.durable.journal import Journal
from bot.planning.plan import place_of
from bot.ports.cards import Card
from bot.ports.chat import Chat, ChatError, GoneError, Place, PlatformUnavailableError, Posted, RefusedError
from bot.services import Services
from storage import erasure_jobs, sessions, steps
from storage.errors import RunReplacedError
from storage.rows import SessionRow, Task, now
from storage.steps import POSTS, mention_prefix
from storage.transaction import Transaction

R = TypeVar("R")

_IN_CHANNEL = " in channel"
PAUSES = (0.2, 1, 3)  # seconds between attempts
SECONDS_TO_LAND = 3  # How long a post that went unanswered is given to appear, before it is looked for.


async def retry_transient(attempt: Callable[[], Awaitable[R]]) -> R:
    """Call `attempt`, and retry after each temporary fault of the platform. The attempt must be safe to repeat."""
    for pause in PAUSES:
        try:
            return await attempt()
        except PlatformUnavailableError:
            await asyncio.sleep(pause)
    return await attempt()


class Outbox:
    def __init__(self, chat: Chat, journal: Journal, asked_in: Place) -> None:
        self.chat = chat
        self._journal = journal
        self._asked_in = asked_in
        self._tried: dict[str, datetime] = {}

    @classmethod
    async def open(cls, services: Services, row: SessionRow) -> "Outbox":
        return cls(services.chats[row.platform], await Journal.open(services.database, row), place_of(row))

    @classmethod
    async def about(cls, services: Services, table_or_decision_id: str) -> "Outbox":
        if row := await services.database.run(sessions.for_posts, table_or_decision_id):
            return await cls.open(services, row)
        raise RunReplacedError

    async def post(self, name: str, place: Place, card: Card, *, broadcast: bool = False) -> Posted:
        return await retry_transient(lambda: self._post(POSTS + name, place, card, broadcast))

    async def post_near(
        self, name: str, place: Place, card: Card, *, broadcast: bool = False
    ) -> tuple[Place, Posted]:
        """Post in a thread; or, if that is locked or gone, in its channel, unless the thread was private."""
        channel, instead = replace(place, thread=""), name + _IN_CHANNEL
        if POSTS + instead not in self._journal.steps:
            try:
                return place, await self.post(name, place, card, broadcast=broadcast)
            except RefusedError:
                if place.private or place == channel:
                    raise
        return channel, await self.post(instead, channel, card)

    async def mark_as_naming(self, name: str, person_id: str) -> None:
        """Have a post deleted when this person is erased. It is for posts that cannot be drawn again without them."""
        await self._journal.write(mention_prefix(person_id) + name, {})

    def names_person(self, name: str, person_id: str) -> bool:
        return mention_prefix(person_id) + name.removesuffix(_IN_CHANNEL) in self._journal.steps

    def sent(self) -> dict[str, tuple[Place, Posted]]:
        """Every message that is known to have arrived, by name."""
        return {
            name.removeprefix(POSTS): (self._place_in(step), posted)
            for name, step in self._journal.steps.items()
            if name.startswith(POSTS) and (posted := _arrived(step))
        }

    async def find_unconfirmed(self) -> int:
        """Look for posts that have an intent but no receipt, and add them to `sent`.

        Return how many could not be checked.
        """
        in_doubt = 0
        for name, step in list(self._journal.steps.items()):
            if not name.startswith(POSTS) or _arrived(step):
                continue
            if not step["mark"]:  # Version 0.1.0 stored no mark, so its post cannot be looked for.
                in_doubt += 1
                continue
            place, since = self._place_in(step), datetime.fromisoformat(step["since"])
            await _wait_for_arrival(since)
            try:
                if posted := await retry_transient(
                    partial(self.chat.find_marked, place, step["mark"], since)
                ):
                    await self._journal.receipt(name, _receipt(place, posted))
            except RefusedError as error:
                in_doubt += not isinstance(error, GoneError)
        return in_doubt

    def _place_in(self, step: dict[str, Any]) -> Place:
        """A step names a channel only for an answer that was given away from the session's own."""
        return replace(
            self._asked_in, channel=step.get("channel", self._asked_in.channel), thread=step["thread"]
        )

    async def _post(self, name: str, place: Place, card: Card, broadcast: bool) -> Posted:
        if posted := _arrived(self._journal.steps.get(name, {})):
            return posted
        key = f"{self._journal.lease.session_id}/{name}"
        intent = {"since": now().isoformat(), "thread": place.thread, "mark": self.chat.mark(card, key)}
        if not await self._journal.begin(name, intent):
            earlier = await self._earlier_attempt(name)
            if posted := _arrived(earlier):
                return posted
            mark, since = earlier["mark"] or intent["mark"], earlier["since"]
            posted = await self.chat.find_marked(place, mark, datetime.fromisoformat(since))
            if not posted and earlier["mark"] != intent["mark"]:
                # The mark has changed, and a later search must look for the one that is about to be sent.
                await self._journal.write(name, intent | {"since": since})
        self._tried[name] = now()
        posted = posted or await self.chat.post(place, card, key, broadcast=broadcast)
        if not await self._journal.receipt(name, _receipt(place, posted)):
            with suppress(ChatError):  # The table was erased while this was on its way.
                await retry_transient(partial(self.chat.delete, place, posted.id))
            raise RunReplacedError
        return posted

    async def _earlier_attempt(self, name: str) -> dict[str, Any]:
        """Return the journal step of an earlier attempt at a post, after giving that attempt time to arrive."""
        step = await self._journal.reread(name)
        if _arrived(step):
            return step
        await _wait_for_arrival(self._tried.get(name) or datetime.fromisoformat(step["since"]))
        return await self._journal.reread(name)


def enter_post(db: Transaction, about_id: str, name: str, receipt: dict[str, Any]) -> None:
    """Enter a message that was already sent in a table's or a decision's journal, so that erasure finds it."""
    if session := sessions.for_posts(db, about_id):
        steps.note(db, session.id, POSTS + name)
        if not steps.receipt(db, session.id, POSTS + name, receipt):  # It was erased meanwhile.
            erasure_jobs.add(db, "late post", Task.DELETE_POSTS, session.id)


async def _wait_for_arrival(sent: datetime) -> None:
    await asyncio.sleep(SECONDS_TO_LAND - (now() - sent).total_seconds())


def _arrived(step: dict[str, Any]) -> Posted | None:
    """The message of a step that is a receipt. A step that is still only an intent has none."""
    return Posted(step["id"], step["url"]) if "id" in step else None


def _receipt(place: Place, posted: Posted) -> dict[str, str]:
    return {"id": posted.id, "url": posted.url, "thread": place.thread}
