"""Private answers, forms and the Home tab."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import partial

from adapters.slack import render
from adapters.slack.api import Api, Payload
from adapters.slack.chat import send
from adapters.slack.uploads import upload
from bot.ports.actions import NoResponder
from bot.ports.cards import Card, File, Form, Keep, Section, Span, line, notice, progress_notice
from bot.ports.chat import ChatError, Posted

log = logging.getLogger(__name__)

FORM = "form"
WORKING = "hourglass_flowing_sand"
SILENT_SECONDS = 2.0
"""Long enough for an answer that needs only a few calls to Slack, since a progress notice cannot be deleted."""

Route = Callable[[], Awaitable[Posted | None]]
_NO_PREVIEWS: Payload = {"unfurl_links": False, "unfurl_media": False}


@dataclass(frozen=True)
class WhereActed:
    """The place where someone acted, which is where a private answer goes.

    A reaction sets `message`, from which the thread is looked up later. `broadcast` means that the message
    shows in both its thread and its channel, and Slack does not say which copy was pressed.
    """

    user: str
    channel: str
    thread: str = ""
    response_url: str = ""
    message: str = ""
    broadcast: bool = False


def is_direct(channel: str) -> bool:
    return channel.startswith("D")


class SlackResponder:
    def __init__(self, api: Api, origin: WhereActed, trigger: str = "") -> None:
        self.api = api
        self.origin = origin
        self.trigger = trigger
        self._answered = asyncio.Event()

    @asynccontextmanager
    async def announcing_slow_work(self, message: str = "") -> AsyncIterator[None]:
        """Show that the work in this block is slow, if it is, because Slack shows no progress by itself.

        The `message` that asked for it has a reaction until the work ends. Without one, the person is sent
        "Working on it…", which cannot be taken back: a response URL deletes only the message whose button was
        pressed.
        """
        reaction: Payload = {"channel": self.origin.channel, "timestamp": message, "name": WORKING}
        announcing = asyncio.create_task(self._announce(reaction if message else None))
        try:
            yield
            self._answered.set()
            if await announcing:
                with suppress(ChatError):
                    await self.api.call("reactions.remove", **reaction)
        finally:
            announcing.cancel()

    async def tell(self, card: Card, file: File | None = None) -> Posted | None:
        if file:
            card = replace(card, sections=(*card.sections, await self._send_file_directly(file)))
        self._answered.set()
        posted = await self._show(render.signed(card), await self._thread())
        if self.origin.broadcast:
            await self._show(render.signed(card), "")
        return posted

    async def ask(self, form: Form) -> None:
        await self.open_form(form, FORM)

    async def open_form(self, form: Form, callback: str) -> None:
        if not self.trigger:
            return
        self._answered.set()
        # Slack's submission says nothing of where the form was opened, so the form carries that itself.
        metadata = {"origin": asdict(self.origin), "action": form.action, "value": form.value}
        try:
            await self.api.call(
                "views.open", trigger_id=self.trigger, view=render.modal(form, callback, metadata)
            )
        except ChatError as error:
            log.warning("Could not open a form in %s. %s", self.origin.channel, error)
            await self.tell(notice("Slack did not open the form: please try again."))

    async def _announce(self, reaction: Payload | None) -> bool:
        """Return whether the reaction was added."""
        with suppress(TimeoutError):
            async with asyncio.timeout(SILENT_SECONDS):
                await self._answered.wait()
            return False
        if reaction:
            with suppress(ChatError):
                await self.api.call("reactions.add", **reaction)
                return True
        await self._show(
            progress_notice("Working on it…"), "" if self.origin.broadcast else self.origin.thread
        )
        return False

    async def _show(self, card: Card, thread: str) -> Posted | None:
        for route in self._routes(card, thread):
            try:
                return await route()
            except ChatError as error:
                log.warning("Could not answer privately in %s. %s", self.origin.channel, error)
        return None

    def _routes(self, card: Card, thread: str) -> list[Route]:
        """The ways to send an answer, best first."""
        routes: list[Route] = [partial(self._ephemeral, card, thread)]
        # A response URL works even where the bot is not a member, but only five times and never in a thread.
        if self.origin.response_url:
            routes.insert(1 if thread or self.origin.broadcast else 0, partial(self._respond, card))
        # Both of those vanish on a reload. Slack refuses an ordinary message between two colleagues.
        if is_direct(self.origin.channel) and not card.is_progress:
            routes.insert(0, partial(self._post, card, thread))
        return routes

    async def _post(self, card: Card, thread: str) -> Posted:
        where: Payload = {"channel": self.origin.channel, "thread_ts": thread or None}
        return Posted((await send(self.api, "chat.postMessage", card, **where, **_NO_PREVIEWS))["ts"])

    async def _ephemeral(self, card: Card, thread: str) -> None:
        user, channel = self.origin.user, self.origin.channel
        await send(self.api, "chat.postEphemeral", card, user=user, channel=channel, thread_ts=thread or None)

    async def _respond(self, card: Card) -> None:
        private: Payload = {"response_type": "ephemeral", "replace_original": False}
        await self.api.deliver(self.origin.response_url, render.message(card) | private | _NO_PREVIEWS)

    async def _thread(self) -> str:
        if self.origin.message:
            with suppress(ChatError):
                where: Payload = {"channel": self.origin.channel, "timestamp": self.origin.message}
                return thread_of((await self.api.call("reactions.get", **where))["message"])
        return self.origin.thread

    async def _send_file_directly(self, file: File) -> Section:
        """Send a file to the person's direct messages, and return a section that says where it went.

        An ephemeral message cannot hold a file.
        """
        try:
            direct = (await self.api.call("conversations.open", users=self.origin.user))["channel"]["id"]
            await upload(self.api, file, direct)
        except ChatError as error:
            log.warning("Could not send a file to %s. %s", self.origin.user, error)
            return Section((line(f"{file.name} could not be sent. {error}"),), keep=Keep.ALWAYS)
        there = Span("your direct messages", url=f"{self.api.me.url.rstrip('/')}/archives/{direct}")
        return Section((line(f"{file.name} is in ", there, "."),), keep=Keep.ALWAYS)


class AppResponder(SlackResponder):
    """Answers an app or a workflow under its message, since nobody would see a private answer.

    A reply or an edit gets no answer, because an app can go on making those for ever.
    """

    def __init__(self, api: Api, origin: WhereActed, message: Payload) -> None:
        super().__init__(api, origin)
        self._under = "" if origin.thread or "edited" in message else message["ts"]

    def _routes(self, card: Card, thread: str) -> list[Route]:
        if card.is_progress:
            return []
        if self._under:
            return [partial(self._post, card, self._under)]
        log.warning("An app or a workflow in %s got no answer to its reply or edit.", self.origin.channel)
        return []


class HomeResponder(NoResponder):
    def __init__(self, api: Api, user: str) -> None:
        self._api = api
        self._user = user

    async def tell(self, card: Card, file: File | None = None) -> None:
        try:
            await self._api.call("views.publish", user_id=self._user, view=render.home(card))
        except ChatError as error:
            log.warning("Could not draw the Home tab of %s. %s", self._user, error)


def thread_of(message: Payload) -> str:
    """Return the thread that a message is a reply in, or "" if it is not a reply."""
    thread: str = message.get("thread_ts") or ""
    return "" if thread == message.get("ts") else thread
