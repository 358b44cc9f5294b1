"""From cases and table flags to priced plans. Nothing here calls a model or touches the database."""

import hashlib
import zlib
from dataclasses import dataclass
from decimal import Decimal

from bot.engine.evidence import Item
from bot.engine.formats import FORMATS
from bot.engine.order import Order
from bot.errors import UsageError
from bot.evaluation import once
from bot.evaluation.cases import Case, Casebook
from bot.evidence.gather import Gathered
from bot.evidence.sources import DISCUSSION, Source
from bot.planning.estimate import estimate
from bot.planning.plan import Plan
from bot.planning.planner import Planner
from bot.proposal.framing import unframed
from bot.services import Services
from bot.spending.prices import whole_cents


@dataclass(frozen=True)
class Trial:
    """One case, for the single call and the table together. `key` finds its session again."""

    key: str
    case: Case
    plan: Plan
    likely: Decimal
    ceiling: Decimal


def check_order(order: Order) -> None:
    if not FORMATS[order.format].framed:
        raise UsageError(
            f"A {order.format} answers in its own words, which code cannot match to a case's options. "
            "Use --format=debate, council or assembly."
        )
    if order.options:
        raise UsageError("Each case brings its own options. Leave out --options.")


def plan_trials(services: Services, casebook: Casebook, order: Order) -> list[Trial]:
    plans = [_plan(services, case, order) for case in casebook.cases]
    run, trials = _fingerprint(casebook, plans), []
    for number, (case, plan) in enumerate(zip(casebook.cases, plans, strict=True), 1):
        table, (likely, worst) = estimate(plan), once.price(plan)
        ceiling = whole_cents(table.worst + worst)
        trials.append(Trial(f"{run}/{number}", case, plan, table.likely + likely, ceiling))
    return trials


def _plan(services: Services, case: Case, order: Order) -> Plan:
    mask = services.masker()
    items = [Item(source=mask(remark.role), text=mask(remark.text)) for remark in case.evidence]
    planner = Planner(services.catalog, Gathered(len(items), [Source(DISCUSSION, items, is_discussion=True)]))
    order = order.but(question=mask(case.question), options=tuple(map(mask, case.options)))
    # A web search would give the table evidence that the single call lacks.
    plan = unframed(planner.plan(order), planner, "").but(searcher="")
    # A resumed table must shuffle as it did before.
    seed = zlib.crc32(case.name.encode())
    return plan.with_agenda(seed=seed, prompts=plan.agenda.prompts | once.prompts())


def _fingerprint(casebook: Casebook, plans: list[Plan]) -> str:
    """Covers the cases and whatever a model is sent. A new price or cap leaves a run the same."""
    parts = [case.model_dump_json() for case in casebook.cases]
    for plan in plans:
        parts += [plan.agenda.model_dump_json(), *(str(model.effort) for model in plan.models.values())]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
