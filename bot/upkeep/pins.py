"""Keeping a posted verdict, and its pin, in step with the decision log. Only the bot's own messages are changed."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from bot.decisions.debate import load_debate
from bot.decisions.decision import Decision, load_decision
from bot.durable.outbox import Outbox, retry_transient
from bot.planning.plan import place_of
from bot.ports.cards import Card, notice
from bot.ports.chat import Chat, GoneError, Place, RefusedError, refuse_to_repeat_history
from bot.services import Services
from bot.views.decisions import logged_card
from bot.views.plan import finished_status, status_card
from bot.views.verdict import result_sections, verdict_card
from storage import decisions
from storage.rows import REJECTED, MadeBy, Occasion, SessionRow

VERDICT_POSTS = ("verdict", "verdict in channel")


async def refresh(services: Services, session_id: str, *, repin: bool = False) -> int:
    """Redraw a verdict, and pin or unpin it if its chain has other decisions.

    Return how many edits were refused.
    """
    debate = await services.database.run(load_debate, session_id)
    if debate is None:
        return await _redraw_logged(services, session_id)
    if debate.session.platform not in services.chats:
        return 0
    outbox = await Outbox.open(services, debate.session)
    chat, sent = outbox.chat, outbox.sent()
    posts = [
        (sent[name][0], sent[name][1].id, verdict_card(debate)) for name in VERDICT_POSTS if name in sent
    ]
    if "verdict" in sent and card_shows_result(chat, debate.session, debate.decision.place):
        row = debate.session
        card = status_card(
            row, debate.plan, finished_status(row), stoppable=False, result=result_sections(debate)
        )
        posts.append((place_of(row), row.card_id, card))
    refused, set_pin = 0, chat.pin if _deserves_a_pin(debate.decision) else chat.unpin
    for place, message, card in posts:
        refused += not await try_to_change(partial(chat.edit, place, message, card))
        if (
            debate.decision.before or debate.decision.successor or repin
        ) and debate.verdict.status != "no_quorum":
            with suppress(RefusedError):
                await retry_transient(partial(set_pin, place, message))
    return refused


async def _redraw_logged(services: Services, decision_id: str) -> int:
    """Redraw the post of a decision that a person logged. It is never pinned, as a channel holds few pins."""
    decision = await services.database.run(load_decision, decision_id)
    if not (decision and decision.row.made_by == MadeBy.TEAM and decision.place.platform in services.chats):
        return 0
    outbox, refused = await Outbox.about(services, decision_id), 0
    for name, (place, posted) in outbox.sent().items():
        if name.startswith(Occasion.LOGGED):
            card = await fit_for_channel(outbox, decision, logged_card(decision))
            refused += not await try_to_change(partial(outbox.chat.edit, place, posted.id, card))
    return refused


async def fit_for_channel(outbox: Outbox, decision: Decision, card: Card) -> Card:
    """Where some people may not read the history, the card only points to the decision."""
    try:
        await refuse_to_repeat_history(outbox.chat, decision.place)
    except RefusedError:
        return replace(card, sections=notice(f"`show {decision.id}` has the details.").sections)
    return card


async def try_to_change(change: Callable[[], Awaitable[None]]) -> bool:
    """Change a post. Return False if the platform refused. A post that has gone needs no change."""
    try:
        await retry_transient(change)
    except RefusedError as error:
        return isinstance(error, GoneError)
    return True


async def refresh_chain(services: Services, chain_id: str, *, but_for: str = "") -> None:
    """Redraw the verdicts in a chain, since a new verdict or outcome can change which of them are superseded."""
    for row in await services.database.run(decisions.in_chain, chain_id):
        if row.id != but_for:
            await refresh(services, row.id)


def _deserves_a_pin(decision: Decision) -> bool:
    lost_to_an_earlier = decision.row.outcome == REJECTED and decision.in_force_before
    return not (decision.row.superseded_by or lost_to_an_earlier)


def card_shows_result(chat: Chat, session: SessionRow, sat_in: Place) -> bool:
    """Whether the channel cannot see the verdict in the thread, so that its card must carry the result."""
    return not chat.traits.broadcasts and not session.thread and bool(sat_in.thread)
