"""The pinned verdict. It opens with the answer and why, and then gives the dissent and the votes."""

from collections import Counter
from collections.abc import Iterator

from bot.decisions.debate import Debate
from bot.engine.tally import result_words
from bot.engine.verdict import Verdict
from bot.planning.plan import Plan
from bot.ports.cards import Button, Card, Keep, Line, Section, Span, line
from bot.spending.catalog import id_of
from bot.spending.prices import dollars
from bot.text import clip, count_of, listed
from bot.times import day_in_words
from bot.views.outcomes import chain_lines, outcome_buttons, outcome_lines
from bot.views.parts import (
    challenge_lines,
    dismiss_buttons,
    dotted,
    filled,
    headed,
    labelled,
    labelled_if,
    section,
    source_of,
    what_the_team_did,
)
from bot.views.questions import answer_button, people_to_ask
from bot.views.replies import fact_line, point_lines, working_lines
from bot.views.votes import (
    condition_lines,
    dissent_lines,
    is_outvoted,
    team_lines,
    vote_table,
    where_replies_are,
)
from storage.rows import Timing

HEADINGS = {
    "verdict": "⚖️ Verdict",
    "split": "⚖️ Split",
    "escalated": "🙋 Escalated",
    "no_quorum": "No verdict",
}
MOST_UNREAD = 3  # The full record has the rest.


def headline(debate: Debate) -> str:
    verdict = debate.verdict
    heading, result = HEADINGS[verdict.status], result_words(verdict)
    if debate.plan.agenda.open_ended and verdict.status != "no_quorum":
        heading, result = "⚖️ Answer", result if verdict.ground else ""
    if verdict.provisional:
        heading = f"❓ Provisional {heading.split()[-1].lower()}"
    band = f"{verdict.confidence} confidence" if verdict.status in ("verdict", "split") else ""
    return dotted(heading, result, band)


def verdict_card(debate: Debate, *, linked: bool = False, whole: bool = False) -> Card:
    """Show a verdict.

    `linked` adds a link to the pinned post, for a copy that is shown elsewhere. `whole` adds what only the full
    record has room for.
    """
    verdict, decided = debate.verdict, debate.verdict.status != "no_quorum"
    url = debate.decision.row.url if linked else ""
    more = [
        *headed("What would change the verdict", verdict.would_change),
        *headed("Agreed by all", verdict.consensus),
    ]
    sections = filled(
        section([*answer_lines(debate), *chain_lines(debate.decision)], keep=Keep.ALWAYS),
        section(outcome_lines(debate.decision), "What the team did", Keep.ALWAYS),
        section(_open_question_lines(debate), keep=Keep.ALWAYS),
        section([*_why_lines(debate), *_found_fact_lines(debate)], keep=Keep.ALWAYS),
        section(dissent_lines(debate) if decided else [], "Dissent worth weighing", Keep.ALWAYS),
        changes(debate),
        section(
            [*_question_lines(debate), *(more if whole or debate.plan.agenda.depth else [])], keep=Keep.ALWAYS
        ),
        vote_table(debate),
        *(section(point_lines(detail.points), detail.title, Keep.IF_ROOM) for detail in verdict.details),
        section(
            [
                *confidence_lines(debate, whole=whole),
                *(line(f"⚠️ {text}") for text in [*_left_out(debate), *warnings(debate)]),
            ],
            keep=Keep.ALWAYS,
        ),
        section(
            [
                _search_line(debate.plan),
                line(_signature(debate)),
                line(footer(debate)),
                line(Span("Go to the verdict's post" if url else "", url=url)),
            ],
            keep=Keep.ALWAYS,
            small=True,
        ),
    )
    told = () if debate.answers_since is None else people_to_ask(debate.session, debate.plan, Timing.AFTER)
    return Card(sections=sections, buttons=_buttons(debate), notify=() if linked else told)


def answer_lines(debate: Debate) -> Iterator[Line]:
    """The answer, the result of the vote, and whatever qualifies them."""
    verdict, row = debate.verdict, debate.decision.row
    advice = f"{'For now: ' * verdict.provisional}{verdict.recommendation}"
    if (instead := what_the_team_did(row)) not in ("", row.recommendation):
        yield line(Span(f"The team decided: {instead}" if row.team_decision else instead, "bold"))
        yield labelled("The AI advice was", advice)
    else:
        yield line(Span(advice, "bold"))
    yield from challenge_lines(row)
    yield line(headline(debate))
    yield from labelled_if(f"Against the count ({verdict.count})", verdict.ground)
    yield from labelled_if("Chair's note", verdict.chair_note)
    yield from condition_lines(vote for vote in verdict.votes if not is_outvoted(vote, verdict))
    if verdict.answer:
        where = "is in the full record" if debate.plan.order.quiet else f"follows {where_replies_are(debate)}"
        yield line(Span(f"The full answer {where}.", "italic"))


def _question_lines(debate: Debate) -> list[Line]:
    return [
        labelled("Question", clip(debate.decision.row.motion, 300)),
        *labelled_if("Options", " / ".join(debate.plan.agenda.options)),
    ]


def _open_question_lines(debate: Debate) -> Iterator[Line]:
    yield from headed("To settle it, the table needs to know", debate.verdict.questions)
    if debate.answers_since:
        yield line(Span(f"{count_of(debate.answers_since, 'answer')} so far.", "italic"))


def _why_lines(debate: Debate) -> list[Line]:
    """Once the team's own outcome leads the card, the reasons must not pass for the team's."""
    label = "Why it was advised" if debate.decision.outcomes else "Why"
    return [*labelled_if(label, debate.verdict.reasons), *working_lines(debate.verdict.working)]


def _found_fact_lines(debate: Debate) -> Iterator[Line]:
    """Name the found fact that the verdict rests on, if at least half of the seats on its side cited one.

    Of facts that were cited equally often the later is named, since it may correct the earlier.
    """
    verdict = debate.verdict
    outvoted = {vote.seat for vote in verdict.votes if is_outvoted(vote, verdict)}
    supporters = {seat.name for seat in debate.plan.agenda.seats} - outvoted - set(verdict.absent)
    cited = [
        (speech.speaker, point.citation)
        for speech in verdict.record
        for point in speech.points
        if speech.speaker in supporters and point.citation and point.citation.origin.found
    ]
    seats_by_item = Counter(item_id for _, item_id in {(seat, citation.id) for seat, citation in cited})
    most_cited = max(seats_by_item, key=lambda each: (seats_by_item[each], int(each[1:])), default="")
    if most_cited and 2 * seats_by_item[most_cited] >= len(supporters) and verdict.status != "no_quorum":
        picked = [each for each in debate.plan.search.found if each.id == most_cited]
        versions = [*(each for _, each in cited if each.id == most_cited), *picked]
        quoted = next((each for each in versions if each.words), versions[0])
        yield line(Span("It rests on what the chair found:", "bold"))
        # A pick's `spot` says if later messages follow it, which may correct it.
        yield fact_line(quoted.but(spot=picked[0].spot) if picked else quoted)


def _search_line(plan: Plan) -> Line:
    """Say how far the search reached, unless the reply that lists the facts has said so."""
    search = plan.search
    if not search.report or (search.found and not plan.order.quiet):
        return line()
    return line(" ".join(search.report), "" if search.found else " Nothing was added.")


def confidence_lines(debate: Debate, *, whole: bool = False) -> Iterator[Line]:
    verdict, agenda = debate.verdict, debate.plan.agenda
    if verdict.status == "no_quorum":
        return
    voted = {vote.seat for vote in verdict.votes}
    one_model = len({seat.model for seat in agenda.seats if seat.name in voted}) == 1 and not agenda.small
    caution = ["One model played every seat, so the votes are not independent."] if one_model else []
    # The reasons for high confidence would only repeat the vote table.
    basis = verdict.basis if whole or verdict.confidence != "high" else ()
    yield labelled(
        "How sure", " ".join([f"{verdict.confidence.title()}.", *basis, _checks(verdict), *caution])
    )
    yield from team_lines(debate)
    if verdict.late_messages:
        yield line(f"⚠️ {late_words(verdict.late_messages)}")


def _checks(verdict: Verdict) -> str:
    if not verdict.claims_checked:
        return "No claim was checked."
    return f"{count_of(verdict.claims_checked, 'claim')} checked, {verdict.claims_failed or 'none'} failed."


def late_words(count: int) -> str:
    them = "it" if count == 1 else "them"
    return f"{count_of(count, 'message')} arrived after I read the thread. Reconvene to take {them} in."


def warnings(debate: Debate) -> list[str]:
    """Each lost seat with its real cause, and what went unread. Seats that share a cause share a line."""
    verdict = debate.verdict
    causes = {
        cause: [seat for seat, its in verdict.absent.items() if its == cause]
        for cause in verdict.absent.values()
    }
    lost = (
        f"{', '.join(seats)}{': each' if len(seats) > 1 else ''} {cause}." for cause, seats in causes.items()
    )
    unread = "; ".join(debate.plan.reading.unread(MOST_UNREAD))
    return [*lost, *verdict.notes, *([f"Not read in full, or in doubt: {unread}."] if unread else [])]


def footer(debate: Debate) -> str:
    agenda = debate.plan.agenda
    present = [seat for seat in agenda.seats if seat.name not in debate.verdict.absent]
    models = len({seat.model for seat in agenda.seats})
    seats = f"{len(present)} of {len(agenda.seats) + len(debate.plan.agenda.left_out)} seats"
    kind = (
        "a small local model, not worth heeding"
        if agenda.small
        else "one model"
        if models == 1
        else f"{models} models"
    )
    return dotted("AI advice", f"#{debate.id}", f"{seats}, {kind}", dollars(debate.session.spent))


def _signature(debate: Debate) -> str:
    judges = listed([id_of(judge.model) for judge in debate.plan.agenda.judges])
    asked = f"Asked by {debate.decision.row.asker or 'someone'}"
    return dotted(asked, day_in_words(debate.decision.row.decided_at), f"Judges: {judges}" if judges else "")


def _left_out(debate: Debate) -> list[str]:
    return [
        f"{seat} did not sit, as {model.rstrip('/')} is not available here."
        for seat, model in debate.plan.agenda.left_out.items()
    ]


def _buttons(debate: Debate) -> tuple[Button, ...]:
    record = Button("Full record", "record", debate.id)
    again = Button("Reconvene", "again", debate.id)
    if debate.verdict.status == "no_quorum":
        return again, record
    if debate.decision.row.superseded_by:
        return *outcome_buttons(debate.decision), record
    answer = [] if debate.answers_since is None else [answer_button(debate.id, Timing.AFTER)]
    ask = Button("Ask about this", "followup", debate.id, opens_form=True)
    return (
        *answer,
        *outcome_buttons(debate.decision),
        ask,
        again,
        *dismiss_buttons(debate.decision.row),
        record,
    )


def result_sections(debate: Debate) -> tuple[Section, ...]:
    """Summarise the verdict for the end of the plan's card, on platforms where the channel sees only that card."""
    words = (
        "See what went wrong"
        if debate.verdict.status == "no_quorum"
        else "Read the verdict, with its dissent"
    )
    link = line(Span(words, url=debate.decision.row.url))
    return filled(
        section([*answer_lines(debate), *chain_lines(debate.decision)], keep=Keep.ALWAYS),
        section([*confidence_lines(debate), *outcome_lines(debate.decision), link], keep=Keep.ALWAYS),
    )


def changes(debate: Debate) -> Section:
    earlier = debate.earlier
    if earlier is None or debate.verdict.status == "no_quorum":
        return section([])
    fresh = debate.plan.new_since(earlier.plan)
    before = {vote.seat: vote.final for vote in earlier.verdict.votes}
    moved = [
        f"{v.seat}, {before[v.seat]} → {v.final}"
        for v in debate.verdict.votes
        if before.get(v.seat, v.final) != v.final
    ]
    links = [span for item in fresh[:5] for span in ("; ", *source_of(item.cited()))]
    bands = [
        f"{each.confidence}{' and provisional' * each.provisional}"
        for each in (earlier.verdict, debate.verdict)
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
            "It was",
            f"{earlier.decision.row.recommendation} (",
            Span(earlier.decision.row.count, url=earlier.decision.row.url),
            ")",
        ),
    ]
    return section(lines[1:] if earlier.plan.reading.expired else lines, f"What changed since #{earlier.id}")
