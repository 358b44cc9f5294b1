"""Sending the reminders that have come due."""

import logging
from datetime import timedelta

from bot.decision import load_decision
from bot.durable.outbox import Outbox
from bot.ports.chat import RefusedError, UnsureError
from bot.services import Services
from bot.views.archive import reminder_card
from storage import archive
from storage.rows import now

log = logging.getLogger(__name__)
RETRY = timedelta(minutes=2)


async def send_due(services: Services) -> None:
    for session_id, key in await services.database.run(
        archive.claim_reminders, list(services.chats), now(), RETRY
    ):
        try:
            await _send(services, session_id, key)
        except RefusedError as error:
            log.warning("the reminder for %s was refused: %s", session_id, error)
        except UnsureError:
            continue
        await services.database.run(archive.drop_reminder, session_id, key)


async def _send(services: Services, session_id: str, key: str) -> None:
    if decision := await services.database.run(load_decision, session_id):
        outbox = await Outbox.open(services, decision.session)
        await outbox.post_near(f"reminder {key}", decision.place, reminder_card(decision))
