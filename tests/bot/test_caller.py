"""One paid call through a real SDK, with no table around it."""

import re
import uuid
from decimal import Decimal
from typing import Literal

import pytest
from aiohttp import web

from adapters.cli import configuration
from adapters.cli.wiring import open_services
from bot.durable.caller import Caller, PaidCall, as_turn
from bot.durable.journal import Journal
from bot.engine.turns import Turn, envelope
from bot.planning.estimate import worst_case
from bot.ports.models import Request
from storage import sessions
from tests.harness import bill
from tests.standins.models import Failure
from tests.storage.rows import draft


class Yes(Turn):
    kind: Literal["yes"]


class No(Turn):
    kind: Literal["no"]


LASTING_FAULTS = {
    Failure.DROPPED: (4, "lost its connection"),
    Failure.REFUSAL: (1, "declined to answer"),
    Failure.CUT_OFF: (2, "ran out of room"),
    Failure.EMPTY: (2, "gave an unusable reply twice (it was empty)"),
    Failure.MALFORMED: (2, "gave an unusable reply twice"),
    Failure.BAD_KEY: (1, "_API_KEY"),
    Failure.NO_CREDIT: (1, "out of credit"),
    Failure.NO_MODEL: (1, "may be retired"),
    Failure.TOO_LONG: (1, "lower limits.pack_tokens"),
    Failure.SCHEMA: (3, "schema"),
    Failure.REJECTED: (2, "`roundtable doctor --models` shows its reason"),
}


@pytest.mark.parametrize("alias", ["sonnet", "gpt"])
async def test_a_lasting_fault_ends_the_call_with_its_cause_and_is_paid_for(
    models, both_vendors, clock, alias, subtests
):
    async with open_services(configuration.load(), {}) as services:
        database, model = services.database, services.catalog.model(services.catalog.key(alias))
        request = Request(model.id, "You sit at a table.", "", "Say yes.", 500, envelope(Yes, No))
        call = PaidCall("vote", model, request, as_turn(Yes, lambda _: None), own_schema=envelope(Yes))

        for failure, (tries, cause) in LASTING_FAULTS.items():
            with subtests.test(failure.name):
                models.answer, models.calls = lambda _, failure=failure: failure, []
                row = await database.run(sessions.create, draft(failure.name, ceiling=Decimal(1)))
                caller = Caller(services, await Journal.open(database, row), "Again: $problem")

                failed = await caller.call(call)
                assert cause in failed.cause
                assert failed.kind
                assert len(models.calls) == tries
                assert bill(models) <= (await database.run(sessions.get, row.id)).spent


@pytest.fixture
async def new_caller(models, clock):
    """Gives a function that asks for `Yes` under a name, in a new session whose ceiling fits so many attempts."""
    async with open_services(configuration.load(), {}) as services:
        model = services.catalog.model(services.catalog.key("sonnet"))
        request = Request(model.id, "You sit at a table.", "", "Say yes.", 500, envelope(Yes, No), cache=True)

        async def new_caller(attempts):
            models.calls = []
            row = draft(uuid.uuid4().hex, ceiling=worst_case(model, request) * attempts + Decimal("0.00001"))
            row = await services.database.run(sessions.create, row)
            caller = Caller(services, await Journal.open(services.database, row), "Again: $problem")
            accept = as_turn(Yes, lambda _: None)
            return lambda name: caller.call(PaidCall(name, model, request, accept, own_schema=envelope(Yes)))

        yield new_caller


@pytest.mark.parametrize(
    ("status", "words", "refusals"),
    [
        (400, "structured_outputs not supported in your workspace", 1),
        (400, "output_config.format: Extra inputs are not permitted", 2),
        (400, "This response_format type is unavailable now", 2),
        (422, "Request contains an invalid argument.", 1),
        (500, "invalid JSON schema in format", 2),
    ],
)
async def test_a_refused_schema_goes_in_the_prompt_from_then_on(models, new_caller, status, words, refusals):
    models.answer = lambda call: '```json\n{"turn": {"kind": "yes"}}\n```'
    models.gate = lambda call: call.schema and web.json_response({"error": {"message": words}}, status=status)
    ask = await new_caller(1000)

    assert [await ask("first"), await ask("second")] == [{"kind": "yes"}] * 2
    assert [bool(call.schema) for call in models.calls] == [True] * refusals + [False, False]
    assert all(
        call.cache and '"yes"' in call.prompt and '"no"' not in call.prompt for call in models.calls[-2:]
    )


async def test_a_rejection_that_is_not_about_the_schema_leaves_it_enforced(models, new_caller):
    ask = await new_caller(10)
    models.answer = lambda call: Failure.REJECTED
    await ask("first")
    models.answer = lambda call: {"turn": {"kind": "yes"}}
    await ask("second")

    assert [bool(call.schema) for call in models.calls] == [True, False, True]


@pytest.mark.parametrize(
    ("failures", "attempts", "cause"),
    [
        (
            [Failure.DROPPED],
            1,
            r"lost its connection to anthropic in mid-reply \(\w+\), and then was not asked again",
        ),
        ([Failure.CUT_OFF], 1, "ran out of room for its reply, and then was not asked again"),
        ([Failure.EMPTY], 1, r"gave an unusable reply \(it was empty\), and then was not asked again"),
        (
            [Failure.EMPTY, Failure.CUT_OFF, Failure.NO_CREDIT],
            9,
            r"gave an .*empty\), and then .* out of credit",
        ),
        ([Failure.EMPTY, Failure.EMPTY], 9, r"gave an unusable reply twice \(it was empty\)$"),
    ],
)
async def test_a_failure_names_its_first_cause(models, new_caller, failures, attempts, cause):
    models.answer = lambda call: failures[len(models.calls) - 1]
    ask = await new_caller(attempts)

    assert re.match(cause, (await ask("vote")).cause)
