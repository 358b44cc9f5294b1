"""The bot token's scopes. A test holds the manifest and the set-up page to them."""

import logging

from bot.errors import UsageError

log = logging.getLogger(__name__)

ESSENTIAL = (
    "commands",
    "app_mentions:read",
    "chat:write",
    "channels:history",
    "groups:history",
    "files:read",
    "reactions:read",
    "pins:write",
)

# Each with what happens in its absence.
COMFORTS = {
    "reactions:write": "people must add ✅ or ❌ themselves",
    "users:read": "people are shown by id, and guests cannot be told from members",
    "channels:read": "some channels are shown by id, and `--everywhere` and `list mine` miss public ones",
    "groups:read": "`--everywhere`, `list mine` and the Home tab miss private channels",
    "chat:write.customize": "seats post under the app's name",
    "files:write": "private files cannot be sent",
    "im:write": "private files cannot be sent, and there are no private tables",
    "im:history": "there are no private tables",
}
FOR_PRIVATE_TABLES = ("im:write", "im:history")
CHANNEL_TYPES = {"channels:read": "public_channel", "groups:read": "private_channel"}


def check(granted: frozenset[str]) -> None:
    if missing := [scope for scope in ESSENTIAL if scope not in granted]:
        raise UsageError(
            f"The Slack app lacks {', '.join(missing)}: "
            "add each scope under OAuth & Permissions, then reinstall the app."
        )
    for shortfall in shortfalls(granted):
        log.warning("%s", shortfall)


def shortfalls(granted: frozenset[str]) -> list[str]:
    return [
        f"The Slack app lacks the {scope} scope, so {consequence}: add it under OAuth & Permissions."
        for scope, consequence in COMFORTS.items()
        if scope not in granted
    ]
