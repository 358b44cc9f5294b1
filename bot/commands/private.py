"""Private tables, which sit in their asker's direct messages."""

import re
from dataclasses import replace

from bot.access import admit_question
from bot.commands.invocation import Invocation
from bot.decision import Decision
from bot.engine.order import Order
from bot.errors import UsageError
from bot.ports.cards import Card, Span, line
from bot.ports.chat import TERMINAL, Place
from bot.views.parts import filled, section

IN_THE_OPEN = "Your own message can still be read here: delete it if you need to."
AT_EITHER_END = "For a private table, put --private at the very start or end."
_STRAY_FLAG = re.compile(
    r"(?<!\S)(?:(?:--?|[—–])private(?![\w-])|(?:--|[—–]) private\Z)|\Aprivate:", re.IGNORECASE
)


def is_private(order: Order, place: Place) -> bool:
    return place.platform != TERMINAL and (order.private or place.direct)


def mentions_flag(text: str) -> bool:
    """Whether `--private` is anywhere in it, or something that was meant for that."""
    return bool(_STRAY_FLAG.search(text.strip()))


def refuse_stray_flag(text: str, place: Place, remedy: str = AT_EITHER_END) -> None:
    """For words that are about to be posted. Flags count only at either end, and this one must not fail open."""
    if place.platform != TERMINAL and not place.direct and mentions_flag(text):
        raise UsageError(
            f"Nothing was posted. {remedy} If your question is about that word, put it in backticks."
        )


async def seclude(
    invocation: Invocation, order: Order, earlier: Decision | None
) -> tuple[Invocation, Place | None]:
    """The invocation in the place where its table sits, and the channel or thread that it has left, if any."""
    services, place = invocation.services, invocation.place
    if not is_private(order, place):
        return invocation, None
    if order.ask_team:
        raise UsageError("A private table cannot ask the team. Leave out --ask-team.")
    admit_question(services.settings, earlier.plan.asked_in(earlier.session) if earlier else place)
    if earlier:
        return invocation, earlier.plan.origin
    # Even from direct messages: on Slack they may be with a colleague, where the bot cannot post.
    direct = await services.chats[place.platform].direct_messages(place, invocation.actor.id)
    return replace(invocation, place=direct), None if place.direct else place


def pointer(url: str, *, in_the_open: bool) -> Card:
    """`in_the_open` is for a question that was asked in a message, where a slash command would have left none."""
    warning = f" {IN_THE_OPEN}" if in_the_open else ""
    words = line("Your card is in ", Span("our direct messages", url=url), f".{warning}")
    return Card(sections=filled(section([words])))
