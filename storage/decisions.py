"""The decision log.

The decisions on one question make a chain, in which a later one can supersede an earlier one.
"""

from collections.abc import Collection, Sequence

from sqlalchemy import bindparam, text, update
from sqlmodel import col, select

from storage import search, sessions
from storage.rows import ADOPTED, ChainRow, DecisionRow, MadeBy, Status
from storage.transaction import Transaction

# This jumps from one scope to the next in the index, whereas DISTINCT would read the whole index.
_SCOPES = text(
    "WITH RECURSIVE found (scope) AS (SELECT min(scope) FROM decisions UNION ALL"
    " SELECT (SELECT min(scope) FROM decisions WHERE scope > found.scope) FROM found WHERE scope IS NOT NULL)"
    " SELECT scope FROM found WHERE scope IS NOT NULL"
)

# These run often, so they are built once.
_GET = select(DecisionRow).where(col(DecisionRow.id) == bindparam("id"))
_IN_CHAIN = select(DecisionRow).filter_by(chain_id=bindparam("chain")).order_by(col(DecisionRow.number))
_ASKED_IN = (
    select(DecisionRow.scope)
    .where(col(DecisionRow.asker_id) == bindparam("person"), col(DecisionRow.scope).in_(bindparam("scopes")))
    .distinct()
)
_STILL_STANDING = (
    select(DecisionRow.number)
    .where(
        col(DecisionRow.scope).in_(bindparam("scopes")),
        col(DecisionRow.superseded_by) == "",
        (col(DecisionRow.outcome) != "") | (col(DecisionRow.team_decision) != ""),
    )
    .limit(1)
)


def add(db: Transaction, *added: DecisionRow) -> None:
    """Store and index decisions. One with no `id` is given one, and one with no `chain_id` starts a chain."""
    for decision in added:
        decision.id = decision.id or sessions.new_id(db)
        if not decision.chain_id:
            decision.chain_id = decision.id
            db.add(ChainRow(id=decision.id, asker_id=decision.asker_id))
    search.lock_log(db)
    db.add_all(added)
    db.flush()
    search.index(db, *added)
    for chain_id in {each.chain_id for each in added if each.chain_id != each.id or each.written_successor}:
        update_chain(db, chain_id)


def update_and_reindex(db: Transaction, decision: DecisionRow, /, **values: object) -> None:
    """Set columns of a decision, and index it again."""
    search.remove(db, decision)
    decision.sqlmodel_update(values)
    db.flush()
    search.index(db, decision)


def remove(db: Transaction, decision: DecisionRow) -> None:
    """Delete a decision.

    Its `ChainRow` stays even if the chain is now empty, as a waiting card may still add to it.
    """
    search.remove(db, decision)
    db.delete(decision)
    db.flush()
    if decision.source:
        pointing = {"scope": decision.scope, "superseded_by": decision.id, "written_successor": decision.id}
        db.exec(update(DecisionRow).filter_by(**pointing).values(superseded_by="", written_successor=""))
    update_chain(db, decision.chain_id)


def get(db: Transaction, decision_id: str) -> DecisionRow | None:
    return db.exec(_GET, params={"id": decision_id}).first()


def get_many(db: Transaction, ids: Sequence[str]) -> Sequence[DecisionRow]:
    """Return the decisions with these ids, oldest first."""
    return db.exec(
        select(DecisionRow).where(col(DecisionRow.id).in_(ids)).order_by(col(DecisionRow.number))
    ).all()


def in_chain(db: Transaction, chain_id: str) -> Sequence[DecisionRow]:
    """Return the decisions in a chain, oldest first."""
    return db.exec(_IN_CHAIN, params={"chain": chain_id}).all()


def update_chain(db: Transaction, chain_id: str) -> None:
    """Work out which of a chain's decisions are superseded, and who owns the latest adopted one.

    Advice with no outcome is superseded by the next verdict. A decision with an outcome is superseded only by
    the next decision with an outcome, and an adopted decision only by the next adopted one. A table with no
    quorum supersedes nothing. An imported record with no outcome holds its place like an adopted one, and may
    also name its own successor, in any chain.
    """
    next_id = next_decided_id = next_adopted_id = owner_id = ""
    for decision in reversed(in_chain(db, chain_id)):
        decision.reconvened_as = decision.superseded_by = next_id
        outcome = decision.outcome or ("" if decision.made_by == MadeBy.TABLE else ADOPTED)
        if outcome:
            decision.superseded_by, next_decided_id = next_decided_id, decision.id
        if outcome == ADOPTED:
            owner_id = owner_id if next_adopted_id else decision.owner_id
            decision.superseded_by, next_adopted_id = next_adopted_id, decision.id
        decision.superseded_by = decision.superseded_by or decision.written_successor
        if decision.status != Status.NO_QUORUM:
            next_id = decision.id
    db.get_one(ChainRow, chain_id).owner_id = owner_id


def append_to_chain(db: Transaction, chain_id: str, earlier_chain_id: str) -> bool:
    """Move a chain's decisions to the end of another, and return False if they did not all come after it."""
    moved, earlier = in_chain(db, chain_id), in_chain(db, earlier_chain_id)
    if (moved[0].number or 0) <= (earlier[-1].number or 0):
        return False
    for decision in moved:
        decision.chain_id = earlier_chain_id
    db.flush()
    update_chain(db, earlier_chain_id)
    return True


def update_unindexed(db: Transaction, /, decision_id: str, **values: str) -> None:
    """Set columns of a decision.

    The search index is not updated, so use this only for columns that are not searched.
    """
    db.exec(update(DecisionRow).where(col(DecisionRow.id) == decision_id).values(**values))


def ids_in(db: Transaction, scopes: Collection[str] | None) -> Sequence[str]:
    """Return the ids of the decisions in these scopes, oldest first. None means every scope."""
    query = select(DecisionRow.id).order_by(col(DecisionRow.number))
    return db.exec(query if scopes is None else query.where(col(DecisionRow.scope).in_(scopes))).all()


def newest_in_thread(db: Transaction, /, scope: str, channel: str, thread: str, **columns: str) -> str:
    """Return the id of a thread's newest decision with these column values, or "" if there is none."""
    query = select(DecisionRow.id).filter_by(channel=channel, thread=thread, scope=scope, **columns)
    return db.exec(query.order_by(col(DecisionRow.number).desc()).limit(1)).first() or ""


def any_decided_in(db: Transaction, scopes: Collection[str]) -> bool:
    """Whether the team has decided anything that still stands in these scopes. Advice alone does not count."""
    return db.exec(_STILL_STANDING, params={"scopes": list(scopes)}).first() is not None


def scopes(db: Transaction) -> Sequence[str]:
    """Every scope that has a decision."""
    return db.connection().scalars(_SCOPES).all()


def scopes_in_channel(db: Transaction, channel: str) -> Sequence[str]:
    """Return the scopes that have decisions, among a channel's own and those of its private threads."""
    return db.exec(select(DecisionRow.scope).where(DecisionRow.channel == channel).distinct()).all()


def own_scopes_of(db: Transaction, channels: Collection[str]) -> Sequence[str]:
    """Return these channels' own scopes, where they have decisions. Private threads and direct messages have none."""
    shared = col(DecisionRow.channel).in_(channels), ~col(DecisionRow.private)
    return db.exec(select(DecisionRow.scope).where(*shared).distinct()).all()


def scopes_asked_in(db: Transaction, person_id: str, among: Collection[str]) -> Sequence[str]:
    """Return the scopes in `among` where this person has asked for a decision."""
    return db.exec(_ASKED_IN, params={"person": person_id, "scopes": list(among)}).all() if among else []


def challenge(db: Transaction, decision_id: str, follow_up_id: str) -> None:
    update_unindexed(db, decision_id, challenged_by=follow_up_id, challenge_url="")


def dismiss_challenge(db: Transaction, decision_id: str) -> None:
    update_unindexed(db, decision_id, challenged_by="", challenge_url="")


def link_challenge(db: Transaction, decision_id: str, follow_up_id: str, url: str) -> None:
    """Store the address of a follow-up's answer, if that follow-up is the decision's challenge."""
    its = col(DecisionRow.id) == decision_id, col(DecisionRow.challenged_by) == follow_up_id
    db.exec(update(DecisionRow).where(*its).values(challenge_url=url))
