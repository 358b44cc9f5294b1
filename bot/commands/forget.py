"""`forget`."""

from bot.access import AccessError, is_admin
from bot.commands.invocation import Invocation
from bot.commands.lookup import find_session
from bot.errors import RoundtableError
from bot.ports.actions import Press
from bot.ports.cards import Button, Card, notice
from bot.upkeep.erasure import erase
from storage.rows import SessionRow, Status


async def ask_to_forget(invocation: Invocation, text: str) -> None:
    row = await _erasable(invocation, text)
    warning = notice(
        f"Erase table #{row.id}? Its question, evidence, debate and verdict go for good, with my posts."
    )
    await invocation.responder.tell(
        Card(sections=warning.sections, buttons=(Button("Erase it", "forget", row.id),))
    )


async def forget(invocation: Invocation, press: Press) -> None:
    row = await _erasable(invocation, press.value)
    await invocation.responder.tell(notice(await erase(invocation.services, [row.id])))


async def _erasable(invocation: Invocation, typed: str) -> SessionRow:
    row = await find_session(invocation, typed)
    if invocation.actor.id != row.asker_id and not is_admin(
        invocation.services.settings.access, invocation.actor, invocation.place
    ):
        raise AccessError(f"Only {row.asker_name}, who asked, or an admin can erase #{row.id}.")
    if row.status == Status.RUNNING:
        raise RoundtableError(f"Table #{row.id} is still in session. Stop it with ❌ first.")
    return row
