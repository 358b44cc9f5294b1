"""The `Host` that a session gives to the engine. It makes each call a paid one, using the prompt cache."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal

from bot.durable.caller import Caller, PaidCall, as_turn
from bot.engine.host import FINAL_CALL, Call, Failure
from bot.engine.turns import T, envelope
from bot.engine.verdict import Speech
from bot.planning.plan import Plan
from bot.planning.requests import Requests
from bot.spending import tokens

# How many seconds a seat waits for the first call on its model to fill the cache. Its own time limit starts
# afterwards.
HEAD_START = 15


class SessionHost:
    """Makes a table's calls and posts its speeches.

    `final_call_cost` is the money that every other call must leave unspent for the chair's final call.
    """

    def __init__(
        self, plan: Plan, caller: Caller, final_call_cost: Decimal, post: Callable[[Speech], None]
    ) -> None:
        self._plan = plan
        self._caller = caller
        self._final_call_cost = final_call_cost
        self._post = post
        self._requests = Requests(plan)
        self._prefix_tokens = tokens.most(self._requests.system + self._requests.shared)
        self._warm: dict[tuple[str, object], asyncio.Event] = {}

    async def ask(self, call: Call[T]) -> T | Failure:
        request = self._requests.turn(call.seat, call.turn, call.prompt, sees_evidence=call.sees_evidence)
        paid_call = PaidCall(
            call.name,
            self._plan.models[call.seat.model],
            request,
            as_turn(call.turn, call.check),
            own_schema=envelope(call.turn),
            kept_back=Decimal(0) if call.name.startswith(f"{FINAL_CALL}/") else self._final_call_cost,
            prefix_tokens=self._prefix_tokens if call.sees_evidence else None,
        )
        if request.cache and not self._caller.finished(call.name):
            answer = await self._through_cache(paid_call)
        else:
            answer = await self._caller.call(paid_call)
        return answer if isinstance(answer, Failure) else call.turn.model_validate(answer)

    def say(self, speech: Speech) -> None:
        self._post(speech)

    async def _through_cache(self, paid_call: PaidCall) -> dict[str, object] | Failure:
        """Make a call whose prompt is cached.

        A cache entry can be read only once its first reply has begun, so the first call on each model starts
        alone.
        """
        key = (paid_call.model.key, paid_call.request.schema)
        if warm := self._warm.get(key):
            with suppress(TimeoutError):
                async with asyncio.timeout(HEAD_START):
                    await warm.wait()
            return await self._caller.call(paid_call)
        warm = self._warm[key] = asyncio.Event()
        try:
            return await self._caller.call(paid_call, on_start=warm.set)
        finally:
            warm.set()
