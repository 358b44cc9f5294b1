"""The only way to a model: each call is journalled, reserved, timed and settled."""

import asyncio
import logging
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, ValidationError

from bot.durable.attempts import Deadline, Outcome, Step, WrongTurnError
from bot.durable.journal import Journal
from bot.engine.fence import fill
from bot.engine.table import Failure
from bot.engine.turns import T, envelope
from bot.planning.estimate import worst_case
from bot.ports.models import Fault, ProviderError, Reply, Request, Usage
from bot.services import Services
from bot.spending.catalog import Model
from storage import ledger, steps
from storage.errors import ReplacedError
from storage.transaction import Transaction

log = logging.getLogger(__name__)

SEAT_SECONDS, SMALL_SEAT_SECONDS = 90, 300
CALLS = "call/"

OnStart = Callable[[], None] | None


@dataclass(frozen=True)
class PaidCall:
    """One named call. `accept` turns a reply into the answer to store, or raises at an unusable one."""

    name: str
    model: Model
    request: Request
    accept: Callable[[Reply], dict[str, Any]]
    own_schema: type[BaseModel] | None = None
    kept_back: Decimal = Decimal(0)
    prefix_tokens: int | None = None
    seconds: float | None = None


def as_turn(turn: type[T], check: Callable[[T], object]) -> Callable[[Reply], dict[str, Any]]:
    """Accepts a reply that is this turn and passes its check."""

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


class Caller:
    def __init__(self, services: Services, journal: Journal, reminder: str) -> None:
        self._services = services
        self.journal = journal
        self._reminder = reminder
        self._in_flight: set[asyncio.Future[None]] = set()

    def finished(self, name: str) -> bool:
        return self._step(name).over

    async def call(self, paid_call: PaidCall, on_start: OnStart = None) -> dict[str, Any] | Failure:
        """The journalled answer, bought now if need be. The deadline starts once the provider has a free slot."""
        step = self._step(paid_call.name)
        if not step.over:
            usual = SMALL_SEAT_SECONDS if paid_call.model.small else SEAT_SECONDS
            seconds = min(paid_call.seconds or float("inf"), self._services.settings.seat_timeout or usual)
            async with self._services.call_slots.get(paid_call.model.provider, asyncio.Semaphore()):
                deadline = Deadline(seconds)
                while not step.over:
                    step = await self._attempt(paid_call, step, deadline, on_start)
        return Failure(step.failure, step.hung) if step.answer is None else step.answer

    def _step(self, name: str) -> Step:
        return Step.model_validate(self.journal.steps.get(CALLS + name, {}))

    async def _attempt(self, paid_call: PaidCall, step: Step, deadline: Deadline, on_start: OnStart) -> Step:
        model, request = paid_call.model, self._request(paid_call, step)
        if model.provider not in self._services.providers:
            return await self._give_up(
                paid_call, f"could not be asked, as {model.provider} is no longer configured"
            )
        call_id, worst = uuid.uuid4().hex, worst_case(model, request, paid_call.prefix_tokens)
        if not await self._reserve(paid_call, call_id, worst, deadline):
            asked = "asked" if step == Step() else "asked again"
            return await self._give_up(
                paid_call, f"was not {asked}, as that could have passed the confirmed price"
            )

        settled = asyncio.get_running_loop().create_future()
        self._in_flight.add(settled)
        try:
            began = time.monotonic()
            outcome = await self._send(paid_call, request, step, deadline, on_start)
            bill = _bill(model, outcome, worst, seconds=round(time.monotonic() - began, 3))
            log.info(
                "call ended", extra={"model": model.key, "result": outcome.result, "seconds": bill["seconds"]}
            )
            if not await self.journal.database.run(
                self._record, paid_call.name, outcome.step, call_id, worst, bill
            ):
                raise ReplacedError
        finally:
            self._in_flight.remove(settled)
            settled.set_result(None)
        await asyncio.sleep(0 if outcome.step.over else outcome.pause)
        return outcome.step

    async def _reserve(self, paid_call: PaidCall, call_id: str, worst: Decimal, deadline: Deadline) -> bool:
        """Calls in flight nearly always settle far below their reservations, so they are worth waiting for."""
        reservation = self.journal.lease, call_id, paid_call.model.key, worst, paid_call.kept_back
        while True:
            async with self._services.call_starts:
                if await self.journal.database.run(ledger.reserve, *reservation):
                    return True
            patience = deadline.left - deadline.seconds / 2  # A call needs time left to be worth making.
            if not self._in_flight or patience <= 0:
                return False
            await asyncio.wait(self._in_flight, timeout=patience, return_when=asyncio.FIRST_COMPLETED)

    async def _send(
        self, paid_call: PaidCall, request: Request, step: Step, deadline: Deadline, on_start: OnStart
    ) -> Outcome:
        model = paid_call.model
        try:
            async with asyncio.timeout(deadline.left):
                reply = await self._services.providers[model.provider].complete(request, on_start)
        except TimeoutError:
            return Outcome(
                step.but(failure=f"timed out after {deadline.seconds:g} s", hung=True), "timeout", None
            )
        except ProviderError as error:
            after = step.after_fault(
                error,
                shared_schema=paid_call.own_schema not in (None, request.schema),
                patience=deadline.left,
                provider=model.provider,
                key=self._services.settings.providers[model.provider].key_env or "its key",
                model=model.id,
            )
            return Outcome(
                after, error.fault, None if error.fault is Fault.DROPPED else Usage(), step.pause(error)
            )
        except Exception as bug:
            # Raising would run the table again, and buy the same call for the same result.
            log.critical("a bug ended a call", exc_info=True)
            cause = f"met a bug in Roundtable ({type(bug).__name__}); the log has its traceback"
            return Outcome(step.but(failure=cause), "bug", None)
        return Outcome(step.after_reply(reply, paid_call.accept), reply.stop, reply.usage)

    def _request(self, paid_call: PaidCall, step: Step) -> Request:
        request = paid_call.request
        if step.own_schema and paid_call.own_schema not in (None, request.schema):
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
        """Settle and journal together. A run that has been replaced still settles."""
        ledger.settle(db, self.journal.lease.session_id, call_id, worst, **bill)
        try:
            steps.write(db, self.journal.lease, CALLS + name, step.model_dump(mode="json"))
        except ReplacedError:
            return False
        return True

    async def _give_up(self, paid_call: PaidCall, cause: str) -> Step:
        step = Step(failure=cause)
        await self.journal.write(CALLS + paid_call.name, step.model_dump(mode="json"))
        return step


def _bill(model: Model, outcome: Outcome, worst: Decimal, seconds: float) -> dict[str, Any]:
    """The call's row in the ledger. One whose usage never arrived counts at its reservation."""
    usage = outcome.usage or Usage()
    return {
        "result": str(outcome.result),
        "seconds": seconds,
        "cost": worst if outcome.usage is None else model.price.of(usage),
        "saved": model.price.saved(usage),
        "input_tokens": usage.input,
        "output_tokens": usage.output,
        "cache_read_tokens": usage.cache_read,
        "cache_write_tokens": usage.cache_write,
    }
