"""What teams did about their decisions."""

from collections.abc import Sequence

from sqlalchemy import bindparam
from sqlmodel import col, select

from storage import decisions, search
from storage.rows import ChainRow, DecisionRow, MadeBy, OutcomeRow
from storage.transaction import Transaction

# These run often, so they are built once.
_HISTORY = select(OutcomeRow).filter_by(decision_id=bindparam("id")).order_by(col(OutcomeRow.number))


def history(db: Transaction, decision_id: str) -> Sequence[OutcomeRow]:
    return db.exec(_HISTORY, params={"id": decision_id}).all()


def record(db: Transaction, outcome: OutcomeRow) -> None:
    search.lock_log(db)
    if decision := decisions.get(db, outcome.decision_id):
        db.add(outcome)
        chain = db.get_one(ChainRow, decision.chain_id)
        if chain.recorder_id is None:
            chain.recorder_id = outcome.by_id
        _update_decision(db, decision)


def anonymise(db: Transaction, person_id: str) -> Sequence[DecisionRow]:
    """Remove a person, and their notes, from the outcomes that they recorded or own.

    Return the decisions that changed.
    """
    search.lock_log(db)
    theirs = (col(OutcomeRow.by_id) == person_id) | (col(OutcomeRow.owner_id) == person_id)
    outcomes = db.exec(select(OutcomeRow).where(theirs)).all()
    for outcome in outcomes:
        if outcome.by_id == person_id:
            outcome.by_id = outcome.by_name = outcome.note = outcome.instead = outcome.zone = ""
        if outcome.owner_id == person_id:
            outcome.owner_id = outcome.owner_name = ""
    changed = decisions.get_many(db, list({outcome.decision_id for outcome in outcomes}))
    for decision in changed:
        _update_decision(db, decision)
    return changed


def _update_decision(db: Transaction, decision: DecisionRow) -> None:
    """Copy the newest outcome onto its decision, and index the words of all its outcomes."""
    decisions.update_and_reindex(db, decision, **columns_from(history(db, decision.id), decision.made_by))
    decisions.update_chain(db, decision.chain_id)


def columns_from(outcomes: Sequence[OutcomeRow], made_by: str) -> dict[str, str]:
    """Return the columns of a decision that follow from its outcomes, of which there is at least one."""
    newest = outcomes[-1].model_dump(include={"outcome", "result", "owner_id", "owner_name", "due_on"})
    if made_by == MadeBy.TABLE:
        newest["team_decision"] = outcomes[-1].instead
    words = (
        text
        for each in outcomes
        for text in (each.outcome, each.result, each.owner_name, each.instead, each.note)
    )
    return newest | {"latest_note": outcomes[-1].note, "outcome_note": " ".join(filter(None, words))}
