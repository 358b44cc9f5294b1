"""What the team did about a verdict: the lines that say so, the forms, and the posts that follow."""

from collections.abc import Iterator
from datetime import date

from bot.decisions.decision import OUTCOMES, RESULTS, Decision
from bot.decisions.rights import in_charge_of
from bot.ports.cards import Button, Card, Field, Form, Keep, Line, Span, line
from bot.text import clip
from bot.times import LONGEST_DATE, day_in, day_in_words
from bot.views.parts import (
    dotted,
    filled,
    headed,
    labelled,
    link_to,
    section,
    subject_lines,
)
from storage.rows import ADOPTED, DecisionRow, MadeBy, OutcomeRow

CHOICE, INSTEAD, OWNER, DUE, NOTE = "outcome", "instead", "owner", "due", "note"  # The form's fields.
LONGEST_NOTE, EARLIER_SHOWN = 500, 2
RESULT_LABELS = {"worked": "It worked", "mixed": "Mixed", "failed": "It did not work"}


def outcome_words(decision: Decision, outcome: OutcomeRow) -> str:
    """Who said what and when, with their note."""
    if outcome.result:
        what = f"It {RESULTS[outcome.result]}, said {outcome.by_name or 'someone'}"
    else:
        what = "Updated" if decision.repeats(outcome) else outcome.outcome.title()
        what += f" by {outcome.by_name}" if outcome.by_name else ""
    # While the team's own decision stands, it leads the card. Afterwards it is known only from here.
    instead = (
        f" Instead: {outcome.instead}" if outcome.instead not in ("", decision.row.team_decision) else ""
    )
    return (
        f"{what} on {day_in_words(day_in(outcome.zone, outcome.recorded_at))}. {outcome.note}".strip()
        + instead
    )


def owner_words(row: DecisionRow | OutcomeRow) -> str:
    owner = f"Owner: {row.owner_name}" if row.owner_name else ""
    return dotted(owner, f"Due: {day_in_words(date.fromisoformat(row.due_on))}" if row.due_on else "")


def outcome_lines(decision: Decision) -> Iterator[Line]:
    if not (recorded := decision.recorded):
        return
    latest = decision.outcomes[-1]
    yield line(outcome_words(decision, recorded))
    yield line(owner_words(latest))
    if latest is not recorded:
        yield line(outcome_words(decision, latest))
    earlier = [each for each in decision.outcomes if each is not recorded and each is not latest]
    for each in reversed(earlier[-EARLIER_SHOWN:]):
        yield line(Span(f"Earlier: {clip(outcome_words(decision, each), 200)}", "italic"))


def chain_lines(decision: Decision) -> Iterator[Line]:
    """Say how a decision relates to the earlier and later decisions in its chain."""
    if later := decision.successor:
        if decision.row.superseded_by:
            yield line(Span("Superseded by ", "bold"), link_to(later))
        else:
            until = "is adopted" if decision.row.outcome in ("", ADOPTED) else "has an outcome"
            yield line("Reconvened as ", link_to(later), f". This decision stands until a later one {until}.")
    if (before := decision.decided_before) and not decision.row.superseded_by:
        if decision.row.outcome == ADOPTED:
            yield line("This takes the place of ", link_to(before), ".")
        elif decision.in_force_before:
            yield line(link_to(before), Span(" is adopted, and stands unless this one is.", "bold"))
        elif before.outcome != ADOPTED:
            yield line(f"The team {before.outcome} the advice of ", link_to(before), ".")
    elif decision.row.made_by == MadeBy.TEAM and not decision.row.superseded_by:
        yield from (line("This takes the place of ", link_to(each), ".") for each in decision.replaces)


def outcome_buttons(decision: Decision) -> list[Button]:
    result = (
        [Button("Did it work?", "result", decision.id, opens_form=True)] if decision.awaits_result else []
    )
    label = "Change outcome" if decision.outcomes else "Record outcome"
    return [*result, Button(label, "outcome", decision.id, opens_form=True)]


def outcome_form(decision: Decision) -> Form:
    row = decision.row
    choices = {name: name.title() for name in OUTCOMES} | (RESULT_LABELS if row.result else {})
    owner = Field(
        OWNER, "Owner", row.owner_id, "If adopted: who sees it through", required=False, kind="person"
    )
    instead = Field(
        INSTEAD,
        "If rejected, what was decided instead?",
        row.team_decision,
        "This becomes the headline, as in: We use Pulumi",
        required=False,
        max_length=LONGEST_NOTE,
    )
    hint = "If adopted: when to ask the owner, or else you, whether it worked"
    fields = (
        Field(
            CHOICE,
            "What did the team do?",
            row.result or row.outcome,
            choices=tuple(choices.items()),
        ),
        *([instead] if row.made_by == MadeBy.TABLE else []),
        *([] if decision.place.direct else [owner]),
        Field(DUE, "Due date", row.due_on, hint, required=False, max_length=LONGEST_DATE, kind="date"),
        _note("What was done, or why not"),
    )
    return Form("Record the outcome", "outcome", decision.id, fields)


def result_form(decision: Decision, chosen: str = "") -> Form:
    fields = (
        Field(CHOICE, "Did it work?", chosen, choices=tuple(RESULT_LABELS.items())),
        _note("What happened, and what you would do differently"),
    )
    return Form("How did it turn out?", "outcome", decision.id, fields, tuple(_would_change(decision)))


def announcement_card(decision: Decision, number: int) -> Card:
    """Announce one outcome, and notify the people whom it concerns."""
    position = [each.number for each in decision.outcomes].index(number)
    new, before = decision.outcomes[position], decision.outcomes[:position][-1:]
    changed = [each for each in before if each.result or not new.result]
    lines = [
        line(outcome_words(decision, new)),
        line(owner_words(new)),
        *(labelled("Before", dotted(outcome_words(decision, each), owner_words(each))) for each in changed),
        *chain_lines(decision),
    ]
    concerned = [new.owner_id, *(id for each in changed for id in (each.by_id, each.owner_id))]
    concerned += [decision.recorded.by_id] if decision.recorded and decision.repeats(new) and changed else []
    if (overturned := decision.decided_before) and new.outcome == ADOPTED and not decision.repeats(new):
        concerned += [*sorted(in_charge_of(decision.chain)), overturned.owner_id]
    what = RESULTS.get(new.result) or f"is {'updated' if decision.repeats(new) else new.outcome}"
    advice = "The advice of " if decision.row.recommendation and new.outcome != ADOPTED else ""
    return Card(
        f"📌 {advice}#{decision.id} {what}",
        filled(section(_subject(decision)), section(lines, keep=Keep.ALWAYS)),
        notify=tuple(each for each in concerned if each not in ("", new.by_id)),
    )


def restored_card(decision: Decision) -> Card:
    lines = [*_subject(decision), line("The decision that had taken its place was erased.")]
    return Card(
        f"📌 #{decision.id} stands again",
        (section(lines),),
        notify=tuple(sorted(in_charge_of(decision.chain))),
    )


def due_card(decision: Decision) -> Card:
    row, asking = decision.row, decision.awaits_result
    sections = filled(
        section(_subject(decision)),
        section(outcome_lines(decision), keep=Keep.ALWAYS),
        section(_would_change(decision), keep=Keep.ALWAYS),
    )
    buttons = [Button(label, name, decision.id, opens_form=True) for name, label in RESULT_LABELS.items()]
    buttons.append(Button("Move the date", "outcome", decision.id, opens_form=True))
    return Card(
        f"⏰ Did #{decision.id} work?",
        sections,
        tuple(buttons) if asking else (),
        notify=(row.owner_id,) if asking and row.owner_id else (),
    )


def _subject(decision: Decision) -> list[Line]:
    return subject_lines(decision.row, 400, decision.row.url)


def _would_change(decision: Decision) -> list[Line]:
    return headed("The verdict said that this would change it", decision.row.would_change)


def _note(hint: str) -> Field:
    return Field(NOTE, "Note", hint=hint, required=False, max_length=LONGEST_NOTE)
