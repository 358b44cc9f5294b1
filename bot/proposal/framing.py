"""Framing: one small, capped call before ✅, which turns the question into a motion and writes the search's queries."""

from dataclasses import replace

from bot.durable.caller import PaidCall
from bot.durable.meter import call_within_caps, small_call
from bot.engine.flag import LONGEST_NAME, LONGEST_OPTION
from bot.engine.formats import format_named
from bot.engine.framing import EXCERPT_ITEMS, Framing, check_framing, framing_prompt
from bot.engine.host import Failure
from bot.engine.order import Order
from bot.engine.rosters import Role
from bot.engine.sentences import sentences
from bot.engine.turns import LONGEST_FIELD, MalformedError
from bot.errors import UsageError
from bot.evidence.pack import excerpt_for_framing
from bot.planning.plan import Plan
from bot.planning.planner import Planner, cheapest
from bot.planning.roles import unknown_names, with_roles_only
from bot.planning.seating import CHAIR, saved_roster
from bot.services import Services
from bot.text import clip
from storage.rows import SessionRow

CAP = 1500  # output tokens

ANSWERING = "council"  # the format for a question that wants a whole answer, if the asker chose none
_WARNINGS = {
    "history": "This asks what was decided. The decision log may answer it for less.",
    "lookup": "This looks like a look-up. A search would answer it for less.",
    "trivial": "Little seems to depend on this, so a table may not be worth its price.",
}


def framing_call(plan: Plan, planner: Planner) -> PaidCall | None:
    """Build the call that frames the question, or return None if the chair's model is too small to frame one."""
    order, catalog = plan.order, planner.catalog
    if plan.agenda.chair.small:
        return None
    table = "" if saved_roster(order, catalog.settings) else order.table
    model = cheapest(plan, catalog)
    prompt = framing_prompt(
        order.question,
        excerpt_for_framing(planner.gathered.sources, order.question, EXCERPT_ITEMS),
        table,
        unknown_names(order),
        [each.items[0] for each in planner.large_incidental_files],
    )

    def check(framing: Framing) -> None:
        check_framing(framing)
        names = {clip(role.name, LONGEST_NAME).casefold() for role in framing.seats} - {CHAIR.casefold()}
        if table and not 3 <= len(names) == len(framing.seats):
            raise MalformedError("give 3 to 5 seats with different names, and no chair")

    return small_call(catalog, model, Framing, prompt, CAP, check)


async def ask_for_framing(
    services: Services, row: SessionRow, paid_call: PaidCall | None
) -> Framing | Failure | None:
    """Make the call that `framing_call` built, if it built one."""
    answer = await call_within_caps(services, row, paid_call) if paid_call else None
    return Framing.model_validate(answer) if isinstance(answer, dict) else answer


def refuse_gate_without_evidence(plan: Plan) -> None:
    if plan.order.fail_on and plan.reading.skipped and not (plan.agenda.evidence or plan.additions.scans):
        unread = "; ".join(f"{skip.source}: {skip.reason}" for skip in plan.reading.skipped)
        raise UsageError(f"None of the evidence could be read, so --fail-on has nothing to judge. {unread}.")


def with_framing(plan: Plan, planner: Planner, framing: Framing | Failure | None) -> Plan:
    """Return the plan with its question framed as a motion. If the call failed, the question is used as typed."""
    if framing is None:
        return unframed(plan, planner, "a small model cannot frame it")
    if isinstance(framing, Failure):
        return unframed(plan, planner, f"the model that frames it {framing.cause}")
    return _framed(plan, planner, framing)


def unframed(plan: Plan, planner: Planner, cause: str) -> Plan:
    """Return the plan with the question as typed. `cause` says why it was not framed, for a notice on the card."""
    order = plan.order
    if not order.question:
        raise UsageError(f"I could not work out the question, as {cause}. Ask again with one.")
    if (checked := with_roles_only(order, {})) != order:
        plan = planner.plan(checked)
    notices = [f"The question stands as typed, as {cause}."] if cause else []
    if order.table and not saved_roster(order, planner.catalog.settings):
        notices.append(f"No table of “{order.table}” was composed, so the usual seats are shown.")
    return plan.but(notices=(*plan.notices, *notices))


def _framed(plan: Plan, planner: Planner, framing: Framing) -> Plan:
    unrelated = [each for n, each in enumerate(planner.large_incidental_files, 1) if n in framing.unrelated]
    planner = replace(planner, queries=framing.queries, unrelated=unrelated)
    order = with_roles_only(plan.order, {each.name: each.role for each in framing.named})
    notices = [_WARNINGS[framing.stakes]] if framing.stakes in _WARNINGS else []
    open_ended = framing.form == "open" and bool(order.question) and not order.options
    if "against" in order.fail_on and framing.form == "options":
        raise UsageError(
            "This is a choice among options, and --fail-on=against needs a vote for or against. "
            "Ask a yes-or-no question, such as: Is this safe to merge?"
        )
    if open_ended and format_named(order.format).framed and {"against", "split"}.intersection(order.fail_on):
        notices.append("This asks for a whole answer, but --fail-on needs a vote, so the seats take one.")
        open_ended = False
    if open_ended and not _gives_whole_answers(order.format):
        if order.format_given:
            notices.append(
                f"This asks for a whole answer, and the {order.format} votes. --format={ANSWERING} gives one."
            )
            open_ended = False
        else:
            notices.append(
                f"This asks for a whole answer, so a {ANSWERING} sits. --format={order.format} takes a vote."
            )
            order = order.but(format=ANSWERING)

    if open_ended or (order.question and not format_named(order.format).framed):
        framed = planner.plan(order, open_ended=open_ended)
    else:
        composed = [
            Role(clip(role.name, LONGEST_NAME), clip(role.brief, 400))
            for role in framing.seats
            if order.table
        ]
        framed = planner.plan(order, _motion(order, framing), _options(order, framing), composed)
    return framed.but(notices=(*notices, *framed.notices))


def _gives_whole_answers(format_name: str) -> bool:
    return not format_named(format_name).framed or format_named(format_name).for_open_questions is not None


def _motion(order: Order, framing: Framing) -> str:
    """Choose the motion's words. A model's rewording can take a side, so a plain question keeps its own words."""
    if framing.form == "unclear" and not order.options:
        raise UsageError(f"I can't tell what is to be decided. You could ask: {clip(framing.motion, 300)}")
    plain = order.question and not framing.leans and len(list(sentences(order.question))) == 1
    if plain and (framing.form == "yes_or_no" or order.options):
        return order.question
    unchanged = framing.motion in ("", clip(order.question, LONGEST_FIELD))
    return order.question if unchanged and order.question else clip(framing.motion, 400)


def _options(order: Order, framing: Framing) -> list[str]:
    if framing.form != "options" or not format_named(order.format).framed:
        return []
    return list(dict.fromkeys(clip(option, LONGEST_OPTION) for option in framing.options))
