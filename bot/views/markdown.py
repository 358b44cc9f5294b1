"""Decisions as Markdown files, in which everyone's words stay text."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from pydantic import Field

from bot.decisions.debate import Debate
from bot.decisions.decision import OUTCOMES, RESULTS, Decision
from bot.engine.formats import format_of
from bot.engine.verdict import Verdict
from bot.frozen import Frozen
from bot.ports.cards import Line, Section, Span, line
from bot.times import day_in
from bot.views.decisions import quotation_lines
from bot.views.outcomes import chain_lines, owner_words
from bot.views.parts import (
    bullets,
    challenge_lines,
    date_of,
    decision_label,
    dotted,
    labelled,
    labelled_if,
    ordinal,
    section,
    what_of,
)
from bot.views.replies import exchange_sections, speech_card
from bot.views.verdict import confidence_lines, footer, headline, verdict_card
from bot.views.votes import (
    ballot_line,
    condition_lines,
    objection_line,
    team_dissent_lines,
    vote_table,
)
from storage.rows import ADOPTED, MadeBy, OutcomeRow
from storage.sessions import ID_PATTERN

_MARKUP = re.compile(
    r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?:(?<=^\d)|(?<=^\d\d))[.)]|#$"
)
_STYLES = {"plain": "", "bold": "**", "italic": "*", "code": ""}
_STATUSES = {"": "proposed", "adopted": "accepted", "rejected": "rejected", "deferred": "deferred"}
_ID = f"^({ID_PATTERN})?$"
_FACTS_OF_AN_IMPORT = ("source", "outcome", "written_status", "written_successor")


class Facts(Frozen):
    """The front matter's entry `roundtable`. Each is the `DecisionRow`'s column of the same name."""

    id: str = Field("", pattern=_ID, max_length=20)
    made_by: MadeBy
    asker: str = ""
    url: str = Field("", pattern=r"^(https?://\S+)?$")
    format: str = ""
    status: str = Field("", pattern="^(verdict|split|escalated|no_quorum)?$")
    count: str = ""
    band: str = ""
    team_vote: str = ""
    outcome: str = Field("", pattern=f"^({'|'.join(OUTCOMES)})?$")
    source: str = ""
    written_status: str = ""
    written_successor: str = Field("", pattern=_ID)
    reconvened_as: str = Field("", pattern=_ID)
    challenged_by: str = Field("", pattern=_ID)
    challenge_url: str = Field("", pattern=r"^(https?://\S+)?$")


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))


def madr(decision: Decision, debate: Debate | None) -> str:
    """An architectural decision record in MADR's shape, which `bot.records.exports` reads back."""
    row = decision.row
    asked = line(
        f"{row.asker or 'Someone'} asked: {row.question} ",
        Span("See the thread." if row.url else "", url=row.url),
    )
    motion = labelled_if("Put to the table as", row.motion if row.motion != row.question else "")
    nothing = [line("The team has recorded no outcome." if row.made_by == MadeBy.TABLE else "")]
    outcome = [
        *labelled_if(decision_label(row), row.team_decision),
        *(bullets(map(_history_entry, decision.outcomes)) or nothing),
        *chain_lines(decision),
        *challenge_lines(row),
        *(_advice(debate.verdict) if debate else labelled_if("AI advice", row.recommendation)),
    ]
    revisit = [labelled("Revisit this if", each) for each in row.would_change]
    parts = [
        _front_matter(decision),
        f"# {escape(title_of(decision, debate))}",
        _section(section([asked, *motion] if row.question else [], "Context and Problem Statement"), 2),
        *(_drivers_and_options(debate) if debate else []),
        _section(section(outcome, "Decision Outcome"), 2),
        _paragraphs("Why It Was Advised" if row.made_by == MadeBy.TABLE else "Why", row.reasons),
        _paragraphs("Options Turned Down", row.turned_down),
        *(_answer_and_dissent(debate) if debate else [_paragraphs("Dissent", row.dissent)]),
        _section(section(revisit, "Conditions That Would Change It"), 3),
        _section(section(quotation_lines(row), "From the Thread"), 3),
        *(_more_information(debate) if debate else []),
        *(["## Original Record", _code(row.body)] if row.body else []),
    ]
    return _join(parts)


def _front_matter(decision: Decision) -> str:
    row = decision.row
    if row.superseded_by:
        status = f"superseded by {row.superseded_by}"
    elif row.made_by == MadeBy.IMPORT and not decision.outcomes:
        status = row.written_status and _quoted(row.written_status)
    else:  # The status is that of the title, which may be what the team did in place of the advice.
        status = _STATUSES[ADOPTED if row.made_by == MadeBy.TABLE and row.team_decision else row.outcome]
    entries = [f"{name}: {value}" for name, value in (("status", status), ("date", date_of(row))) if value]
    names = [
        name for name in Facts.model_fields if row.made_by == MadeBy.IMPORT or name not in _FACTS_OF_AN_IMPORT
    ]
    facts = [f"  {name}: {_quoted(value)}" for name in names if (value := getattr(row, name))]
    return "\n".join(["---", *entries, "roundtable:", *facts, "---"])


def _quoted(text: str) -> str:
    """Write a text as a YAML string that no Markdown reader takes for HTML."""
    return json.dumps(" ".join(text.split()), ensure_ascii=False).replace("<", "\\u003c")


def _paragraphs(title: str, text: str) -> str:
    return _section(section((line(each.strip()) for each in text.splitlines()), title), 3)


def _code(text: str) -> str:
    fence = "`" * max(len(run) + 1 for run in ["``", *re.findall("`+", text)])
    return f"{fence}markdown\n{text}\n{fence}"


def _advice(verdict: Verdict) -> list[Line]:
    return [
        labelled("AI advice", verdict.recommendation),
        *labelled_if(f"Against the count ({verdict.count})", verdict.ground),
        *labelled_if("Chair's note", verdict.chair_note),
    ]


def _drivers_and_options(debate: Debate) -> Iterator[str]:
    agenda = debate.plan.agenda
    options = agenda.options or (("Yes", "No") if format_of(agenda).framed or agenda.small else ())
    yield _section(section(bullets(debate.verdict.consensus), "Decision Drivers"), 2)
    yield _section(section(bullets(options), "Considered Options"), 2)


def _answer_and_dissent(debate: Debate) -> Iterator[str]:
    verdict = debate.verdict
    dissent = [*map(objection_line, (*verdict.dissent, *verdict.objections)), *team_dissent_lines(debate)]
    yield _section(section(map(line, verdict.answer), "Full Answer"), 3)
    yield _section(section(condition_lines(verdict.votes, most=None), "Conditions on the Votes"), 3)
    yield _section(section(bullets(verdict.questions), "Open Questions"), 3)
    yield _section(section(dissent, "Dissent"), 3)


def _more_information(debate: Debate) -> Iterator[str]:
    more = [
        line(headline(debate)),
        *confidence_lines(debate, whole=True),
        *vote_table(debate).lines,
        line(footer(debate)),
    ]
    yield _section(section(more, "More Information"), 2)
    yield from (_section(each, 3) for each in exchange_sections(debate))


def _history_entry(outcome: OutcomeRow) -> str:
    what = f"it {RESULTS[outcome.result]}, said" if outcome.result else f"{outcome.outcome}, by"
    entry = (
        f"{day_in(outcome.zone, outcome.recorded_at)}: {what} {outcome.by_name or 'someone'}. {outcome.note}"
    )
    instead = f"Instead: {outcome.instead}" if outcome.instead else ""
    return dotted(entry.strip(), instead, "" if outcome.result else owner_words(outcome))


def full_record(debate: Debate) -> str:
    """The verdict, every turn and the evidence."""
    verdict, card = debate.verdict, verdict_card(debate, whole=True)
    more = (
        section(map(line, verdict.answer), "Full answer"),
        section(map(objection_line, verdict.objections), "Other objections that still stand"),
        section((ballot_line(each) for each in debate.ballots if each.reason), "The team's own reasons"),
        section(bullets(map(_history_entry, debate.decision.outcomes)), "Every outcome"),
        section(_ranks(verdict), "How the seats ranked each other"),
    )
    parts = [
        f"# {escape(headline(debate))}",
        *(_section(each, 2) for each in (*card.sections, *more)),
        "## Every turn",
    ]
    for speech in verdict.record:
        parts.append(f"### {escape(speech.speaker)}: {escape(speech.round)}")
        parts += (_section(each, 4) for each in speech_card(speech, debate.id, whole=True).sections)
    parts += (_section(each, 2) for each in exchange_sections(debate))
    parts += ["## Evidence", f"Quotations: {verdict.quotes_found} found, {verdict.quotes_dropped} dropped."]
    for item in debate.plan.agenda.evidence:
        parts.append(
            _line(
                line(
                    Span(item.id, "bold", item.url),
                    f" {item.source}",
                    " (model-written)" if item.by_model else "",
                )
            )
        )
        parts.append("\n".join(f"    {text}" for text in item.text.splitlines()))
    skips = bullets(f"{skip.source}: {skip.reason}" for skip in debate.plan.reading.skipped)
    return _join([*parts, _section(section(skips, "Not read in full, or in doubt"), 2)])


def _join(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def _section(part: Section, level: int) -> str:
    heading = [f"{'#' * level} {escape(part.title)}"] if part.title else []
    text = "\n\n".join([*heading, *map(_line, part.lines)]) if part.lines else ""
    return re.sub(r"(?m)^(- .*)\n\n(?=- )", r"\1\n", text)


def _line(each: Line) -> str:
    return {"text": "", "bullet": "- ", "quote": "> "}[each.kind] + "".join(map(_span, each.spans)).strip()


def _span(span: Span) -> str:
    text, mark = escape(span.text), _STYLES[span.style]
    if words := text.strip():  # Markdown takes a mark beside a space for an asterisk.
        text = text.replace(words, f"{mark}{words}{mark}", 1)
    return f"[{text}]({quote(span.url, safe=':/?&=#%')})" if span.url else text


def title_of(decision: Decision, debate: Debate | None) -> str:
    """Return what was decided, as a title. With the question as its title, "accepted" would read as a yes to it."""
    row = decision.row
    if row.outcome not in ("", ADOPTED) and not row.team_decision:
        return f"{what_of(row)} Question: {row.motion}"
    if debate is None or row.team_decision:
        return what_of(row)
    verdict = debate.verdict
    if verdict.status != "verdict":
        return f"Undecided: {decision.row.motion}"
    advice = verdict.recommendation
    if not verdict.reasons:  # With no summing-up, the advice does not name its subject.
        advice = f"{advice} Question: {decision.row.motion}"
    return f"Provisional: {advice}" if verdict.provisional else advice


def index_page(entries: Iterable[str], track_record: Section) -> str:
    """Build the index of an exported decision log. `entries` are list items, already in Markdown."""
    return _join(["# Decisions", "\n".join(entries), _section(track_record, 2)])


def page(title: str, paragraphs: Sequence[Line]) -> str:
    return _join([f"# {escape(title)}", *map(_line, paragraphs)])


def _ranks(verdict: Verdict) -> Iterator[Line]:
    return (labelled(vote.seat, ordinal(vote.rank)) for vote in verdict.votes if vote.rank)
