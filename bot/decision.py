"""A finished session, whole: its plan, its verdict and what the team did."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.engine.follow_up import Answered, Asked, FollowUp, PlainFollowUp, follow_up_call
from bot.engine.host import Call
from bot.engine.tally import result_words
from bot.engine.verdict import Verdict
from bot.planning.plan import Plan, load_plan, place_of
from bot.ports.chat import Place
from storage import archive, follow_ups, polls, steps
from storage.rows import AnswerRow, DecisionRow, FollowUpRow, OutcomeRow, SessionRow, Timing
from storage.transaction import Transaction

OUTCOMES = ("adopted", "rejected", "deferred")


@dataclass(frozen=True)
class Exchange:
    """A follow-up that was answered."""

    session: SessionRow
    asked: Asked
    answered: Answered


@dataclass(frozen=True)
class Decision:
    """`place` is the thread that the table sat in. `earlier` is the decision that it reconvened."""

    session: SessionRow
    row: DecisionRow
    plan: Plan
    verdict: Verdict
    place: Place
    outcomes: Sequence[OutcomeRow]
    earlier: "Decision | None"
    later: DecisionRow | None
    ballots: Sequence[AnswerRow]
    """What people answered, if they were asked first."""
    answers_since: int | None
    """How many people have answered its questions since. None if it takes no answers."""

    exchanges: Sequence[Exchange]

    @property
    def evidence_expired(self) -> bool:
        return not self.plan.agenda.evidence and bool(self.plan.messages or self.plan.files)

    @property
    def id(self) -> str:
        return self.session.id


def load_decision(db: Transaction, session_id: str, *, with_earlier: bool = True) -> Decision | None:
    row = archive.get(db, session_id)
    if row is None:
        return None
    session_row, plan = load_plan(db, session_id)
    opened = steps.step(db, session_id, "thread") or {"thread": session_row.thread}
    verdict = Verdict.model_validate(row.verdict)
    poll = polls.get(db, session_id, Timing.AFTER) if verdict.provisional else None
    return Decision(
        session_row,
        row,
        plan,
        verdict,
        replace(place_of(session_row), thread=opened["thread"]),
        archive.outcomes(db, session_id),
        load_decision(db, plan.follows, with_earlier=False) if plan.follows and with_earlier else None,
        archive.get(db, row.superseded_by) if row.superseded_by else None,
        polls.answers(db, session_id, Timing.BEFORE) if verdict.team else (),
        polls.count(db, session_id, Timing.AFTER) if poll and not poll.closed else None,
        [
            _exchange(each, its_session)
            for each, its_session in follow_ups.of_table(db, session_id)
            if each.answered
        ],
    )


def decision_row(row: SessionRow, plan: Plan, verdict: Verdict) -> DecisionRow:
    return DecisionRow(
        session_id=row.id,
        scope=place_of(row).scope,
        asker=row.asker_name,
        format=plan.order.format,
        status=verdict.status,
        question=plan.agenda.question,
        motion=plan.agenda.motion,
        recommendation=" Chair's note: ".join(filter(None, [verdict.recommendation, verdict.chair_note])),
        dissent=" ".join(each.text for each in verdict.dissent),
        terms=", ".join([*plan.agenda.options, *verdict.search_terms]),
        count=", ".join(filter(None, [result_words(verdict), "provisional" if verdict.provisional else ""])),
        verdict=verdict.model_dump(mode="json"),
    )


def follow_up_to(decision: Decision, asked: Asked) -> Call[FollowUp | PlainFollowUp]:
    earlier = [(each.asked, each.answered) for each in decision.exchanges]
    return follow_up_call(
        decision.plan.agenda, decision.verdict, asked, earlier, expired=decision.evidence_expired
    )


def load_exchange(db: Transaction, session_id: str) -> Exchange | None:
    """None unless the session is a follow-up that has been answered."""
    stored = follow_ups.get(db, session_id)
    return _exchange(stored, db.get_one(SessionRow, session_id)) if stored and stored.answered else None


def _exchange(stored: FollowUpRow, session: SessionRow) -> Exchange:
    return Exchange(session, Asked.model_validate(stored.asked), Answered.model_validate(stored.answered))
