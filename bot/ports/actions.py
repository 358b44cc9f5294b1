"""What people do, in terms that no platform owns. An adapter acknowledges first, then hands these over."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Literal, Protocol

from bot.ports.cards import Card, File, Form
from bot.ports.chat import Actor, Attachment, Chat, Place


@dataclass(frozen=True)
class Command:
    """`event` is the same each time the platform repeats it. With no `verb`, or `ask`, the text may begin with one."""

    actor: Actor
    place: Place
    event: str
    text: str
    verb: str = ""
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True)
class Reaction:
    """✅ or ❌. Platforms leave the thread out of this event, so the message is known by its id and `where`.

    `where` is the id that the platform gave for its container: a channel, or on Discord a thread.
    """

    actor: Actor
    platform: str
    where: str
    message: str
    approves: bool


@dataclass(frozen=True)
class Press:
    actor: Actor
    place: Place
    event: str
    action: str
    value: str


@dataclass(frozen=True)
class Submission:
    """A filled-in form. `place` is where its button was pressed, and `event` is as in a `Command`."""

    actor: Actor
    place: Place
    action: str
    value: str
    fields: Mapping[str, str]
    event: str = ""


@dataclass(frozen=True)
class Connected:
    """The platform's socket has opened, for the first time or anew, so events may have been missed."""

    platform: str


Action = Command | Reaction | Press | Submission | Connected


class Responder(Protocol):
    """The way back to whoever acted. Where there is none, it drops what it is given."""

    async def tell(self, card: Card, file: File | None = None) -> None:
        """Answer so that nobody else sees it."""

    async def ask(self, form: Form) -> None:
        """Open a form. It must be the first answer to a button that has `opens_form`."""


@dataclass(frozen=True)
class Parameter:
    """A command's argument or flag, for platforms that offer them as typed fields."""

    name: str
    summary: str
    switch: bool = False
    required: bool = False


@dataclass(frozen=True)
class Verb:
    """A command. Its `argument` becomes a `Command`'s text, with `flags` before it as `--name=value`."""

    name: str
    summary: str
    argument: Parameter | None = None
    flags: tuple[Parameter, ...] = ()


class Handler(Protocol):
    """The product, as an adapter sees it. The verb `ask` is the bare `/roundtable`."""

    @property
    def verbs(self) -> Sequence[Verb]: ...

    async def handle(self, action: Action, responder: Responder) -> None:
        """Never raises, and returns without waiting for a table that it starts."""

    async def suggest(
        self, actor: Actor, place: Place, parameter: str, typed: str
    ) -> Sequence[tuple[str, str]]:
        """Labels and values that complete a half-typed parameter."""


@dataclass(frozen=True)
class Check:
    """One finding about a set-up. Unless all is well, `detail` names the setting and its fix."""

    state: Literal["ok", "warning", "failed"]
    subject: str
    detail: str = ""


class Platform(Protocol):
    """A chat platform's two directions, and its connection."""

    @property
    def name(self) -> str: ...

    @property
    def chat(self) -> Chat: ...

    @property
    def connected(self) -> bool:
        """Whether events can arrive at this moment."""

    async def open(self) -> None:
        """Sign in and check the set-up, raising `UsageError` with the fix. `chat` works from here on."""

    async def listen(self, handler: Handler) -> None:
        """Hand over events until cancelled, reconnecting as needed. Raises `UsageError` if it never can."""

    async def examine(self, workspaces: Collection[str]) -> Sequence[Check]:
        """What `open` lets pass: all that the bot is granted, in the workspaces that are to be served."""

    async def locate(self, channel: str) -> Place:
        """The place with this id."""

    def uploaded(self, place: Place, file: File) -> AbstractAsyncContextManager[Attachment]:
        """Post a file in a thread, and delete it afterwards."""

    async def close(self) -> None: ...
