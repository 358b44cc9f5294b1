"""The pinned verdict. Its first screen on a phone is the count, the recommendation and the top dissent."""

from collections.abc import Iterator

from bot.decision import OUTCOMES, Decision
from bot.engine.verdict import Verdict, Vote
from bot.ports.cards import Button, Card, Keep, Line, Section, Span, line
from bot.spending.prices import dollars
from bot.text import clip
from bot.views.parts import bullets, count_of, dotted, filled, labelled, ordinal, section, see
from bot.views.speech import point_lines

HEADINGS = {
    "verdict": "⚖️ Verdict",
    "split": "⚖️ Split",
    "escalated": "🙋 Escalated",
    "no_quorum": "No verdict",
}


def headline(verdict: Verdict) -> str:
    band = f"{verdict.confidence} confidence" if verdict.status in ("verdict", "split") else ""
    return dotted(HEADINGS[verdict.status], verdict.count, band)


def verdict_card(decision: Decision) -> Card:
    verdict, decided = decision.verdict, decision.verdict.status != "no_quorum"
    opening = [
        *_superseded(decision),
        line(verdict.recommendation),
        *_if("Against the count", verdict.ground),
        *_if("Chair's note", verdict.chair_note),
    ]
    sections = filled(
        section(opening, keep=Keep.ALWAYS),
        section(dissent_lines(verdict) if decided else [], "Dissent worth weighing", Keep.ALWAYS),
        section(_outcome(decision), "What the team did", Keep.ALWAYS),
        section(
            [
                labelled("Motion", clip(decision.row.motion, 600)),
                *_if("Options", " / ".join(decision.plan.agenda.options)),
                *_if("Why", verdict.reasons),
            ]
        ),
        _changes(decision),
        section(bullets(verdict.consensus), "Consensus", Keep.IF_ROOM),
        section(vote_lines(verdict), "Vote table"),
        *(section(point_lines(detail.points), detail.title, Keep.IF_ROOM) for detail in verdict.details),
        section(bullets(verdict.would_change), "What would change the verdict"),
        section(line(f"⚠️ {text}") for text in warnings(verdict)),
        section([line(_legend(verdict)), line(footer(decision))], keep=Keep.ALWAYS, small=True),
    )
    outcomes = [Button(name.title(), name, decision.id, opens_form=True) for name in OUTCOMES if decided]
    buttons = (
        *outcomes,
        Button("Reconvene", "again", decision.id),
        Button("Full record", "record", decision.id),
    )
    return Card(headline(verdict), sections, buttons)


def dissent_lines(verdict: Verdict) -> Iterator[Line]:
    for each in verdict.dissent:
        yield labelled(
            f"{each.seat} ({each.label})" if each.label else each.seat, each.text, *see(each.citation)
        )
    if not verdict.dissent:
        yield line("No seat dissented.")
    if verdict.more_dissent:
        yield line(
            Span(
                f"The full record has {count_of(verdict.more_dissent, 'more standing objection')}.", "italic"
            )
        )


def vote_lines(verdict: Verdict) -> Iterator[Line]:
    for vote in verdict.votes:
        yield labelled(
            vote.seat,
            dotted(_path(vote), *_scores(vote), "left early" if vote.seat in verdict.absent else ""),
        )
        if vote.condition:
            yield line(Span(f"Condition: {vote.condition}", "italic"))


def warnings(verdict: Verdict) -> list[str]:
    """Each lost seat with its real cause. Seats that share a cause share a line."""
    causes = {
        cause: [seat for seat, its in verdict.absent.items() if its == cause]
        for cause in verdict.absent.values()
    }
    lost = (
        f"{', '.join(seats)}{': each' if len(seats) > 1 else ''} {cause}." for cause, seats in causes.items()
    )
    return [*lost, *verdict.notes]


def footer(decision: Decision) -> str:
    agenda = decision.plan.agenda
    present = [seat for seat in agenda.seats if seat.name not in decision.verdict.absent]
    models = len({seat.model for seat in agenda.seats})
    seats = f"{len(present)} of {len(agenda.seats) + len(decision.plan.left_out)} seats"
    kind = (
        "a small local model, not worth heeding"
        if agenda.small
        else "one model"
        if models == 1
        else f"{models} models"
    )
    return dotted("AI advice", f"#{decision.id}", f"{seats}, {kind}", dollars(decision.session.spent))


def _if(label: str, text: str) -> list[Line]:
    return [labelled(label, text)] if text else []


def _path(vote: Vote) -> str:
    return vote.final if vote.first == vote.final else f"{vote.first} → {vote.final}"


def _scores(vote: Vote) -> list[str]:
    return [f"{vote.confidence}/10" if vote.confidence else "", ordinal(vote.rank) if vote.rank else ""]


def _legend(verdict: Verdict) -> str:
    if not verdict.votes:
        return ""
    scores = (["confidence"] if any(v.confidence for v in verdict.votes) else []) + (
        ["rank in review"] if any(v.rank for v in verdict.votes) else []
    )
    return f"Votes: {dotted('blind → final', *scores)}." + (
        " The chair grouped the answers." if verdict.grouped else ""
    )


def _superseded(decision: Decision) -> Iterator[Line]:
    if later := decision.later:
        yield line(Span("Superseded by ", "bold"), Span(f"#{later.session_id}", url=later.url))


def _outcome(decision: Decision) -> Iterator[Line]:
    for outcome in decision.outcomes[-1:]:
        who = f" by {outcome.by_name}" if outcome.by_name else ""
        yield line(
            f"{outcome.outcome.title()}{who} on {outcome.recorded_at:%Y-%m-%d}. {outcome.note}".strip()
        )


def _changes(decision: Decision) -> Section:
    earlier = decision.earlier
    if earlier is None or decision.verdict.status == "no_quorum":
        return section([])
    seen = {item.text for item in earlier.plan.agenda.evidence}
    fresh = [item for item in decision.plan.agenda.evidence if item.text not in seen]
    before = {vote.seat: vote.final for vote in earlier.verdict.votes}
    moved = [
        f"{v.seat}, {before[v.seat]} → {v.final}"
        for v in decision.verdict.votes
        if before.get(v.seat, v.final) != v.final
    ]
    links = [
        span
        for item in fresh[:5]
        for span in (" ", Span(item.id, url=item.url), f" ({clip(item.spot or item.source, 40)})")
    ]
    lines = [
        labelled(
            "New evidence",
            count_of(len(fresh), "item") + (":" if fresh else ""),
            *links,
            "…" if len(fresh) > 5 else "",
        ),
        labelled("Moved votes", "; ".join(moved) or "none"),
        labelled(
            "It was", f"{earlier.row.recommendation} (", Span(earlier.row.count, url=earlier.row.url), ")"
        ),
    ]
    return section(lines if seen else lines[1:], f"What changed since #{earlier.id}")
