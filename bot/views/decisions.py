"""Decisions as the log shows them: in search results, lists and reminders, and in full if no table sat."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from bot.decisions.decision import RESULTS, Decision
from bot.decisions.logged import Wording
from bot.decisions.reading import OpenList
from bot.decisions.rights import in_charge_of
from bot.planning.plan import place_of
from bot.ports.cards import Button, Card, File, Keep, Line, Section, Span, line
from bot.ports.chat import Traits
from bot.text import clip
from bot.views.outcomes import chain_lines, outcome_buttons, outcome_lines, owner_words
from bot.views.parts import (
    bullets,
    challenge_lines,
    date_of,
    decision_label,
    dismiss_buttons,
    dotted,
    filled,
    headed,
    labelled_if,
    link_to,
    section,
    subject_lines,
    what_the_team_did,
)
from storage.rows import ADOPTED, DecisionRow, MadeBy, Status

SHARE_POST = "share"
LONGEST_SHOWN = 1500
"""The most characters of a record's text that a card shows. A longer one comes as a file."""


def state_of(row: DecisionRow) -> str:
    """Describe what became of a decision, so that advice is not taken for the team's choice, nor the reverse."""
    status = "" if row.status == "verdict" else row.status.replace("_", " ")
    superseded = f"superseded by #{row.superseded_by}" if row.superseded_by else ""
    return dotted(
        status, _standing(row), RESULTS.get(row.result, ""), "challenged" * row.challenged, superseded
    )


def _standing(row: DecisionRow) -> str:
    if row.made_by == MadeBy.TABLE:
        if row.team_decision:
            return "decided by the team, against the advice"
        return f"{row.outcome} by the team" if row.outcome else "no outcome recorded"
    if row.made_by == MadeBy.IMPORT and not row.outcome_note:  # Nobody has recorded an outcome here.
        return dotted("the team's own record", clip(row.written_status, 80) or "no status given")
    return "the team's own decision" + ("" if row.outcome in ("", ADOPTED) else f", since {row.outcome}")


def summary(row: DecisionRow, zone: str = "", *more: str) -> Section:
    """Summarise a decision: what the team did, then the advice, and then a line of facts, ending in `more`."""
    advised = row.status != Status.NO_QUORUM and row.recommendation != what_the_team_did(row)
    advice = row.recommendation if advised else ""
    return section(
        [
            *subject_lines(row, 200),
            *challenge_lines(row),
            *labelled_if("AI advice" if advice else "Why", clip(advice or _own_reasons(row), 200)),
            facts_line(row, zone, *more),
        ]
    )


def facts_line(row: DecisionRow, zone: str, *more: str) -> Line:
    return line(link_to(row), " · ", dotted(date_of(row, zone) or "undated", row.count, state_of(row), *more))


def _own_reasons(row: DecisionRow) -> str:
    return "" if row.made_by == MadeBy.TABLE else row.reasons


def results_card(
    title: str, rows: Sequence[DecisionRow], zone: str, hint: str, names: Mapping[str, str]
) -> Card:
    """Show search results.

    If several places were searched, `names` maps their scopes to their names, and there are no Share buttons.
    """
    found = (summary(row, zone, owner_words(row), names.get(row.scope, "")) for row in rows)
    shares = [] if names else [Button(f"Share #{row.id}", "share", row.id) for row in rows]
    return Card(title, (*found, section([line(hint)], keep=Keep.ALWAYS, small=True)), tuple(shares))


def made_by(row: DecisionRow) -> str:
    if row.made_by != MadeBy.TABLE:
        return "The team's own decision"
    return "The team's decision, after AI advice" if row.outcome else "AI advice"


def decision_card(decision: Decision, *, whole: bool = False) -> Card:
    """A decision that has no debate. Without `whole`, a long record's text is cut short, and comes as the `file`."""
    row = decision.row
    source = f"imported from {clip(row.source, 100)}" if row.source else f"logged by {row.asker}"
    signature = dotted(made_by(row), f"#{row.id}", source, date_of(row) or "undated")
    advice = [
        *labelled_if("Question", row.motion),
        *labelled_if("AI advice", row.recommendation),
        *challenge_lines(row),
    ]
    is_decided = row.outcome == ADOPTED
    # Whoever logs a decision adopts it, which the signature says already.
    only_logged = row.made_by == MadeBy.TEAM and len(decision.outcomes) == 1
    sections = filled(
        section(
            [
                *chain_lines(decision),
                *labelled_if("Decided" if is_decided else decision_label(row), what_the_team_did(row)),
            ],
            keep=Keep.ALWAYS,
        ),
        section([*labelled_if("Status", row.written_status), *advice], keep=Keep.ALWAYS),
        section([] if only_logged else outcome_lines(decision), "What the team did", Keep.ALWAYS),
        *(
            [_start_of(row.body, len(row.body) if whole else LONGEST_SHOWN)]
            if row.body
            else wording_sections(Wording.of(row))
        ),
        section(headed("What would change it", row.would_change)),
        section([line(Span(signature, url=row.url))], keep=Keep.ALWAYS, small=True),
    )
    file = File(f"{row.id}-record.md", row.body.encode()) if len(row.body) > LONGEST_SHOWN else None
    return Card("📌 Decision", sections, _buttons(decision), file=file)


def logged_card(decision: Decision) -> Card:
    """Post a decision that was just logged, and notify the people in charge of any that it supersedes."""
    concerned = in_charge_of(decision.chain).union(each.owner_id for each in decision.replaces)
    return replace(decision_card(decision), notify=tuple(sorted(concerned - {"", decision.row.asker_id})))


def _start_of(text: str, longest: int) -> Section:
    start = text[:longest] + "…" * (len(text) > longest)
    return section(line(each.strip()) for each in start.splitlines())


def wording_sections(wording: Wording) -> list[Section]:
    """The reasons that were logged, and the words from which they were drafted."""
    parts = {"Why": wording.reasons, "Turned down": wording.turned_down, "Who objected": wording.dissent}
    quotations = (
        line(
            f"“{each.words}” " if each.words else "See the message by ",
            Span(each.spot, url=each.url),
            kind="quote",
        )
        for each in wording.quotations
    )
    return [
        section(each for label, text in parts.items() for each in _paragraph_or_list(label, text)),
        section(quotations, "From the thread", Keep.IF_ROOM),
    ]


def _paragraph_or_list(label: str, text: str) -> list[Line]:
    points = [each.strip() for each in text.splitlines() if each.strip()]
    return headed(label, points) if len(points) > 1 else labelled_if(label, text.strip())


def quotation_lines(row: DecisionRow) -> Sequence[Line]:
    return wording_sections(Wording.of(row))[-1].lines


def _buttons(decision: Decision) -> tuple[Button, ...]:
    row = decision.row
    correct = [Button("Correct", "correct", row.id, opens_form=True)] if row.made_by == MadeBy.TEAM else []
    again = [] if row.superseded_by else [Button("Put it to a table", "again", row.id)]
    return (*outcome_buttons(decision), *correct, *again, *dismiss_buttons(row))


def shared_card(decision: Decision, sharer: str) -> Card:
    signature = section([line(f"{made_by(decision.row)} · shared by {sharer}")], small=True)
    return Card("⚖️ Decided here before", (summary(decision.row), signature))


def revisit_card(decision: Decision, person_id: str) -> Card:
    sections = filled(
        summary(decision.row),
        section(bullets(decision.row.would_change), "What would change the verdict", Keep.ALWAYS),
    )
    return Card(
        f"⏰ Time to revisit #{decision.id}",
        sections,
        (Button("Reconvene", "again", decision.id),),
        notify=(person_id,) if person_id else (),
    )


def open_list_card(title: str, open_list: OpenList, today: date, hint: str, names: Mapping[str, str]) -> Card:
    """Show the open decisions. If they come from several places, `names` maps the scopes to their names."""
    more = f"{open_list.more:,} more." if open_list.more else ""
    closing = section([line(f"{more} {hint}".strip())], keep=Keep.ALWAYS, small=True)
    return Card(f"{title}: {open_list.total or 'none'}", filled(*_entries(open_list, today, names), closing))


def digest_card(open_list: OpenList, today: date) -> Card:
    hint = (
        "This comes each week while something is open. `list` shows it at any time, and `digest off` ends it."
    )
    return open_list_card("🗓️ Open decisions", open_list, today, hint, {})


def how_to_start(traits: Traits) -> Section:
    prefix = traits.command_prefix
    lines = [
        line("In a channel that I am in, type ", Span(f"{traits.ask_command} <question>", "code"), "."),
        line(traits.hint),
        line(Span(f"{prefix}search --everywhere <words>", "code"), " finds past decisions."),
        line(Span(f"{prefix}help", "code"), " tells more."),
    ]
    return section(lines, "How to start", Keep.ALWAYS)


def _entries(open_list: OpenList, today: date, names: Mapping[str, str]) -> Iterator[Section]:
    for row in open_list.decisions:
        facts = dotted(_awaited(row, today), owner_words(row), names.get(row.scope, ""))
        yield section([*subject_lines(row, 120), line(link_to(row), f" · {facts}")])
    for each in open_list.asking:
        link, where = Span(f"#{each.session.id}", url=each.url), names.get(place_of(each.session).scope, "")
        facts = dotted("Awaits the team's answers", where)
        yield section([line(Span(clip(each.motion, 120), "bold")), line(link, f" · {facts}")])


def _awaited(row: DecisionRow, today: date) -> str:
    if row.due_on and date.fromisoformat(row.due_on) < today:
        return "⚠️ Overdue"
    if row.challenged:
        return "⚠️ Challenged"
    if row.outcome:
        return "Awaits its owner"
    return "Awaits an answer" if row.band == "provisional" else "Awaits an outcome"
