"""Who someone is. Direct messages are in no server, so there the person is looked up in those that are served."""

from collections.abc import Collection
from dataclasses import replace

import discord

from adapters.discord.errors import UNKNOWN_GUILD, UNKNOWN_MEMBER
from adapters.discord.messages import Payload, name_of
from bot.ports.chat import Actor


def actor_of(member: discord.Member) -> Actor:
    # `Member.roles` drops the roles that are not cached, which would let someone past a deny list.
    roles = frozenset(map(str, member._roles))
    return Actor(str(member.id), member.display_name, roles, outsider=member.bot or member.flags.guest)


async def membership(client: discord.Client, guilds: Collection[str], user: int) -> tuple[str, Actor] | None:
    """The first of the servers that someone is in, and who they are, with their roles in all of them."""
    found = [(guild, actor) for guild in sorted(guilds) if (actor := await look_up(client, guild, user))]
    if not found:
        return None
    guild, actor = min(found, key=lambda each: each[1].outsider)
    return guild, replace(actor, roles=frozenset().union(*(each.roles for _, each in found)))


async def look_up(client: discord.Client, guild: str, user: int) -> Actor | None:
    """None for someone who has left the server."""
    try:
        member: Payload = await client.http.get_member(guild, user)
    except discord.NotFound as error:
        if error.code not in (UNKNOWN_MEMBER, UNKNOWN_GUILD):
            raise
        return None
    guest = bool(member.get("flags", 0) & discord.MemberFlags.guest.flag)
    name = member.get("nick") or name_of(member["user"])
    return Actor(str(user), name, frozenset(member["roles"]), outsider=member["user"].get("bot") or guest)
