"""Search results and reminders."""

from collections.abc import Sequence

from bot.decision import Decision
from bot.ports.cards import Button, Card, Keep, Section, Span, line
from bot.text import clip
from bot.views.parts import bullets, dotted, filled, section
from storage.rows import DecisionRow


def state_of(row: DecisionRow) -> str:
    """What became of it. The team's outcome is named as the team's, apart from the advice."""
    status = "" if row.status == "verdict" else row.status.replace("_", " ")
    outcome = f"{row.outcome} by the team" if row.outcome else "no outcome recorded"
    return dotted(status, outcome, f"superseded by #{row.superseded_by}" if row.superseded_by else "")


def summary(row: DecisionRow) -> Section:
    facts = dotted(f"{row.decided_at:%Y-%m-%d}", row.count, state_of(row))
    name = Span(f"#{row.session_id}", url=row.url)
    return section(
        [
            line(Span(clip(row.motion, 200), "bold")),
            line(clip(row.recommendation, 250)),
            line(name, f" · {facts}"),
        ]
    )


def results_card(title: str, rows: Sequence[DecisionRow], hint: str, more: Sequence[Button]) -> Card:
    shares = (Button(f"Share #{row.session_id}", "share", row.session_id) for row in rows)
    return Card(title, (*map(summary, rows), section([line(hint)], small=True)), (*shares, *more))


def shared_card(decision: Decision, sharer: str) -> Card:
    signature = section([line(f"AI advice · shared by {sharer}")], small=True)
    return Card("⚖️ Decided here before", (summary(decision.row), signature))


def reminder_card(decision: Decision) -> Card:
    sections = filled(
        summary(decision.row),
        section(bullets(decision.verdict.would_change), "What would change the verdict", Keep.ALWAYS),
    )
    return Card(f"⏰ Time to revisit #{decision.id}", sections, (Button("Reconvene", "again", decision.id),))
