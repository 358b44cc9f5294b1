"""All that the engine asks of the world: a seat's turn, and a post."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol

from bot.engine.agenda import Seat
from bot.engine.turns import T
from bot.engine.verdict import Speech

FINAL_CALL = "verdict"
"""How the name of the chair's final call begins. The session keeps money back for that call."""


def accept_any(_: object) -> None:
    """The check for a turn that has no rules beyond its schema."""


@dataclass(frozen=True)
class Call(Generic[T]):
    """Ask this seat for this typed turn. `name` is its key in the journal, and is never to be renamed."""

    seat: Seat
    name: str
    turn: type[T]
    prompt: str
    check: Callable[[T], object] = accept_any
    """Raises `MalformedError` at a reply that fits the schema and still cannot be used."""
    sees_evidence: bool = True


@dataclass(frozen=True)
class Failure:
    """Why a call has no answer. `hung` marks a time-out.

    `cause` is a clause that follows the seat's name: "timed out after 90 s".
    """

    cause: str
    hung: bool = False
    kind: str = ""
    """The same for calls that failed in the same way. It is empty if the call was not made, as at the price."""


class Host(Protocol):
    """What the engine needs from a session, which takes care of money, retries, deadlines, the journal and posting."""

    async def ask(self, call: Call[T]) -> T | Failure: ...

    def say(self, speech: Speech) -> None:
        """Post a reply, without waiting for the platform."""
