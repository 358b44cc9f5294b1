"""What an import did, and the card that says so."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.ports.cards import Card, Keep, line
from bot.text import clip, count_of
from bot.views.parts import bullets, filled, labelled, section

MOST_SKIPPED_NAMED = 5
HOW_TO_RESTORE = "To bring one back, import its file by itself."


@dataclass
class Stored:
    """The names of the records, by what became of them."""

    added: set[str] = field(default_factory=set)
    updated: set[str] = field(default_factory=set)
    unchanged: set[str] = field(default_factory=set)
    erased: set[str] = field(default_factory=set)
    without_successor: list[str] = field(default_factory=list)
    namesakes: dict[str, str] = field(default_factory=dict)
    """For a new record, the id of a different one that was imported under the same name."""


@dataclass
class Report:
    stored: Stored = field(default_factory=Stored)
    refused: list[str] = field(default_factory=list)
    """Each is a file's name and why it could not be read."""
    doubts: list[str] = field(default_factory=list)
    skipped: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The names of the files that are not records, by what they are."""
    masked: int = 0

    @property
    def records(self) -> int:
        return len(self.stored.added) + len(self.stored.updated) + len(self.stored.unchanged)


def report_card(report: Report, most_lines: int | None = None) -> Card:
    """`most_lines` limits each list of files, for a chat's message."""
    stored = report.stored
    counts = (
        f"{len(stored.added):,} new, {len(stored.updated):,} updated, {len(stored.unchanged):,} unchanged."
    )
    masked = f" Masked {count_of(report.masked, 'secret')}." if report.masked else ""
    doubts = [
        *report.doubts,
        *(f"{name}: its successor was not found" for name in stored.without_successor),
        *(
            f"{name}: #{other} has the same name, and was kept. If this replaces it, `forget {other}`"
            for name, other in stored.namesakes.items()
        ),
    ]
    erased = [*_first(sorted(stored.erased), most_lines), HOW_TO_RESTORE] if stored.erased else []
    skipped = (
        labelled(why, ", ".join(_first(names, MOST_SKIPPED_NAMED))) for why, names in report.skipped.items()
    )
    sections = filled(
        section([line(counts + masked if report.records else "")], keep=Keep.ALWAYS),
        section(bullets(_first(report.refused, most_lines)), "Not imported", Keep.ALWAYS),
        section(map(line, erased), "Left out, as they were erased"),
        section(bullets(_first(sorted(doubts), most_lines)), "Imported, but check"),
        section(skipped, "Skipped"),
    )
    title = f"Imported {count_of(report.records, 'record')}" if report.records else "No record was imported"
    return Card(title, sections)


def _first(texts: Sequence[str], most: int | None) -> list[str]:
    shown = [clip(each, 300) for each in texts[:most]]
    return [*shown, f"and {len(texts) - len(shown):,} more"] if len(shown) < len(texts) else shown
