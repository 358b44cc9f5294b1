"""Where things are on Discord. Its API treats a thread as a channel of its own."""

import re

import discord

from bot.ports.chat import Place

PLATFORM = "discord"

THREADED = (discord.ChannelType.text.value, discord.ChannelType.news.value)
PUBLIC_THREADS = (discord.ChannelType.public_thread.value, discord.ChannelType.news_thread.value)
LINK = re.compile(
    r"https://(?:\w+\.)?discord(?:app)?\.com/channels/(?:\d+|@me)/(?P<channel>\d+)(?:/(?P<message>\d+))?/?"
)
FORUMS = (discord.ChannelType.forum.value, discord.ChannelType.media.value)


def place_of(interaction: discord.Interaction, guild: str) -> Place:
    """`guild` is the server that it came from or, in direct messages, the one that the person is a member of."""
    channel = interaction.channel
    if interaction.guild_id is None:
        return Place(PLATFORM, guild, str(interaction.channel_id), private=True)
    if isinstance(channel, discord.Thread):
        return Place(PLATFORM, guild, str(channel.parent_id), str(channel.id), channel.is_private())
    return Place(PLATFORM, guild, str(interaction.channel_id))


def container(place: Place) -> int:
    """The id that the API knows a place by."""
    return int(place.thread or place.channel)


def message_link(guild: str, channel: int | str, message: int | str) -> str:
    return f"https://discord.com/channels/{guild}/{channel}/{message}"


def link_in(place: Place, message: str) -> str:
    return message_link("@me" if place.direct else place.workspace, container(place), message)
