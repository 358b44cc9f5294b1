"""`export`: one decision, or a channel's whole log."""

import asyncio
import csv
import io
import json
import re
import zipfile
from collections.abc import AsyncIterator, Callable

from bot.commands.invocation import Invocation
from bot.commands.lookup import find_decision
from bot.commands.track_record import record_of_log
from bot.decision import Decision, load_decision
from bot.errors import RoundtableError, UsageError
from bot.ports.cards import Card, File, notice
from bot.services import Services
from bot.views.archive import state_of
from bot.views.json_output import decision_report, search_report
from bot.views.markdown import escape, full_record, index_page, madr, title_of
from bot.views.outcomes import owner_words
from bot.views.parts import dotted, filled, section
from storage import archive

SHAPES: dict[str, tuple[str, Callable[[Decision], str]]] = {
    "decision": ("md", madr),
    "record": ("md", full_record),
    "json": (
        "json",
        lambda decision: json.dumps(decision_report(decision), indent=2, ensure_ascii=False) + "\n",
    ),
}
LOG_SHAPES = ("folder", "csv")
ROWS_AT_ONCE = 250  # Other work gets the database and the event loop between one batch and the next.
COLUMNS = (
    "id",
    "date",
    "asker",
    "format",
    "motion",
    "recommendation",
    "count",
    "status",
    "outcome",
    "url",
    "dissent",
    "owner",
    "due",
    "result",
    "confidence",
    "team_vote",
)


async def export(invocation: Invocation, text: str) -> None:
    target, _, shape = " ".join(text.lower().split()).partition(" ")
    if target != "all":
        file, beside = one(await find_decision(invocation, target), shape), section([])
    else:
        files = await whole_log(invocation.services, shape, scope=invocation.scope)
        file = files[0] if shape == "csv" else await asyncio.to_thread(_zipped, files)
        beside = await record_of_log(invocation.services, invocation.scope, "")
    told = notice(f"Here is {file.name}.")
    await invocation.responder.tell(Card(sections=filled(*told.sections, beside)), file)


def one(decision: Decision, shape: str) -> File:
    shape = shape or "decision"
    if shape not in SHAPES:
        raise UsageError(f"A decision is exported as one of: {', '.join(SHAPES)}.")
    extension, write = SHAPES[shape]
    return File(
        f"{decision.row.decided_at:%Y-%m-%d}-{decision.id}-{shape}.{extension}", write(decision).encode()
    )


async def whole_log(
    services: Services, shape: str, *, scope: str | None = None, channel: str = ""
) -> list[File]:
    """A CSV file, or the files of a folder: a record for each decision, and an index."""
    if shape not in ("", *LOG_SHAPES):
        raise UsageError(f"A log is exported as one of: {', '.join(LOG_SHAPES)}.")
    files = await (_spreadsheet if shape == "csv" else _folder)(services, scope, channel)
    if not files:
        raise RoundtableError("Nothing has been decided here yet.")
    return files


async def _spreadsheet(services: Services, scope: str | None, channel: str) -> list[File]:
    ids, table = await services.database.run(archive.listing, scope, channel), io.StringIO()
    writer = csv.DictWriter(table, COLUMNS, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    for start in range(0, len(ids), ROWS_AT_ONCE):
        for row in await services.database.run(archive.summaries, ids[start : start + ROWS_AT_ONCE]):
            facts = search_report(row) | {"dissent": row.dissent}
            writer.writerow({column: _as_text(facts[column]) for column in COLUMNS})
    # Excel needs the BOM to see UTF-8.
    return [File("decisions.csv", table.getvalue().encode("utf-8-sig"))] if ids else []


async def _folder(services: Services, scope: str | None, channel: str) -> list[File]:
    files, index = [], []
    async for decision in _each(services, scope, channel):
        row = decision.row
        files.append(one(decision, "decision"))
        index.append(
            f"- {row.decided_at:%Y-%m-%d} [{escape(title_of(decision))}]({files[-1].name}): "
            + escape(dotted(state_of(row), owner_words(row)))
        )
    page = index_page(index, await record_of_log(services, scope, channel))
    return [File("index.md", page.encode()), *files] if files else []


async def _each(services: Services, scope: str | None, channel: str) -> AsyncIterator[Decision]:
    for session_id in await services.database.run(archive.listing, scope, channel):
        if decision := await services.database.run(load_decision, session_id, with_earlier=False):
            yield decision


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if re.match(r"\s*[=+\-@＝＋－＠]", cell) else cell


def _zipped(files: list[File]) -> File:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as folder:
        for file in files:
            folder.writestr(f"decisions/{file.name}", file.data)
    return File("decisions.zip", data.getvalue())
