"""`config`: seeing the defaults that apply in a channel, and changing them."""

import re

from bot.access import AccessError, catalog_for, is_admin
from bot.commands.invocation import Invocation
from bot.errors import UsageError
from bot.planning.defaults import as_typed
from bot.planning.flags import BUDGETS, TIERS, parse
from bot.planning.grammar import Grammar, choose
from bot.planning.planner import seated
from bot.ports.cards import Card, line, notice
from bot.ports.chat import Place
from bot.services import Services
from bot.spending.prices import dollars
from bot.text import listed, printable
from bot.views.parts import filled, labelled, labelled_if, section
from storage import channel_defaults

HOW = (
    "Try `config format panel`, `config table NAME`, `config tier cheap`, `config quiet on` or "
    "`config ask-team 2h`. `off` in place of the value ends one, and `config reset` ends them all."
)
LONGEST = 500  # characters
_GRAMMAR = Grammar(switches=(), valued=("format", "table", "tier", "preset", "budget", "quiet", "ask-team"))
_SWITCHES = ("quiet", "ask-team")
_ON, _OFF = ("", "on", "yes", "true"), ("off", "no", "false", "none", "default")


async def config(invocation: Invocation, text: str) -> None:
    if text:
        await change_defaults(invocation, text)
        return
    own = await defaults_of(invocation.services, invocation.place)
    settings, catalog = (
        invocation.services.settings,
        catalog_for(invocation.services.catalog, invocation.place),
    )
    caps, limits = settings.caps, settings.limits
    asks = "always" if caps.auto_confirm is None else f"above {dollars(caps.auto_confirm)}"
    lines = [
        *labelled_if("This channel adds", as_typed(own)),
        labelled("Format", own.get("format", settings.defaults.format)),
        labelled("Model", f"{catalog.default()}, at {settings.defaults.effort} effort"),
        labelled("Providers allowed here", listed(catalog.available)),
        labelled(
            "Aliases",
            ", ".join(alias for alias, key in settings.aliases.items() if catalog.has(key)) or "none",
        ),
        labelled("Saved tables", ", ".join(settings.tables) or "none"),
        labelled(
            "Caps",
            f"{dollars(caps.session)} a session, {dollars(caps.person_day)} a person a day, "
            f"{dollars(caps.workspace_month)} a workspace a month",
        ),
        labelled("Asks for ✅", asks),
        labelled("Web search", "allowed" if settings.access.web_search else "off"),
        labelled(
            "Reads",
            f"{limits.thread_messages:,} messages and {limits.files} files, up to {limits.pack_tokens:,} tokens",
        ),
        labelled("Keeps raw evidence", f"{limits.evidence_days:g} days"),
    ]
    hint = "" if invocation.place.direct else f"An admin can give this channel defaults of its own. {HOW}"
    await invocation.responder.tell(
        Card("The defaults here", filled(section(lines), section([line(hint)], small=True)))
    )


async def defaults_of(services: Services, place: Place) -> dict[str, str]:
    return await services.database.run(channel_defaults.get, _channel(place))


async def change_defaults(invocation: Invocation, text: str) -> None:
    services, place = invocation.services, invocation.place
    if not is_admin(services.settings.access, invocation.actor):
        nobody = (
            "" if services.settings.access.admins else " There is none yet: `setup` says how to name one."
        )
        raise AccessError(f"Only an admin can change a channel's defaults.{nobody}")
    if place.direct:
        raise UsageError("Only a channel has defaults of its own. Set them there.")
    if len(text) > LONGEST:
        raise UsageError(f"Nothing was changed, as that is over {LONGEST} characters. Shorten it.")
    defaults = {}
    if text.lower() != "reset":
        changed = await defaults_of(services, place) | _changes(services.masker()(printable(text)))
        defaults = {name: value for name, value in changed.items() if value is not None}
        # Whatever would stop a table is refused now, and not at everyone's next question.
        seated(
            parse(as_typed(defaults), services.settings.defaults.format), catalog_for(services.catalog, place)
        )
    await services.database.run(channel_defaults.put, _channel(place), defaults)
    said = f"From now on, tables here get {as_typed(defaults)}. An asker's own flags win."
    await invocation.responder.tell(notice(said if defaults else "This channel has no defaults of its own."))


def _channel(place: Place) -> str:
    """Return the scope under which a place's defaults are stored. Even a private thread uses its channel's."""
    return Place(place.platform, place.workspace, place.channel).scope


def _changes(text: str) -> dict[str, str | None]:
    """Parse the flags to change, with None for a default to remove. The first may be typed without its hyphens."""
    text = re.sub(r"(?i)^ask[- ]team\s+([\d.]+|on|off) ?", r"ask-team \1", text) if "--" not in text else text
    rest, flags = _GRAMMAR.split(re.sub(r"^(?=\w)", "--", text)) if _begins_with_a_flag(text) else (text, [])
    if rest or not flags:
        raise UsageError(f"Nothing was changed. {HOW} A table's description goes in quotes.")
    return dict(_change(flag.name, flag.value or "") for flag in flags)


def _begins_with_a_flag(text: str) -> bool:
    return re.split(r"[\s=:]", text.lower().lstrip("-—–"))[0] in _GRAMMAR.valued


def _change(name: str, value: str) -> tuple[str, str | None]:
    flag = "preset" if name in ("tier", "budget") else name
    if value.lower() in _OFF:
        return flag, None
    if flag in _SWITCHES and value.lower() in _ON:
        return flag, ""
    if not value:
        raise UsageError(f"Nothing was changed, as {name} needs a value. {HOW}")
    if flag == "preset":
        return flag, BUDGETS.get(value.lower()) or choose("preset", value, TIERS)
    return flag, value if flag == "table" else value.lower()
