"""Council: a Scholar, an Engineer and a Muse analyse apart, then cross-examine each other."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Literal

from bot.engine.agenda import Agenda, Seat
from bot.engine.data import prompts_of
from bot.engine.fence import Fenced, fence, stack, turn
from bot.engine.format import Format, Help, Stage
from bot.engine.formats.council.answering import without_a_vote
from bot.engine.formats.council.rounds import (
    ANALYSIS,
    CROSS_EXAMINATION,
    Challenges,
    check_challenges,
    council_detail,
    reservation_id,
)
from bot.engine.formats.council.seats import FLAGS, cast
from bot.engine.ruling import Ruling, rule
from bot.engine.table import Table
from bot.engine.tally import backing, movement, stand_of
from bot.engine.turns import (
    Arguments,
    Ballot,
    Gaps,
    Said,
    Text,
    Turn,
)
from bot.engine.verdict import Dissent, Point, Verdict


class Analysis(Turn):
    kind: Literal["analysis"]
    findings: Arguments
    reservation: Said
    gaps: Gaps = Gaps()
    ballot: Ballot


class Examination(Turn):
    kind: Literal["examination"]
    challenges: Challenges
    concession: Text
    change: Text
    ballot: Ballot


async def council(table: Table) -> Verdict:
    analyses = await table.blind_round(partial(_analyse, table))
    record = [_analysis(table, seat, each) for seat, each in analyses.items()]

    examinations: dict[str, Examination] = {}
    if not table.agenda.quick:
        examinations = await table.together(
            partial(_examine, table, analyses, fence("record", stack(record)))
        )
        table.note_if_failed("cross-examination", examinations)

    options = table.agenda.options
    doubts = {
        seat: Dissent(seat=seat, text=each.reservation, label="reservation")
        for seat, each in analyses.items()
    }
    verdict = await rule(
        table,
        first={seat: stand_of(each.ballot, options) for seat, each in analyses.items()},
        later={seat: stand_of(each.ballot, options) for seat, each in examinations.items()},
        claims={reservation_id(seat): doubt for seat, doubt in doubts.items()},
        doubts=doubts,
        record=fence("record", stack([*record, *map(_examination, examinations, examinations.values())])),
    )
    return verdict.but(details=(council_detail(table, examined=bool(examinations)),))


def stages(agenda: Agenda) -> list[Stage]:
    count = len(agenda.seats)
    second = [] if agenda.quick else [Stage(agenda.seats, Examination, count)]
    return [Stage(agenda.seats, Analysis), *second, Stage([agenda.chair], Ruling, count * (1 + len(second)))]


async def _analyse(table: Table, seat: Seat) -> Analysis | None:
    options = table.agenda.options
    said = await table.ask(seat, Analysis, check=lambda it: stand_of(it.ballot, options))
    if said:
        vote = stand_of(said.ballot, options)
        points = [
            Point(label="In short", text=vote.reason),
            *map(table.checked, said.findings),
            Point(label="Condition", text=vote.condition),
            Point(label="Instead", text=vote.instead),
            Point(label="Reservation", text=said.reservation),
        ]
        table.say(seat, ANALYSIS, f"Votes {backing(vote.side)} · {vote.confidence}/10", points)
    return said


async def _examine(
    table: Table, analyses: Mapping[str, Analysis], record: str, seat: Seat
) -> Examination | None:
    options, others = table.agenda.options, [name for name in analyses if name != seat.name]

    def check(said: Examination) -> None:
        stand_of(said.ballot, options)
        check_challenges(said.challenges, others)

    said = await table.ask(seat, Examination, check=check, record=record)
    if said:
        vote = stand_of(said.ballot, options)
        points = [
            Point(label="Why", text=vote.reason),
            Point(label="Condition", text=vote.condition),
            Point(label="Instead", text=vote.instead),
            *(Point(label=f"To {each.seat}", text=each.text) for each in said.challenges),
            Point(label="Concedes", text=said.concession),
            Point(label="What changed", text=said.change),
        ]
        moved = movement(stand_of(analyses[seat.name].ballot, options), vote)
        table.say(seat, CROSS_EXAMINATION, f"{moved} · {vote.confidence}/10", points)
    return said


def _analysis(table: Table, seat: str, said: Analysis) -> Fenced:
    parts = table.claims("finding", said.findings) | {f"{reservation_id(seat)} reservation": said.reservation}
    return _with_ballot(seat, parts, said.ballot)


def _examination(seat: str, said: Examination) -> Fenced:
    parts = {f"challenge {n} to {each.seat}": each.text for n, each in enumerate(said.challenges, 1)}
    return _with_ballot(seat, parts | {"concedes": said.concession, "changed": said.change}, said.ballot)


def _with_ballot(seat: str, parts: dict[str, str], ballot: Ballot) -> Fenced:
    parts = parts | {
        "reason for vote": ballot.reason,
        "condition": ballot.condition,
        "instead": ballot.instead,
    }
    return turn(parts, seat=seat, votes=ballot.vote, confidence=ballot.confidence)


_VOTING = Format(
    name="council",
    help=Help(
        suits="a question that needs facts gathered and figures checked",
        how="A Scholar, an Engineer and a Muse analyse apart, and then cross-examine each other.",
        examples=(
            "--template=investment Should we buy the warehouse?",
            "--format=council Review the attached design",
        ),
    ),
    prompts=prompts_of(__name__),
    cast=cast,
    run=council,
    stages=stages,
    flags=FLAGS,
    shared=(Analysis, Examination, Ruling),
    quorum=2,
)


FORMAT = replace(_VOTING, for_open_questions=without_a_vote(_VOTING))
