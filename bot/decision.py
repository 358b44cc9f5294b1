"""A finished session, whole: its plan, its verdict and what the team did."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from bot.engine.follow_up import Answered, Asked, FollowUp, PlainFollowUp, follow_up_call
from bot.engine.host import Call
from bot.engine.tally import result_words
from bot.engine.verdict import Verdict
from bot.planning.plan import Plan, load_plan, place_of
from bot.ports.chat import Place
from storage import archive, follow_ups, outcomes, polls, steps
from storage.rows import (
    ADOPTED,
    REJECTED,
    AnswerRow,
    DecisionRow,
    FollowUpRow,
    OutcomeRow,
    SessionRow,
    Timing,
)
from storage.transaction import Transaction

OUTCOMES = (ADOPTED, REJECTED, "deferred")
RESULTS = {"worked": "worked", "mixed": "had mixed results", "failed": "did not work"}
"""How an adopted decision turned out, with the words that follow "it"."""


@dataclass(frozen=True)
class Exchange:
    """A follow-up that was answered."""

    session: SessionRow
    asked: Asked
    answered: Answered


@dataclass(frozen=True)
class Decision:
    """`place` is the thread that the table sat in."""

    session: SessionRow
    row: DecisionRow
    plan: Plan
    verdict: Verdict
    place: Place
    outcomes: Sequence[OutcomeRow]
    earlier: "Decision | None"
    """The one that it reconvened."""
    decided_before: "Decision | None"
    """What adopting it would overturn: the latest adopted one before it in its line, or else the first rejected."""
    askers: set[str]
    """Whoever asked the question stays its asker. Once the team has decided, reconvening makes nobody one."""
    later: DecisionRow | None
    """The one that superseded it, or else the one that reconvened it."""
    decided_later: bool
    """Whether a later one in its line has an outcome."""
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

    @property
    def recorded(self) -> OutcomeRow | None:
        """The outcome that stands, as it was first recorded."""
        return next((each for each in reversed(self.outcomes) if not self.repeats(each)), None)

    def repeats(self, outcome: OutcomeRow) -> bool:
        """Whether it is the same outcome as the one before it, with a new owner, date, note or result."""
        return any(
            later is outcome and later.outcome == each.outcome for each, later in pairwise(self.outcomes)
        )

    @property
    def keepers(self) -> set[str]:
        """The ids of those who may change its outcome, besides approvers and admins."""
        return {*self.askers, self.row.owner_id, self.recorded.by_id if self.recorded else ""} - {""}

    @property
    def in_force_before(self) -> "Decision | None":
        """An earlier decision that is adopted, and that nothing has superseded."""
        before = self.decided_before
        return before if before and before.row.outcome == ADOPTED and not before.row.superseded_by else None

    @property
    def awaits_result(self) -> bool:
        return self.row.outcome == ADOPTED and not (self.row.result or self.row.superseded_by)


def load_decision(db: Transaction, session_id: str, *, with_earlier: bool = True) -> Decision | None:
    row = archive.get(db, session_id)
    if row is None:
        return None
    session_row, plan = load_plan(db, session_id)
    opened = steps.step(db, session_id, "thread") or {"thread": session_row.thread}
    verdict = Verdict.model_validate(row.verdict)
    poll = polls.get(db, session_id, Timing.AFTER) if verdict.provisional else None
    before = archive.before(db, session_id) if plan.follows else []
    adopted, rejected = ([each for each in before if each.outcome == name] for name in (ADOPTED, REJECTED))
    decided_id = next((each.session_id for each in adopted[-1:] or rejected), "")
    wanted = {plan.follows, decided_id} - {""} if with_earlier else set()  # The two are usually the same.
    loaded = {each: load_decision(db, each, with_earlier=False) for each in wanted}
    after = {each.session_id: each for each in archive.after(db, row)}
    return Decision(
        session_row,
        row,
        plan,
        verdict,
        replace(place_of(session_row), thread=opened["thread"]),
        outcomes.history(db, session_id),
        loaded.get(plan.follows),
        loaded.get(decided_id),
        _askers([*before, row]),
        after.get(row.superseded_by or row.reconvened_as),
        any(each.outcome for each in after.values()),
        polls.answers(db, session_id, Timing.BEFORE) if verdict.team else (),
        polls.count(db, session_id, Timing.AFTER) if poll and not poll.closed else None,
        [
            _exchange(each, its_session)
            for each, its_session in follow_ups.of_table(db, session_id)
            if each.answered
        ],
    )


def _askers(line: Sequence[DecisionRow]) -> set[str]:
    """Those of a line's sittings up to the first that the team adopted or rejected."""
    askers = set()
    for each in line:
        askers.add(each.asker_id)
        if each.outcome in (ADOPTED, REJECTED):
            break
    return askers


def decision_row(row: SessionRow, plan: Plan, verdict: Verdict) -> DecisionRow:
    return DecisionRow(
        session_id=row.id,
        scope=place_of(row).scope,
        asker=row.asker_name,
        asker_id=row.asker_id,
        format=plan.order.format,
        status=verdict.status,
        question=plan.agenda.question,
        motion=plan.agenda.motion,
        recommendation=" Chair's note: ".join(filter(None, [verdict.recommendation, verdict.chair_note])),
        dissent=" ".join(each.text for each in verdict.dissent),
        terms=", ".join([*plan.agenda.options, *verdict.search_terms]),
        count=", ".join(filter(None, [result_words(verdict), "provisional" if verdict.provisional else ""])),
        verdict=verdict.model_dump(mode="json"),
        band=_band(verdict),
        team_vote=team_vote(verdict),
    )


def _band(verdict: Verdict) -> str:
    if verdict.status != "verdict":
        return "" if verdict.status == "no_quorum" else "undecided"
    return "provisional" if verdict.provisional else verdict.confidence


def team_vote(verdict: Verdict) -> str:
    """Whether most of the team voted with the verdict. It is empty if the two cannot be compared."""
    # The sides that a chair made up in grouping free answers are not those on the team's form.
    if not (verdict.team and verdict.team.votes and verdict.decided) or verdict.grouped:
        return ""
    votes = verdict.team.votes
    return "agreed" if 2 * votes.get(verdict.decided, 0) > sum(votes.values()) else "disagreed"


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
