"""Telling which records were imported before, even if they have since been edited, renamed or moved.

Records are compared by checksums, so that one which was erased is recognised without its words being kept.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from bot.records.files import RecordFile, short_name
from bot.records.record import Record
from storage.rows import ImportRow

CORRECTABLE = ("team_decision", "reasons", "turned_down", "dissent", "quotations")
"""The columns of an exported decision that people can change here, after it was imported."""

_PROOFS = ("id", "path", "text")
_SIGNS = ("name and title", "name and date", "title and date", "number and title", "number and date")
_SURE_SIGN = "name, title and date or longest paragraph"


def checksums_of(file: RecordFile, record: Record) -> dict[str, str]:
    path, name = PurePosixPath(file.location, file.name), short_name(file.name)
    title, day = (
        record.columns.get("team_decision") or record.columns.get("motion"),
        record.columns["written_date"],
    )
    facts: dict[str, object] = {"id": (record.exported_id, day), "words": _words_of(record)}
    if not record.exported_id:
        facts = {
            "folder": file.location,
            "path": str(path),
            "text": record.columns["body"],
            "name and title": (name, title),
            _SURE_SIGN: (name, title, day or max(record.columns["body"].split("\n\n"), key=len)),
            **({"name and date": (name, day), "title and date": (title, day)} if day else {}),
        }
        if number := re.search(r"\d+", name):
            facts |= {
                "number and title": (number[0], title),
                **({"number and date": (number[0], day)} if day else {}),
            }
    return {kind: hashlib.sha256(repr(fact).encode()).hexdigest()[:16] for kind, fact in facts.items()}


def _words_of(export: Record) -> list[object]:
    return [export.columns.get(column) for column in CORRECTABLE]


def recognise(offered: Mapping[str, Mapping[str, str]], known: Sequence[ImportRow]) -> dict[str, ImportRow]:
    """Pair the `offered` records, whose checksums are given by name, with those that were imported before.

    Two teams' folders may both begin with "0001-record-architecture-decisions.md". So a likeness that is no
    proof counts only if most of the records are alike, which shows that it is the same folder. One record
    alone shows nothing, so it must be in the same place as before, or have the `_SURE_SIGN`.
    """
    proved = _pair(offered, known, _PROOFS)
    taken = {row.number for row in proved.values()}
    others = {name: checksums for name, checksums in offered.items() if name not in proved}
    alike = _pair(others, [row for row in known if row.number not in taken], _SIGNS)
    sizes = Counter(map(_folder, known))
    paired = Counter(map(_folder, [*proved.values(), *alike.values()]))
    same_folders = {
        folder for folder, count in paired.items() if 2 * count > min(len(offered), sizes[folder])
    }
    return proved | {
        name: row
        for name, row in alike.items()
        if _folder(row) in same_folders
        and (paired[_folder(row)] > 1 or _shares(offered[name], row, ("folder", _SURE_SIGN)))
    }


def _shares(checksums: Mapping[str, str], row: ImportRow, kinds: Sequence[str]) -> bool:
    return any(checksums[kind] == row.checksums.get(kind) for kind in kinds)


def _folder(row: ImportRow) -> str:
    return row.checksums.get("folder", "")


def _pair(
    offered: Mapping[str, Mapping[str, str]], known: Sequence[ImportRow], kinds: Sequence[str]
) -> dict[str, ImportRow]:
    """Pair records by each kind of checksum in turn. No record is paired twice."""
    pairs: dict[str, ImportRow] = {}
    for kind in kinds:
        taken, free = {row.number for row in pairs.values()}, defaultdict[str, list[ImportRow]](list)
        for row in known:
            if kind in row.checksums and row.number not in taken:
                free[row.checksums[kind]].append(row)
        for name, checksums in offered.items():
            if name not in pairs and (rows := free.get(checksums.get(kind, ""))):
                pairs[name] = rows.pop()
    return pairs
