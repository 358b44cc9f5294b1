"""Posting a running table's replies and updating its card, in the background so that no model call waits."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from bot.decisions.debate import Debate
from bot.durable.journal import Journal
from bot.durable.outbox import Outbox, retry_transient
from bot.engine.verdict import Speech
from bot.planning.plan import AnyPlan, Plan, place_of
from bot.ports.cards import Card, Section
from bot.ports.chat import ChatError, Place, PlatformUnavailableError, RefusedError
from bot.services import Services
from bot.text import clip
from bot.views.plan import status_card
from bot.views.replies import FOUND_POST, found_card, reply_cards, speech_card
from bot.waiting import FairQueue
from storage.rows import SessionRow

log = logging.getLogger(__name__)

SECONDS_BETWEEN_EDITS, LONGEST_PAUSE = 1.5, 30


def pause_between_edits(tables: FairQueue) -> float:
    """The tables in session share one pace, since Slack allows a whole workspace about 50 edits a minute."""
    return min(SECONDS_BETWEEN_EDITS * max(tables.holding, 1), LONGEST_PAUSE)


class Thread:
    def __init__(self, services: Services, row: SessionRow, plan: AnyPlan, journal: Journal) -> None:
        self.outbox = Outbox(services.chats[row.platform], journal, place_of(row))
        self._tables = services.queue
        self._row, self._plan, self._journal = row, plan, journal
        self._replies: asyncio.Queue[tuple[str, Card] | None] = asyncio.Queue()
        self._heard: Counter[str] = Counter()
        self._status = ""
        self._stale = asyncio.Event()  # Set while the card does not show the latest status.
        self._editing = asyncio.Lock()

    async def place(self) -> Place:
        """Return where the replies go. In a channel, this opens a thread under the card if the platform allows."""
        asked_in = place_of(self._row)
        if isinstance(self._plan, Plan) and not asked_in.thread and "thread" not in self._journal.steps:
            title = clip(self._plan.agenda.motion, 90)
            try:
                opened = await retry_transient(
                    lambda: self.outbox.chat.open_thread(asked_in, self._row.card_id, title)
                )
            except RefusedError:
                opened = asked_in
            with suppress(ChatError):  # The table can sit even if its asker has to find the thread.
                await self.outbox.chat.add_to_thread(opened, self._row.asker_id)
            await self._journal.write("thread", {"thread": opened.thread})
        return self.place_so_far

    @property
    def place_so_far(self) -> Place:
        """Where the replies go at present. Unlike `place`, this never opens a thread."""
        opened = self._journal.steps.get("thread", {"thread": self._row.thread})
        return replace(place_of(self._row), thread=opened["thread"])

    @asynccontextmanager
    async def live(self) -> AsyncIterator[None]:
        """Post speeches in order and update the card in the background. Leaving the block cancels both tasks."""
        self._poster = asyncio.create_task(self._post_in_order())
        self._editor = asyncio.create_task(self._keep_card_fresh())
        try:
            yield
        finally:
            self._poster.cancel()
            self._editor.cancel()
            await asyncio.gather(self._poster, self._editor, return_exceptions=True)

    def tell_what_was_found(self, plan: Plan) -> None:
        if card := found_card(plan, self._row.id):
            self._replies.put_nowait((FOUND_POST, card))

    def say(self, speech: Speech) -> None:
        self._replies.put_nowait((speech.key, speech_card(speech, self._row.id)))
        self._heard[speech.round] += 1
        self.show(f"In session · {speech.round}: {self._heard[speech.round]} heard")

    def show(self, status: str) -> None:
        """Have the card show this status at its next edit."""
        if status != self._status:
            self._status = status
            self._stale.set()

    async def catch_up(self, debate: Debate) -> None:
        """Post the queued speeches, then any that a fault or a restart left out.

        Call this before posting the verdict.
        """
        self._replies.put_nowait(None)
        await self._poster
        for name, card in reply_cards(debate).items():
            await self._post(name, card)

    async def finish(self, status: str, *, stoppable: bool = False, result: Sequence[Section] = ()) -> None:
        """Edit the card for the last time in this run.

        An edit in progress is awaited, so that it cannot overwrite this one.
        """
        async with self._editing:
            self._editor.cancel()
            await retry_transient(lambda: self._edit(status, stoppable=stoppable, result=result))

    async def _post_in_order(self) -> None:
        while reply := await self._replies.get():
            with suppress(PlatformUnavailableError):
                await self._post(*reply)

    async def _post(self, name: str, card: Card) -> None:
        if isinstance(self._plan, Plan) and self._plan.order.quiet:
            return
        try:
            await self.outbox.post(name, await self.place(), card)
        except RefusedError as error:
            log.warning("a reply was refused: %s", error)

    async def _keep_card_fresh(self) -> None:
        while await self._stale.wait():
            self._stale.clear()
            async with self._editing:
                # This raises if the run was replaced, so that it cannot overwrite the newer run's final status.
                await self._journal.check_lease()
                with suppress(PlatformUnavailableError):
                    await self._edit(self._status, stoppable=True)
            await asyncio.sleep(pause_between_edits(self._tables))

    async def _edit(self, status: str, *, stoppable: bool, result: Sequence[Section] = ()) -> None:
        if not self._row.card_id:
            return
        card = status_card(self._row, self._plan, status, stoppable=stoppable, result=result)
        try:
            await self.outbox.chat.edit(place_of(self._row), self._row.card_id, card)
        except RefusedError as error:
            log.warning("the card could not be edited: %s", error)
