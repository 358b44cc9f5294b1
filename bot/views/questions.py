"""What the team sees when it is asked: the post with the questions, the form, and the notice to the asker."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.engine.agenda import Agenda
from bot.engine.formats import format_named
from bot.engine.tally import side_of
from bot.engine.turns import MOST_QUESTIONS
from bot.evidence.answers import MORE, QUESTION
from bot.planning.plan import Plan, place_of
from bot.ports.cards import Button, Card, Field, Form, Keep, Line, Span, line, notice
from bot.text import clip, count_of
from bot.times import day_in_words
from bot.views.parts import dotted, filled, labelled, labelled_if, section
from storage.rows import AnswerRow, PollRow, SessionRow, Timing, now

VOTE, REASON, NAME = "vote", "reason", "name"  # The form's fields, besides those for facts.
SHOW_NAME, NO_NAME = "show", "leave_off"
LONGEST_FACT, LONGEST_REASON, MOST_TOLD = 1000, 300, 50
FULL_FORM = MOST_QUESTIONS + 4  # fields: the questions, anything else, the vote, the reason and the name
TOKENS_A_WORD = 4  # by the bound that prices the answers, with each person's label counted in


def questions_card(row: SessionRow, plan: Plan, poll: PollRow, answered: int) -> Card:
    """Show the questions for the team. The card never shows the answers, only how many there are."""
    agenda, closes = plan.agenda, poll.closes_at or now()
    asked = [
        labelled("Question", clip(agenda.motion, 600)),
        *labelled_if("Options", " / ".join(agenda.options)),
    ]
    state = "Closed" if poll.closed else f"Closes on {day_in_words(closes)} at {closes:%H:%M} UTC"
    sections = filled(
        section(asked, keep=Keep.ALWAYS),
        section(
            _numbered(poll.questions) or [line("What do you know that hasn't been said?")],
            "What the table needs to know",
            Keep.ALWAYS,
        ),
        section([line(Span(dotted(state, count_of(answered, "answer")), "bold"))], keep=Keep.ALWAYS),
        section(
            [
                line(
                    dotted(
                        "" if poll.closed else "Answers stay hidden until it closes",
                        "AI's questions",
                        f"#{row.id}",
                    )
                )
            ],
            keep=Keep.ALWAYS,
            small=True,
        ),
    )
    buttons = (answer_button(row.id, Timing.BEFORE), Button("Close now", "close", row.id))
    return Card(
        "🙋 Before the table sits",
        sections,
        () if poll.closed else buttons,
        notify=people_to_ask(row, plan, poll.timing),
    )


def people_to_ask(row: SessionRow, plan: Plan, timing: str) -> tuple[str, ...]:
    """The ids of those who are told of a table's questions: whoever spoke in the discussion that it read.

    A channel's recent messages may be about anything, so their authors are told only if the asker chose to ask them.
    """
    if place_of(row).direct or not (row.thread or timing == Timing.BEFORE):
        return ()
    return tuple(each.name for each in plan.reading.speakers[:MOST_TOLD])


def answer_button(session_id: str, timing: str) -> Button:
    return Button("Answer", "answer", f"{session_id} {timing}", opens_form=True)


def answers_came_card(row: SessionRow, problem: str) -> Card:
    told = notice(f"There are answers to the questions of #{row.id}, but I could not reconvene it. {problem}")
    return replace(told, buttons=(Button("Reconvene", "again", row.id),), notify=(row.asker_id,))


def asking_first_line(plan: Plan) -> Line:
    minutes = plan.order.ask_team
    unit, size = next(
        each for each in (("day", 24 * 60), ("hour", 60), ("minute", 1)) if minutes % each[1] == 0
    )
    words = plan.room_for_answers // TOKENS_A_WORD // 100 * 100
    return labelled(
        "Asks the team first",
        f"for {count_of(minutes // size, unit)}. The price covers about {words:,} words of answers.",
    )


def answer_form(agenda: Agenda, poll: PollRow, earlier: AnswerRow | None, room: int) -> Form:
    """Build the form for answering.

    If `room`, the most fields that a form holds, is small, the questions share a field.
    """
    facts = earlier.facts if earlier else {}
    closing = [*(_vote_fields(agenda, earlier) if poll.timing == Timing.BEFORE else []), _name_field(earlier)]
    apart = room >= FULL_FORM
    labels = {f"{QUESTION}{n}": question for n, question in enumerate(poll.questions, 1)} if apart else {}
    labels[MORE] = (
        "Anything else that hasn't been said?" if apart else "Your answers, and anything else unsaid"
    )
    longest = LONGEST_FACT if apart else LONGEST_FACT * (len(poll.questions) + 1)
    boxes = [
        Field(name, label, facts.get(name, ""), required=False, max_length=longest)
        for name, label in labels.items()
    ]
    intro = (*([] if apart else _numbered(poll.questions)), *map(line, _who_sees_what(poll)))
    return Form("Answer the table", "answer", f"{poll.session_id} {poll.timing}", (*boxes, *closing), intro)


def choices_of(agenda: Agenda) -> dict[str, str]:
    """The sides that a person can vote for, by their values in the form. An open question has none."""
    if agenda.options:
        values = [*(f"option_{n}" for n in range(1, len(agenda.options) + 1)), "none_of_these"]
    else:
        values = ["support", "oppose"] if format_named(agenda.format).framed and not agenda.open_ended else []
    return {value: side_of(value, agenda.options) for value in values}


def _numbered(questions: Sequence[str]) -> list[Line]:
    return [line(Span(f"{number}.", "bold"), f" {question}") for number, question in enumerate(questions, 1)]


def _vote_fields(agenda: Agenda, earlier: AnswerRow | None) -> list[Field]:
    choices = choices_of(agenda)
    chosen = next((value for value, side in choices.items() if earlier and side == earlier.side), "")
    label = "Your reason" if choices else "Your own answer, in a line"
    reason = Field(
        REASON, label, earlier.reason if earlier else "", required=False, max_length=LONGEST_REASON
    )
    vote = Field(
        VOTE, "Your vote", chosen, clip(agenda.motion, 100), required=False, choices=tuple(choices.items())
    )
    return [vote, reason] if choices else [reason]


def _name_field(earlier: AnswerRow | None) -> Field:
    chosen = NO_NAME if earlier and not earlier.author_id else SHOW_NAME
    choices = ((SHOW_NAME, "Show my name"), (NO_NAME, "Leave my name off"))
    return Field(NAME, "Your name", chosen, required=False, choices=choices)


def _who_sees_what(poll: PollRow) -> Iterator[str]:
    when = "After the close" if poll.timing == Timing.BEFORE else "Once someone reconvenes"
    yield (
        f"Every field is optional, and only the number of answers shows for now. {when}, your facts go to the "
        "table's AI models, and everyone who can read this conversation can see them."
    )
    if poll.timing == Timing.BEFORE:
        yield "Those people also see the votes and reasons. The models never do."
    yield (
        "A name that you leave off is not shown or stored, but a small team may guess from your words. "
        "Until the answers close, whoever holds the bot's database could work out which is yours."
    )
