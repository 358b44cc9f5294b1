"""Taking erased words out of the bot's posts.

Each function returns how many posts the platform refused to change. An outage raises `PlatformUnavailableError`.
"""

from collections.abc import Callable, Mapping
from functools import partial

from bot.decisions.debate import load_debate, load_exchange
from bot.decisions.decision import load_decision
from bot.durable import lasting_answers
from bot.durable.outbox import Outbox
from bot.planning.plan import AnyPlan, Plan, from_stored, place_of
from bot.ports.cards import Card
from bot.services import Services
from bot.upkeep import digests, reminders
from bot.upkeep.pins import refresh, try_to_change
from bot.views.after_verdict import objections_card
from bot.views.decisions import SHARE_POST
from bot.views.plan import finished_status, plan_card, status_card
from bot.views.replies import FOUND_POST, follow_up_card, reply_cards
from storage import decisions, sessions
from storage.rows import SessionRow, Status


async def delete_all(services: Services, row: SessionRow) -> int:
    """A thread that was opened under a card holds other people's messages, so it only loses its title."""
    outbox, refused = await Outbox.open(services, row), 0
    for name, (place, posted) in outbox.sent().items():
        if name.startswith("card"):
            refused += not await try_to_change(partial(outbox.chat.clear_thread_title, place, posted.id))
    return refused + await _delete(outbox, lambda _: True)


async def delete_naming(services: Services, row: SessionRow, person_id: str) -> int:
    outbox = await Outbox.open(services, row)
    return await _delete(outbox, lambda name: outbox.names_person(name, person_id))


async def delete_lasting_answers(services: Services, row: SessionRow) -> int:
    """They may repeat anything that was erased, and cannot be drawn again."""
    return await _delete(await Outbox.open(services, row), lambda name: name.startswith(lasting_answers.POST))


async def redraw_all(services: Services, row: SessionRow) -> int:
    """Draw a session's posts again from what is stored."""
    outbox, debate = await Outbox.open(services, row), await services.database.run(load_debate, row.id)
    if exchange := await services.database.run(load_exchange, row.id):
        names = [name for name in outbox.sent() if name.startswith("answer")]
        return await _edit(outbox, dict.fromkeys(names, follow_up_card(exchange)))
    refused = await _redraw_card(services, outbox, row.id)
    if debate is None:
        # Only a verdict keeps the record from which a reply could be drawn again.
        return refused + await _delete(outbox, _is_reply)
    cards = reply_cards(debate)
    refused += await _delete(outbox, lambda name: name == FOUND_POST and name not in cards)
    if (objections := objections_card(debate)) and not objections.file:
        cards["objections"] = objections
    return refused + await refresh(services, row.id) + await _edit(outbox, cards)


async def waiting_card(services: Services, row: SessionRow, plan: AnyPlan) -> Card:
    """The card that asks for ✅."""
    offered = plan.precedent if isinstance(plan, Plan) else None
    precedent = await services.database.run(decisions.get, offered.name) if offered else None
    return plan_card(row, plan, precedent=precedent, minutes=services.settings.limits.card_minutes)


async def redraw_reminders(services: Services, row: SessionRow) -> int:
    """Redraw the posts that name who recorded an outcome or who owns it.

    Digests and shares may repeat a note, and cannot be redrawn, so they are deleted.
    """
    outbox, decision = await Outbox.open(services, row), await services.database.run(load_decision, row.id)
    cards = await reminders.current_cards(outbox, decision) if decision else {}
    return await _edit(outbox, cards) + await _delete(
        outbox, lambda name: name.startswith((digests.POST, SHARE_POST))
    )


async def _edit(outbox: Outbox, cards: Mapping[str, Card]) -> int:
    """Edit posts. `cards` maps the journal name of each post to its new card."""
    refused = 0
    for name, (place, posted) in outbox.sent().items():
        if name in cards:
            refused += not await try_to_change(partial(outbox.chat.edit, place, posted.id, cards[name]))
    return refused


async def _redraw_card(services: Services, outbox: Outbox, session_id: str) -> int:
    """Redraw the plan's card, which names the files and links that were read. A running table redraws its own."""
    row, body = await services.database.run(sessions.load, session_id)
    if not (body and row.card_id) or row.status == Status.RUNNING:
        return 0
    if row.status == Status.PLANNED:
        card = await waiting_card(services, row, from_stored(body))
    else:
        card = status_card(row, from_stored(body), finished_status(row), stoppable=False)
    return not await try_to_change(partial(outbox.chat.edit, place_of(row), row.card_id, card))


async def _delete(outbox: Outbox, chosen: Callable[[str], bool]) -> int:
    """Delete the posts whose names are `chosen`.

    The card is deleted last, since the others may be in its thread.
    """
    refused = await outbox.find_unconfirmed()
    for name, (place, posted) in sorted(outbox.sent().items(), key=lambda each: each[0].startswith("card")):
        if chosen(name):
            refused += not await try_to_change(partial(outbox.chat.delete, place, posted.id))
    return refused


def _is_reply(name: str) -> bool:
    """Whether a post is a seat's reply, which is named "round/speaker"."""
    return "/" in name
