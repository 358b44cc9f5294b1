"""The chat platforms. To add one, write its `PlatformSetup` and name it here."""

from pkgutil import resolve_name

from bot.ports.setup import PlatformSetup, Variable

# `roundtable setup` suggests the first.
REGISTRY = [
    "adapters.slack.setup:SETUP",
    "adapters.discord.setup:SETUP",
]


def registered() -> list[PlatformSetup]:
    return [resolve_name(entry) for entry in REGISTRY]


def platform_variables() -> list[Variable]:
    return [variable for platform in registered() for variable in platform.variables]


def token_names(platform: PlatformSetup) -> list[str]:
    return [variable.name for variable in platform.variables if variable.kind == "token"]
