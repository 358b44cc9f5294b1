"""Who is to see an adopted decision through, and by when."""

import asyncio
from dataclasses import dataclass

from bot.access import AccessError, admit
from bot.commands.dates import future_day
from bot.commands.invocation import Invocation
from bot.decision import Decision
from bot.errors import RoundtableError, UsageError
from bot.ports.chat import TERMINAL, Actor


@dataclass(frozen=True)
class Assignment:
    """`zone` is the time zone in which the owner is reminded. The owner's id is empty if there is none."""

    owner_id: str = ""
    owner_name: str = ""
    due_on: str = ""
    zone: str = ""


async def assign(
    invocation: Invocation, decision: Decision, owner_id: str | None, due: str | None
) -> Assignment:
    """Check what was entered. None keeps what the decision has."""
    row, actor = decision.row, invocation.actor
    owner_id = row.owner_id if owner_id is None else owner_id.strip()
    due_on = row.due_on if due is None else due.strip()
    if due_on not in ("", row.due_on):
        due_on = (await asyncio.to_thread(future_day, due_on, actor.zone)).isoformat()
    if (owner_id, due_on) == (row.owner_id, row.due_on):
        return Assignment(owner_id, row.owner_name, due_on, actor.zone)
    if not (owner_id or due_on):
        return Assignment()
    in_its_chat = invocation.place.platform == decision.place.platform
    owner_id = owner_id or (actor.id if in_its_chat else decision.session.asker_id)
    owner = actor if in_its_chat and owner_id == actor.id else await _look_up(invocation, decision, owner_id)
    return Assignment(owner.id, owner.name, due_on, owner.zone or actor.zone)


async def _look_up(invocation: Invocation, decision: Decision, person_id: str) -> Actor:
    """An owner must be able to read the verdict's thread, where they are told and reminded, and to answer there."""
    services, place = invocation.services, decision.place
    if place.platform == TERMINAL:
        return Actor(person_id, person_id)
    if not (chat := services.chats.get(place.platform)):
        raise RoundtableError(f"Naming an owner needs {place.platform.title()}, which is not connected.")
    if not (owner := await chat.person(place, person_id)):
        raise UsageError("The owner is nobody that I know in this workspace. Give a member's id.")
    try:
        admit(services.settings, owner, place, members_only=True)
    except AccessError:
        raise UsageError(f"{owner.name} cannot use Roundtable here, so choose another owner.") from None
    if owner.id != decision.session.asker_id or not place.direct:
        readable = await chat.readable_by(place, owner.id, [place.audience.thread or place.channel])
        if not (readable.names or (readable.doubt and not place.private)):
            raise UsageError(
                f"{owner.name} cannot read this verdict, so could not be told. Add them here first."
            )
    return owner
