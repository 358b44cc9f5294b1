"""What teams did about their verdicts, and which decision of a line stands as a result."""

from collections.abc import Sequence

from sqlmodel import col, select

from storage import archive, search
from storage.rows import ADOPTED, DecisionRow, OutcomeRow
from storage.transaction import Transaction


def history(db: Transaction, session_id: str) -> Sequence[OutcomeRow]:
    query = select(OutcomeRow).where(OutcomeRow.session_id == session_id)
    return db.exec(query.order_by(col(OutcomeRow.number))).all()


def record(db: Transaction, outcome: OutcomeRow) -> None:
    search.lock_archive(db)
    if decision := archive.get(db, outcome.session_id):
        db.add(outcome)
        _restate(db, decision)
        _settle(archive.line(db, decision.session_id))


def extend_line(db: Transaction, earlier_id: str, session_id: str) -> str:
    """Put a decision, which is about to be added, at the end of another's line. Returns the one that it follows."""
    search.lock_archive(db)
    if not (line := archive.line(db, earlier_id)):
        return earlier_id
    line[-1].reconvened_as = session_id
    _settle(line)
    return line[-1].session_id


def leave_line(db: Transaction, decision: DecisionRow) -> None:
    """Close the gap that a decision leaves when it is erased."""
    line = archive.line(db, decision.session_id)
    for other in line:
        if other.reconvened_as == decision.session_id:
            other.reconvened_as = decision.reconvened_as
    _settle([other for other in line if other is not decision])


def anonymise(db: Transaction, person: str) -> set[str]:
    """Take a person off the outcomes that they recorded or own, with their notes. Returns those sessions."""
    search.lock_archive(db)
    theirs = (col(OutcomeRow.by_id) == person) | (col(OutcomeRow.owner_id) == person)
    outcomes = db.exec(select(OutcomeRow).where(theirs)).all()
    for outcome in outcomes:
        if outcome.by_id == person:
            outcome.by_id = outcome.by_name = outcome.note = outcome.zone = ""
        if outcome.owner_id == person:
            outcome.owner_id = outcome.owner_name = ""
    session_ids = {outcome.session_id for outcome in outcomes}
    for session_id in session_ids:
        if decision := archive.get(db, session_id):
            _restate(db, decision)
    return session_ids


def _restate(db: Transaction, decision: DecisionRow) -> None:
    """Copy the outcome that stands onto its decision, and index the words of them all."""
    outcomes = history(db, decision.session_id)
    search.remove(db, decision)
    for name in ("outcome", "result", "owner_id", "owner_name", "due_on"):
        setattr(decision, name, getattr(outcomes[-1], name))
    words = (text for each in outcomes for text in (each.outcome, each.result, each.owner_name, each.note))
    decision.outcome_note = " ".join(filter(None, words))
    db.flush()
    search.index(db, decision)


def _settle(line: Sequence[DecisionRow]) -> None:
    """Advice gives way to the next verdict. What the team adopted gives way only to the next that it adopts."""
    next_adopted = ""
    for decision in reversed(line):
        if decision.outcome == ADOPTED:
            decision.superseded_by, next_adopted = next_adopted, decision.session_id
        else:
            decision.superseded_by = decision.reconvened_as
