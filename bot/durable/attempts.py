"""What follows from one attempt at a call: an answer, another attempt, or the real cause of a failure."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import ValidationError

from bot.durable.causes import without_remedy
from bot.engine.host import Failure
from bot.engine.turns import MalformedError
from bot.frozen import Frozen
from bot.ports.models import Fault, ProviderError, Reply, Request, Usage
from bot.spending import tokens
from bot.spending.catalog import Model

# How often a call is retried after a lost connection. A busy provider is retried until the deadline.
RETRIES = 3
FIRST_PAUSE = 0.5  # seconds, doubled for each later one
MOST_DOUBLINGS = 4

BUSY = (Fault.RATE_LIMIT, Fault.OUTAGE)
_DISCONNECTED = (Fault.UNREACHABLE, Fault.DROPPED)

Enforced = Literal["shared", "own", None]
"""Which schema a provider was asked to enforce: the one that a format's turns share, the turn's own, or none."""


class WrongTurnError(MalformedError):
    """The reply is a valid turn of another kind."""


class Step(Frozen):
    """A call's row in the journal. It is written after each attempt, so that no attempt is paid for twice."""

    answer: dict[str, Any] | None = None
    failure: str = ""
    hung: bool = False
    kind: str = ""
    """See `Failure.kind`."""
    faults: int = 0
    """Attempts that lost their connection."""
    busy: int = 0
    """Attempts that met a rate limit or an outage."""
    own_schema: bool = False
    """Whether to send the turn's own schema in place of the shared one."""
    schema_in_prompt: bool = False
    """Whether to put the schema in the prompt, since a request to enforce it was refused."""
    roomier: bool = False
    """Whether to double the output cap, since a reply was cut off."""
    problem: str = ""
    """What was wrong with the last reply. The model is told, and gets one more try."""
    first_cause: str = ""
    """Why the first attempt failed, if another followed."""

    @property
    def over(self) -> bool:
        return self.answer is not None or bool(self.failure)

    @property
    def as_failure(self) -> Failure:
        return Failure(self.failure, self.hung, self.kind)

    def ended(self, cause: str, kind: str = "") -> "Step":
        """The step of a call that has failed for good. An earlier cause of another kind is named first."""
        repeated = cause.startswith(self.first_cause.partition(" (")[0])
        return self.but(failure=cause if repeated else f"{self.first_cause}, and then {cause}", kind=kind)

    def again(self, cause: str, **changes: Any) -> "Step":
        return self.but(first_cause=self.first_cause or cause, **changes)

    def after_reply(self, reply: Reply, accept: Callable[[Reply], dict[str, Any]]) -> "Step":
        if reply.stop == "refused":
            return self.ended("declined to answer", reply.stop)
        if reply.stop == "cut_off":
            cause = "ran out of room for its reply"
            return (
                self.ended(f"{cause}, twice", reply.stop) if self.roomier else self.again(cause, roomier=True)
            )
        try:
            if not reply.text.strip():
                raise MalformedError("it was empty")
            if reply.stop == "malformed":
                raise MalformedError("it did not fit the schema")
            return self.but(answer=accept(reply))
        except (MalformedError, ValidationError) as error:
            problem = _problem(error)
            cause = f"gave an unusable reply ({problem})"
            if isinstance(error, WrongTurnError) and not self.own_schema:
                return self.again(cause, own_schema=True)
            if self.problem:
                return self.ended(f"gave an unusable reply twice ({problem})", "malformed")
            return self.again(cause, problem=problem, own_schema=True)

    def after_fault(self, error: ProviderError, cause: str, *, enforced: Enforced, has_time: bool) -> "Step":
        fault, brief = error.fault, without_remedy(cause)
        if fault is Fault.SCHEMA and enforced == "shared":
            return self.again(brief, own_schema=True)
        # Providers refuse schemas in too many ways to list, and a refused request is free.
        if fault in (Fault.SCHEMA, Fault.REJECTED) and enforced and error.usage == Usage():
            return self.again(brief, schema_in_prompt=True)
        if fault in BUSY and has_time:
            return self.again(brief, busy=self.busy + 1)
        if fault in _DISCONNECTED and has_time and self.faults < RETRIES:
            return self.again(brief, faults=self.faults + 1)
        return self.ended(cause, fault)

    def pause(self, error: ProviderError) -> float:
        """The seconds to wait before trying again, with jitter so that seats do not all come back at once."""
        if error.fault not in (*BUSY, *_DISCONNECTED):
            return 0
        backed_off = FIRST_PAUSE * 2.0 ** min(self.faults + self.busy, MOST_DOUBLINGS)
        return max(
            backed_off * random.uniform(0.5, 1.5), (error.retry_after or 0) + FIRST_PAUSE * random.random()
        )


@dataclass(frozen=True)
class AttemptResult:
    """How an attempt went. `usage` is None if the attempt may have been billed but no usage was reported."""

    step: Step
    result: str
    usage: Usage | None
    pause: float = 0
    error: ProviderError | None = None


def exceeds_minute_limit(model: Model, request: Request, error: ProviderError, *, has_waited: bool) -> bool:
    """Whether the request alone has more tokens than the rate limit allows in a minute.

    The likely count can be too high, and only some providers add the output cap to it. So the likely count is
    used only after waiting has not helped. Until then, the lower bound is used.
    """
    limit, text = error.rejection.tokens_a_minute, request.system + request.shared + request.prompt
    if error.fault is not Fault.RATE_LIMIT or not limit:
        return False
    if has_waited:
        return tokens.likely(text, model.bytes_a_token) + request.max_tokens > limit
    return tokens.least(text) > limit


def _problem(error: MalformedError | ValidationError) -> str:
    if isinstance(error, MalformedError):
        return str(error)
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return "it was not valid JSON"
    field = first["loc"][-1] if first["loc"] else "the reply"
    return f"{field}: {first['msg'].removeprefix('Value error, ')}"
