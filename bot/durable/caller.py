"""Making model calls.

Every call goes through `Caller`, which journals it, reserves its cost, times it and settles it.
"""

import asyncio
import logging
import time
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, ValidationError

from bot.durable.accounts import ledger_row, log_attempt
from bot.durable.attempts import BUSY, AttemptResult, Enforced, Step, WrongTurnError, exceeds_minute_limit
from bot.durable.causes import cause_of, delay_of
from bot.durable.journal import Journal
from bot.engine.fence import fill
from bot.engine.host import Failure
from bot.engine.turns import T, envelope
from bot.planning.estimate import worst_case
from bot.ports.models import Fault, ProviderError, Reply, Request, Usage
from bot.services import Services
from bot.spending.catalog import Model
from bot.waiting import Deadline, Waiter
from storage import ledger, steps
from storage.errors import RunReplacedError
from storage.transaction import Transaction

log = logging.getLogger(__name__)

SEAT_SECONDS, SMALL_SEAT_SECONDS = 90, 300
CALLS = "call/"  # How the names of calls' rows in the journal begin.

OnStart = Callable[[], None] | None


@dataclass(frozen=True)
class PaidCall:
    """One named call. `accept` turns a reply into the answer to store, or raises at an unusable one."""

    name: str
    model: Model
    request: Request
    accept: Callable[[Reply], dict[str, Any]]
    own_schema: type[BaseModel] | None = None
    """The schema of this turn alone, to fall back on if the request's is shared with other turns."""
    kept_back: Decimal = Decimal(0)
    """The part of the ceiling that this call must leave for the chair's final call."""
    prefix_tokens: int | None = None
    """The most tokens that the request's shared prefix can be, if that has been counted already."""
    seconds: float | None = None
    """A time limit for a call that a person is waiting on. Such a call skips the rate-limit queue."""
    turns_long: float = 1
    """How many turns' time the reply may take."""


def as_turn(turn: type[T], check: Callable[[T], object]) -> Callable[[Reply], dict[str, Any]]:
    """Return an `accept` function for a `PaidCall`, which takes only a reply that is this turn and passes `check`."""

    def accept(reply: Reply) -> dict[str, Any]:
        try:
            said = envelope(turn).model_validate_json(reply.text).turn
        except ValidationError as error:
            if any(each["loc"] == ("turn", "kind") and each["type"] != "missing" for each in error.errors()):
                raise WrongTurnError(f"its kind must be {turn.tag()}") from None
            raise
        assert isinstance(said, turn)
        check(said)
        return said.model_dump(mode="json")

    return accept


def _enforced(paid_call: PaidCall, request: Request) -> Enforced:
    if request.schema is None or request.schema_in_prompt or not paid_call.model.enforces_schema:
        return None
    return "own" if paid_call.own_schema in (None, request.schema) else "shared"


async def _do_nothing() -> None:
    pass


class Caller:
    """Makes one session's calls. `reminder` is the template for telling a model why its reply was unusable.

    `on_wait` is told, in words for a card, why a call is held up. `before_spending` is awaited before each attempt,
    and raises to prevent it.
    """

    def __init__(
        self,
        services: Services,
        journal: Journal,
        reminder: str,
        on_wait: Callable[[str], None] = lambda _: None,
        before_spending: Callable[[], Awaitable[None]] = _do_nothing,
    ) -> None:
        self._services = services
        self.journal = journal
        self._reminder = reminder
        self._on_wait = on_wait
        self._before_spending = before_spending
        self._in_flight: set[asyncio.Future[None]] = set()
        self._without_schemas: set[str] = set()
        """The models that have answered only once the schema was in the prompt. Later calls start that way."""
        self.errors: dict[str, ProviderError] = {}
        """By name, the provider's error that ended a call. The journal holds only our words for it."""
        self.last_steps: dict[str, Step] = {}
        """By name, how each call that this caller made ended."""

    def finished(self, name: str) -> bool:
        return self._step(name).over

    async def call(self, paid_call: PaidCall, on_start: OnStart = None) -> dict[str, Any] | Failure:
        """Return the call's answer from the journal, or else make the call.

        The call's deadline starts once the provider has a free slot.
        """
        step, provider = self._step(paid_call.name), paid_call.model.provider
        if not step.over and provider not in self._services.providers:
            step = await self._give_up(
                paid_call, step, f"could not be asked, as {provider} is no longer configured"
            )
        if not step.over:
            async with self._services.call_slots[provider].take(urgent=bool(paid_call.seconds)):
                step = await self._attempt_until_over(paid_call, step, on_start)
            self.last_steps[paid_call.name] = step
            await self._services.pacer.wait()  # An answer sets off posts and further calls.
        return step.as_failure if step.answer is None else step.answer

    async def _attempt_until_over(self, paid_call: PaidCall, step: Step, on_start: OnStart) -> Step:
        model = paid_call.model
        queue = None if paid_call.seconds else self._services.rate_limit_queues[model.key]
        waiter = Waiter(Deadline(self._seconds(paid_call)), queue)

        def started() -> None:
            waiter.accepted()
            if on_start:
                on_start()

        try:
            if waiter.must_queue:
                self._on_wait(delay_of(Fault.RATE_LIMIT, model.provider))
                await waiter.wait(0, limited=True)
            while True:
                # The first call in the queue streams, so that the next can start as soon as its answer begins.
                streamed = on_start or waiter.is_first
                result = await self._attempt(paid_call, step, waiter, started if streamed else None)
                if (step := result.step).over:
                    return step
                if result.error and result.error.fault in BUSY:
                    self._on_wait(delay_of(result.error.fault, model.provider))
                await waiter.wait(result.pause, limited=result.result == Fault.RATE_LIMIT)
        finally:
            waiter.leave()

    def _seconds(self, paid_call: PaidCall) -> float:
        model, settings = paid_call.model, self._services.settings
        if paid_call.seconds:
            return min(paid_call.seconds, settings.seat_timeout or paid_call.seconds)
        usual = settings.providers[model.provider].turn_seconds or (
            SMALL_SEAT_SECONDS if model.small else SEAT_SECONDS
        )
        return settings.seat_timeout or usual * model.reasoning * paid_call.turns_long

    def _step(self, name: str) -> Step:
        return Step.model_validate(self.journal.steps.get(CALLS + name, {}))

    async def _attempt(
        self, paid_call: PaidCall, step: Step, waiter: Waiter, on_start: OnStart
    ) -> AttemptResult:
        model, request = paid_call.model, self._request(paid_call, step)
        call_id, worst = uuid.uuid4().hex, worst_case(model, request, paid_call.prefix_tokens)
        await self._before_spending()
        reserved = await self._reserve(paid_call, call_id, worst, waiter.deadline)
        await self._before_spending()  # Again, since the reservation may have waited long for the database.
        if not reserved:
            again = "" if step == Step() else " again"
            cause = f"was not asked{again}, as that could have passed the confirmed price"
            return AttemptResult(await self._give_up(paid_call, step, cause), "unasked", Usage())

        settled = asyncio.get_running_loop().create_future()
        self._in_flight.add(settled)
        try:
            began = time.monotonic()
            result = await self._send(paid_call, request, step, waiter, on_start)
            seconds = round(time.monotonic() - began, 3)
            log_attempt(model, result, seconds, self._services.masker)
            bill = ledger_row(model, result, seconds, worst)
            if not await self.journal.database.run(
                self._record, paid_call.name, result.step, call_id, worst, bill
            ):
                raise RunReplacedError
        finally:
            self._in_flight.remove(settled)
            settled.set_result(None)
        return result

    async def _reserve(self, paid_call: PaidCall, call_id: str, worst: Decimal, deadline: Deadline) -> bool:
        """Reserve a call's worst cost, and return whether that fitted under the ceiling.

        If it does not fit, wait for the calls in flight, which nearly always cost far less than they
        reserved.
        """
        reservation = self.journal.lease, call_id, paid_call.model.key, worst, paid_call.kept_back
        while True:
            async with self._services.call_starts:
                await self._services.pacer.wait()
                if await self.journal.database.run(ledger.reserve, *reservation):
                    return True
            patience = deadline.left - deadline.seconds / 2  # A call needs time left to be worth making.
            if not self._in_flight or patience <= 0:
                return False
            await asyncio.wait(self._in_flight, timeout=patience, return_when=asyncio.FIRST_COMPLETED)

    async def _send(
        self, paid_call: PaidCall, request: Request, step: Step, waiter: Waiter, on_start: OnStart
    ) -> AttemptResult:
        model, deadline = paid_call.model, waiter.deadline
        try:
            async with asyncio.timeout(deadline.left):
                reply = await self._services.providers[model.provider].complete(request, on_start)
        except TimeoutError:
            cause = f"timed out after {deadline.seconds:g} s"
            return AttemptResult(step.ended(cause, "timeout").but(hung=True), "timeout", None)
        except ProviderError as error:
            return self._after_fault(paid_call, request, step, waiter, error)
        except Exception as bug:
            # Raising would run the table again, and buy the same call for the same result.
            log.critical("a bug ended a call", exc_info=True)
            cause = f"met a bug in Roundtable ({type(bug).__name__}); the log has its traceback"
            return AttemptResult(step.ended(cause, "bug"), "bug", None)
        if request.schema_in_prompt:
            self._without_schemas.add(model.key)
        return AttemptResult(step.after_reply(reply, paid_call.accept), reply.stop, reply.usage)

    def _after_fault(
        self, paid_call: PaidCall, request: Request, step: Step, waiter: Waiter, error: ProviderError
    ) -> AttemptResult:
        model, pause = paid_call.model, step.pause(error)
        has_time = pause < waiter.patience(limited=error.fault is Fault.RATE_LIMIT)
        if exceeds_minute_limit(model, request, error, has_waited=not has_time):
            error = ProviderError(Fault.TOO_LONG, error.detail, rejection=error.rejection)
        cause = cause_of(error, model.provider, self._services.settings.providers[model.provider], model.id)
        after = step.after_fault(error, cause, enforced=_enforced(paid_call, request), has_time=has_time)
        if after.over:
            self.errors[paid_call.name] = error
        return AttemptResult(after, error.fault, error.usage, pause, error)

    def _request(self, paid_call: PaidCall, step: Step) -> Request:
        """The request for the next attempt, changed for whatever went wrong with the earlier ones."""
        request = paid_call.request
        if step.schema_in_prompt or paid_call.model.key in self._without_schemas:
            # The prompt follows what is cached, so there a turn's own schema costs no cache entry.
            schema = paid_call.own_schema or request.schema
            request = replace(request, schema=schema, schema_in_prompt=True)
        elif step.own_schema and paid_call.own_schema not in (None, request.schema):
            request = replace(request, schema=paid_call.own_schema, cache=False)
        if step.roomier:
            request = replace(request, max_tokens=request.max_tokens * 2)
        if step.problem:
            request = replace(
                request, prompt=f"{request.prompt}\n\n{fill(self._reminder, problem=step.problem)}"
            )
        return request

    def _record(
        self, db: Transaction, name: str, step: Step, call_id: str, worst: Decimal, bill: dict[str, Any]
    ) -> bool:
        """Settle the cost and journal the step in one transaction. A replaced run only settles, and gets False."""
        ledger.settle(db, self.journal.lease.session_id, call_id, worst, **bill)
        try:
            steps.write(db, self.journal.lease, CALLS + name, step.model_dump(mode="json"))
        except RunReplacedError:
            return False
        return True

    async def _give_up(self, paid_call: PaidCall, step: Step, cause: str) -> Step:
        step = step.ended(cause)
        await self.journal.write(CALLS + paid_call.name, step.model_dump(mode="json"))
        return step
