"""Telling the thread how a session ended."""

import logging
from contextlib import suppress
from functools import partial

from bot.decision import Decision, load_decision
from bot.durable.outbox import patiently
from bot.planning.plan import load_plan, place_of
from bot.ports.cards import Section, notice
from bot.ports.chat import TERMINAL, Place, RefusedError
from bot.services import Services
from bot.session.follow_ups import announce_follow_up
from bot.session.thread import Thread
from bot.spending.prices import dollars
from bot.upkeep.pins import card_stands_in, refresh_line
from bot.views.plan import finished_status
from bot.views.sequels import answer_card, objections_card, without_file
from bot.views.verdict import result_sections, verdict_card
from storage import archive
from storage.rows import SessionRow, Status

log = logging.getLogger(__name__)

_UNSTARTED = {
    Status.CANCELLED: "Cancelled. No seat was asked.",
    Status.EXPIRED: "Expired unconfirmed. No seat was asked.",
}
_UNFINISHED = {
    Status.STOPPED: "Table #{id} was stopped, and has no verdict. It cost at most {spent}.",
    Status.FAILED: "Table #{id} kept failing and was given up; the bot's log has the cause. It cost at most {spent}.",
}


async def announce(services: Services, session_id: str, thread: Thread) -> None:
    """Raises `UnsureError` while the platform is down, and can then be called again."""
    if decision := await services.database.run(load_decision, session_id):
        await thread.catch_up(decision.verdict.record)
        await _deliver(services, decision, thread)
        return
    row, plan = await services.database.run(load_plan, session_id)
    if plan.follow_up and await announce_follow_up(services, row, thread):
        return
    await thread.finish(_UNSTARTED.get(Status(row.status)) or await _break_off(row, thread))


async def _break_off(row: SessionRow, thread: Thread) -> str:
    text = _UNFINISHED[Status(row.status)].format(id=row.id, spent=dollars(row.spent))
    with suppress(RefusedError):
        await thread.outbox.post("ending", await thread.place(), notice(text))
    return text


async def _deliver(services: Services, decision: Decision, thread: Thread) -> None:
    """Post and pin the verdict and what follows it, and give the card its last words."""
    status, result, pin = (
        finished_status(decision.session),
        tuple[Section, ...](),
        partial(_pin, thread, decision),
    )
    try:
        place, posted = await thread.outbox.post_near(
            "verdict", await thread.place(), verdict_card(decision), broadcast=True
        )
    except RefusedError as error:
        status += f". The verdict could not be posted. {error} It is saved: use `show {decision.id}`."
    else:
        problem = await pin(place, posted.id)
        await services.database.run(archive.amend, decision.id, url=posted.url)
        if not decision.plan.order.quiet:
            await _post_sequels(decision, thread, place)
        # The thread may have been opened only now, and the verdict's address is new.
        posted_decision = await services.database.run(load_decision, decision.id)
        if posted_decision and place.thread and card_stands_in(thread.outbox.chat, posted_decision):
            result = result_sections(posted_decision)
            problem = await pin(place_of(decision.session), decision.session.card_id) or problem
        status += problem
    if decision.earlier:
        await refresh_line(services, decision.id, but_for=decision.id)
    await thread.finish(status, result=result)


async def _pin(thread: Thread, decision: Decision, place: Place, message: str) -> str:
    """Returns what to add to the card's status, which is nothing if all went well."""
    try:
        if decision.verdict.status != "no_quorum":
            await patiently(lambda: thread.outbox.chat.pin(place, message))
    except RefusedError as error:
        return f". The verdict is posted and saved, but not pinned. {error}"
    return ""


async def _post_sequels(decision: Decision, thread: Thread, place: Place) -> None:
    for name, card in (("answer", answer_card(decision)), ("objections", objections_card(decision))):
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
