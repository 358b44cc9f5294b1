"""How a table and a follow-up both begin: a draft is stored, and ends up with a card or is cancelled."""

from collections.abc import Awaitable, Callable
from datetime import timedelta

from bot.commands import consent
from bot.commands.invocation import Invocation
from bot.durable.journal import current_session
from bot.spending import caps
from bot.text import clip
from storage import sessions
from storage.rows import SessionRow, Status, now


async def open_session(
    invocation: Invocation, event: str, post_card: Callable[[SessionRow], Awaitable[None]]
) -> str | None:
    """Returns the session's id. None means that this event has been handled already."""
    services = invocation.services
    row = await services.database.run(caps.draft, new_row(invocation, event), services.settings.caps)
    if row is None:
        return None
    current_session.set(row.id)
    try:
        await post_card(row)
    except Exception:
        await services.database.run(sessions.move, row.id, sessions.WAITING, Status.CANCELLED, closed=True)
        raise
    await consent.confirm_if_cheap(invocation, row.id)
    return row.id


def new_row(invocation: Invocation, event: str) -> SessionRow:
    place = invocation.place
    return SessionRow(
        event=f"{place.platform}:{event}",
        **vars(place),
        asker_id=invocation.actor.id,
        asker_name=clip(invocation.actor.name, 80),
        expires_at=now() + timedelta(minutes=invocation.services.settings.limits.card_minutes),
    )
