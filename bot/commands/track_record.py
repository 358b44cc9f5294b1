"""The track record, for `usage` and `export`."""

from bot.access import AccessError
from bot.commands.invocation import Invocation
from bot.commands.reach import Reach, reach_of
from bot.ports.cards import Section, line
from bot.services import Services
from bot.views.parts import section
from bot.views.track_record import track_record_section
from storage import track_record


async def record_in_reach(invocation: Invocation) -> Section:
    """Over all that the person can read, which for a guest is this channel."""
    try:
        reach = await reach_of(invocation)
    except AccessError:
        reach = Reach.only_here(invocation)
    where = " in your channels" if reach.names else " here" if invocation.scope else ""
    counted = await invocation.services.database.run(track_record.counts, reach.scopes)
    shown = track_record_section(counted, f"Track record{where}, since the start")
    return section([*shown.lines, line(reach.doubt if counted else "")], shown.title)


async def record_of_log(services: Services, scope: str | None, channel: str) -> Section:
    scopes = None if scope is None else [scope]
    return track_record_section(await services.database.run(track_record.counts, scopes, channel))
