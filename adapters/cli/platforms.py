"""The chat platforms. To add one, write its `PlatformSetup` and name it here."""

from collections.abc import Sequence
from pkgutil import resolve_name

from bot.errors import UsageError
from bot.ports.actions import Platform
from bot.ports.chat import TERMINAL
from bot.ports.setup import PlatformSetup, Variable

# `roundtable setup` suggests the first.
REGISTRY = [
    "adapters.slack.setup:SETUP",
    "adapters.discord.setup:SETUP",
]
_SEE_SETUP = "`setup` in that channel shows it."


def registered() -> list[PlatformSetup]:
    return [resolve_name(entry) for entry in REGISTRY]


def platform_variables() -> list[Variable]:
    return [variable for platform in registered() for variable in platform.variables]


def token_names(platform: PlatformSetup) -> list[str]:
    return [variable.name for variable in platform.variables if variable.kind == "token"]


def platform_of(channel: str, platforms: Sequence[Platform], flag: str) -> Platform:
    """The first of `platforms` whose channels have ids of this form. `flag` is what the id was given with."""
    possible = {each.name for each in registered() if each.is_channel(channel)}
    for platform in platforms:
        if platform.name in possible:
            return platform
    raise UsageError(
        f"{flag} takes the id of a channel on a platform that has a token: {channel_hints()}. {_SEE_SETUP}"
    )


def check_channel_id(channel: str) -> None:
    """Call this if `--channel` matched nothing, so that a channel's name does not pass for an empty channel."""
    if channel != TERMINAL and not is_channel_id(channel):
        raise UsageError(f"--channel takes a channel's id: {channel_hints()}. {_SEE_SETUP}")


def is_channel_id(text: str) -> bool:
    return any(each.is_channel(text) for each in registered())


def channel_hints() -> str:
    return ", or ".join(f"{each.channel_hint} on {each.name.title()}" for each in registered())
