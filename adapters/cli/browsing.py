"""`roundtable search`, `show` and `list`. At the terminal they cover every channel."""

from collections.abc import Sequence

from adapters.cli.configuration import Configuration
from adapters.cli.console import print_json
from adapters.cli.platforms import check_channel_id
from adapters.cli.wiring import open_invocation
from bot.commands import open_list
from bot.commands import search as finding
from bot.commands.invocation import Invocation
from bot.commands.lookup import Reach, debate_behind, find_decision
from bot.commands.search import Filters, query_for
from bot.decisions import reading
from bot.decisions.reading import LogReader
from bot.errors import UsageError
from bot.views.json_output import decision_report, open_list_report, search_report

JSON_PAGE = 50


async def search(
    config: Configuration, words: Sequence[str], filters: Filters, channel: str, as_json: bool
) -> None:
    async with open_invocation(config) as invocation:
        database, text = invocation.services.database, " ".join(words)
        reader = await reader_of(invocation, channel)
        if as_json:
            rows = await database.run(
                reading.search, reader, query_for(invocation.actor, text, filters, JSON_PAGE)
            )
            print_json([search_report(row) for row in rows[:JSON_PAGE]])
        else:
            await finding.show_results(
                invocation, Reach(reader), query_for(invocation.actor, text, filters), text
            )


async def reader_of(invocation: Invocation, channel: str) -> LogReader:
    """Narrow the log to `--channel`, if one was given."""
    reader = await invocation.services.database.run(reading.narrowed_to, invocation.log_reader, channel)
    if channel and not reader.scopes:
        check_channel_id(channel)
    return reader


async def show(config: Configuration, session_id: str, as_json: bool) -> None:
    async with open_invocation(config) as invocation:
        if as_json:
            decision = await find_decision(invocation, session_id)
            print_json(decision_report(decision, await debate_behind(invocation, decision)))
        else:
            await finding.show(invocation, session_id)


async def list_open(config: Configuration, whose: str, page: int, as_json: bool) -> None:
    if whose.lower() not in ("", "mine"):
        raise UsageError(open_list.HOW)
    async with open_invocation(config) as invocation:
        if as_json:
            print_json(
                open_list_report((await open_list.open_for(invocation, mine=bool(whose), page=page))[1])
            )
        else:
            await open_list.show_open(invocation, mine=bool(whose), page=page)
