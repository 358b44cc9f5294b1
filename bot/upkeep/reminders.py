"""Sending the posts that are due in decisions' threads: reminders, due dates and announcements of outcomes."""

import logging
from contextlib import suppress

from bot.decisions.decision import Decision, load_decision
from bot.durable.outbox import Outbox
from bot.ports.cards import Card
from bot.ports.chat import PlatformUnavailableError, RefusedError
from bot.services import Services
from bot.upkeep.pins import fit_for_channel, refresh_chain
from bot.views.decisions import logged_card, revisit_card
from bot.views.outcomes import announcement_card, due_card, restored_card
from storage import decisions, reminders
from storage.errors import RunReplacedError
from storage.rows import ADOPTED, Occasion, ReminderRow

log = logging.getLogger(__name__)


async def send_due(services: Services) -> None:
    for reminder in await services.database.run(reminders.claim_due, list(services.chats)):
        await send(services, reminder)


async def send(services: Services, reminder: ReminderRow) -> None:
    """Post a reminder and delete its row. If the platform is down, the row stays and the clock tries again."""
    try:
        await _post(services, reminder)
    except RefusedError as error:
        log.warning("the reminder for %s was refused: %s", reminder.decision_id, error)
    except (PlatformUnavailableError, RunReplacedError):
        return
    await services.database.run(
        reminders.drop, **reminder.model_dump(include={"decision_id", "occasion", "key"})
    )


async def current_cards(outbox: Outbox, decision: Decision) -> dict[str, Card]:
    """Return the up-to-date card for each reminder and announcement that was sent, by the name of the post."""
    cards = {}
    for name in outbox.sent():
        occasion, key, *_ = [*name.split(), ""]
        if occasion == Occasion.DUE:
            cards[name] = due_card(decision)
        elif occasion == Occasion.OUTCOME:
            cards[name] = announcement_card(decision, int(key))
        elif occasion == Occasion.RESTORED:
            cards[name] = restored_card(decision)
        elif occasion == Occasion.REVISIT:
            cards[name] = revisit_card(decision, "")
        elif occasion == Occasion.LOGGED:
            cards[name] = logged_card(decision)
    return {name: await fit_for_channel(outbox, decision, card) for name, card in cards.items()}


async def _post(services: Services, reminder: ReminderRow) -> None:
    decision = await services.database.run(load_decision, reminder.decision_id)
    if decision is None:
        return
    outbox = await Outbox.about(services, decision.id)
    if reminder.occasion in (Occasion.OUTCOME, Occasion.LOGGED):
        await refresh_chain(services, decision.row.chain_id)
        await _redraw_due_posts(outbox, decision)
    if card := _card(decision, reminder):
        name = f"{reminder.occasion} {reminder.key}"
        if reminder.occasion == Occasion.REVISIT and reminder.person_id:
            await outbox.mark_as_naming(name, reminder.person_id)
        _, posted = await outbox.post_near(
            name, decision.place, await fit_for_channel(outbox, decision, card)
        )
        if reminder.occasion == Occasion.LOGGED and posted.url != decision.row.url:
            await services.database.run(decisions.update_unindexed, decision.id, url=posted.url)
            await refresh_chain(
                services, decision.row.chain_id, but_for=decision.id
            )  # The others link to it.


def _card(decision: Decision, reminder: ReminderRow) -> Card | None:
    if reminder.occasion == Occasion.LOGGED:
        return logged_card(decision)
    if reminder.occasion == Occasion.REVISIT:
        return revisit_card(decision, reminder.person_id)
    if reminder.occasion == Occasion.DUE:
        return due_card(decision) if decision.awaits_result else None
    if reminder.occasion == Occasion.RESTORED:
        return restored_card(decision)
    first = decision.outcomes[0]
    overturns = first.outcome == ADOPTED and decision.decided_before
    concerns_others = first.owner_id not in ("", first.by_id) or overturns
    is_news = int(reminder.key) != first.number or concerns_others
    return announcement_card(decision, int(reminder.key)) if is_news else None


async def _redraw_due_posts(outbox: Outbox, decision: Decision) -> None:
    """Redraw the due-date reminders, so that they stop asking for a result once there is one."""
    for name, (place, posted) in outbox.sent().items():
        if name.startswith(f"{Occasion.DUE} "):
            with suppress(RefusedError):
                await outbox.chat.edit(
                    place, posted.id, await fit_for_channel(outbox, decision, due_card(decision))
                )
