"""What follows from one attempt at a call: an answer, another attempt, or the real cause of a failure."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from bot.engine.turns import MalformedError
from bot.frozen import Frozen
from bot.ports.models import Fault, ProviderError, Reply, Usage

RETRIES = 3  # after faults that may pass
FIRST_PAUSE = 0.5  # seconds, doubled for each later one

_PASSING = {
    Fault.RATE_LIMIT: "was rate-limited by {provider}; try again in a few minutes",
    Fault.OUTAGE: "met an outage at {provider}; try again later",
    Fault.UNREACHABLE: "could not reach {provider}; check the network and its base URL",
    Fault.DROPPED: "lost its connection to {provider} in mid-reply; try again",
}
_LASTING = {
    Fault.BAD_KEY: "was refused because {provider} does not accept the key; check {key}",
    Fault.NO_CREDIT: "was refused because the {provider} account is out of credit",
    Fault.NO_MODEL: "has no model: {provider} does not offer {model}, which may be retired; choose another",
    Fault.TOO_LONG: "was given more than {model} can hold; lower limits.pack_tokens",
    Fault.SCHEMA: "was refused because {provider} does not accept the reply's schema; try enforces_schema = false",
    Fault.REJECTED: "had its request rejected by {provider}; run `roundtable doctor --live`",
}


class WrongTurnError(MalformedError):
    """The reply is a valid turn of another kind."""


class Step(Frozen):
    """A call's row in the journal. It is written after each attempt, so that none is bought twice."""

    answer: dict[str, Any] | None = None
    failure: str = ""
    hung: bool = False
    faults: int = 0
    own_schema: bool = False
    roomier: bool = False
    problem: str = ""

    @property
    def over(self) -> bool:
        return self.answer is not None or bool(self.failure)

    def after_reply(self, reply: Reply, accept: Callable[[Reply], dict[str, Any]]) -> "Step":
        if reply.stop == "refused":
            return self.but(failure="declined to answer")
        if reply.stop == "cut_off":
            return self.but(
                roomier=True, failure="ran out of room for its reply, twice" if self.roomier else ""
            )
        try:
            if not reply.text.strip() or reply.stop == "malformed":
                raise MalformedError("it did not fit the schema" if reply.text.strip() else "it was empty")
            return self.but(answer=accept(reply))
        except (MalformedError, ValidationError) as error:
            if isinstance(error, WrongTurnError) and not self.own_schema:
                return self.but(own_schema=True)
            failure = f"gave an unusable reply twice ({_problem(error)})" if self.problem else ""
            return self.but(problem=_problem(error), own_schema=True, failure=failure)

    def after_fault(
        self, error: ProviderError, *, shared_schema: bool, patience: float, **names: str
    ) -> "Step":
        """`patience` is the seconds left for the turn, and `names` the provider, its key's setting and the model."""
        if error.fault is Fault.SCHEMA and shared_schema:
            return self.but(own_schema=True)
        if error.fault in _PASSING and self.faults < RETRIES and self.pause(error) < patience:
            return self.but(faults=self.faults + 1)
        detail = f" ({error.detail})" if error.detail else ""
        return self.but(failure=(_PASSING | _LASTING)[error.fault].format(**names) + detail)

    def pause(self, error: ProviderError) -> float:
        """The seconds to wait before trying again."""
        if error.fault not in _PASSING:
            return 0
        return FIRST_PAUSE * 2.0**self.faults if error.retry_after is None else error.retry_after


@dataclass(frozen=True)
class Outcome:
    """How an attempt went. `usage` is None if it may have been billed and nobody said for what."""

    step: Step
    result: str
    usage: Usage | None
    pause: float = 0


@dataclass(frozen=True)
class Deadline:
    """One time limit for all the attempts at a turn."""

    seconds: float
    began: float = field(default_factory=time.monotonic)

    @property
    def left(self) -> float:
        return self.began + self.seconds - time.monotonic()


def _problem(error: MalformedError | ValidationError) -> str:
    if isinstance(error, MalformedError):
        return str(error)
    if error.errors()[0]["type"] == "json_invalid":
        return "it was not valid JSON"
    first = error.errors()[0]
    return (
        f"{first['loc'][-1] if first['loc'] else 'the reply'}: {first['msg'].removeprefix('Value error, ')}"
    )
