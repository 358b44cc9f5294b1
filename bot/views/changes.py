"""What a reconvened table changed."""

from bot.decision import Decision
from bot.ports.cards import Section, Span
from bot.text import count_of
from bot.views.parts import labelled, labelled_if, section, source_of


def changes(decision: Decision) -> Section:
    earlier = decision.earlier
    if earlier is None or decision.verdict.status == "no_quorum":
        return section([])
    fresh = decision.plan.new_since(earlier.plan)
    before = {vote.seat: vote.final for vote in earlier.verdict.votes}
    moved = [
        f"{v.seat}, {before[v.seat]} → {v.final}"
        for v in decision.verdict.votes
        if before.get(v.seat, v.final) != v.final
    ]
    links = [span for item in fresh[:5] for span in ("; ", *source_of(item.cited()))]
    bands = [
        f"{each.confidence}{' and provisional' * each.provisional}"
        for each in (earlier.verdict, decision.verdict)
    ]
    lines = [
        labelled(
            "New evidence",
            *(
                [count_of(len(fresh), "item"), " (", *links[1:], "; …" if len(fresh) > 5 else "", ")"]
                if fresh
                else ["none"]
            ),
        ),
        *labelled_if("Confidence", " → ".join(bands) if bands[0] != bands[1] else ""),
        labelled("Moved votes", "; ".join(moved) or "none"),
        labelled(
            "It was", f"{earlier.row.recommendation} (", Span(earlier.row.count, url=earlier.row.url), ")"
        ),
    ]
    return section(lines[1:] if earlier.evidence_expired else lines, f"What changed since #{earlier.id}")
