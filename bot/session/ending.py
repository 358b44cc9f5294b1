"""Telling the thread how a session ended."""

from contextlib import suppress

from bot.decision import Decision, load_decision
from bot.durable.outbox import patiently
from bot.ports.cards import notice
from bot.ports.chat import RefusedError
from bot.services import Services
from bot.session.thread import Thread
from bot.spending.prices import dollars
from bot.upkeep.pins import refresh
from bot.views.verdict import verdict_card
from storage import archive, sessions
from storage.rows import SessionRow, Status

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
        await thread.finish(await _deliver(services, decision, thread))
        return
    row, _ = await services.database.run(sessions.load, session_id)
    await thread.finish(_UNSTARTED.get(Status(row.status)) or await _break_off(row, thread))


async def _break_off(row: SessionRow, thread: Thread) -> str:
    text = _UNFINISHED[Status(row.status)].format(id=row.id, spent=dollars(row.spent))
    with suppress(RefusedError):
        await thread.outbox.post("ending", await thread.place(), notice(text))
    return text


async def _deliver(services: Services, decision: Decision, thread: Thread) -> str:
    """Post and pin the verdict, and return the card's last words."""
    card, done = verdict_card(decision), f"Finished · {dollars(decision.session.spent)}"
    try:
        place, posted = await thread.outbox.post_near("verdict", await thread.place(), card, broadcast=True)
    except RefusedError as error:
        return f"{done}. The verdict could not be posted. {error} It is saved: use `show {decision.id}`."
    problem = ""
    if decision.verdict.status != "no_quorum":
        try:
            await patiently(lambda: thread.outbox.chat.pin(place, posted.id))
        except RefusedError as error:
            problem = f". The verdict is posted and saved, but not pinned. {error}"
    await services.database.run(archive.amend, decision.id, url=posted.url)
    if decision.earlier:
        await refresh(services, decision.earlier.id)
    return done + problem
