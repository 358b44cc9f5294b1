"""Keeping a posted verdict in step with the archive."""

from contextlib import suppress
from functools import partial

from bot.decision import load_decision
from bot.durable.outbox import Outbox, patiently
from bot.ports.chat import RefusedError
from bot.services import Services
from bot.views.verdict import verdict_card

VERDICT_POSTS = ("verdict", "verdict in channel")


async def refresh(services: Services, session_id: str, *, repin: bool = False) -> None:
    """Redraw a verdict, and unpin it if it has been superseded. Only the bot's own message is touched."""
    decision = await services.database.run(load_decision, session_id)
    if decision is None or decision.session.platform not in services.chats:
        return
    outbox = await Outbox.open(services, decision.session)
    sent = outbox.sent()
    for place, posted in (sent[name] for name in VERDICT_POSTS if name in sent):
        with suppress(RefusedError):
            await patiently(partial(outbox.chat.edit, place, posted.id, verdict_card(decision)))
        if decision.later or (repin and decision.verdict.status != "no_quorum"):
            with suppress(RefusedError):
                await patiently(
                    partial(outbox.chat.unpin if decision.later else outbox.chat.pin, place, posted.id)
                )
