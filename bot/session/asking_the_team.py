"""Asking the team before the table sits. A session that waits for answers is only rows in the database."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from bot.decisions.reading import QUESTIONS_POST
from bot.engine.host import Failure, Host
from bot.engine.inquiry import inquiry_call
from bot.engine.verdict import TeamVote
from bot.evidence.answers import answer_items, team_answer
from bot.evidence.gather import Wanted
from bot.evidence.limits import Throttle
from bot.evidence.pack import bound, pack
from bot.evidence.sources import Gathered, Skip, untranscribed
from bot.fetching import TooSlowError, read_evidence
from bot.planning.plan import Plan, store_running_plan
from bot.ports.chat import Place, PlatformUnavailableError, RefusedError
from bot.services import Services
from bot.session.thread import Thread
from bot.upkeep.polls import redraw
from bot.views.questions import questions_card
from storage import polls, steps
from storage.rows import AnswerRow, PollRow, SessionRow, Timing, now
from storage.steps import Lease
from storage.transaction import Transaction

log = logging.getLogger(__name__)

REPLIES = "the replies that came while the table waited"


async def put_questions(services: Services, plan: Plan, host: Host, lease: Lease) -> PollRow:
    """Open the poll. If the chair gives no questions, the team is still asked for whatever has not been said."""
    said = await host.ask(inquiry_call(plan.agenda))
    questions = [] if isinstance(said, Failure) else said.questions
    return await services.database.run(
        _open, lease, questions, now() + timedelta(minutes=plan.order.ask_team)
    )


async def with_answers(
    services: Services, row: SessionRow, plan: Plan, poll: PollRow, lease: Lease, thread: Thread
) -> Plan | None:
    """Return the plan with the team's answers in its evidence, or None while the poll is still open."""
    if not (poll.announced or poll.closed):
        await _announce(services, row, plan, poll, thread)
    closed = await services.database.run(_close_if_due, lease)
    if closed is None:
        await thread.finish("Waiting for the team's answers", stoppable=True)
        return None
    with suppress(PlatformUnavailableError):  # The clock redraws it later.
        await redraw(services, closed)
    throttle = Throttle(services.reading_capacity, f"{row.platform}:{row.asker_id}")
    replies = await _read_replies(services, plan, await thread.place(), throttle)
    while True:
        ballots = await services.database.run(polls.answers, row.id, Timing.BEFORE)
        answered = await throttle.compute(_with_answers_and_replies, plan, closed, ballots, replies)
        if await services.database.run(_store_unless_erased, lease, answered, len(ballots)):
            return answered


def _store_unless_erased(db: Transaction, lease: Lease, plan: Plan, answers_read: int) -> bool:
    """Store the plan, unless one of the answers in it has been erased since it was read."""
    if intact := len(polls.answers(db, lease.session_id, Timing.BEFORE)) == answers_read:
        store_running_plan(db, lease, plan)
    return intact


async def _announce(services: Services, row: SessionRow, plan: Plan, poll: PollRow, thread: Thread) -> None:
    try:
        await thread.outbox.post(QUESTIONS_POST, await thread.place(), questions_card(row, plan, poll, 0))
    except RefusedError as error:
        log.warning("the questions could not be posted, so the table sits without waiting: %s", error)
        await services.database.run(polls.end_now, row.id)
    else:
        await services.database.run(polls.mark_announced, row.id)


async def _read_replies(services: Services, plan: Plan, thread: Place, throttle: Throttle) -> Gathered:
    """Read what was sent in the thread while the table waited. An outage raises, so that the run is repeated."""
    if not (thread.thread and plan.reading.until):
        return Gathered()
    wanted = Wanted(thread, since=plan.reading.until)
    try:
        return await read_evidence(services, wanted, plan.order.question, services.masker(), throttle)
    except RefusedError as error:
        return Gathered(skipped=[Skip(source=REPLIES, reason=str(error).rstrip("."))])
    except TooSlowError:
        return Gathered(skipped=[Skip(source=REPLIES, reason="reading them took too long")])


def _open(db: Transaction, lease: Lease, questions: Sequence[str], closes_at: datetime) -> PollRow:
    # Retention leaves a table's evidence alone until after `expires_at`.
    steps.check_lease(db, lease, expires_at=closes_at)
    return polls.open_(db, lease.session_id, Timing.BEFORE, questions, closes_at)


def _close_if_due(db: Transaction, lease: Lease) -> PollRow | None:
    steps.check_lease(db, lease, stalls=0)
    poll = polls.get(db, lease.session_id, Timing.BEFORE)
    if poll and not poll.closed and poll.closes_at and poll.closes_at > now():
        return None
    polls.close(db, lease.session_id, Timing.BEFORE)
    return polls.get(db, lease.session_id, Timing.BEFORE)


def _with_answers_and_replies(
    plan: Plan, poll: PollRow, ballots: Sequence[AnswerRow], replies: Gathered
) -> Plan:
    """Add the form's answers and the thread's replies to the evidence, within the tokens that were priced.

    Each kind gets half of those tokens, and whatever the other kind does not use.
    """
    room = plan.room_for_answers
    for_replies = min(sum(bound(item) for source in replies.sources for item in source.items), room // 2)
    answers, trimmed = answer_items(
        poll.questions, list(map(team_answer, ballots)), room - for_replies, poll.session_id
    )
    votes = Counter(each.side for each in ballots if each.side)
    team = TeamVote(answered=len(ballots), votes=dict(votes), trimmed=trimmed, asked_by=poll.session_id)
    return _with_replies(plan.with_evidence(answers), replies, room - sum(map(bound, answers))).but(team=team)


def _with_replies(plan: Plan, replies: Gathered, room: int) -> Plan:
    sources = [replace(each, name=REPLIES) if each.is_discussion else each for each in replies.sources]
    items, trimmed = pack(sources, plan.agenda.motion, room, bound)
    pictures = untranscribed(replies.scans, "it came after the price was agreed; Reconvene reads it")
    reading = plan.reading.but(
        messages=plan.reading.messages + replies.messages,
        files=(*plan.reading.files, *replies.files),
        until=replies.read_until or plan.reading.until,
    )
    return plan.but(reading=reading).with_evidence(items, [*replies.skipped, *trimmed, *pictures])
