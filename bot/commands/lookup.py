"""Finding a table by the id that someone typed. Every handler does it here, so this is where privacy is enforced."""

from bot.commands.invocation import Invocation
from bot.decision import Decision, load_decision
from bot.errors import RoundtableError
from bot.planning.plan import place_of
from storage import archive, follow_ups, sessions
from storage.rows import SessionRow, Status


def bare_id(typed: str) -> str:
    return typed.strip("#.,:").lower()


async def find_session(invocation: Invocation, typed: str) -> SessionRow:
    """A session that this place may reach. One from elsewhere gets the same answer as one that never was."""
    session_id = bare_id(typed)
    row = await invocation.services.database.run(sessions.get, session_id)
    if row is None or row.status == Status.FORGOTTEN or invocation.scope not in (None, place_of(row).scope):
        raise RoundtableError(
            f"There is no table #{session_id[:20]} here. Each opens only in its own channel, where `search` lists them."
        )
    return row


async def find_decision(invocation: Invocation, typed: str) -> Decision:
    """A follow-up's id leads to its table."""
    row = await find_session(invocation, typed)
    follow_up = await invocation.services.database.run(follow_ups.get, row.id)
    decision = await invocation.services.database.run(
        load_decision, follow_up.table_id if follow_up else row.id
    )
    if decision is None and row.format == "eval":
        raise RoundtableError(f"#{row.id} is a case of `roundtable eval`, and those are not archived.")
    if decision is None:
        raise RoundtableError(f"Table #{row.id} has no verdict to show (status: {row.status}).")
    return decision


async def verdict_here(invocation: Invocation) -> str:
    """The id of the newest table that sat in this thread or these direct messages, or "" if none did."""
    place = invocation.place
    return (
        await invocation.services.database.run(archive.newest_in, place.scope, place.thread)
        if place.thread or place.direct
        else ""
    )
