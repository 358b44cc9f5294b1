"""Turns Slack's payloads into the bot's actions. Each payload has been acknowledged before it gets here."""

import json
from contextlib import nullcontext

from adapters.slack import edits, markup, messages, render
from adapters.slack.api import Api, Payload
from adapters.slack.chat import ANSWERS
from adapters.slack.directory import Directory, actor_in_channel
from adapters.slack.links import leading_link
from adapters.slack.mentions import as_mention, request_in
from adapters.slack.responder import (
    AppResponder,
    HomeResponder,
    SlackResponder,
    WhereActed,
    is_direct,
    thread_of,
)
from bot.ports.actions import (
    QUESTION,
    Command,
    Connected,
    Handler,
    Home,
    NoResponder,
    Press,
    Reaction,
    Submission,
)
from bot.ports.cards import Form, notice
from bot.ports.chat import Actor, Place

PLATFORM = "slack"
COMMAND = "/roundtable"
SHORTCUT, LOG_SHORTCUT = "roundtable", "decided"

_NOT_ASKED = notice("To start a table, begin your message with @Roundtable and ask a question.")
_NOT_ASKED_DIRECTLY = notice("Send me a question to start a private table, or `help` to see what else I do.")
_NO_DIRECT_THREADS = notice(
    "I do not read threads in direct messages. Press Ask about this on a verdict, "
    "or send your question as a new message."
)
_OTHER_CHANNEL = notice(
    "That link is to another channel: use /roundtable in the channel that has the thread."
)


class SlackEvents:
    def __init__(self, api: Api, directory: Directory, handler: Handler) -> None:
        self._api = api
        self._directory = directory
        self._handler = handler

    async def connected(self) -> None:
        await self._handler.handle(Connected(PLATFORM), NoResponder())

    async def command(self, body: Payload) -> None:
        origin = WhereActed(body["user_id"], body["channel_id"], response_url=body["response_url"])
        responder = SlackResponder(self._api, origin, body["trigger_id"])
        link = leading_link(body["text"])
        if link and link.channel != origin.channel:
            # Otherwise the bot could be made to copy a private thread to where others can read it.
            await responder.tell(_OTHER_CHANNEL)
            return
        if link and is_direct(link.channel):
            await responder.tell(_NO_DIRECT_THREADS)
            return
        async with responder.announcing_slow_work():
            command = Command(
                await self._directory.actor(origin.user),
                self._place(origin.channel, link.thread if link else ""),
                event=body["trigger_id"],
                text=await self._plain_text(link.rest if link else body["text"]),
                elsewhere=link is not None,
            )
            await self._handler.handle(command, responder)

    async def mention(self, body: Payload) -> None:
        event = body["event"]
        origin = WhereActed(event.get("user", ""), event["channel"], thread_of(event))
        from_app = await self._directory.is_app(event)
        responder = AppResponder(self._api, origin, event) if from_app else SlackResponder(self._api, origin)
        if edits.is_by_someone_else(event):
            return
        if (request := request_in(event["text"], self._api.me.user)) is None:
            if not from_app:
                await responder.tell(_NOT_ASKED)
            return
        async with responder.announcing_slow_work("" if from_app else event["ts"]):
            [message] = await messages.read(self._api, self._directory, origin.channel, [event])
            command = Command(
                await self._author(event),
                self._place(origin.channel, origin.thread),
                event=edits.event_of(origin.channel, event),
                text=await self._plain_text(request),
                # In a thread, the files are read with the rest of it.
                attachments=() if origin.thread else message.attachments,
                message=message,
            )
            await self._handler.handle(command, responder)

    async def direct_message(self, body: Payload) -> None:
        """Treat a direct message to the bot as a command. Slack sends no `app_mention` event for these."""
        event = body["event"]
        if event.get("channel_type") != "im":
            return
        if edited := edits.reworded_message(event):
            event = edited | {"channel": event["channel"]}
        # A link's preview, a pin's notice and the bot's own posts all arrive as this event too.
        if not messages.is_evidence(self._api, event):
            return
        origin = WhereActed(event.get("user", ""), event["channel"], thread_of(event))
        text = as_mention(event.get("text") or "", self._api.me.user)
        if origin.thread or text is None:
            hint = _NO_DIRECT_THREADS if origin.thread else _NOT_ASKED_DIRECTLY
            await SlackResponder(self._api, origin).tell(hint)
        else:
            await self.mention({"event": {**event, "text": text}})

    async def home_opened(self, body: Payload) -> None:
        if body["event"].get("tab") == "home":
            await self.draw_home(body)

    async def draw_home(self, body: Payload) -> None:
        """Redraw a person's Home tab.

        This also runs when they leave a channel, because Slack keeps showing the tab as it was last drawn.
        """
        if (user := body["event"]["user"]) == self._api.me.user:
            return
        actor = await self._directory.actor(user)
        place = Place(PLATFORM, self._api.me.team, channel="", private=True)
        await self._handler.handle(Home(actor, place), HomeResponder(self._api, actor.id))

    async def shortcut(self, body: Payload) -> None:
        message = body["message"]
        origin = _origin(body, message)
        if is_direct(origin.channel):
            await SlackResponder(self._api, origin).tell(_NO_DIRECT_THREADS)
            return
        form = Form("Start a roundtable", "ask", origin.thread or message["ts"], (QUESTION,))
        await SlackResponder(self._api, origin, body["trigger_id"]).open_form(form, SHORTCUT)

    async def log_shortcut(self, body: Payload) -> None:
        """Treat "Log this decision" as a bare `decided` in the message's thread."""
        origin = _origin(body, body["message"])
        responder = SlackResponder(self._api, origin)
        if is_direct(origin.channel):
            await responder.tell(_NO_DIRECT_THREADS)
            return
        async with responder.announcing_slow_work():
            thread = self._place(origin.channel, origin.thread or body["message"]["ts"])
            command = Command(await self._actor_at(origin), thread, body["trigger_id"], "", verb=LOG_SHORTCUT)
            await self._handler.handle(command, responder)

    async def question(self, body: Payload) -> None:
        """Handle the question that someone submitted in the message shortcut's form."""
        responder = self._form_responder(body)
        origin = responder.origin
        async with responder.announcing_slow_work():
            sent = await self._submitted(body, origin)
            command = Command(
                sent.actor,
                self._place(origin.channel, thread=sent.value),
                sent.event,
                sent.fields[QUESTION.name].strip(),
                sent.action,
                elsewhere=origin.broadcast or not origin.thread,
            )
            await self._handler.handle(command, responder)

    async def reaction(self, body: Payload) -> None:
        event, me = body["event"], self._api.me.user
        item, approves = event["item"], ANSWERS.get(messages.emoji(event["reaction"]))
        if approves is None or item["type"] != "message" or (event.get("item_user") or me) != me:
            return
        actor = await self._directory.actor(event["user"])
        responder = SlackResponder(self._api, WhereActed(actor.id, item["channel"], message=item["ts"]))
        await self._handler.handle(
            Reaction(actor, PLATFORM, item["channel"], item["ts"], approves), responder
        )

    async def press(self, body: Payload) -> None:
        # The payload of a button on a private answer has no message.
        origin = _origin(body, body.get("message") or body["container"])
        button, responder = body["actions"][0], SlackResponder(self._api, origin, body["trigger_id"])
        opens_form = button["action_id"].endswith(render.OPENS_FORM)
        async with nullcontext() if opens_form else responder.announcing_slow_work():
            press = Press(
                await self._actor_at(origin),
                self._place(origin.channel, origin.thread),
                event=body["trigger_id"],
                action=button["action_id"].partition(":")[0],
                value=button.get("value", ""),
            )
            await self._handler.handle(press, responder)

    async def submission(self, body: Payload) -> None:
        responder = self._form_responder(body)
        async with responder.announcing_slow_work():
            await self._handler.handle(await self._submitted(body, responder.origin), responder)

    def _form_responder(self, body: Payload) -> SlackResponder:
        return SlackResponder(self._api, WhereActed(**json.loads(body["view"]["private_metadata"])["origin"]))

    async def _submitted(self, body: Payload, origin: WhereActed) -> Submission:
        view = body["view"]
        metadata = json.loads(view["private_metadata"])
        return Submission(
            await self._actor_at(origin),
            self._place(origin.channel, origin.thread),
            metadata["action"],
            metadata["value"],
            {name: _entered(state["text"]) for name, state in view["state"]["values"].items()},
            event=view["id"],
        )

    async def _actor_at(self, origin: WhereActed) -> Actor:
        """Look up who pressed a button or sent a form, and whether they can still read the channel.

        Commands, mentions and reactions need no such check, as Slack accepts them only from inside the
        channel.
        """
        if is_direct(origin.channel):
            return await self._directory.actor(origin.user)
        return await actor_in_channel(self._api, self._directory, origin.user, origin.channel)

    async def _author(self, message: Payload) -> Actor:
        if user := message.get("user"):
            return await self._directory.actor(user)
        return Actor(message.get("bot_id", ""), message.get("username", "An app"), outsider=True)

    async def _plain_text(self, text: str) -> str:
        return markup.resolve(text, await self._directory.names(markup.mentioned(text))).strip()

    def _place(self, channel: str, thread: str) -> Place:
        # A payload's own team is the sender's, which differs between people in a shared channel.
        if is_direct(channel):  # A table in direct messages has no thread, so the thread is ignored.
            return Place(PLATFORM, self._api.me.team, channel, private=True)
        return Place(PLATFORM, self._api.me.team, channel, thread)


def _origin(interaction: Payload, message: Payload) -> WhereActed:
    return WhereActed(
        interaction["user"]["id"],
        interaction["channel"]["id"],
        thread_of(message),
        interaction.get("response_url", ""),
        broadcast=message.get("subtype") == "thread_broadcast",
    )


def _entered(state: Payload) -> str:
    picked = state.get("selected_user") or state.get("selected_date")
    return picked or (state.get("selected_option") or state).get("value") or ""
