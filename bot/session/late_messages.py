"""The messages that were sent after a table read its thread."""

import asyncio
from datetime import datetime

from bot.planning.plan import Plan
from bot.ports.chat import Chat, Message, Place

MOST_READ = 200


async def replies_since(chat: Chat, thread: Place, moment: datetime | None) -> list[Message]:
    """Oldest first. A plan of the first release has no such moment."""
    if not (moment and thread.thread):
        return []
    read = await chat.read_thread(thread, MOST_READ)
    return [message for message in read.messages if message.sent > moment]


async def count_late(chat: Chat, origin: Place, thread: Place, plan: Plan) -> int:
    """Those in the table's thread, and those in the channel too if it was the channel that was read."""
    moment = plan.read_until

    async def in_channel() -> list[Message]:
        if origin.thread or origin.direct or plan.order.last == 0 or moment is None:
            return []
        read = await chat.read_channel(origin, MOST_READ, moment)
        return [message for message in read.messages if message.sent > moment]

    replies, others = await asyncio.gather(replies_since(chat, thread, moment), in_channel())
    # A reply that was also sent to the channel is in both.
    return len({(each.sent, each.author, each.text) for each in (*replies, *others)})
