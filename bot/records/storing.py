"""Writing a batch of records to the decision log. What people have recorded about them since is kept."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from bot.ports.chat import TERMINAL, Actor, Place
from bot.records.days import midday
from bot.records.recognising import CORRECTABLE, recognise
from bot.records.record import Record
from bot.records.report import Stored
from bot.records.succession import chains, successions
from bot.views.parts import date_of
from storage import decisions, imports, outcomes, sessions
from storage.rows import DecisionRow, ImportRow, OutcomeRow, Status
from storage.transaction import Transaction

CHARACTERS_AT_ONCE, CHARACTERS_OF_A_ROW = 4_000_000, 2000
"""How much is held in memory before it is written, and what a decision counts for besides its text."""


@dataclass
class Batch:
    """The records of one import. Each is known by its file's name."""

    place: Place
    importer: Actor
    body_of: Callable[[str], str]
    alone: bool
    """Whether one file was imported by itself, which is how an erased record is brought back."""
    records: dict[str, Record] = field(default_factory=dict)
    checksums: dict[str, dict[str, str]] = field(default_factory=dict)


def store(db: Transaction, batch: Batch) -> Stored:
    return _Storing(db, batch).run()


class _Storing:
    def __init__(self, db: Transaction, batch: Batch) -> None:
        self._db, self._batch, self._stored = db, batch, Stored()
        taken = imports.lock_and_list_ids(db)
        self._known = recognise(batch.checksums, imports.in_scope(db, batch.place.scope))
        self._earlier_ids = dict(imports.sources_in(db, batch.place.scope))
        self._successors = successions(batch.records, self._earlier_ids)
        self._ids = {name: chosen for name in batch.records if (chosen := self._choose_id(name, taken))}
        self._own_ids = set(self._ids.values())
        self._waiting: dict[str, tuple[DecisionRow, list[OutcomeRow]]] = {}
        """New decisions, which are written many at a time, for speed."""

    def run(self) -> Stored:
        characters = 0
        for chain in chains(self._batch.records):
            chain_id = ""
            for name in filter(self._ids.get, chain):
                row = self._update(name) or self._make(name, chain_id)
                chain_id, characters = (
                    row.chain_id or row.id,
                    characters + len(row.body) + CHARACTERS_OF_A_ROW,
                )
            if characters > CHARACTERS_AT_ONCE:
                self._add_waiting()
                characters = 0
        self._add_waiting()
        self._supersede_earlier_imports()
        self._stored.without_successor = list(self._without_successor())
        self._stored.namesakes = {
            name: self._earlier_ids[name] for name in self._stored.added & self._earlier_ids.keys()
        }
        return self._stored

    def _choose_id(self, name: str, taken: set[str]) -> str:
        """Return the id of a record's decision, old or new. Return "" if the record is to be left out."""
        record, before = self._batch.records[name], self._known.get(name)
        if before and before.decision_id:
            return before.decision_id
        if not self._batch.alone and (before or self._was_erased(record, taken)):
            if before:
                before.checksums = self._batch.checksums[name]
            self._stored.erased.add(name)
            return ""
        if record.exported_id in taken and self._is_still_here(record):
            self._stored.unchanged.add(name)
            return ""
        is_free = record.exported_id and record.exported_id not in taken
        taken.add(chosen := record.exported_id if is_free else sessions.random_id(taken.__contains__))
        return chosen

    def _was_erased(self, export: Record, taken: set[str]) -> bool:
        """Whether a decision was exported from this database, and has since been erased from it."""
        session = sessions.get(self._db, export.exported_id) if export.exported_id in taken else None
        return session is not None and session.status == Status.FORGOTTEN

    def _is_still_here(self, export: Record) -> bool:
        """Whether a decision was exported from this very log. The terminal's log is that of every channel."""
        row, place = decisions.get(self._db, export.exported_id), self._batch.place
        if row is None or not (row.scope == place.scope or place.platform == TERMINAL):
            return False
        return (row.made_by, date_of(row)) == (export.columns["made_by"], export.columns["written_date"])

    def _columns(self, name: str) -> dict[str, Any]:
        columns = self._batch.records[name].columns | {"body": self._batch.body_of(name)}
        successor = self._successors.get(name, "")
        ids = self._ids if successor in self._batch.records else self._earlier_ids
        dated = {"decided_at": midday(day)} if (day := columns["written_date"]) else {}
        return columns | dated | {"written_successor": ids.get(successor, "")}

    def _outcomes(self, name: str) -> list[OutcomeRow]:
        entries = self._batch.records[name].outcomes
        return [OutcomeRow(decision_id=self._ids[name], by_id="", **each) for each in entries]

    def _make(self, name: str, chain_id: str) -> DecisionRow:
        columns, history, place = self._columns(name), self._outcomes(name), self._batch.place
        if history:
            columns |= outcomes.columns_from(history, columns["made_by"])
        # It has no asker's id, so that erasing whoever imported it does not erase the team's records.
        columns.setdefault("asker", "")
        row = DecisionRow(id=self._ids[name], chain_id=chain_id, **vars(place), scope=place.scope, **columns)
        self._waiting[name] = row, history
        return row

    def _add_waiting(self) -> None:
        if not self._waiting:
            return
        db, place, rows = self._db, self._batch.place, [row for row, _ in self._waiting.values()]
        decisions.add(db, *rows)
        imports.set_recorder(db, {row.chain_id for row in rows if row.outcome}, self._batch.importer.id)
        for name, (row, history) in self._waiting.items():
            trace = self._known.get(name) or ImportRow(scope=place.scope, channel=place.channel)
            trace.decision_id, trace.checksums = row.id, self._batch.checksums[name]
            db.add_all([trace, *history])
        self._stored.added.update(self._waiting)
        self._waiting.clear()

    def _update(self, name: str) -> DecisionRow | None:
        """Bring a record's decision up to date. Return None if there is no such decision yet."""
        db, before = self._db, self._known.get(name)
        if not (before and before.decision_id and (row := decisions.get(db, before.decision_id))):
            return None
        columns, history = self._columns(name), outcomes.history(db, row.id) if row.outcome_note else []
        checksums, earlier_checksums = self._batch.checksums[name], before.checksums
        before.checksums = checksums
        if history:
            del columns["outcome"]
        if "words" in checksums and checksums["words"] == earlier_checksums.get("words"):
            columns = {column: value for column, value in columns.items() if column not in CORRECTABLE}
        # A successor from another import may be the record that says so, and then the link stays.
        same_status = columns.get("written_status", "") == row.written_status
        if same_status and not columns["written_successor"] and row.written_successor not in self._own_ids:
            del columns["written_successor"]
        if changed := {column: value for column, value in columns.items() if getattr(row, column) != value}:
            decisions.update_and_reindex(db, row, **changed)
            decisions.update_chain(db, row.chain_id)
        # Once a person has recorded an outcome here, this log's history is the one that counts.
        later = [] if any(each.by_id for each in history) else self._outcomes(name)[len(history) :]
        for outcome in later:
            outcomes.record(db, outcome)
        is_news = later or changed.keys() - {"source", "url"}
        (self._stored.updated if is_news else self._stored.unchanged).add(name)
        return row

    def _supersede_earlier_imports(self) -> None:
        for name, successor in self._successors.items():
            if name not in self._batch.records and (row := decisions.get(self._db, self._earlier_ids[name])):
                row.written_successor = self._ids.get(successor, "")
                decisions.update_chain(self._db, row.chain_id)

    def _without_successor(self) -> Iterator[str]:
        exported = {"", *(record.exported_id for record in self._batch.records.values())}
        for name in self._ids:
            record = self._batch.records[name]
            if (record.superseded_by and name not in self._successors) or record.next_id not in exported:
                yield name
