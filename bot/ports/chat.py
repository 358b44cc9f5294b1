"""What the product asks of a chat platform. None of it needs a live socket."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from bot.errors import RoundtableError
from bot.ports.cards import Card

if TYPE_CHECKING:
    from bot.ports.search import SearchableHistory

TERMINAL = "terminal"
"""The platform of tables that sit in the terminal. It has no channels, so no channel's rules or caps apply."""


@dataclass(frozen=True)
class Place:
    """A channel, or a thread in it. `private` marks a thread that its channel's readers cannot see.

    A private place with no thread is a person's direct messages with the bot.
    """

    platform: str
    workspace: str
    channel: str
    thread: str = ""
    private: bool = False

    @property
    def direct(self) -> bool:
        return self.private and not self.thread

    @property
    def audience(self) -> "Place":
        """The place that decides who can see this one: its channel, or the place itself if it is private."""
        return self if self.private else replace(self, thread="")

    @property
    def scope(self) -> str:
        """A key for the place's audience.

        A decision can be opened only from places with the scope it was made in.
        """
        if self.direct:  # One person's direct messages can serve several Discord servers.
            return f"{self.platform}:direct:{self.channel}"
        return f"{self.platform}:{self.workspace}:{self.thread if self.private else self.channel}"


@dataclass(frozen=True)
class Actor:
    """A person who acts. `outsider` marks a guest, someone from another organisation, or a bot.

    Someone whom the platform failed to look up is `unverified`, and has only an outsider's rights.
    """

    id: str
    name: str
    roles: frozenset[str] = frozenset()
    operator: bool = False
    """Whether this is whoever runs the bot. No access rule applies to them, and they can read every decision."""
    outsider: bool = False
    unverified: bool = False
    zone: str = ""
    """The name of the person's time zone, such as Europe/Oslo, where the platform gives one."""
    reads_history: bool = True
    """Whether the platform shows them the earlier messages of the place where they act.

    An adapter must check that wherever acting does not prove it, and say no if the platform does not answer.
    """


@dataclass(frozen=True)
class Attachment:
    """A file on a message.

    `url` is where a person opens it, and `handle` is whatever the adapter needs to download it.
    `problem` says why it will not be downloaded, as a clause: "it is hosted outside Slack".
    """

    name: str
    size: int
    url: str = ""
    handle: str = ""
    media_type: str = ""
    problem: str = ""


def recording_problem(media_type: str) -> str:
    """Return an `Attachment.problem` if the file is sound or video.

    The types are listed, because source files such as `app.ts` and `go.mod` are given others of these families.
    """
    family, _, kind = media_type.partition("/")
    kinds = ("mp4", "mpeg", "ogg", "webm", "quicktime", "wav", "x-wav", "x-m4a", "aac", "flac")
    is_recording = family in ("audio", "video") and kind in kinds
    return "it is a recording, and I cannot listen to it" if is_recording else ""


@dataclass(frozen=True)
class Message:
    """A message as a person in the thread reads it: all its parts as one text, with mentions as names.

    `author_id` is the author's `Actor.id`, and is empty for bots and webhooks.
    In a message to the bot, the typed words are `addressed`, and `text` is the rest: its tables and forwards.
    """

    author: str
    text: str
    sent: datetime
    url: str = ""
    attachments: tuple[Attachment, ...] = ()
    reactions: Mapping[str, int] = field(default_factory=dict)
    edited: bool = False
    author_id: str = ""
    addressed: str = ""
    id: str = ""
    """Set on what a `SearchableHistory` gives, whose `read_again` takes it."""
    thread: str = ""
    """Set likewise, to the same value for a thread's opener and its replies."""


@dataclass(frozen=True)
class Conversation:
    """Messages, oldest first. `cut` means that there were more messages than were asked for.

    `title` is the name that someone gave a thread, unless its first message says the same.
    """

    messages: Sequence[Message]
    cut: bool = False
    title: Message | None = None


@dataclass(frozen=True)
class Posted:
    id: str
    url: str = ""


@dataclass(frozen=True)
class Traits:
    """How a platform differs from the others, where the product's words or behaviour depend on it."""

    title: str
    ask_command: str
    """What comes before a question."""
    command_prefix: str
    """What comes before the name of any other command."""
    hint: str
    """How to start a table here, for `help`."""
    broadcasts: bool
    """Whether `post(broadcast=True)` shows a thread's message in its channel."""
    form_room: int
    """How many fields a form holds when it also has an intro."""


@dataclass(frozen=True)
class Readable:
    """The channels and private threads that a person can read. `doubt` is a sentence on why some may be missing."""

    names: Mapping[Place, str] = field(default_factory=dict)
    doubt: str = ""


class ChatError(RoundtableError):
    pass


class RefusedError(ChatError):
    """The platform refused, and will refuse again."""


class GoneError(RefusedError):
    """The message, thread or channel has been deleted."""


class PlatformUnavailableError(ChatError):
    """The platform did not answer, or had a temporary fault. The call may have taken effect, and may be retried."""


class Chat(Protocol):
    """The calls that the bot makes to a platform. Adapters wait out rate limits, and raise only `ChatError`."""

    @property
    def traits(self) -> Traits: ...

    @property
    def history(self) -> "SearchableHistory": ...

    async def read_thread(self, place: Place, limit: int) -> Conversation:
        """The opener and the newest messages, `limit` in all. A refused read raises; it is never empty.

        Here and in `read_channel`, the bot's own posts and the platform's notices are left out.
        """

    async def read_channel(self, place: Place, limit: int, since: datetime) -> Conversation:
        """The channel's newest `limit` messages that were sent after `since`."""

    async def read_link(self, place: Place, url: str, limit: int) -> Conversation | None:
        """The message or the thread that a link leads to. None if it is no link to a message on this platform.

        Only what everyone in `place` can see is read. An error's message is a clause, like `Attachment.problem`.
        """

    async def direct_messages(self, place: Place, person_id: str) -> Place:
        """A person's direct messages with the bot, as a member of the workspace that `place` is in."""

    async def person(self, place: Place, person_id: str) -> Actor | None:
        """Look up a person in the workspace that `place` is in. Return None if there is no such person."""

    async def readable_by(self, place: Place, person_id: str, among: Collection[str]) -> Readable:
        """Return the channels and private threads in `among` that a person can read now.

        `place` gives the workspace. Nothing is cached, and whatever the platform does not confirm is left
        out.
        """

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        """The file's bytes. An error's message is a clause, like `Attachment.problem`."""

    async def post(self, place: Place, card: Card, key: str, *, broadcast: bool = False) -> Posted:
        """Send one message, at most once, marked with `key`. `broadcast` also shows it in the channel."""

    def mark(self, card: Card, key: str) -> str:
        """Return a value by which `find_marked` can recognise a post.

        It holds none of the words, so it survives erasure.
        """

    async def find_marked(self, place: Place, mark: str, since: datetime) -> Posted | None:
        """Look for the message of a `post` that began at `since` and may not have arrived."""

    async def channel_name(self, channel: str) -> str:
        """Return a channel's name, or an empty string if it has no name that may be shown."""

    async def edit(self, place: Place, message: str, card: Card) -> None: ...

    async def delete(self, place: Place, message: str) -> None: ...

    async def open_thread(self, place: Place, message: str, title: str) -> Place:
        """The thread under a channel's message, made if need be; `place` itself where there can be none."""

    async def clear_thread_title(self, place: Place, message: str) -> None:
        """Take the words out of the title of a thread that `open_thread` made under this message, if any."""

    async def clear_home(self, person_id: str) -> None:
        """Empty the page of a person's open decisions, where the platform keeps one until it is next opened."""

    async def add_to_thread(self, place: Place, person_id: str) -> None:
        """Make someone a member of a thread. It does nothing where threads have no members."""

    async def offer(self, place: Place, message: str) -> None:
        """Put ✅ and ❌ on a message."""

    async def answers(self, place: Place, message: str) -> Sequence[tuple[Actor, bool]]:
        """Who, other than the bot, has put ✅ (true) or ❌ (false) on a message."""

    async def pin(self, place: Place, message: str) -> None:
        """Pin a message. Like `unpin`, `offer` and `open_thread`, this succeeds if it has been done already."""

    async def unpin(self, place: Place, message: str) -> None: ...


@runtime_checkable
class RestrictsHistory(Protocol):
    async def history_is_restricted(self, place: Place) -> bool:
        """Whether anyone could see a new post here without being allowed to read the earlier ones."""


@runtime_checkable
class HasEditableCommands(Protocol):
    async def was_edited_after(self, event: str) -> bool:
        """Whether a command came from a message that has been edited since. A deleted message has not."""


async def history_is_restricted(chat: Chat, place: Place) -> bool:
    return isinstance(chat, RestrictsHistory) and await chat.history_is_restricted(place)


async def refuse_to_repeat_history(chat: Chat, place: Place) -> None:
    """Call this before anything that would bring an earlier decision back into a channel."""
    if await history_is_restricted(chat, place):
        raise RefusedError(
            "Not everyone who can see this channel may read its history, so I do not post earlier decisions here. "
            "Use `show` or `list`, or ask again with --private."
        )
