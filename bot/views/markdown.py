"""Decisions as Markdown files, in which everyone's words stay text."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from bot.decision import Decision
from bot.ports.cards import Line, Section, Span, line
from bot.views.parts import bullets, labelled, section
from bot.views.speech import speech_card
from bot.views.verdict import dissent_lines, footer, headline, verdict_card, vote_lines

_MARKUP = re.compile(
    r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?:(?<=^\d)|(?<=^\d\d))[.)]|#$"
)
_STYLES = {"plain": "", "bold": "**", "italic": "*", "code": ""}
_STATUSES = {"": "proposed", "adopted": "accepted", "rejected": "rejected", "deferred": "deferred"}


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))


def madr(decision: Decision) -> str:
    """An architectural decision record in MADR's shape."""
    verdict, row, agenda = decision.verdict, decision.row, decision.plan.agenda
    status = f"superseded by {row.superseded_by}" if row.superseded_by else _STATUSES[row.outcome]
    asked = line(
        f"{row.asker or 'Someone'} asked: {row.question} ",
        Span("See the thread." if row.url else "", url=row.url),
    )
    history = (
        f"{o.recorded_at:%Y-%m-%d}: {o.outcome}, by {o.by_name or 'someone'}. {o.note}"
        for o in decision.outcomes
    )
    advice = [
        labelled("AI advice", verdict.recommendation),
        line(verdict.reasons),
        line(verdict.ground),
        line(verdict.chair_note),
    ]
    parts = [
        (2, section([asked], "Context and Problem Statement")),
        (2, section(bullets(verdict.consensus), "Decision Drivers")),
        (
            2,
            section(
                bullets(agenda.options or (() if verdict.grouped else ("Yes", "No"))), "Considered Options"
            ),
        ),
        (
            2,
            section(
                [*advice, *(bullets(history) or [line("The team has recorded no outcome.")])],
                "Decision Outcome",
            ),
        ),
        (3, section(dissent_lines(verdict), "Dissent")),
        (3, section(bullets(verdict.would_change), "Confirmation")),
        (
            2,
            section(
                [line(headline(verdict)), *vote_lines(verdict), line(footer(decision))], "More Information"
            ),
        ),
    ]
    front = f"---\nstatus: {status}\ndate: {row.decided_at:%Y-%m-%d}\n---"
    return _join([front, f"# {escape(agenda.motion)}", *(_section(part, level) for level, part in parts)])


def full_record(decision: Decision) -> str:
    """The verdict, every turn and the evidence."""
    verdict, card = decision.verdict, verdict_card(decision)
    parts = [f"# {escape(card.title)}", *(_section(each, 2) for each in card.sections), "## Every turn"]
    for speech in verdict.record:
        parts.append(f"### {escape(speech.speaker)}: {escape(speech.round)}")
        parts += (_section(each, 4) for each in speech_card(speech, decision.id, whole=True).sections)
    parts += ["## Evidence", f"Quotations: {verdict.quotes_found} found, {verdict.quotes_dropped} dropped."]
    for item in decision.plan.agenda.evidence:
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
    skips = bullets(f"{skip.source}: {skip.reason}" for skip in decision.plan.skipped)
    return _join([*parts, _section(section(skips, "Not read in full"), 2)])


def _join(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def _section(part: Section, level: int) -> str:
    heading = [f"{'#' * level} {escape(part.title)}"] if part.title else []
    text = "\n\n".join([*heading, *map(_line, part.lines)]) if part.lines else ""
    return re.sub(r"(?m)^(- .*)\n\n(?=- )", r"\1\n", text)


def _line(each: Line) -> str:
    return {"text": "", "bullet": "- ", "quote": "> "}[each.kind] + "".join(map(_span, each.spans)).strip()


def _span(span: Span) -> str:
    text = f"{_STYLES[span.style]}{escape(span.text)}{_STYLES[span.style]}"
    return f"[{text}]({quote(span.url, safe=':/?&=#%')})" if span.url else text
