"""Slack's message payloads as `Message`s."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from adapters.slack import markup
from adapters.slack.api import Api, Payload
from adapters.slack.blocks import flatten
from adapters.slack.directory import Directory
from adapters.slack.files import attachments
from bot.ports.chat import Message

# Any other subtype is a notice from Slack: a join, a pin, a new topic, a deleted opener.
_SPOKEN = (None, "bot_message", "file_share", "file_comment", "me_message", "thread_broadcast")


def is_evidence(api: Api, payload: Payload) -> bool:
    return payload.get("subtype") in _SPOKEN and not api.me.wrote(payload)


async def read(api: Api, directory: Directory, channel: str, payloads: Sequence[Payload]) -> list[Message]:
    addressed = markup.mention_of(api.me.user)
    texts = ["" if addressed.fullmatch(text) else text for text in map(flatten, payloads)]
    authors = {each["user"] for each in payloads if each.get("user")}
    labels = {id: name for each in payloads for id, name in markup.labels(each.get("text") or "").items()}
    names = labels | await directory.names(authors.union(*map(markup.mentioned, texts)) - labels.keys())

    async def message(payload: Payload, text: str) -> Message:
        url = api.me.permalink(channel, payload["ts"], payload.get("thread_ts", ""))
        return Message(
            author=_author(payload, names),
            text=markup.resolve(text, names),
            sent=datetime.fromtimestamp(float(payload["ts"]), UTC),
            url=url,
            attachments=await attachments(api, payload, url),
            reactions=_reactions(payload),
            edited="edited" in payload,
            author_id="" if payload.get("bot_id") else payload.get("user") or "",
        )

    return [await message(payload, text) for payload, text in zip(payloads, texts, strict=True)]


def emoji(name: str) -> str:
    """A reaction's name without its skin tone."""
    return name.partition("::")[0]


def _author(payload: Payload, names: Mapping[str, str]) -> str:
    user = payload.get("user") or ""
    profile = payload.get("user_profile") or payload.get("bot_profile") or {}
    given = profile.get("display_name") or profile.get("real_name") or profile.get("name")
    return payload.get("username") or names.get(user) or given or user or "An app"


def _reactions(payload: Payload) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for reaction in payload.get("reactions") or []:
        counts[f":{emoji(reaction['name'])}:"] += reaction["count"]
    return dict(counts)
