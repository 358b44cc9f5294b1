"""What people do in Slack, as the product's actions. Each payload here has been acknowledged already."""

import json

from adapters.slack import files, markup
from adapters.slack.api import Api, Payload
from adapters.slack.chat import ANSWERS
from adapters.slack.directory import Directory
from adapters.slack.links import leading_link
from adapters.slack.messages import emoji
from adapters.slack.responder import Nobody, Origin, SlackResponder, thread_of
from bot.ports.actions import Command, Connected, Handler, Press, Reaction, Submission
from bot.ports.cards import Field, Form, notice
from bot.ports.chat import Actor, Place

PLATFORM = "slack"
COMMAND = "/roundtable"
SHORTCUT = "roundtable"

_QUESTION = Field(
    "question",
    "Question",
    hint="Leave it empty, and the chair frames one from the thread.",
    required=False,
    max_length=3000,
)
_OTHER_CHANNEL = notice(
    "That link is to another channel: use /roundtable in the channel that has the thread."
)


class Events:
    def __init__(self, api: Api, directory: Directory, handler: Handler) -> None:
        self._api = api
        self._directory = directory
        self._handler = handler

    async def connected(self) -> None:
        await self._handler.handle(Connected(PLATFORM), Nobody())

    async def command(self, body: Payload) -> None:
        origin = Origin(body["user_id"], body["channel_id"], response_url=body["response_url"])
        responder = SlackResponder(self._api, origin, body["trigger_id"])
        link = leading_link(body["text"])
        if link and link.channel != origin.channel:
            # Otherwise the bot could be made to copy a private thread to where others can read it.
            await responder.tell(_OTHER_CHANNEL)
            return
        command = Command(
            await self._directory.actor(origin.user),
            self._place(origin.channel, link.thread if link else ""),
            event=body["trigger_id"],
            text=await self._readable(link.rest if link else body["text"]),
        )
        await self._handler.handle(command, responder)

    async def mention(self, body: Payload) -> None:
        event = body["event"]
        origin = Origin(event.get("user", ""), event["channel"], thread_of(event))
        command = Command(
            await self._author(event),
            self._place(origin.channel, origin.thread),
            event=f"{origin.channel}:{event['ts']}",
            text=await self._readable(markup.mention_of(self._api.me.user).sub("", event["text"], count=1)),
            # In a thread, the files are read with the rest of it.
            attachments=() if origin.thread else await files.attachments(self._api, event),
        )
        await self._handler.handle(command, SlackResponder(self._api, origin))

    async def shortcut(self, body: Payload) -> None:
        message = body["message"]
        # A private answer in a thread with no replies is never shown, so that one goes to the channel.
        origin = Origin(
            body["user"]["id"], body["channel"]["id"], message.get("thread_ts", ""), body["response_url"]
        )
        form = Form("Start a roundtable", "ask", origin.thread or message["ts"], (_QUESTION,))
        await SlackResponder(self._api, origin, body["trigger_id"]).open_form(form, SHORTCUT)

    async def question(self, body: Payload) -> None:
        """The shortcut's form has come back."""
        origin, sent = await self._submitted(body)
        place = self._place(origin.channel, thread=sent.value)
        command = Command(sent.actor, place, body["view"]["id"], sent.fields["question"].strip(), sent.action)
        await self._handler.handle(command, SlackResponder(self._api, origin))

    async def reaction(self, body: Payload) -> None:
        event, me = body["event"], self._api.me.user
        item, approves = event["item"], ANSWERS.get(emoji(event["reaction"]))
        if approves is None or item["type"] != "message" or (event.get("item_user") or me) != me:
            return
        actor = await self._directory.actor(event["user"])
        responder = SlackResponder(self._api, Origin(actor.id, item["channel"], message=item["ts"]))
        await self._handler.handle(
            Reaction(actor, PLATFORM, item["channel"], item["ts"], approves), responder
        )

    async def press(self, body: Payload) -> None:
        # The payload of a button on a private answer has no message.
        thread = thread_of(body.get("message") or body["container"])
        origin = Origin(body["user"]["id"], body["channel"]["id"], thread, body.get("response_url", ""))
        button = body["actions"][0]
        press = Press(
            await self._directory.actor(origin.user),
            self._place(origin.channel, thread),
            event=body["trigger_id"],
            action=button["action_id"].partition(":")[0],
            value=button.get("value", ""),
        )
        await self._handler.handle(press, SlackResponder(self._api, origin, body["trigger_id"]))

    async def submission(self, body: Payload) -> None:
        origin, sent = await self._submitted(body)
        await self._handler.handle(sent, SlackResponder(self._api, origin))

    async def _submitted(self, body: Payload) -> tuple[Origin, Submission]:
        view = body["view"]
        metadata = json.loads(view["private_metadata"])
        origin = Origin(**metadata["origin"])
        return origin, Submission(
            await self._directory.actor(body["user"]["id"]),
            self._place(origin.channel, origin.thread),
            metadata["action"],
            metadata["value"],
            {name: _entered(state["text"]) for name, state in view["state"]["values"].items()},
            event=view["id"],
        )

    async def _author(self, message: Payload) -> Actor:
        if user := message.get("user"):
            return await self._directory.actor(user)
        return Actor(message.get("bot_id", ""), message.get("username", "An app"), outsider=True)

    async def _readable(self, text: str) -> str:
        return markup.resolve(text, await self._directory.names(markup.mentioned(text))).strip()

    def _place(self, channel: str, thread: str) -> Place:
        # A payload's own team is the sender's, which differs between people in a shared channel.
        return Place(PLATFORM, self._api.me.team, channel, thread)


def _entered(state: Payload) -> str:
    return (state.get("selected_option") or state).get("value") or ""
