"""A model call as the stand-in sees it, whichever vendor's form it came in."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from bot.ports.models import Usage


class Failure(Enum):
    HANG = auto()
    RATE_LIMIT = auto()
    OUTAGE = auto()
    DROPPED = auto()
    REFUSAL = auto()
    CUT_OFF = auto()
    EMPTY = auto()
    MALFORMED = auto()
    BAD_KEY = auto()
    NO_CREDIT = auto()
    NO_MODEL = auto()
    TOO_LONG = auto()
    SCHEMA = auto()
    REJECTED = auto()


@dataclass(frozen=True)
class Block:
    """A piece of the input. A picture's `content` is its encoded data."""

    content: str
    role: str
    picture: bool = False
    breakpoint: bool = False


@dataclass(eq=False)
class Call:
    """`cache` means that a breakpoint was set. Times are monotonic. An unbilled call has no `usage`."""

    vendor: str
    model: str
    system: str
    shared: str = field(repr=False)
    prompt: str
    schema: dict | None = field(repr=False)
    max_tokens: int
    cache: bool
    picture: bool
    search: bool
    body: dict = field(repr=False)
    started: float = field(default_factory=time.monotonic)
    finished: float | None = None
    usage: Usage | None = None
    effort: str | None = None
    blocks: list[Block] = field(default_factory=list, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, vendor, body, headers, blocks, *, schema, max_tokens, effort):
        *shared, prompt = [
            block.content for block in blocks if block.role == "user" and not block.picture
        ] or [""]
        return cls(
            vendor=vendor,
            model=body.get("model", ""),
            system="".join(block.content for block in blocks if block.role != "user"),
            shared="".join(shared),
            prompt=prompt,
            schema=schema,
            max_tokens=max_tokens,
            cache=any(block.breakpoint for block in blocks),
            picture=any(block.picture for block in blocks),
            search=any(tool["type"].startswith("web_search") for tool in body.get("tools", ())),
            body=body,
            effort=effort,
            blocks=blocks,
            headers=headers,
        )

    @property
    def text(self):
        return "\n".join(filter(None, (self.system, self.shared, self.prompt)))


@dataclass(frozen=True)
class Answer:
    text: str
    failure: Failure | None = None
    reasoning: int = 0
