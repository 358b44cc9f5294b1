"""Completions for half-typed parameters."""

from bot.access import catalog_for
from bot.engine.rosters import lenses, roster
from bot.planning.flags import FLAGS
from bot.ports.chat import Place
from bot.services import Services
from bot.text import clip, printable
from storage import search
from storage.search import Query

MOST = 25


async def suggestions(services: Services, place: Place, parameter: str, typed: str) -> list[tuple[str, str]]:
    if parameter == "id":
        rows = await services.database.run(search.find, Query(printable(typed), place.scope, limit=10))
        return [(clip(f"{row.session_id} · {row.motion}", 100), row.session_id) for row in rows]
    catalog = catalog_for(services.catalog, place)
    choices = {
        "who": [role.name for role in (*roster("debate"), *lenses())],
        "table": list(services.settings.tables),
        "models": [alias for alias, key in services.settings.aliases.items() if catalog.has(key)],
    }.get(parameter, FLAGS[parameter].choices if parameter in FLAGS else ())
    # In a list, the last entry is the one being typed.
    before, comma, last = typed.rpartition(",")
    values = (
        f"{before}{comma}{choice}"
        for choice in dict.fromkeys(choices)
        if last.strip().lower() in choice.lower()
    )
    return [(value, value) for value in values][:MOST]
