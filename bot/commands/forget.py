"""`forget`."""

from bot.access import AccessError, is_admin
from bot.commands.invocation import Invocation
from bot.commands.lookup import bare_id, find_session
from bot.errors import RoundtableError
from bot.planning.plan import place_of
from bot.ports.actions import Press
from bot.ports.cards import Button, Card, notice
from bot.proposal.follow_ups import FOLLOW_UP
from bot.upkeep.erasure import Request, erase, is_unfinished
from storage import archive, sessions
from storage.rows import SessionRow, Status


async def ask_to_forget(invocation: Invocation, text: str) -> None:
    row = await _erasable(invocation, text)
    decided = await invocation.services.database.run(archive.get, row.id)
    outcome = (
        f" The team has {decided.outcome} it, and that record goes too."
        if decided and decided.outcome
        else ""
    )
    warning = notice(
        f"Erase follow-up #{row.id}? Its question and answer go for good. The table stays."
        if row.format == FOLLOW_UP
        else f"Erase table #{row.id}? Its question, evidence, debate and verdict go for good, with my posts."
        + outcome
    )
    await invocation.responder.tell(
        Card(sections=warning.sections, buttons=(Button("Erase it", "forget", row.id),))
    )


async def forget(invocation: Invocation, press: Press) -> None:
    row = await _erasable(invocation, press.value)
    report = await erase(invocation.services, Request.for_table(row.id))
    await invocation.responder.tell(notice(report.text))


async def find_erasable(invocation: Invocation, typed: str) -> SessionRow:
    """Like `find_session`, but it also finds a table whose erasure was cut short."""
    row = await invocation.services.database.run(sessions.get, bare_id(typed))
    if (
        row
        and invocation.scope in (None, place_of(row).scope)
        and await is_unfinished(invocation.services, row.id)
    ):
        return row
    return await find_session(invocation, typed)


async def _erasable(invocation: Invocation, typed: str) -> SessionRow:
    row = await find_erasable(invocation, typed)
    if invocation.actor.id != row.asker_id and not is_admin(
        invocation.services.settings.access, invocation.actor, invocation.place
    ):
        raise AccessError(f"Only {row.asker_name}, who asked, or an admin can erase #{row.id}.")
    if row.status == Status.RUNNING:
        raise RoundtableError(f"Table #{row.id} is still in session. Stop it with ❌ first.")
    return row
