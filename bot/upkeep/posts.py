"""Taking erased words out of the bot's posts.

Each function returns how many posts the platform refused to change, and raises `UnsureError` if it is down.
"""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from bot.decision import load_decision, load_exchange
from bot.durable.outbox import Outbox, patiently
from bot.planning.plan import Plan, place_of
from bot.ports.cards import Card
from bot.ports.chat import GoneError, RefusedError
from bot.services import Services
from bot.upkeep import digests, reminders
from bot.upkeep.pins import refresh
from bot.views.follow_ups import follow_up_card
from bot.views.plan import plan_card
from bot.views.sequels import objections_card
from bot.views.speech import speech_card
from storage import archive, sessions
from storage.rows import SessionRow, Status


async def delete_all(services: Services, row: SessionRow) -> int:
    outbox = await Outbox.open(services, row)
    return await _delete(outbox, lambda _: True)


async def redraw(services: Services, row: SessionRow, *, replies: bool, repin: bool) -> int:
    """Draw a table's posts again from what is stored. Without `replies`, only those that show its verdict."""
    refused = await refresh(services, row.id, repin=repin)
    if not replies:
        return refused
    outbox, decision = await Outbox.open(services, row), await services.database.run(load_decision, row.id)
    if exchange := await services.database.run(load_exchange, row.id):
        names = [name for name in outbox.sent() if name.startswith("answer")]
        return await _edit(outbox, dict.fromkeys(names, follow_up_card(exchange)))
    if decision is None:
        # Only a verdict keeps the record from which a reply could be drawn again.
        return await _delete(outbox, _is_reply) + await _redraw_waiting_card(services, outbox, row.id)
    cards = {speech.name: speech_card(speech, row.id) for speech in decision.verdict.record}
    if (objections := objections_card(decision)) and not objections.file:
        cards["objections"] = objections
    return refused + await _edit(outbox, cards)


async def redraw_reminders(services: Services, row: SessionRow) -> int:
    """The posts that name who recorded an outcome, and who owns it. A digest is of its week only, and just goes."""
    outbox, decision = await Outbox.open(services, row), await services.database.run(load_decision, row.id)
    cards = reminders.cards_now(decision, outbox.sent()) if decision else {}
    return await _edit(outbox, cards) + await _delete(outbox, lambda name: name.startswith(digests.POST))


async def _edit(outbox: Outbox, cards: Mapping[str, Card]) -> int:
    """`cards` are by the name of the post that each replaces."""
    refused = 0
    for name, (place, posted) in outbox.sent().items():
        if name in cards:
            refused += await _is_refused(partial(outbox.chat.edit, place, posted.id, cards[name]))
    return refused


async def _redraw_waiting_card(services: Services, outbox: Outbox, session_id: str) -> int:
    row, body = await services.database.run(sessions.load, session_id)
    if row.status != Status.PLANNED or not row.card_id:
        return 0
    plan = Plan.model_validate(body)
    precedent = await services.database.run(archive.get, plan.precedent)
    card = plan_card(row, plan, precedent=precedent, minutes=services.settings.limits.card_minutes)
    return await _is_refused(partial(outbox.chat.edit, place_of(row), row.card_id, card))


async def _delete(outbox: Outbox, chosen: Callable[[str], bool]) -> int:
    """The card goes last, since the others may be its thread."""
    refused = await outbox.find_unconfirmed()
    for name, (place, posted) in sorted(outbox.sent().items(), key=lambda each: each[0].startswith("card")):
        if chosen(name):
            refused += await _is_refused(partial(outbox.chat.delete, place, posted.id))
    return refused


def _is_reply(name: str) -> bool:
    """A seat's reply is named "round/speaker"."""
    return "/" in name


async def _is_refused(change: Callable[[], Awaitable[None]]) -> bool:
    try:
        await patiently(change)
    except RefusedError as error:
        return not isinstance(error, GoneError)
    return False
