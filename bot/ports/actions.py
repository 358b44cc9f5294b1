"""What people do, in the same terms for every platform.

An adapter acknowledges an event, then passes on its action.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from bot.ports.cards import Card, Field, File, Form
from bot.ports.chat import Actor, Attachment, Chat, Message, Place, Posted

QUESTION = Field(
    "question",
    "Question",
    hint="Leave it empty, and the chair frames one from the discussion.",
    required=False,
    max_length=4000,
)
"""What is asked of someone who starts from a message's menu."""

EDITED = "@"
"""An edited command's `event` is the original's, this sign, and a time that sorts after any earlier edit's."""


@dataclass(frozen=True)
class Command:
    """A typed command or question.

    `event` is an id that stays the same if the platform delivers the event again. If `verb` is empty or
    `ask`, the text may itself begin with a verb. See `EDITED` for the `event` of an edit.
    """

    actor: Actor
    place: Place
    event: str
    text: str
    verb: str = ""
    attachments: tuple[Attachment, ...] = ()
    message: Message | None = None
    """The message that asks, whose tables, forwards and files are evidence."""
    details: str = ""
    """What was given for the verb's `details`, which follows its argument."""
    elsewhere: bool = False
    """Whether the person is not looking at `place`, and needs a link to the card."""
    thread_under: str = ""
    """The id of a channel's message that the question is about. Its thread is opened after the access check."""
    link: str = ""
    """The address of the message from whose menu the command was started."""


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


@dataclass(frozen=True)
class Home:
    """A request to draw someone's Home tab. The card that they are sent replaces everything that the tab showed."""

    actor: Actor
    place: Place


Action = Command | Reaction | Press | Submission | Connected | Home


class Responder(Protocol):
    """Answers the person who acted. If the platform offers no way to answer, the answer is dropped."""

    async def tell(self, card: Card, file: File | None = None) -> Posted | None:
        """Answer so that no other person sees it. In direct messages, return the message if it stays."""

    async def ask(self, form: Form) -> None:
        """Open a form. It must be the first answer to a button that has `opens_form`."""


class NoResponder:
    """The responder for an event that no person caused, or that cannot be answered privately."""

    async def tell(self, card: Card, file: File | None = None) -> None:
        pass

    async def ask(self, form: Form) -> None:
        pass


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
    details: Parameter | None = None
    """A field for what may also be typed after the argument."""
    group: str = "Advanced"
    """The heading that `help` lists it under."""


class Handler(Protocol):
    """The product, as an adapter sees it. The verb `ask` is the bare `/roundtable`."""

    @property
    def verbs(self) -> Sequence[Verb]: ...

    async def handle(self, action: Action, responder: Responder) -> None:
        """Handle an action. This never raises, and does not wait for a table that it starts."""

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


@dataclass(frozen=True)
class Appearance:
    """How one of the bot's messages looks on the platform.

    `in_channel` is whether a reply also shows in the channel.
    """

    pinned: bool
    in_channel: bool
    buttons: int
    previews: int
    files: tuple[Attachment, ...]


class Platform(Protocol):
    """A chat platform: its connection, the events that come from it, and the `Chat` that calls it."""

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
        """Check the bot's permissions in the workspaces that it is to serve. `open` does not check these."""

    async def locate(self, channel: str) -> Place:
        """The place with this id."""

    async def inspect_message(self, place: Place, message: str) -> Appearance:
        """One of the bot's own messages, as the platform now has it."""

    async def remove_thread(self, thread: Place) -> bool:
        """Get rid of a thread that the bot opened and has emptied. False if it could only be archived."""

    async def close(self) -> None: ...
