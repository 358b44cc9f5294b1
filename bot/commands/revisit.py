"""`revisit`: one reminder in the verdict's thread. It spends nothing."""

import asyncio
from datetime import datetime

from bot.access import admit
from bot.commands.invocation import Invocation
from bot.commands.lookup import find_decision
from bot.errors import UsageError
from bot.ports.cards import notice
from storage import archive
from storage.rows import ReminderRow, now


async def revisit(invocation: Invocation, text: str) -> None:
    admit(invocation.services.settings, invocation.actor, invocation.place, members_only=True)
    session_id, _, when = text.partition(" ")
    decision, database = await find_decision(invocation, session_id), invocation.services.database
    if when.strip().lower() == "cancel":
        dropped = await database.run(archive.drop_reminder, decision.id)
        said = (
            f"The reminder for #{decision.id} is cancelled."
            if dropped
            else f"#{decision.id} has no reminder."
        )
    else:
        due = await asyncio.to_thread(_moment, when)
        await database.run(
            archive.set_reminder, ReminderRow(session_id=decision.id, key=now().isoformat(), due_at=due)
        )
        said = (
            f"I will bring up #{decision.id} in its thread on {due:%A} {due.day} {due:%B %Y at %H:%M} UTC. "
            f"`revisit {decision.id} cancel` calls it off."
        )
    await invocation.responder.tell(notice(said))


def _moment(words: str) -> datetime:
    import dateparser  # It takes longer to import than all the rest of the product.

    settings = {
        "PREFER_DATES_FROM": "future",
        "TIMEZONE": "UTC",
        "TO_TIMEZONE": "UTC",
        "RETURN_AS_TIMEZONE_AWARE": True,
    }
    due: datetime | None = dateparser.parse(words[:100], languages=["en"], settings=settings)
    if due is None:
        raise UsageError(
            "I could not read a date in that. Try `revisit <id> in 3 months`, or a date like 2027-03-31."
        )
    if due <= now():
        raise UsageError(f"I read that as {due:%Y-%m-%d %H:%M} UTC, which has passed. Give a later date.")
    return due
