"""Storing a plan, and posting the card that asks for ✅."""

from contextlib import suppress
from datetime import timedelta

from bot.durable.outbox import Outbox, patiently
from bot.planning.plan import Plan, load_plan, place_of
from bot.ports.chat import ChatError
from bot.proposal.pricing import price
from bot.services import Services
from bot.views.plan import plan_card
from storage import archive, sessions
from storage.rows import SessionRow, now


async def propose(services: Services, row: SessionRow, plan: Plan) -> bool:
    """Store the next revision of a plan and post its card. False means that the session has moved on."""
    plan = await price(services, row, plan)
    expires = now() + timedelta(minutes=services.settings.limits.card_minutes)
    amounts = {
        "likely": row.likely,
        "ceiling": row.ceiling,
        "format": plan.order.format,
        "expires_at": expires,
    }
    if not await services.database.run(sessions.propose, plan.row(row.id), row.revision, **amounts):
        return False
    await post_card(services, row.id)
    return True


async def post_card(services: Services, session_id: str) -> None:
    """Safe to repeat, so a restart can finish what a command began."""
    row, plan = await services.database.run(load_plan, session_id)
    outbox, place = await Outbox.open(services, row), place_of(row)
    precedent = await services.database.run(archive.get, plan.precedent) if plan.precedent else None
    card = plan_card(row, plan, precedent=precedent, minutes=services.settings.limits.card_minutes)
    posted = await outbox.post(f"card {row.revision}", place, card)
    await services.database.run(sessions.attach_card, row.id, row.revision, posted.id)
    with suppress(ChatError):  # People can still add the reactions themselves.
        await patiently(lambda: outbox.chat.offer(place, posted.id))
