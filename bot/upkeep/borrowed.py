"""Words that a table holds on loan: an earlier verdict, another table's answers, and what people said.

When their owner is erased, they leave the table's evidence, its quotations and its journal.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from bot.decision import load_decision
from bot.durable.caller import CALLS
from bot.evidence.answers import TEAMMATE
from bot.planning.plan import Plan
from storage import archive, erasure, erasure_jobs, follow_ups, polls, sessions, steps
from storage.database import Database
from storage.rows import (
    ADOPTED,
    DecisionRow,
    ErasureRow,
    Occasion,
    PlanRow,
    ReminderRow,
    SessionRow,
    Status,
    Task,
    now,
)
from storage.transaction import Transaction

BATCH = 50
SUCCESSOR = "successor"
"""The subject of redrawing a verdict whose successor is erased, and which may get its pin back."""


@dataclass
class Found:
    session_ids: list[str] = field(default_factory=list)
    unsearchable: int = 0
    """Tables that read messages without keeping their authors' ids."""


def asked_for(session_id: str) -> str:
    """How the source of an answer ends once it is copied into another table. Erasure knows the copy by it."""
    return f", for #{session_id}"


async def search_for(database: Database, person: str) -> Found:
    """The tables that hold a person's id."""
    found, after = Found(), ""
    while batch := await database.run_gently(erasure.mentioning, person, after, BATCH):
        found.session_ids += [each.session_id for each in batch if each.mentions]
        found.unsearchable += sum(each.lacks_ids for each in batch)
        after = batch[-1].session_id
    return found


def call_in(db: Transaction, job: str, session_id: str) -> None:
    """Give a job the tasks that take a table, which is about to be erased, out of all others."""
    if follow_ups.get(db, session_id):
        asked = db.get_one(SessionRow, session_id)
        for later in erasure.later_in_thread(db, asked, asked.thread):
            erasure_jobs.add(db, job, Task.DROP_ANSWERS_TO, later, session_id)
    decision = load_decision(db, session_id, with_earlier=False)
    if decision is None:
        return
    _tell_its_line(db, job, decision.row)
    for later in erasure.showing_as_precedent(db, decision.session):
        erasure_jobs.add(db, job, Task.DROP_PRECEDENT, later, session_id)
    if decision.verdict.team or decision.verdict.provisional or polls.exist(db, session_id):
        for later in erasure.later_in_thread(db, decision.session, decision.place.thread):
            erasure_jobs.add(db, job, Task.DROP_ANSWERS_TO, later, session_id)


def _tell_its_line(db: Transaction, job: str, erased: DecisionRow) -> None:
    for other in archive.line(db, erased.session_id):
        if other is erased:
            continue
        gave_way = other.superseded_by == erased.session_id
        erasure_jobs.add(db, job, Task.REDRAW_VERDICT, other.session_id, SUCCESSOR if gave_way else "")
        if other.outcome:
            erasure_jobs.add(db, job, Task.REDRAW_REMINDERS, other.session_id)
        if gave_way and other.outcome == erased.outcome == ADOPTED and not erased.superseded_by:
            news = ReminderRow(
                session_id=other.session_id, occasion=Occasion.RESTORED, key=now().isoformat(), due_at=now()
            )
            db.add(news)


def withdraw(db: Transaction, task: ErasureRow) -> None:
    """A table in session goes on without the words. Its task stays until the end, for what it has posted."""
    sessions.change(db, task.session_id, epoch=SessionRow.epoch)  # This locks its row against a run's writes.
    row, stored = db.get_one(SessionRow, task.session_id), db.get(PlanRow, task.session_id)
    changed = stored is not None and _strip(db, stored, task)
    held_any = steps.step(db, row.id, _marker(task)) is not None
    under_way = not row.closed and row.status != Status.PLANNED
    if changed and under_way:  # Its run holds the words in memory, so another has to take over.
        sessions.change(db, row.id, epoch=SessionRow.epoch + 1, stalls=0)
    if row.status == Status.DRAFT or (under_way and held_any):
        return
    if held_any:
        steps.discard(db, row.id, _marker(task))
        if row.closed:
            steps.discard(db, row.id, CALLS)
        erasure_jobs.add(db, task.job, Task.REDRAW, row.id)
        erasure_jobs.add(db, task.job, Task.PURGE)
    erasure_jobs.done(db, task)


def _marker(task: ErasureRow) -> str:
    """The name of the step which notes that this job took words from a session."""
    return f"withdrawn/{task.job}"


def _strip(db: Transaction, stored: PlanRow, task: ErasureRow) -> bool:
    """Returns whether the table held anything."""
    plan, decision = Plan.model_validate(stored.body), archive.get(db, stored.session_id)
    # A file has no author of its own, but it has the address of the message that holds it.
    messages = {item.url for item in plan.agenda.evidence if item.author == task.subject and item.url}

    def goes(reference: Mapping[str, Any]) -> bool:
        """It is an item or a citation of one."""
        source, theirs = str(reference["source"]), reference.get("author") == task.subject
        match task.task:
            case Task.DROP_PRECEDENT:
                return plan.precedent == task.subject and reference["id"] == plan.precedent_item
            case Task.DROP_ANSWERS_TO:
                return source.endswith(asked_for(task.subject))
            case Task.DROP_ANSWERS_BY:
                return theirs and source.startswith(TEAMMATE)
        return theirs or reference.get("url") in messages

    evidence = tuple(item for item in plan.agenda.evidence if not goes(vars(item)))
    ids = {item.id for item in plan.agenda.evidence} - {item.id for item in evidence}
    rest = plan.with_agenda(evidence=evidence).but(
        given=tuple(each for each in plan.given if each not in ids)
    )
    if task.task == Task.DROP_PRECEDENT and plan.precedent == task.subject:
        rest, stored.cites = rest.but(precedent="", precedent_item=""), ""
    if task.task == Task.DROP_WORDS_BY:
        rest = rest.but(scans=tuple(scan for scan in plan.scans if scan.url not in messages))
    if task.task == Task.DROP_WORDS_BY and task.subject in plan.speakers:
        speakers = tuple(each for each in plan.speakers if each != task.subject)
        rest = rest.but(speakers=speakers, messages=plan.messages if speakers else 0)
        polls.mark_stale(db, stored.session_id)  # The questions' post names the speakers.
    _strip_follow_ups(db, task, goes)
    verdict = _uncited(decision.verdict, goes) if decision else {}
    if rest == plan and (decision is None or verdict == decision.verdict):
        return False
    stored.body = rest.stored()
    if decision:
        decision.verdict = verdict
    steps.note(db, stored.session_id, _marker(task))
    return True


def _strip_follow_ups(db: Transaction, task: ErasureRow, goes: Callable[[Mapping[str, Any]], bool]) -> None:
    for each, _ in follow_ups.of_table(db, task.session_id):
        if (answered := _uncited(each.answered, goes)) != each.answered:
            each.answered = answered
            erasure_jobs.add(db, task.job, Task.REDRAW, each.session_id)
            erasure_jobs.add(db, task.job, Task.PURGE)


def _uncited(stored: Any, goes: Callable[[Mapping[str, Any]], bool]) -> Any:
    """A stored verdict without some citations, in whichever of its parts they are."""
    if isinstance(stored, list):
        return [_uncited(each, goes) for each in stored]
    if not isinstance(stored, dict):
        return stored
    return {
        key: None if key == "citation" and isinstance(value, dict) and goes(value) else _uncited(value, goes)
        for key, value in stored.items()
    }
