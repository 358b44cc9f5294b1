"""`roundtable why`, `decided`, `outcome`, `usage` and `forget`, which run the handlers that chat uses."""

import logging
import uuid
from datetime import UTC, datetime

from adapters.cli.configuration import Configuration
from adapters.cli.console import agreed, print_json
from adapters.cli.logs import start_logging
from adapters.cli.platforms import check_channel_id
from adapters.cli.wiring import open_invocation, require_database
from bot.commands import outcomes
from bot.commands import usage as spending
from bot.commands import why as asking_the_log
from bot.commands.decided import log_or_draft
from bot.commands.forget import erasable
from bot.decisions import reading
from bot.errors import UsageError
from bot.ports.actions import Command
from bot.upkeep.erasure import Erasure, describe, erase
from bot.upkeep.retention import expire_evidence
from bot.views.track_record import track_record_report


async def why(config: Configuration, question: str) -> None:
    start_logging(config.secrets, logging.ERROR)
    async with open_invocation(config, models=True) as invocation:
        await expire_evidence(invocation.services)  # `serve` usually does this, but may not be running.
        await asking_the_log.why(invocation, uuid.uuid4().hex, question)


async def decided(config: Configuration, text: str, supersedes: str) -> None:
    flag = f"--supersedes={supersedes} " if supersedes else ""
    async with open_invocation(config) as invocation:
        await log_or_draft(
            invocation, Command(invocation.actor, invocation.place, uuid.uuid4().hex, flag + text)
        )


async def outcome(
    config: Configuration,
    session_id: str,
    choice: str,
    note: str,
    owner: str | None = None,
    due: str | None = None,
    instead: str | None = None,
) -> None:
    otherwise = "The running bot will update its posts."
    async with open_invocation(config, online=True, otherwise=otherwise) as invocation:
        await outcomes.record(
            invocation, session_id, outcomes.Entry(choice.lower(), note, owner, due, instead)
        )


async def usage(config: Configuration, since: datetime | None, as_json: bool) -> None:
    start = since.replace(tzinfo=UTC) if since else spending.this_month()
    async with open_invocation(
        config, online=not as_json, otherwise="Channels are shown by id."
    ) as invocation:
        if as_json:
            report = spending.usage_report(await spending.totals(invocation, start), start)
            counted = await invocation.services.database.run(reading.count_results, invocation.log_reader)
            print_json(report | {"track_record": track_record_report(counted)})
        else:
            await spending.usage(invocation, "", start)


async def forget(
    config: Configuration, session_id: str, channel: str, person: str, yes: bool, author: str = ""
) -> bool:
    """Run `roundtable forget`.

    Return False if the user declined, or if the database's erasure was cut short.
    """
    if [bool(session_id), bool(channel), bool(person), bool(author)].count(True) != 1:
        raise UsageError("Give one of: a table's id, --channel ID, --person ID or --author ID.")
    require_database(config)
    async with open_invocation(config, online=True) as invocation:
        database = invocation.services.database
        if session_id:
            wanted = Erasure.of_table(await erasable(invocation, session_id))
        elif channel:
            wanted = await database.run(Erasure.of_channel, channel)
            if not wanted.ids:
                check_channel_id(channel)
        else:
            wanted = await database.run(Erasure.of_person, person or author, with_messages=bool(author))
        others = ", and this person's words in all others," if author else ""
        if not (yes or agreed(f"Erase {await database.run(describe, wanted)}{others} for good?")):
            return False
        report = await erase(invocation.services, wanted)
    print(report.text)
    return not report.cut_short
