"""Running a confirmed follow-up: one call, saved and then posted."""

from decimal import Decimal

from bot.decisions.debate import follow_up_to, load_debate, load_exchange
from bot.durable.caller import CALLS, Caller
from bot.durable.journal import Journal
from bot.engine.follow_up import Answered, answered
from bot.engine.host import Failure
from bot.planning.plan import FollowUpPlan, place_of
from bot.ports.chat import TERMINAL, RefusedError
from bot.services import Services
from bot.session.host import SessionHost
from bot.session.stop_check import StopCheck
from bot.session.thread import Thread
from bot.spending.prices import dollars
from bot.upkeep.pins import refresh
from bot.views.replies import follow_up_card
from storage import decisions, steps
from storage.errors import RunReplacedError
from storage.rows import FollowUpRow, SessionRow, Status
from storage.steps import Lease
from storage.transaction import Transaction

FAILURE = "failure"  # the journal's row for why there is no answer


async def answer_follow_up(
    services: Services, row: SessionRow, plan: FollowUpPlan, journal: Journal, thread: Thread
) -> None:
    asked = plan.asked
    debate = await services.database.run(load_debate, asked.session_id)
    if debate is None:  # The table was erased meanwhile, and this follow-up is about to be erased too.
        raise RunReplacedError
    thread.show("Answering")
    table = debate.plan.but(models=debate.plan.models | plan.models)
    caller = Caller(
        services,
        journal,
        table.agenda.prompts["reminder"],
        on_wait=thread.show,
        before_spending=StopCheck(services, row).raise_if_stopped,
    )
    said = await SessionHost(table, caller, Decimal(0), thread.say).ask(follow_up_to(debate, asked))
    if isinstance(said, Failure):
        await services.database.run(_fail, journal.lease, f"{asked.seat.name} {said.cause}.")
    else:
        reply = answered(said, table.agenda, expired=table.reading.expired)
        await services.database.run(_save, journal.lease, reply)


async def announce_follow_up(services: Services, row: SessionRow, thread: Thread) -> bool:
    """Post the answer, or why there is none.

    Return False if the follow-up ended before it had either. The caller then announces it like any other
    session.
    """
    exchange = await services.database.run(load_exchange, row.id)
    failure = await services.database.run(steps.step, row.id, FAILURE)
    status = f"Finished · {dollars(row.spent)}"
    if exchange:
        card = follow_up_card(exchange)
        try:
            _, posted = await thread.outbox.post_near(
                "answer", place_of(row), card, broadcast=row.platform == TERMINAL
            )
            await services.database.run(
                decisions.link_challenge, exchange.asked.session_id, row.id, posted.url
            )
        except RefusedError as error:
            status += f". The answer could not be posted. {error} It is in the full record."
        if exchange.answered.point == "decisive" and row.platform != TERMINAL:
            await refresh(services, exchange.asked.session_id)
    elif failure:
        status += f". There is no answer: {failure['cause']}"
    else:
        return False
    await thread.finish(status)
    return True


def _save(db: Transaction, lease: Lease, reply: Answered) -> None:
    """Store the answer, and delete the journal's copy so that the words are kept in one place."""
    steps.check_lease(db, lease, status=Status.VERDICT, stalls=0)
    steps.discard(db, lease.session_id, CALLS)
    follow_up = db.get_one(FollowUpRow, lease.session_id)
    follow_up.answered = reply.model_dump(mode="json")
    if reply.point == "decisive":
        decisions.challenge(db, follow_up.table_id, lease.session_id)


def _fail(db: Transaction, lease: Lease, cause: str) -> None:
    steps.write(db, lease, FAILURE, {"cause": cause})
    steps.check_lease(db, lease, status=Status.FAILED)
