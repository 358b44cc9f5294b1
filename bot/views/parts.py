"""The lines and phrases that cards share."""

from collections.abc import Iterable, Sequence

from bot.engine.evidence import Citation
from bot.ports.cards import Button, Card, Keep, Line, Section, Span, line, notice
from bot.text import clip
from bot.times import day_in
from storage.rows import ADOPTED, DecisionRow, MadeBy


def labelled(label: str, *rest: Span | str) -> Line:
    return line(Span(label if label.endswith("?") else f"{label}:", "bold"), " ", *rest)


def bullets(texts: Iterable[str]) -> list[Line]:
    return [line(text, kind="bullet") for text in texts]


def section(
    lines: Iterable[Line], title: str = "", keep: Keep = Keep.USUALLY, *, small: bool = False
) -> Section:
    return Section(tuple(each for each in lines if each.spans), title, small, keep)


def filled(*sections: Section) -> tuple[Section, ...]:
    """Return the sections that have any lines."""
    return tuple(each for each in sections if each.lines)


def see(citation: Citation | None) -> list[Span | str]:
    """Return " (see …)" for a citation, which names the source without quoting it."""
    return [" (see ", *source_of(citation), ")"] if citation else []


def source_of(citation: Citation, *, whole: bool = False) -> list[Span | str]:
    """Who or what is cited. With `whole`, for the full record, it has the id under which that lists the item."""
    if whole:
        return [Span(citation.source, url=citation.url), f", {citation.id}"]
    return [Span(clip(citation.spot, 70), url=citation.url)]


def labelled_if(label: str, text: str) -> list[Line]:
    return [labelled(label, text)] if text else []


def dotted(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def ordinal(number: int) -> str:
    return {1: "1st", 2: "2nd", 3: "3rd"}.get(number, f"{number}th")


def refusal(why: str, written: Iterable[str]) -> Card:
    """Refuse a form, and repeat what was `written` in it, because the form has closed by now."""
    return Card(
        sections=(
            *notice(why).sections,
            *filled(section((line(text.strip()) for text in written), "You wrote")),
        )
    )


def headed(heading: str, points: Sequence[str]) -> list[Line]:
    return [line(Span(f"{heading}:", "bold")), *bullets(points)] if points else []


def link_to(row: DecisionRow) -> Span:
    return Span(f"#{row.id}", url=row.url)


def what_the_team_did(row: DecisionRow) -> str:
    """Say what the team decided, in its own words if it gave any. Advice with no outcome gives ""."""
    if row.team_decision or not row.outcome:
        return row.team_decision
    if row.outcome == ADOPTED:
        return row.recommendation
    return f"The team {row.outcome} the advice" + (f": {row.latest_note}" if row.latest_note else ".")


def decision_label(row: DecisionRow) -> str:
    """What goes before the team's words. The title of a record that was turned down is not what the team decided."""
    if row.made_by == MadeBy.TABLE or row.outcome == ADOPTED:
        return "The team decided"
    return f"The team {row.outcome}" if row.outcome else "The record's title"


def what_of(row: DecisionRow) -> str:
    """What the team did or, until it has done anything, what was advised."""
    return what_the_team_did(row) or row.recommendation


def subject_of(row: DecisionRow) -> str:
    """What a decision is called: what the team did or, until it has done anything, the question."""
    return what_the_team_did(row) or row.motion


def subject_lines(row: DecisionRow, width: int, url: str = "") -> list[Line]:
    """A decision's subject in bold, and then its question if the subject is something else."""
    question = clip(row.motion, width) if what_the_team_did(row) else ""
    turned_down = (
        f"{row.outcome.title()}: " if row.made_by != MadeBy.TABLE and row.outcome not in ("", ADOPTED) else ""
    )
    return [
        line(Span(turned_down + clip(subject_of(row), width), "bold", url)),
        *labelled_if("Question", question),
    ]


def date_of(row: DecisionRow, zone: str = "") -> str:
    """A decision's day, such as 2027-03-31. It is "" for an imported record that gives none."""
    return row.written_date if row.source else str(day_in(zone, row.decided_at))


def challenge_lines(row: DecisionRow) -> list[Line]:
    point = Span("a follow-up found a point", url=row.challenge_url)
    return [labelled("⚠️ Challenged", point, " that could change the advice.")] if row.challenged else []


def dismiss_buttons(row: DecisionRow) -> list[Button]:
    return [Button("Dismiss challenge", "dismiss", row.id)] if row.challenged else []
