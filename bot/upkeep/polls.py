"""Keeping the number of answers up to date on the post that asked for them.

The clock does this, so that many answers cause only one edit, and the time of an edit does not reveal who
answered.
"""

import logging
from contextlib import suppress

from bot.decisions.reading import QUESTIONS_POST
from bot.durable.outbox import Outbox
from bot.planning.plan import Plan, from_stored
from bot.ports.chat import PlatformUnavailableError, RefusedError
from bot.services import Services
from bot.upkeep.pins import refresh
from bot.views.questions import questions_card
from storage import polls, sessions
from storage.errors import RunReplacedError
from storage.rows import PollRow, Timing

log = logging.getLogger(__name__)


async def redraw_polls(services: Services) -> None:
    for poll in await services.database.run(polls.stale, list(services.chats)):
        # After a failure the poll stays stale, and is tried again.
        with suppress(PlatformUnavailableError, RunReplacedError):
            await redraw(services, poll)


async def redraw(services: Services, poll: PollRow) -> None:
    try:
        if poll.timing == Timing.BEFORE:
            await _redraw_questions(services, poll)
        else:
            await refresh(services, poll.session_id)
    except RefusedError as error:
        log.warning("the number of answers could not be shown: %s", error)
    await services.database.run(polls.mark_drawn, poll)


async def _redraw_questions(services: Services, poll: PollRow) -> None:
    row, body = await services.database.run(sessions.load, poll.session_id)
    outbox = await Outbox.open(services, row)
    if body and isinstance(plan := from_stored(body), Plan) and (sent := outbox.sent().get(QUESTIONS_POST)):
        answered = await services.database.run(polls.count, row.id, poll.timing)
        await outbox.chat.edit(sent[0], sent[1].id, questions_card(row, plan, poll, answered))
