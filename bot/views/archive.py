"""Search results and reminders."""

from collections.abc import Mapping, Sequence

from bot.decision import RESULTS, Decision
from bot.ports.cards import Button, Card, Keep, Section, Span, line
from bot.text import clip
from bot.times import day_in
from bot.views.outcomes import owner_words
from bot.views.parts import bullets, dotted, filled, link_to, section
from storage.rows import DecisionRow


def state_of(row: DecisionRow) -> str:
    """What became of it. The team's outcome is named as the team's, apart from the advice."""
    status = "" if row.status == "verdict" else row.status.replace("_", " ")
    outcome = f"{row.outcome} by the team" if row.outcome else "no outcome recorded"
    superseded = f"superseded by #{row.superseded_by}" if row.superseded_by else ""
    return dotted(status, outcome, RESULTS.get(row.result, ""), superseded)


def summary(row: DecisionRow, zone: str = "", *more: str) -> Section:
    """`more` are further facts for its last line."""
    facts = dotted(str(day_in(zone, row.decided_at)), row.count, state_of(row), *more)
    return section(
        [
            line(Span(clip(row.motion, 200), "bold")),
            line(clip(row.recommendation, 250)),
            line(link_to(row), f" · {facts}"),
        ]
    )


def results_card(
    title: str, rows: Sequence[DecisionRow], zone: str, hint: str, names: Mapping[str, str]
) -> Card:
    """`names` are those of the places, by scope, if several were searched. Then nothing can be shared."""
    found = (summary(row, zone, owner_words(row), names.get(row.scope, "")) for row in rows)
    shares = [] if names else [Button(f"Share #{row.session_id}", "share", row.session_id) for row in rows]
    return Card(title, (*found, section([line(hint)], keep=Keep.ALWAYS, small=True)), tuple(shares))


def shared_card(decision: Decision, sharer: str) -> Card:
    signature = section([line(f"AI advice · shared by {sharer}")], small=True)
    return Card("⚖️ Decided here before", (summary(decision.row), signature))


def revisit_card(decision: Decision, person_id: str) -> Card:
    sections = filled(
        summary(decision.row),
        section(bullets(decision.verdict.would_change), "What would change the verdict", Keep.ALWAYS),
    )
    return Card(
        f"⏰ Time to revisit #{decision.id}",
        sections,
        (Button("Reconvene", "again", decision.id),),
        notify=(person_id,) if person_id else (),
    )
