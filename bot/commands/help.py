"""`help`."""

from bot.commands.invocation import Invocation
from bot.views.help import help_card


async def help_(invocation: Invocation, text: str) -> None:
    await invocation.responder.tell(help_card(text, invocation.place.platform))
