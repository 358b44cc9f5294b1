"""The messages that were sent after a table read its thread."""

import asyncio

from bot.planning.plan import Plan
from bot.ports.chat import Chat, Message, Place

MOST = 200


async def late_messages(chat: Chat, origin: Place, thread: Place, plan: Plan) -> list[Message]:
    """From the table's thread, and from the channel too if it was the channel that was read. Oldest first."""
    since = plan.read_until
    if since is None:
        return []
    reads = [chat.read_thread(thread, MOST)] if thread.thread else []
    if not origin.thread and plan.order.last != 0:
        reads.append(chat.read_channel(origin, MOST, since))
    found = (message for conversation in await asyncio.gather(*reads) for message in conversation.messages)
    # A reply that was also sent to the channel is in both.
    late = {
        (message.sent, message.author, message.text): message for message in found if message.sent > since
    }
    return [late[key] for key in sorted(late)]
