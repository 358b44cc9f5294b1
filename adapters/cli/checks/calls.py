"""The live check of a model: two calls like a table's, whose cost is recorded in the ledger."""

import uuid
from decimal import Decimal
from typing import Any

from pydantic import BaseModel

from adapters.cli.checks.models import quoted, retention_remedy
from adapters.cli.wiring import operator
from bot.commands.drafts import new_row
from bot.durable.caller import PaidCall, as_turn
from bot.durable.causes import SEE_DOCTOR
from bot.durable.meter import drafted
from bot.engine.fence import fence, stack
from bot.engine.follow_up import FollowUp
from bot.engine.formats import every_format, format_named
from bot.engine.host import Failure
from bot.engine.turns import envelope
from bot.planning.estimate import worst_case
from bot.ports.actions import Check
from bot.ports.models import ProviderError, Reply, Request
from bot.services import Services
from bot.spending import caps, tokens
from bot.spending.catalog import Model
from bot.spending.prices import dollars, whole_cents
from bot.spending.traits import traits_of
from storage import metrics, sessions

CAP = 2000  # Output tokens, including reasoning, for a model that reasons for the usual length.
CACHEABLE_LINES = 300  # Some models cache nothing shorter than 4,096 tokens.
TASK = 'Your task is a "followup": give one argument {side} the question. Use at most ten words in any field.'


def ceiling(model: Model) -> Decimal:
    return whole_cents(sum((worst_case(model, request) for request in _requests(model).values()), Decimal(0)))


async def try_model(services: Services, model: Model) -> list[Check]:
    database, row = services.database, new_row(operator(services), uuid.uuid4().hex)
    subject, reasoning = f"{model.key} answers", list[int]()

    def accept(reply: Reply) -> dict[str, Any]:
        reasoning.append(reply.reasoning_tokens)
        return as_turn(FollowUp, lambda _: None)(reply)

    try:
        async with drafted(services, row, ceiling(model)) as caller:
            for name, request in _requests(model).items():
                call = PaidCall(name, model, request, accept, own_schema=envelope(FollowUp))
                if isinstance(answer := await caller.call(call), Failure):
                    detail = _explain(services, model, answer, caller.errors.get(name))
                    return [Check("failed", subject, detail)]
    except caps.CapError as error:
        return [Check("failed", subject, f"{error} Raise caps.session.")]
    spent = (await database.run(sessions.load, row.id))[0].spent
    used = f"up to {max(reasoning):,} reasoning tokens in a cap of {CAP * model.reasoning:,}"
    steps = caller.last_steps.values()
    in_prompt = not model.enforces_schema or any(step.schema_in_prompt for step in steps)
    how = "with its schema in the prompt" if in_prompt else "in a table's schema"
    answers = Check("ok", subject, f"{how}, for {dollars(spent)}, with {used}")
    if not model.price.rewards_caching:
        return [answers]
    if causes := [step.first_cause for step in steps if step.own_schema and not step.schema_in_prompt]:
        detail = (
            f"It needed a smaller schema, which loses the cache, so tables may cost more: it {causes[0]}."
        )
        return [answers, Check("warning", f"{model.key} caches", detail)]
    return [answers, _check_cache(services, model, await database.run(metrics.cache_reads, row.id))]


def _explain(services: Services, model: Model, failure: Failure, error: ProviderError | None) -> str:
    cause = failure.cause.replace(SEE_DOCTOR, "")
    remedy = retention_remedy(services.catalog, model.key, error)
    return f"It {cause}.{remedy}{quoted(error, services.masker())}"


def _check_cache(services: Services, model: Model, read: int) -> Check:
    subject = f"{model.key} caches"
    if read:
        return Check("ok", subject, f"{read:,} tokens were read back")
    promised = services.catalog.provider(model.key).marks_cache and traits_of(model.id).cache_options
    detail = (
        "The second call read nothing from the cache, so tables will cost more: check any proxy on the way."
    )
    return Check("failed" if promised else "warning", subject, detail)


def _requests(model: Model) -> dict[str, Request]:
    """Return requests for two turns, by side. The second can read what the first one cached."""
    cache, cap = model.price.rewards_caching, CAP * model.reasoning
    log = (
        f"Night {night}: the billing job held its lock for {night % 50} seconds."
        for night in range(1, CACHEABLE_LINES if cache else 5)
    )
    evidence = fence("evidence", fence("item", "\n".join(log), id="E1", source="the job's log"))
    shared = stack([evidence, fence("question", "Should we move billing to PostgreSQL?")])
    system, schema = format_named("debate").prompts["system"], _largest_schema()
    return {
        side: Request(model.id, system, shared, TASK.format(side=side), cap, schema, model.effort, cache)
        for side in ("for", "against")
    }


def _largest_schema() -> type[BaseModel]:
    """Providers limit a schema's complexity without saying how, so the largest that a table sends is tried."""
    versions = (each for form in every_format() for each in (form, form.for_open_questions) if each)
    schemas = (envelope(*each.shared, FollowUp) for each in versions)
    return max(schemas, key=lambda schema: len(tokens.schema_text(schema)))
