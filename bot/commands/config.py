"""`config`: the defaults that apply here."""

from bot.access import catalog_for
from bot.commands.defaults import HOW, change_defaults, defaults_of
from bot.commands.invocation import Invocation
from bot.planning.defaults import as_typed
from bot.ports.cards import Card, line
from bot.spending.prices import dollars
from bot.text import listed
from bot.views.parts import filled, labelled, labelled_if, section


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
