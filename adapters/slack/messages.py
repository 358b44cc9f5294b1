"""Slack's message payloads as `Message`s."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from adapters.slack import markup
from adapters.slack.api import Api, Payload
from adapters.slack.blocks import flatten, without_typed_words
from adapters.slack.directory import Directory
from adapters.slack.files import attachments
from adapters.slack.mentions import request_in
from bot.ports.chat import Message

# Any other subtype is a notice from Slack: a join, a pin, a new topic, a deleted opener.
_CONTENT_SUBTYPES = (None, "bot_message", "file_share", "file_comment", "me_message", "thread_broadcast")


@dataclass(frozen=True)
class Unnamed:
    """A message whose author and mentions are still ids, and whose text is still in Slack's markup."""

    message: Message
    user: str = ""
    """The id to look up for the author's name. It is empty if the message gives a name of its own."""
    labels: Mapping[str, str] = field(default_factory=dict)

    @property
    def ids(self) -> list[str]:
        """The people and channels whose names it needs."""
        mentioned = markup.mentioned(self.message.text) | markup.mentioned(self.message.addressed)
        return [self.user, *mentioned] if self.user else list(mentioned)

    def named(self, names: Mapping[str, str]) -> Message:
        return replace(
            self.message,
            author=names.get(self.user) or self.message.author,
            text=markup.resolve(self.message.text, names),
            addressed=markup.resolve(self.message.addressed, names).strip(),
        )

    def with_id(self, id: str) -> "Unnamed":
        return replace(self, message=replace(self.message, id=id))


def is_evidence(api: Api, payload: Payload) -> bool:
    return payload.get("subtype") in _CONTENT_SUBTYPES and not api.me.wrote(payload)


async def read(api: Api, directory: Directory, channel: str, payloads: Sequence[Payload]) -> list[Message]:
    found = [_unnamed(api, channel, payload) for payload in payloads]
    labels, ids = names_needed(found)
    names = labels | await directory.names(ids)
    return [
        replace(each.named(names), attachments=await attachments(api, payload, each.message.url))
        for payload, each in zip(payloads, found, strict=True)
    ]


def evidence_in(api: Api, channel: str, payloads: Sequence[Payload]) -> list[Unnamed]:
    """Convert people's messages for a search, without their files and without any request to Slack."""
    return [_unnamed(api, channel, payload) for payload in payloads if is_evidence(api, payload)]


def names_needed(found: Iterable[Unnamed]) -> tuple[dict[str, str], list[str]]:
    """Return the names that the messages give themselves, and the other ids in the order that they come."""
    labels: dict[str, str] = {}
    ids: dict[str, None] = {}
    for each in found:
        labels |= each.labels
        ids |= dict.fromkeys(each.ids)
    return labels, [id for id in ids if id not in labels]


def _unnamed(api: Api, channel: str, payload: Payload) -> Unnamed:
    addressed, text = _request_and_rest(payload, api.me.user)
    ts, thread, user = payload["ts"], payload.get("thread_ts") or "", payload.get("user") or ""
    message = Message(
        author=_author(payload),
        text=text,
        sent=datetime.fromtimestamp(float(ts), UTC),
        url=api.me.permalink(channel, ts, thread),
        reactions=_reactions(payload, api.me.user),
        edited="edited" in payload,
        author_id="" if payload.get("bot_id") else user,
        addressed=addressed,
        id=f"{thread}/{ts}" if thread else ts,
        thread=thread,
    )
    return Unnamed(message, "" if payload.get("username") else user, markup.labels(payload.get("text") or ""))


def _request_and_rest(payload: Payload, bot: str) -> tuple[str, str]:
    """Split a message into its request to the bot, if it makes one, and the rest of its content."""
    text = payload.get("text") or ""
    request = request_in(text, bot) if markup.mention_of(bot).search(text) else None
    return ("", flatten(payload)) if request is None else (request, flatten(without_typed_words(payload)))


def emoji(name: str) -> str:
    """A reaction's name without its skin tone."""
    return name.partition("::")[0]


def _author(payload: Payload) -> str:
    """Name the author from the payload alone."""
    profile = payload.get("user_profile") or payload.get("bot_profile") or {}
    given = profile.get("display_name") or profile.get("real_name") or profile.get("name")
    return payload.get("username") or given or payload.get("user") or "An app"


def _reactions(payload: Payload, bot: str) -> dict[str, int]:
    """Count the reactions, without the bot's own."""
    counts: Counter[str] = Counter()
    for reaction in payload.get("reactions") or []:
        counts[f":{emoji(reaction['name'])}:"] += reaction["count"] - (bot in reaction.get("users", ()))
    return dict(+counts)
