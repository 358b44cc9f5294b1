"""`revisit`: one reminder in the verdict's thread. It spends nothing."""

import asyncio
import re
from datetime import datetime, time, timedelta

from bot.access import admit
from bot.commands.invocation import Invocation
from bot.commands.lookup import find_decision
from bot.errors import UsageError
from bot.ports.cards import notice
from storage import archive
from storage.rows import ReminderRow, now

FURTHEST_YEARS = 100
LONGEST_DATE = 100  # characters
_DOTTED = re.compile(r"\b(\d\d?)\. ?(0?[1-9]|1[0-2])\.")
_UNREADABLE = (
    f"I could not read that as a date in the next {FURTHEST_YEARS} years. "
    "Try `revisit <id> in 3 months`, or a date like 2027-03-31."
)


async def revisit(invocation: Invocation, text: str) -> None:
    admit(invocation.services.settings, invocation.actor, invocation.place, members_only=True)
    session_id, _, when = " ".join(text.split()).partition(" ")
    decision, database = await find_decision(invocation, session_id), invocation.services.database
    if when.lower() == "cancel":
        dropped = await database.run(archive.drop_reminder, decision.id)
        said = (
            f"The reminder for #{decision.id} is cancelled."
            if dropped
            else f"#{decision.id} has no reminder."
        )
    else:
        due = await asyncio.to_thread(due_date, when, decision.id)
        await database.run(
            archive.set_reminder, ReminderRow(session_id=decision.id, key=now().isoformat(), due_at=due)
        )
        said = (
            f"I will bring up #{decision.id} in its thread on {due:%A} {due.day} {due:%B %Y at %H:%M} UTC. "
            f"`revisit {decision.id} cancel` calls it off."
        )
    await invocation.responder.tell(notice(said))


def due_date(words: str, session_id: str) -> datetime:
    """The one future moment that the words can mean. `session_id` is for the commands that an error suggests."""
    if len(words) > LONGEST_DATE:
        raise UsageError(_UNREADABLE)
    # Those who write a date with dots put the day first. With slashes or hyphens, it depends on the country.
    orders = ["DMY"] if _DOTTED.search(words) else ["DMY", "MDY"]
    words = _DOTTED.sub(r"\1/\2 ", words)  # Without a year, dateparser would take "5.11." for a time.
    present = now()
    readings = sorted({due for order in orders if (due := _read(words, order, present))})
    if not readings:
        raise UsageError(_UNREADABLE)
    ahead = [due for due in readings if due > present]
    if not ahead:
        raise UsageError(
            f"I read that as {readings[-1]:%Y-%m-%d %H:%M} UTC, which has passed. Give a later date."
        )
    if ahead[-1] > present + timedelta(days=365.25 * FURTHEST_YEARS):
        raise UsageError(
            f"I read that as the year {ahead[-1].year}, which is too far off. "
            f"Give a date in the next {FURTHEST_YEARS} years."
        )
    if len(ahead) > 1:
        commands = " or ".join(f"`revisit {session_id} {_spelt_out(due)}`" for due in ahead)
        raise UsageError(f"That could be either of two dates. Which do you mean: {commands}?")
    return ahead[0]


def _read(words: str, order: str, present: datetime) -> datetime | None:
    import dateparser  # It takes longer to import than all the rest of the product.

    settings = {
        "DATE_ORDER": order,
        "RELATIVE_BASE": present,
        "PREFER_DATES_FROM": "future",
        "TIMEZONE": "UTC",
        "TO_TIMEZONE": "UTC",
        "RETURN_AS_TIMEZONE_AWARE": True,
    }
    try:
        due: datetime | None = dateparser.parse(words, languages=["en"], settings=settings)
    except OverflowError:  # A time zone can move a date outside the years 1 to 9999.
        return None
    return due


def _spelt_out(due: datetime) -> str:
    return f"{due.day} {due:%B %Y}" + (f" {due:%H:%M} UTC" if due.time() != time() else "")
