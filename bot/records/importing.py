"""An import: every file is read first, and then all the records are stored in one transaction."""

import asyncio
import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from typing import IO

from bot.evidence.masking import Masker
from bot.ports.chat import Actor, Place
from bot.ports.documents import UnreadableError
from bot.records.exports import read_export
from bot.records.files import LARGEST_BYTES, RecordFile, short_name
from bot.records.outline import outline_of
from bot.records.recognising import checksums_of
from bot.records.record import Record, read_record
from bot.records.report import Report
from bot.records.storing import Batch, store
from bot.services import Services
from bot.settings import MEGABYTE

FILES_AT_ONCE = 20
"""How many files are parsed in one turn of a thread. Handing over each by itself would add a fifth to the time."""


async def import_files(services: Services, files: Sequence[RecordFile], place: Place, actor: Actor) -> Report:
    """Add the records among these files to a place's decisions, or update them if they are there already."""
    files = sorted(files, key=lambda each: each.name)
    with tempfile.TemporaryFile() as file_of_bodies:
        bodies = _Bodies(file_of_bodies)
        batch = Batch(place.audience, actor, bodies.get, alone=len(files) == 1)
        sorting = _Sorting(services, batch, bodies)
        for start in range(0, len(files), FILES_AT_ONCE):
            some = [(file, await _contents(file)) for file in files[start : start + FILES_AT_ONCE]]
            await asyncio.to_thread(sorting.sort, some)
        stored = await services.database.run(store, batch)
    return replace(sorting.report, stored=stored, masked=sorting.mask.count)


async def _contents(file: RecordFile) -> bytes | UnreadableError:
    """Return a file's bytes, or why it cannot be read. A file that is skipped by its name is not read."""
    if file.why_skipped:
        return b""
    if file.size > LARGEST_BYTES:
        return UnreadableError(f"it is larger than the limit of {LARGEST_BYTES // MEGABYTE} MB")
    try:
        return await file.read()
    except UnreadableError as error:
        return error


class _Sorting:
    """Puts each file that is a record in the batch, and names every other in the report."""

    def __init__(self, services: Services, batch: Batch, bodies: "_Bodies") -> None:
        self._services, self._batch, self._bodies = services, batch, bodies
        self._seen = set[object]()
        self.report, self.mask = Report(), services.masker()

    def sort(self, files: Sequence[tuple[RecordFile, bytes | UnreadableError]]) -> None:
        for file, contents in files:
            name = self.mask(file.name)
            try:
                if isinstance(contents, UnreadableError):
                    raise contents
                record = None if file.why_skipped else _parsed(file, contents, self._services, self.mask)
            except UnreadableError as error:
                self.report.refused.append(f"{name}: {error}")
            else:
                self._add(name, file, record)

    def _add(self, name: str, file: RecordFile, record: Record | None) -> None:
        if record is None:
            self.report.skipped[file.why_skipped or "Not records"].append(name)
        elif (
            identity := record.exported_id or (short_name(name), hash(record.columns["body"]))
        ) in self._seen:
            self.report.skipped["Copies"].append(name)
        else:
            self._seen.add(identity)
            self.report.doubts += [f"{name}: {doubt}" for doubt in record.doubts]
            record.columns = {"source": name, **({"url": file.url} if file.url else {})} | record.columns
            self._batch.records[name], self._batch.checksums[name] = record, checksums_of(file, record)
            self._bodies.put(name, record.columns.pop("body"))


def _parsed(file: RecordFile, data: bytes, services: Services, mask: Masker) -> Record | None:
    document = services.reader.read_plain(data)
    text, name = mask("".join(part.text for part in document.parts)), mask(short_name(file.name))
    if not text.strip():
        raise UnreadableError("it is empty")
    outline = outline_of(text)
    if text.count("\n<<<<<<< ") > sum(each.code.count("<<<<<<< ") for each in outline.sections):
        raise UnreadableError("it has a merge conflict that was not resolved")
    record = read_export(text, outline) or read_record(name, text, outline)
    if record is None or (file.is_index and not (record.columns.get("written_status") or name[:1].isdigit())):
        return None
    # Markup may have hidden a secret or a control character until now.
    for values in (record.columns, *record.outcomes):
        values.update(
            {key: mask(each) for key, each in values.items() if isinstance(each, str) and key != "body"}
        )
    record.doubts += document.omissions
    return record


class _Bodies:
    """Keeps the records' texts in a file, so that memory does not grow with their size."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._spans = file, dict[str, tuple[int, int]]()

    def put(self, name: str, body: str) -> None:
        self._spans[name] = self._file.seek(0, os.SEEK_END), self._file.write(body.encode())

    def get(self, name: str) -> str:
        start, length = self._spans[name]
        self._file.seek(start)
        return self._file.read(length).decode()
