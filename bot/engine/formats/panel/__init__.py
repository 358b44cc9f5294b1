"""Panel: several models answer the question as it was asked, and critique each other only if they differ."""

from collections.abc import Mapping
from functools import partial
from typing import Literal

from bot.engine.agenda import Agenda, Seat
from bot.engine.cast import Cast, DifferentModels
from bot.engine.data import prompts_of
from bot.engine.fence import Fenced, fence, stack, turn
from bot.engine.grouping import Position, check_groups, counted, grouped, numbered, uncounted, ungrouped
from bot.engine.ruling import summed
from bot.engine.table import Format, Help, Stage, Table, shown
from bot.engine.tally import Tally
from bot.engine.turns import Arguments, Confidence, Points, Said, Summing, Text, Turn
from bot.engine.verdict import Detail, Dissent, Point, Round, Verdict

ANSWER = Round("Answer", key="Answer")
CRITIQUE = Round("Critique", key="Critique")


class Answer(Turn):
    kind: Literal["answer"]
    reasons: Arguments
    case_against: Said
    assumptions: Points
    recommendation: Said
    confidence: Confidence


class Comparison(Turn):
    kind: Literal["comparison"]
    positions: list[Position]
    reasoning_conflicts: bool


class Critique(Turn):
    kind: Literal["critique"]
    missed: Text
    weakest_claim: Said
    recommendation: Said
    changed: bool
    confidence: Confidence


class Synthesis(Summing):
    kind: Literal["synthesis"]
    disagreements: Points
    positions: list[Position]
    dissent_to_keep: int


async def panel(table: Table) -> Verdict:
    answers = await table.open(partial(_answer, table))
    record = [_shown_answer(table, seat, number, answers[seat]) for seat, number in numbered(answers).items()]
    heard = fence("record", stack(record))
    comparison = await table.ask(
        table.agenda.chair, Comparison, check=lambda it: check_groups(it.positions, answers), record=heard
    )
    blind = {seat: ungrouped(each.recommendation, each.confidence) for seat, each in answers.items()}
    first = grouped(comparison.positions if comparison else [], blind)

    critiques: dict[str, Critique] = {}
    agreed = comparison and len(comparison.positions) == 1 and not comparison.reasoning_conflicts
    if not agreed and not table.agenda.quick:
        critiques = await table.together(partial(_critique, table, heard))
        table.note_failed("critique", critiques)
    record += [_shown_critique(seat, numbered(answers)[seat], each) for seat, each in critiques.items()]

    synthesis = await table.conclude(
        Synthesis,
        lambda it: check_groups(it.positions, answers),
        record=fence("record", stack([*record, counted(first)])),
    )
    latest = {seat: ungrouped(each.recommendation, each.confidence) for seat, each in critiques.items()}
    regroup = synthesis if synthesis and (critiques or not comparison) else comparison
    tally = Tally(grouped(regroup.positions if regroup else [], blind | latest))

    verdict = summed(synthesis, tally, tally.winner)
    verdict = verdict.but(
        confidence=tally.band(reviewed=bool(critiques), lost=table.lost),
        dissent=verdict.dissent or _kept(answers, synthesis),
        votes=tally.votes(first),
        grouped=True,
        details=_details(tally, synthesis),
    )
    return verdict if regroup else uncounted(verdict)


def stages(agenda: Agenda) -> list[Stage]:
    count = len(agenda.seats)
    critique = [] if agenda.quick else [Stage(agenda.seats, Critique, count)]
    synthesis = Stage([agenda.chair], Synthesis, count * (1 + len(critique)) + 1)
    return [Stage(agenda.seats, Answer), Stage([agenda.chair], Comparison, count), *critique, synthesis]


async def _answer(table: Table, seat: Seat) -> Answer | None:
    said = await table.ask(seat, Answer)
    if said:
        points = [
            *map(table.checked, said.reasons),
            Point(label="Best case against", text=said.case_against),
            Point(label="Assumes", text=" ".join(said.assumptions)),
        ]
        table.say(seat, ANSWER, said.recommendation, points)
    return said


async def _critique(table: Table, record: str, seat: Seat) -> Critique | None:
    said = await table.ask(seat, Critique, record=record, own=seat.name)
    if said:
        points = [
            Point(label="Had missed", text=said.missed),
            Point(label="Disputes", text=said.weakest_claim),
        ]
        lead = "Changed advice" if said.changed else "Same advice"
        table.say(seat, CRITIQUE, f"{lead}: {said.recommendation}", points)
    return said


def _shown_answer(table: Table, seat: str, number: int, said: Answer) -> Fenced:
    reasons = {
        f"reason {n}": shown(p.text, p.citation) for n, p in enumerate(map(table.checked, said.reasons), 1)
    }
    doubts = {"case against": said.case_against, "assumes": "; ".join(said.assumptions)}
    return turn({"recommends": said.recommendation, **reasons, **doubts}, seat=number, model=seat)


def _shown_critique(seat: str, number: int, said: Critique) -> Fenced:
    parts = {"had missed": said.missed, "disputes": said.weakest_claim, "now recommends": said.recommendation}
    return turn(parts, seat=number, model=seat)


def _kept(answers: Mapping[str, Answer], synthesis: Synthesis | None) -> tuple[Dissent, ...]:
    """When all agree, the chair may keep one model's case against its own answer."""
    kept = (seat for seat, n in numbered(answers).items() if synthesis and n == synthesis.dissent_to_keep)
    return tuple(Dissent(seat=seat, text=answers[seat].case_against, label="case against") for seat in kept)


def _details(tally: Tally, synthesis: Synthesis | None) -> tuple[Detail, ...]:
    positions = tuple(Point(label=seat, text=stand.reason) for seat, stand in tally.stands.items())
    disagreements = tuple(Point(text=each) for each in (synthesis.disagreements if synthesis else []))
    return Detail(title="Positions", points=positions), Detail(title="Disagreements", points=disagreements)


FORMAT = Format(
    name="panel",
    help=Help(
        suits="an open question, for second opinions from different models",
        how="Three or four models answer with no personas, and critique each other if they differ.",
        examples=("--format=panel How should we version the public API?",),
    ),
    prompts=prompts_of(__name__),
    cast=lambda *_: Cast(DifferentModels(usual=3, most=4)),
    run=panel,
    stages=stages,
    shared=(Answer, Comparison, Critique, Synthesis),
    framed=False,
)
