"""`config` and `setup`: how this installation is set up."""

from bot.access import AccessError, catalog_for, is_admin
from bot.commands.defaults import HOW, change_defaults, defaults_of
from bot.commands.invocation import Invocation
from bot.planning.defaults import as_typed
from bot.ports.cards import Card, line
from bot.spending.prices import dollars
from bot.text import count_of, listed
from bot.views.parts import bullets, filled, labelled, labelled_if, section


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


async def setup(invocation: Invocation, _: str) -> None:
    settings = invocation.services.settings
    access, channel = settings.access, invocation.place.channel
    ids = f"Your id is {invocation.actor.id}, and this channel's is {channel}."
    if access.admins and not is_admin(access, invocation.actor, invocation.place):
        raise AccessError(f"Only an admin can see the set-up. {ids} `config` shows the defaults here.")
    open_to_all = not (access.allow_channels or access.allow_people or access.allow_roles)
    name_admin = f"roundtable setup --yes --admin {invocation.actor.id}"
    steps = {
        f"Name an admin. If that is you, run `{name_admin}` on the server, and restart me.": not access.admins,
        "Every member can spend, within the caps. To narrow that, set access.allow_channels.": open_to_all,
        "Add a second provider's key, so that panels and tribunals hear different vendors.": len(
            invocation.services.providers
        )
        < 2,
        f"On the server, `roundtable doctor --live {channel}` tries this channel and each model.": True,
    }
    state = [
        labelled("Platforms", listed(list(invocation.services.chats))),
        labelled("Providers", listed(list(invocation.services.providers))),
        labelled(
            "Access",
            f"{count_of(len(access.admins), 'admin')}, {count_of(len(access.approvers), 'approver')}",
        ),
    ]
    sections = (
        section([*state, line(ids)]),
        section(bullets(step for step, due in steps.items() if due), "Next"),
        section(
            [line("Never type a key or a token into chat. `roundtable setup` takes them on the server.")],
            small=True,
        ),
    )
    await invocation.responder.tell(Card("Set-up", sections))
