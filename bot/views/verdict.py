"""The pinned verdict. On a phone, its first screen is the question, the answer, how sure, and the top dissent."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from bot.decision import Decision
from bot.engine.tally import result_words
from bot.engine.verdict import Dissent, Verdict, Vote
from bot.ports.cards import Button, Card, Keep, Line, Section, Span, line
from bot.spending.catalog import id_of
from bot.spending.prices import dollars
from bot.text import clip, count_of, listed
from bot.views.changes import changes
from bot.views.outcomes import outcome_buttons, outcome_lines, succession_lines
from bot.views.parts import bullets, day, dotted, filled, headed, labelled, labelled_if, section, see
from bot.views.questions import answer_button
from bot.views.speech import point_lines
from bot.views.team import losing_voice, team_lines
from bot.views.votes import vote_table
from storage.rows import Timing

HEADINGS = {
    "verdict": "⚖️ Verdict",
    "split": "⚖️ Split",
    "escalated": "🙋 Escalated",
    "no_quorum": "No verdict",
}
MOST_PROVISOS = 7  # The full record has the rest.


def headline(decision: Decision) -> str:
    verdict = decision.verdict
    heading, result = HEADINGS[verdict.status], result_words(verdict)
    if decision.plan.agenda.open_ended and verdict.status != "no_quorum":
        heading, result = "⚖️ Answer", result if verdict.ground else ""
    if verdict.provisional:
        heading = f"❓ Provisional {heading.split()[-1].lower()}"
    band = f"{verdict.confidence} confidence" if verdict.status in ("verdict", "split") else ""
    return dotted(heading, result, band)


def verdict_card(decision: Decision, *, linked: bool = False) -> Card:
    """`linked` adds the way to the pinned post, for a copy that is shown elsewhere."""
    verdict, decided = decision.verdict, decision.verdict.status != "no_quorum"
    link = line(Span("Go to the verdict's post" if linked and decision.row.url else "", url=decision.row.url))
    reasoning = [
        *labelled_if("Why", verdict.reasons),
        *headed("What would change the verdict", verdict.would_change),
        *headed("Agreed by all", verdict.consensus),
    ]
    sections = filled(
        section([*succession_lines(decision), *question_lines(decision)], keep=Keep.ALWAYS),
        section(answer_lines(decision), keep=Keep.ALWAYS),
        section(sureness_lines(decision), keep=Keep.ALWAYS),
        section(dissent_lines(decision) if decided else [], "Dissent worth weighing", Keep.ALWAYS),
        section(outcome_lines(decision), "What the team did", Keep.ALWAYS),
        changes(decision),
        section(reasoning),
        vote_table(decision),
        *(section(point_lines(detail.points), detail.title, Keep.IF_ROOM) for detail in verdict.details),
        section(line(f"⚠️ {text}") for text in [*_left_out(decision), *warnings(verdict)]),
        section([line(_signature(decision)), line(footer(decision)), link], keep=Keep.ALWAYS, small=True),
    )
    return Card(headline(decision), sections, _buttons(decision))


def question_lines(decision: Decision) -> Iterator[Line]:
    yield labelled("Question", clip(decision.row.motion, 300))
    yield from labelled_if("Options", " / ".join(decision.plan.agenda.options))
    if decision.verdict.questions:
        yield line(Span("To settle it, the table needs to know:", "bold"))
        yield from bullets(decision.verdict.questions)
    if decision.answers_since:
        yield line(
            Span(f"{count_of(decision.answers_since, 'answer')} so far. Reconvene takes them in.", "italic")
        )


def answer_lines(decision: Decision) -> Iterator[Line]:
    verdict = decision.verdict
    if verdict.status == "no_quorum":
        yield line(verdict.recommendation)
        return
    yield labelled("Answer for now" if verdict.provisional else "Answer", verdict.recommendation)
    yield from labelled_if(f"Against the count ({verdict.count})", verdict.ground)
    yield from labelled_if("Chair's note", verdict.chair_note)
    yield from proviso_lines(vote for vote in verdict.votes if not _outvoted(vote, verdict))
    if verdict.answer:
        where = "is in the full record" if decision.plan.order.quiet else f"follows {_after_it(decision)}"
        yield line(Span(f"The full answer {where}.", "italic"))


def proviso_lines(votes: Iterable[Vote], most: int | None = MOST_PROVISOS) -> Iterator[Line]:
    """The votes' conditions, and what they would do instead of the options. Seats that agree share a line."""
    seats: dict[tuple[str, str], list[str]] = defaultdict(list)
    for vote in votes:
        for label, words in (("Condition", vote.condition), ("Instead", vote.instead)):
            if words:
                seats[label, words].append(vote.seat)
    for (label, words), names in list(seats.items())[:most]:
        yield labelled(
            f"{label} ({listed(names) if len(names) < 4 else count_of(len(names), 'seat')})", words
        )
    if most and len(seats) > most:
        yield line(Span(f"The full record has {len(seats) - most} more.", "italic"))


def sureness_lines(decision: Decision) -> Iterator[Line]:
    verdict, agenda = decision.verdict, decision.plan.agenda
    if verdict.status == "no_quorum":
        return
    voted = {vote.seat for vote in verdict.votes}
    one_model = len({seat.model for seat in agenda.seats if seat.name in voted}) == 1 and not agenda.small
    caution = ["One model played every seat, so these are not independent opinions."] if one_model else []
    yield labelled("How sure", " ".join([f"{verdict.confidence.title()}.", *verdict.basis, *caution]))
    yield from team_lines(decision)
    if verdict.late_messages:
        yield line(f"⚠️ {late_words(verdict.late_messages)}")


def late_words(count: int) -> str:
    them = "it" if count == 1 else "them"
    return f"{count_of(count, 'message')} arrived after I read the thread. Reconvene to take {them} in."


def dissent_lines(decision: Decision) -> Iterator[Line]:
    verdict = decision.verdict
    yield from map(objection_line, verdict.dissent)
    yield from losing_voice(decision)
    yield from proviso_lines(vote for vote in verdict.votes if _outvoted(vote, verdict))
    if not verdict.dissent:
        yield line("No seat dissented.")
    if verdict.more_dissent:
        where = (
            _after_it(decision)
            if verdict.objections and not decision.plan.order.quiet
            else "in the full record"
        )
        yield line(Span(f"{count_of(verdict.more_dissent, 'more objection')} {where}.", "italic"))


def objection_line(objection: Dissent) -> Line:
    who = f"{objection.seat} ({objection.label})" if objection.label else objection.seat
    return labelled(who, objection.text, *see(objection.citation))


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
    seats = f"{len(present)} of {len(agenda.seats) + len(decision.plan.agenda.left_out)} seats"
    kind = (
        "a small local model, not worth heeding"
        if agenda.small
        else "one model"
        if models == 1
        else f"{models} models"
    )
    return dotted("AI advice", f"#{decision.id}", f"{seats}, {kind}", dollars(decision.session.spent))


def _after_it(decision: Decision) -> str:
    return "below" if decision.place.direct else "in the thread"


def _signature(decision: Decision) -> str:
    judges = listed([id_of(judge.model) for judge in decision.plan.agenda.judges])
    asked = f"Asked by {decision.row.asker or 'someone'}"
    return dotted(asked, day(decision.row.decided_at), f"Judges: {judges}" if judges else "")


def _outvoted(vote: Vote, verdict: Verdict) -> bool:
    return bool(verdict.decided and vote.sides and vote.sides[1] != verdict.decided)


def _left_out(decision: Decision) -> list[str]:
    return [
        f"{seat} did not sit, as {model.rstrip('/')} is not available here."
        for seat, model in decision.plan.agenda.left_out.items()
    ]


def _buttons(decision: Decision) -> tuple[Button, ...]:
    record = Button("Full record", "record", decision.id)
    again = Button("Reconvene", "again", decision.id)
    if decision.verdict.status == "no_quorum":
        return again, record
    if decision.row.superseded_by:
        return *outcome_buttons(decision), record
    answer = [] if decision.answers_since is None else [answer_button(decision.id, Timing.AFTER)]
    ask = Button("Ask about this", "followup", decision.id, opens_form=True)
    return *answer, *outcome_buttons(decision), ask, again, record


def result_sections(decision: Decision) -> tuple[Section, ...]:
    """The verdict in brief, for the end of its card, where that is all that the channel sees."""
    link = line(Span("Read the verdict, with its dissent", url=decision.row.url))
    return filled(
        section([*succession_lines(decision), *answer_lines(decision)], headline(decision), Keep.ALWAYS),
        section([*sureness_lines(decision), *outcome_lines(decision), link], keep=Keep.ALWAYS),
    )
