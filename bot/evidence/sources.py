"""Messages and documents as evidence items, masked but not yet numbered."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC

from bot.engine.evidence import Item
from bot.evidence.masking import Masker
from bot.evidence.passages import LONGEST, Passage, passages
from bot.ports.chat import Message
from bot.ports.documents import Document
from bot.text import clip

DISCUSSION = "the discussion"


@dataclass(frozen=True)
class Source:
    """The discussion, or one file. Each is trimmed on its own, so that none can crowd out another."""

    name: str
    items: Sequence[Item]
    is_discussion: bool = False


def discussion(messages: Sequence[Message], mask: Masker) -> Source:
    items = []
    for message in messages:
        text = mask(message.text).strip()
        notes = (["edited"] if message.edited else []) + [
            f"{emoji} ×{count}" for emoji, count in message.reactions.items()
        ]
        author = clip(mask(message.author), 60)
        source = f"{author}, {message.sent.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
        source += f" ({clip(', '.join(notes), 200)})" if notes else ""
        parts = passages(text, markdown=False) if len(text) > LONGEST else [Passage(text)]
        items += [
            Item(source=source, spot=author, text=part.text, url=message.url) for part in parts if part.text
        ]
    return Source(DISCUSSION, items, is_discussion=True)


def document(name: str, url: str, read: Document, mask: Masker, *, by_model: bool = False) -> Source:
    items = [
        Item(
            source=", ".join(filter(None, [name, mask(part.label), passage.heading])),
            spot="" if by_model else passage.heading,
            text=passage.text,
            url=url,
            context=passage.context,
            by_model=by_model,
        )
        for part in read.parts
        for passage in passages(mask(part.text), markdown=read.markdown)
    ]
    return Source(name, items)
