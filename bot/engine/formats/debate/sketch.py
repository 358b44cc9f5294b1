"""A debate cut down for a small local model: one plain question a turn, one sentence and a vote."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, create_model

from bot.engine.agenda import Agenda, Seat
from bot.engine.data import prompts_of
from bot.engine.fence import Fenced, fill, quoted, stack
from bot.engine.format import Format, Stage
from bot.engine.formats.debate.rounds import CROSS_REVIEW, STATEMENT
from bot.engine.ruling import summed
from bot.engine.sentences import finished, sentences
from bot.engine.table import Table
from bot.engine.tally import Stand, Tally, backing, movement, side_of
from bot.engine.turns import Gaps, NotEmpty, Turn
from bot.engine.verdict import Point, Verdict
from bot.text import clip

LONGEST = 320


def _whole_sentences(text: str) -> str:
    """The length limit stops a small model in mid-word, so an unfinished last sentence is left off."""
    *_, last = sentences(text)
    return clip(text if finished(text) or not last.start else text[: last.start], LONGEST)


Brief = Annotated[str, Field(json_schema_extra={"minLength": 60, "maxLength": LONGEST})]
Plain = Annotated[Brief, AfterValidator(_whole_sentences), NotEmpty]


class Opinion(Turn):
    """The model writes the field's name before its value. Under a shorter one, it copies the question."""

    kind: Literal["opinion"]
    my_answer_in_my_own_words: Plain
    vote: str
    the_notes_are_enough: Literal["yes", "no"] = "yes"

    def stand(self, options: Sequence[str]) -> Stand:
        return Stand(side_of(self.vote, options), self.my_answer_in_my_own_words)

    @property
    def gaps(self) -> Gaps:
        return Gaps(settled=10 if self.the_notes_are_enough == "yes" else 1)


@cache
def opinion_on(options: int) -> type[Opinion]:
    """A small model picks any value that its schema allows, so it is allowed only the choices on offer."""
    choices = tuple(f"option_{n}" for n in range(1, options + 1)) or ("support", "oppose")
    vote: Any = Literal[choices]
    return create_model("Opinion", __base__=Opinion, vote=(vote, ...))


class Advice(Turn):
    kind: Literal["advice"]
    my_answer_in_my_own_words: Plain


class ProvisionalAdvice(Advice):
    my_question_for_the_team: Plain


async def sketch(table: Table) -> Verdict:
    first = _stands(table, await table.blind_round(lambda seat: _speak(table, seat, {})))
    later: dict[str, Stand] = {}
    if not table.agenda.quick:
        later = _stands(table, await table.together(lambda seat: _speak(table, seat, first)))
        table.note_if_failed("cross-review", later)
    tally = Tally(first | later)
    advice = await table.conclude(ProvisionalAdvice if table.provisional else Advice, count=tally.describe())
    verdict = summed(None, tally, tally.winner).but(votes=tally.votes(first))
    if isinstance(advice, ProvisionalAdvice):
        verdict = verdict.but(questions=(advice.my_question_for_the_team,))
    return verdict.advising(advice.my_answer_in_my_own_words) if advice else verdict


def _stands(table: Table, opinions: Mapping[str, Opinion]) -> dict[str, Stand]:
    return {seat: opinion.stand(table.agenda.options) for seat, opinion in opinions.items()}


def stages(agenda: Agenda) -> list[Stage]:
    review = [] if agenda.quick else [Stage(agenda.seats, opinion_on(len(agenda.options)), 1)]
    return [
        Stage(agenda.seats, opinion_on(len(agenda.options))),
        *review,
        Stage([agenda.chair], ProvisionalAdvice),
    ]


async def _speak(table: Table, seat: Seat, first: dict[str, Stand]) -> Opinion | None:
    """A seat's opinion; given the first round, its answer to the next seat's."""
    agenda = table.agenda
    task = agenda.prompts.get(f"ask {seat.name}") or quoted(seat.brief)
    if first:
        names = list(first)
        neighbour = first[names[(names.index(seat.name) + 1) % len(names)]]
        task = agenda.task(seat, "review", other=quoted(neighbour.reason))

    name = "review" if first else "statement"
    said = await table.ask(seat, opinion_on(len(agenda.options)), name=name, task=task)
    if said is None:
        return None
    stand = said.stand(agenda.options)
    stance = movement(first[seat.name], stand) if first else f"Votes {backing(stand.side)}"
    table.say(
        seat,
        CROSS_REVIEW if first else STATEMENT,
        stance,
        [Point(text=said.my_answer_in_my_own_words)],
    )
    return said


def plain_prefix(agenda: Agenda) -> Fenced:
    """The question and the evidence as quoted lines, since a small model would copy tags into its answer."""
    notes = stack(quoted(item.text) for item in agenda.evidence)
    return fill(agenda.prompts["notes"], question=quoted(agenda.motion), notes=notes)


def simplified(debate: Format) -> Format:
    """The same seats, flags and help, with turns that a small model can fill in."""
    prompts = prompts_of(__package__, "sketch")
    return replace(
        debate, prompts=prompts, run=sketch, stages=stages, shared=(), framed=False, prefix=plain_prefix
    )
