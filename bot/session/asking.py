"""Asking the team before the table sits. While it waits, a session is only rows in the database."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from bot.backlog import QUESTIONS_POST
from bot.engine.host import Failure, Host
from bot.engine.inquiry import inquiry_call
from bot.engine.verdict import TeamVote
from bot.evidence.answers import TeamAnswer, answer_items, team_answer
from bot.evidence.pack import with_added
from bot.planning.plan import Plan
from bot.ports.chat import ChatError, RefusedError, UnsureError
from bot.services import Services
from bot.session.thread import Thread
from bot.text import clip
from bot.upkeep.polls import redraw
from bot.views.questions import questions_card
from storage import polls, steps
from storage.rows import PollRow, SessionRow, Timing, now
from storage.steps import Lease
from storage.transaction import Transaction

log = logging.getLogger(__name__)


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
    """The plan with the team's answers among its evidence. None means that the team still has time."""
    if not (poll.announced or poll.closed):
        await _announce(services, row, plan, poll, thread)
    closed = await services.database.run(_close_if_due, lease)
    if closed is None:
        await thread.finish("Waiting for the team's answers", stoppable=True)
        return None
    with suppress(UnsureError):  # The clock redraws it later.
        await redraw(services, closed)
    replies, read_until = await _replies(services, plan, thread)
    return await services.database.run(_add_answers, lease, plan.but(read_until=read_until), closed, replies)


async def _announce(services: Services, row: SessionRow, plan: Plan, poll: PollRow, thread: Thread) -> None:
    try:
        await thread.outbox.post(QUESTIONS_POST, await thread.place(), questions_card(row, plan, poll, 0))
    except RefusedError as error:
        log.warning("the questions could not be posted, so the table sits without waiting: %s", error)
        await services.database.run(polls.end_now, row.id)
    else:
        await services.database.run(polls.mark_announced, row.id)


async def _replies(
    services: Services, plan: Plan, thread: Thread
) -> tuple[list[TeamAnswer], datetime | None]:
    """Some people answer with a plain reply, so those are taken in too. Returns them, and how far it has read."""
    try:
        messages = await thread.replies_since(plan.read_until)
    except ChatError:
        return [], plan.read_until
    mask = services.masker()
    replies = [
        TeamAnswer(clip(mask(each.author), 60), each.author_id, [text], each.url)
        for each in messages
        if (text := mask(f"{each.addressed}\n{each.text}").strip())
    ]
    return replies, messages[-1].sent if messages else plan.read_until


def _open(db: Transaction, lease: Lease, questions: Sequence[str], closes_at: datetime) -> PollRow:
    steps.hold(db, lease, expires_at=closes_at)  # Retention leaves a table's evidence alone until after this.
    return polls.open_(db, lease.session_id, Timing.BEFORE, questions, closes_at)


def _close_if_due(db: Transaction, lease: Lease) -> PollRow | None:
    steps.hold(db, lease, stalls=0)
    poll = polls.get(db, lease.session_id, Timing.BEFORE)
    if poll and not poll.closed and poll.closes_at and poll.closes_at > now():
        return None
    polls.close(db, lease.session_id, Timing.BEFORE)
    return polls.get(db, lease.session_id, Timing.BEFORE)


def _add_answers(
    db: Transaction, lease: Lease, plan: Plan, poll: PollRow, replies: Sequence[TeamAnswer]
) -> Plan:
    """The plan is stored with the answers in it, so that a resumed table is given the very same evidence."""
    steps.hold(db, lease)
    ballots = polls.answers(db, poll.session_id, poll.timing)
    items, trimmed = answer_items(
        poll.questions, [*map(team_answer, ballots), *replies], plan.room_for_answers
    )
    votes = Counter(each.side for each in ballots if each.side)
    team = TeamVote(answered=len(ballots) + len(replies), votes=dict(votes), trimmed=trimmed)
    plan = plan.with_agenda(evidence=with_added(plan.agenda.evidence, items)).but(team=team)
    db.merge(plan.row(poll.session_id))
    return plan
