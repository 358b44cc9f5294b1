"""Running a session. Resuming one is running it again: whatever the journal holds is skipped."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from bot.decisions.debate import store_verdict
from bot.durable.caller import CALLS, Caller
from bot.durable.journal import Journal, current_session
from bot.engine.confidence import at_best
from bot.engine.formats import sit
from bot.engine.verdict import Verdict
from bot.fetching import count_unread
from bot.planning.estimate import estimate
from bot.planning.plan import AnyPlan, FollowUpPlan, Plan, Reconvening, from_stored, place_of, store_plan
from bot.ports.chat import ChatError, Place, PlatformUnavailableError
from bot.services import Services
from bot.session.additions import add_transcripts_and_search
from bot.session.answering import answer_follow_up
from bot.session.asking_the_team import put_questions, with_answers
from bot.session.cut_off import post_typed_text_back
from bot.session.ending import announce
from bot.session.host import SessionHost
from bot.session.searching import search_for_facts
from bot.session.stop_check import StopCheck
from bot.session.thread import Thread
from storage import decisions, erasure, erasure_jobs, polls, search, sessions, steps
from storage.errors import RunReplacedError, StorageError
from storage.rows import SessionRow, Status, Timing
from storage.steps import Lease
from storage.transaction import Transaction

log = logging.getLogger(__name__)

# A run stalls when it ends without adding to the journal. These limit the stalls in a row.
MOST_STALLS = 5  # After this many, the table is marked as failed.
MOST_DELIVERIES = 500  # After this many, the bot stops trying to tell the thread how it ended.


async def run_session(services: Services, session_id: str) -> None:
    """Take a session from wherever it stands to its end, or to a wait for its team.

    After an exception it can be run again.
    """
    current_session.set(session_id)
    claimed = await services.database.run(sessions.claim, session_id)
    if claimed is None:
        return
    row, body = claimed
    journal = await Journal.open(services.database, row)
    await services.pacer.wait()
    try:
        ended = True
        if body and row.stalls <= MOST_DELIVERIES:
            ended = await _run(services, row, from_stored(body), journal)
        elif row.stalls <= MOST_DELIVERIES:
            ended = await post_typed_text_back(services, row, journal)
        if ended:
            await services.database.run(_close, journal.lease)
    except* RunReplacedError:
        log.info("this run was stopped or replaced")
    except* PlatformUnavailableError:
        log.warning("the platform is not answering, so the ending will be posted later")


async def _run(services: Services, row: SessionRow, plan: AnyPlan, journal: Journal) -> bool:
    """Run the session and announce its ending. Return False if it is waiting for the team's answers."""
    thread = Thread(services, row, plan, journal)
    async with thread.live():
        try:
            if row.status == Status.RUNNING and not await _run_until_ended(
                services, row, plan, journal, thread
            ):
                return False
            await announce(services, row.id, thread)
        except* StorageError as errors:
            with suppress(ChatError):
                await thread.finish(f"Paused. {errors.exceptions[0]} It will carry on by itself.")
            raise errors.exceptions[0] from None
    return True


async def _run_until_ended(
    services: Services, row: SessionRow, plan: AnyPlan, journal: Journal, thread: Thread
) -> bool:
    """Run the table or the follow-up. Return False if it has to wait for the team's answers."""
    if row.stalls > MOST_STALLS:
        await services.database.run(_give_up, journal.lease)
    elif isinstance(plan, FollowUpPlan):
        await answer_follow_up(services, row, plan, journal, thread)
    else:
        ready = await _ask_the_team(services, row, plan, journal, thread) if plan.asks_first else plan
        if ready is None:
            return False
        await _sit(services, row, ready, journal, thread)
    return True


@dataclass(frozen=True)
class _Seated:
    stored: Plan
    """The plan with what the chair found, as it is stored."""
    complete: Plan
    """The same with the transcripts and the web search, which stay in the journal until the verdict."""
    host: SessionHost


@asynccontextmanager
async def _place_in_queue(
    services: Services, row: SessionRow, plan: Plan, journal: Journal, thread: Thread
) -> AsyncIterator[_Seated]:
    """Wait for a place in the queue of tables, hold it, and complete the evidence."""
    caller = Caller(
        services,
        journal,
        plan.agenda.prompts["reminder"],
        on_wait=lambda why: thread.show(f"In session · {why}"),
        before_spending=StopCheck(services, row).raise_if_stopped,
    )
    final_call_cost = estimate(plan).final_call_cost
    async with services.queue.turn(
        row.asker_id, lambda place: thread.show(f"Queued · number {place} in line")
    ):
        if plan.search.pending:
            thread.show("In session · looking for facts")
            plan = await search_for_facts(services, row, plan, caller, final_call_cost)
        thread.show("In session")
        thread.tell_what_was_found(plan)
        complete = await add_transcripts_and_search(plan, caller, services.masker(), final_call_cost)
        yield _Seated(plan, complete, SessionHost(complete, caller, final_call_cost, thread.say))


async def _ask_the_team(
    services: Services, row: SessionRow, plan: Plan, journal: Journal, thread: Thread
) -> Plan | None:
    poll = await services.database.run(polls.get, row.id, Timing.BEFORE)
    if poll is None:
        async with _place_in_queue(services, row, plan, journal, thread) as seated:
            plan, poll = (
                seated.stored,
                await put_questions(services, seated.complete, seated.host, journal.lease),
            )
    return await with_answers(services, row, plan, poll, journal.lease, thread)


async def _sit(services: Services, row: SessionRow, plan: Plan, journal: Journal, thread: Thread) -> None:
    async with _place_in_queue(services, row, plan, journal, thread) as seated:
        verdict = await sit(seated.complete.agenda, seated.host)
    if any(skip.mostly_unread for skip in seated.complete.reading.skipped):
        verdict = at_best(verdict, "medium", "Under half of a document in question was read.")
    verdict = await _with_late_messages(services, row, verdict.but(team=plan.team), plan, thread)
    await services.database.run(_conclude, journal.lease, row, thread.place_so_far, seated.complete, verdict)


def _close(db: Transaction, lease: Lease) -> None:
    steps.check_lease(db, lease, closed=True)
    steps.discard(db, lease.session_id, steps.DRAFT)
    erasure.drop_pictures(db, lease.session_id)
    erasure_jobs.make_due_now(db, lease.session_id)


def _give_up(db: Transaction, lease: Lease) -> None:
    steps.check_lease(db, lease, status=Status.FAILED)
    polls.close(db, lease.session_id, Timing.BEFORE)


async def _with_late_messages(
    services: Services, row: SessionRow, verdict: Verdict, plan: Plan, thread: Thread
) -> Verdict:
    try:
        return verdict.but(
            late_messages=await count_unread(services, place_of(row), await thread.place(), plan)
        )
    except ChatError:
        return verdict.but(notes=(*verdict.notes, "I could not check for messages sent while the table sat."))


def _conclude(
    db: Transaction, lease: Lease, row: SessionRow, thread: Place, plan: Plan, verdict: Verdict
) -> None:
    """Save the verdict. This comes before anything is posted, so that no fault of the platform can lose it."""
    steps.check_lease(db, lease, status=verdict.status, stalls=0)
    if erasure_jobs.waiting_for(db, row.id):  # Its seats may have quoted what was erased while it sat.
        steps.discard(db, row.id, CALLS)
    if plan.reconvenes and verdict.status != "no_quorum":
        reconvenes = _after_the_latest_sitting(db, plan.reconvenes)
        plan = plan.but(reconvenes=reconvenes)
        polls.close(db, reconvenes.follows, Timing.AFTER)
        if (
            poll := polls.get(db, reconvenes.follows, Timing.AFTER)
        ) and poll.changes > reconvenes.answers_seen:
            verdict = verdict.but(
                notes=(*verdict.notes, "More answers came in after I read them. Reconvene to take them in.")
            )
    if verdict.provisional:
        polls.open_(db, row.id, Timing.AFTER, verdict.questions)
    erasure.drop_pictures(db, row.id)
    store_plan(db, row.id, plan)
    store_verdict(db, row, thread, plan, verdict)


def _after_the_latest_sitting(db: Transaction, reconvenes: Reconvening) -> Reconvening:
    """Make this table follow the latest sitting of its chain that had a quorum.

    Another table may have sat on the question, or one may have been erased, since this table's card was
    posted.
    """
    search.lock_log(db)
    sittings = [
        each for each in decisions.in_chain(db, reconvenes.chain_id) if each.status != Status.NO_QUORUM
    ]
    return reconvenes.but(follows=sittings[-1].id) if sittings else reconvenes
