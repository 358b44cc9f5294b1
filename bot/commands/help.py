"""`help`."""

from bot.commands.invocation import Invocation
from bot.views.help import help_card


async def help_(invocation: Invocation, text: str) -> None:
    platform = invocation.place.platform
    await invocation.responder.tell(help_card(text, invocation.services.chats[platform].traits, platform))
