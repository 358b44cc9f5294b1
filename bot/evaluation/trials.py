"""From cases and table flags to priced plans. Nothing here calls a model or touches the database."""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from bot.engine.data import load
from bot.engine.evidence import Item
from bot.engine.formats import format_named
from bot.engine.order import Order
from bot.errors import UsageError
from bot.evaluation import asking, plain
from bot.evaluation.cases import Case, Casebook, ChannelMessage, Remark
from bot.evaluation.price import CostEstimate, price_of, price_of_turn
from bot.evaluation.searching import CHANNEL, Channel
from bot.evidence.sources import DISCUSSION, Gathered, Source
from bot.planning.estimate import estimate
from bot.planning.plan import Additions, Plan
from bot.planning.planner import Planner
from bot.planning.requests import Requests
from bot.proposal.framing import framing_call, unframed
from bot.services import Services
from bot.spending.prices import whole_cents


@dataclass(frozen=True)
class Trial:
    """One case, planned and priced for every way of answering. `key` identifies its session, for resuming."""

    key: str
    case: Case
    plan: Plan
    unsaid: Sequence[Remark]
    """The case's unsaid facts, masked like its evidence."""
    channel: Channel | None
    plain_calls: int
    """How many calls vote in the majority."""
    likely: Decimal
    ceiling: Decimal


def check_order(order: Order) -> None:
    if not format_named(order.format).framed:
        raise UsageError(
            f"A {order.format} answers in its own words, which code cannot match to a case's options. "
            "Use --format=debate, council or assembly."
        )
    if order.options:
        raise UsageError("Each case brings its own options. Leave out --options.")
    if order.ask_team:
        raise UsageError("The table is scored both before and after asking. Leave out --ask-team.")


def plan_trials(services: Services, casebook: Casebook, order: Order) -> list[Trial]:
    planned = [_plan(services, case, [*casebook.channel, *case.channel], order) for case in casebook.cases]
    run = _fingerprint(casebook, planned, services.settings.search.days)
    return [
        _priced(f"{run}/{number}", case, plan, _masked(services, case.unsaid), channel)
        for number, (case, (plan, channel)) in enumerate(zip(casebook.cases, planned, strict=True), 1)
    ]


def _priced(key: str, case: Case, plan: Plan, unsaid: Sequence[Remark], channel: Channel | None) -> Trial:
    table, once = estimate(plan), plain.call(plan.agenda, "once")
    calls = plain.calls_for(table.likely, price_of_turn(plan, once).likely)
    total = (
        CostEstimate(table.likely, table.worst)
        + price_of_turn(plan, once, 1 + calls)
        + asking.price(plan, unsaid)
    )
    if channel and channel.framing:
        total += price_of(channel.framing.model, channel.framing.request)
    return Trial(key, case, plan, unsaid, channel, calls, total.likely, whole_cents(total.worst))


def _masked(services: Services, remarks: Sequence[Remark]) -> list[Remark]:
    mask = services.masker()
    return [remark.but(role=mask(remark.role), text=mask(remark.text)) for remark in remarks]


def _plan(
    services: Services, case: Case, messages: Sequence[ChannelMessage], order: Order
) -> tuple[Plan, Channel | None]:
    mask = services.masker()
    items = [Item(source=mask(remark.role), text=mask(remark.text)) for remark in case.evidence]
    searches = bool(messages) and services.settings.search.enabled and not order.no_search
    thread = Gathered(len(items), [Source(DISCUSSION, items, is_discussion=True)])
    planner = Planner(services.catalog, thread, [CHANNEL] if searches else [])
    order = order.but(question=mask(case.question), options=tuple(map(mask, case.options)))
    # A web search would give the table evidence that a plain call lacks.
    plan = unframed(planner.plan(order), planner, "").but(additions=Additions())
    # A resumed table must shuffle as it did before.
    seed = zlib.crc32(case.name.encode())
    plan = plan.with_agenda(seed=seed, prompts=plan.agenda.prompts | load("prompts", "bot.evaluation"))
    framing = framing_call(plan, planner) if searches else None
    return plan, Channel(messages, framing) if messages else None


def _fingerprint(casebook: Casebook, planned: Sequence[tuple[Plan, Channel | None]], days: float) -> str:
    """Hash the cases and all that a model is sent, to identify a run. Prices and caps do not affect the hash."""
    parts = [case.model_dump_json(exclude={"kind", "channel"}) for case in casebook.cases]
    parts += (each.model_dump_json() for each in casebook.channel)
    for case, (plan, channel) in zip(casebook.cases, planned, strict=True):
        parts += [plan.agenda.model_dump_json(), *(str(model.effort) for model in plan.models.values())]
        if channel:
            parts += [
                plan.search.model_dump_json(),
                str(days),
                *(each.model_dump_json() for each in case.channel),
            ]
            parts += (
                [channel.framing.request.prompt, Requests(plan).picking([]).prompt] if channel.framing else []
            )
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
