"""A session as JSON. Its keys are public interface: add to them, and never rename or remove one."""

from typing import Any

from bot.backlog import Backlog
from bot.decision import Decision, Exchange
from bot.engine.verdict import Verdict
from bot.planning.plan import Plan
from bot.views.archive import state_of
from bot.views.verdict import late_words, warnings
from storage.rows import DecisionRow, OutcomeRow, SessionRow, Status

VERSION = 1

_VERDICT_KEYS = {
    *("recommendation", "decided", "count", "ground", "chair_note", "reasons", "consensus", "would_change"),
    *("confidence", "basis", "provisional", "questions", "dissent", "objections", "details"),
    *("late_messages", "quotes_found", "quotes_dropped"),
}
_PUBLIC_STATUS = {Status.DRAFT: "planned", Status.CANCELLED: "stopped", Status.EXPIRED: "stopped"}


def session_report(row: SessionRow, plan: Plan, decision: Decision | None = None) -> dict[str, Any]:
    verdict, agenda = decision.verdict if decision else None, plan.agenda
    absent, usual = (verdict.absent, "answered") if verdict else ({}, "planned")
    seats = [(each.name, each.model, "lost" if each.name in absent else usual) for each in agenda.seats]
    seats += [(name, model, "left_out") for name, model in plan.agenda.left_out.items()]
    return {
        "version": VERSION,
        "id": row.id or None,
        "format": agenda.format,
        "question": agenda.question,
        "motion": agenda.motion,
        "options": list(agenda.options),
        "status": _PUBLIC_STATUS.get(Status(row.status), row.status),
        "asker": row.asker_name,
        "asked_at": row.created_at.isoformat(),
        "seats": [{"name": name, "model": model, "status": status} for name, model, status in seats],
        "chair": agenda.chair.model,
        "judges": [judge.model for judge in agenda.judges],
        "evidence": [
            item.model_dump(include={"id", "source", "text", "url", "by_model"}) for item in agenda.evidence
        ],
        "skipped": [skip.model_dump() for skip in plan.skipped],
        "masked": plan.masked,
        "votes": [vote.model_dump(exclude={"sides"}) for vote in verdict.votes] if verdict else [],
        "verdict": _verdict(verdict) if verdict and verdict.status != "no_quorum" else None,
        "record": [speech.model_dump(mode="json", exclude={"key"}) for speech in verdict.record]
        if verdict
        else [],
        "outcomes": [
            {
                "outcome": each.outcome,
                "note": each.note,
                "by": each.by_name,
                "at": each.recorded_at.isoformat(),
            }
            | _follow_through(each)
            for each in (decision.outcomes if decision else [])
        ],
        **_follow_through(decision.row if decision else None),
        "team": _team(decision) if decision else None,
        "follow_ups": [exchange_report(each) for each in (decision.exchanges if decision else [])],
        "follows": plan.follows or None,
        "superseded_by": (decision and decision.row.superseded_by) or None,
        "reconvened_as": (decision and decision.row.reconvened_as) or None,
        "cost": {"likely": float(plan.likely), "ceiling": float(row.ceiling), "actual": float(row.spent)},
        "notices": [*plan.notices, *(_setbacks(verdict) if verdict else [])],
    }


def decision_report(decision: Decision) -> dict[str, Any]:
    return session_report(decision.session, decision.plan, decision)


def exchange_report(exchange: Exchange) -> dict[str, Any]:
    row, answered = exchange.session, exchange.answered
    return {
        "id": row.id,
        "by": row.asker_name,
        "at": row.created_at.isoformat(),
        "seat": exchange.asked.seat.name,
        "question": exchange.asked.text,
        "answer": "\n\n".join(answered.paragraphs),
        "cost": float(row.spent),
    } | answered.model_dump(mode="json", exclude={"paragraphs"})


def search_report(row: DecisionRow) -> dict[str, Any]:
    shown = {"format", "status", "asker", "motion", "recommendation", "count", "outcome", "url"}
    return (
        {"id": row.session_id, "date": f"{row.decided_at:%Y-%m-%d}", "state": state_of(row)}
        | {name: getattr(row, name) for name in sorted(shown)}
        | {
            "owner": row.owner_name,
            "due": row.due_on,
            "result": row.result,
            "confidence": row.band,
            "team_vote": row.team_vote,
        }
    )


def backlog_report(backlog: Backlog) -> dict[str, Any]:
    asking = [{"id": each.session.id, "motion": each.motion, "url": each.url} for each in backlog.asking]
    return {
        "total": backlog.total,
        "decisions": list(map(search_report, backlog.decisions)),
        "asking": asking,
    }


def _follow_through(row: DecisionRow | OutcomeRow | None) -> dict[str, str | None]:
    columns = {"owner": "owner_name", "due": "due_on", "result": "result"}
    return {key: getattr(row, column) or None if row else None for key, column in columns.items()}


def _setbacks(verdict: Verdict) -> list[str]:
    ending = [verdict.recommendation] if verdict.status == "no_quorum" else []
    late = [late_words(verdict.late_messages)] if verdict.late_messages else []
    return [*ending, *warnings(verdict), *late]


def _verdict(verdict: Verdict) -> dict[str, Any]:
    return verdict.model_dump(mode="json", include=_VERDICT_KEYS) | {"answer": "\n\n".join(verdict.answer)}


def _team(decision: Decision) -> dict[str, Any] | None:
    ballots = [
        {"name": each.author_name or None, "vote": each.side or None, "reason": each.reason}
        for each in decision.ballots
        if each.side or each.reason
    ]
    team = decision.verdict.team
    return team.model_dump() | {"ballots": ballots} if team else None
