"""Telling the thread how a session ended."""

import logging
from contextlib import suppress
from functools import partial

from bot.decisions.debate import Debate, load_debate
from bot.durable.outbox import retry_transient
from bot.planning.plan import FollowUpPlan, load_any_plan, place_of
from bot.ports.cards import Section, notice
from bot.ports.chat import TERMINAL, Place, RefusedError
from bot.services import Services
from bot.session.answering import announce_follow_up
from bot.session.thread import Thread
from bot.upkeep.pins import card_shows_result, refresh_chain
from bot.views.after_verdict import answer_card, objections_card, without_file
from bot.views.plan import finished_status
from bot.views.verdict import result_sections, verdict_card
from storage import decisions
from storage.rows import Status

log = logging.getLogger(__name__)


async def announce(services: Services, session_id: str, thread: Thread) -> None:
    """Post how a session ended. It is safe to repeat after a `PlatformUnavailableError`."""
    if debate := await services.database.run(load_debate, session_id):
        await thread.catch_up(debate)
        await _deliver(services, debate, thread)
        return
    row, plan = await services.database.run(load_any_plan, session_id)
    if isinstance(plan, FollowUpPlan) and await announce_follow_up(services, row, thread):
        return
    if row.status in (Status.STOPPED, Status.FAILED):
        with suppress(RefusedError):
            await thread.outbox.post("ending", await thread.place(), notice(finished_status(row)))
    await thread.finish(finished_status(row))


async def _deliver(services: Services, debate: Debate, thread: Thread) -> None:
    """Post and pin the verdict, post the replies that follow it, and put the final status on the card."""
    status, result, pin = (
        finished_status(debate.session),
        tuple[Section, ...](),
        partial(_pin, thread, debate),
    )
    sat_in = await thread.place()
    if sat_in != debate.decision.place:  # The platform was down until now, so the thread is new.
        await services.database.run(decisions.update_unindexed, debate.id, thread=sat_in.thread)
    try:
        place, posted = await thread.outbox.post_near("verdict", sat_in, verdict_card(debate), broadcast=True)
    except RefusedError as error:
        status += f". The verdict could not be posted. {error} It is saved: use `show {debate.id}`."
    else:
        problem = await pin(place, posted.id)
        await services.database.run(decisions.update_unindexed, debate.id, url=posted.url)
        if not debate.plan.order.quiet:
            await _post_what_follows(debate, thread, place)
        # The verdict's address is new, so where the card has to link to it, the debate is loaded again.
        if (
            place.thread
            and card_shows_result(thread.outbox.chat, debate.session, sat_in)
            and (posted_debate := await services.database.run(load_debate, debate.id))
        ):
            result = result_sections(posted_debate)
            problem = await pin(place_of(debate.session), debate.session.card_id) or problem
        status += problem
    if debate.decision.before:
        await refresh_chain(services, debate.decision.row.chain_id, but_for=debate.id)
    await thread.finish(status, result=result)


async def _pin(thread: Thread, debate: Debate, place: Place, message: str) -> str:
    """Pin the verdict. Return a sentence for the card's status if that fails, and otherwise an empty string."""
    try:
        if debate.verdict.status != "no_quorum":
            await retry_transient(lambda: thread.outbox.chat.pin(place, message))
    except RefusedError as error:
        return f". The verdict is posted and saved, but not pinned. {error}"
    return ""


async def _post_what_follows(debate: Debate, thread: Thread, place: Place) -> None:
    for name, card in (("answer", answer_card(debate)), ("objections", objections_card(debate))):
        if card is None:
            continue
        # In the terminal, the full answer is a part of the result and not of the progress.
        broadcast = place.platform == TERMINAL
        try:
            await thread.outbox.post(name, place, card, broadcast=broadcast)
        except RefusedError as error:
            log.warning("the %s could not be posted: %s", name, error)
            if card.file:
                with suppress(RefusedError):
                    await thread.outbox.post(f"{name} without its file", place, without_file(card))
