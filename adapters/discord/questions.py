"""A command's text as its author saw it. Discord sends ids in place of the people and channels in it."""

import asyncio
from contextlib import suppress

import discord

from adapters.discord.errors import explained
from adapters.discord.messages import MENTION, Payload, name_of, readable
from bot.ports.chat import ChatError

MOST_LOOKUPS = 10


async def in_words(client: discord.Client, guild: str, text: str, resolved: Payload) -> str:
    names = {id: name_of(user) for id, user in resolved.get("users", {}).items()}
    names |= {
        id: each["name"] for kind in ("roles", "channels") for id, each in resolved.get(kind, {}).items()
    }

    async def look_up(kind: str, id: str) -> None:
        with suppress(ChatError), explained():
            if kind == "@":
                names[id] = name_of((await client.http.get_member(guild, id))["user"])
            elif kind == "#" and not client.get_channel(int(id)):
                channel: Payload = await client.http.get_channel(id)
                if channel.get("guild_id") == guild:
                    names[id] = channel["name"]

    unknown = [(kind, id) for kind, id in dict.fromkeys(MENTION.findall(text)) if id not in names]
    await asyncio.gather(*(look_up(*mention) for mention in unknown[:MOST_LOOKUPS]))
    return readable(text, names, client.get_guild(int(guild)))
