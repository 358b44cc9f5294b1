"""The product's verbs as Discord's commands, and a filled-in command as text."""

import re
from collections.abc import Sequence
from typing import Any

import discord

from adapters.discord.messages import Payload, attachment_of
from adapters.discord.render import label
from bot.ports.actions import Parameter, Verb
from bot.ports.chat import Attachment

ASK = "ask"
MENU_ITEM = "Ask the roundtable"
SUMMARY = 100

_Option = discord.AppCommandOptionType
_FILE = {"type": _Option.attachment.value, "name": "file", "description": "A file to read as evidence"}
_IN_SERVERS, _IN_DIRECT_MESSAGES = 0, 1


def name_of(verb: Verb) -> str:
    """Siblings, because a command that has subcommands cannot be run bare."""
    return "roundtable" if verb.name == ASK else f"roundtable-{verb.name}"


def definitions(verbs: Sequence[Verb]) -> list[dict[str, Any]]:
    menu_item = {"type": discord.AppCommandType.message.value, "name": MENU_ITEM, "contexts": [_IN_SERVERS]}
    usual = {"contexts": [_IN_SERVERS, _IN_DIRECT_MESSAGES], "integration_types": [0]}
    return [usual | command for command in (*map(_command, verbs), menu_item)]


def text_of(verb: Verb, data: Payload) -> str:
    given = _given(data)
    flags = [_flag(flag, given[flag.name]) for flag in verb.flags if given.get(flag.name)]
    argument = given.get(verb.argument.name, "") if verb.argument else ""
    return " ".join(filter(None, [*flags, argument]))


def details_of(verb: Verb, data: Payload) -> str:
    return str(_given(data).get(verb.details.name, "")) if verb.details else ""


def attachments_of(data: Payload) -> tuple[Attachment, ...]:
    return tuple(map(attachment_of, data.get("resolved", {}).get("attachments", {}).values()))


def _given(data: Payload) -> Payload:
    return {option["name"]: option["value"] for option in data.get("options", ())}


def _command(verb: Verb) -> dict[str, Any]:
    options = [_option(verb.argument, suggested=verb.argument.name == "id")] if verb.argument else []
    options += [_option(verb.details, suggested=True)] if verb.details else []
    options += [_FILE] if verb.name == ASK else []
    options += [_option(flag, suggested=not flag.switch) for flag in verb.flags]
    return {
        "type": discord.AppCommandType.chat_input.value,
        "name": name_of(verb),
        "description": label(verb.summary, SUMMARY),
        # Discord refuses a required option that follows an optional one.
        "options": sorted(options, key=lambda option: not option.get("required")),
    }


def _option(parameter: Parameter, *, suggested: bool) -> dict[str, Any]:
    return {
        "type": (_Option.boolean if parameter.switch else _Option.string).value,
        "name": parameter.name,
        "description": label(parameter.summary, SUMMARY),
        "required": parameter.required,
    } | ({"autocomplete": True} if suggested else {})


def _flag(flag: Parameter, value: object) -> str:
    if flag.switch:
        return f"--{flag.name}"
    # A double quote would end the value early, and let the rest pass as other flags.
    bare = re.sub(r'^["“]([^"“”]*)["”]$', r"\1", str(value).strip())
    quoted = re.sub('["“”»]', "'", bare)
    return f'--{flag.name}="{quoted}"'
