"""The council on a question that asks for an explanation, an audit or a review. Nobody votes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from bot.engine.agenda import Agenda, Seat
from bot.engine.confidence import rated
from bot.engine.fence import Fenced, fence, stack, turn
from bot.engine.format import Format, Stage
from bot.engine.formats.council.rounds import (
    ANALYSIS,
    CROSS_EXAMINATION,
    Challenges,
    check_challenges,
    council_detail,
    reservation_id,
)
from bot.engine.grouping import full_answer_point, ungrouped
from bot.engine.ruling import Objection, least_sure, standing, with_summing
from bot.engine.table import Table
from bot.engine.tally import Tally
from bot.engine.turns import Arguments, Confidence, Gaps, NotEmpty, Paragraphs, Said, Summing, Text, Turn
from bot.engine.verdict import Dissent, Point, Verdict

NO_SUMMATION = "The chair gave no answer. Each seat's own is in the full record."


class Study(Turn):
    kind: Literal["study"]
    findings: Arguments
    full_answer: Paragraphs
    reservation: Said
    gaps: Gaps
    conclusion: Said
    confidence: Confidence


class Scrutiny(Turn):
    kind: Literal["scrutiny"]
    challenges: Challenges
    concession: Text
    conclusion: Said
    confidence: Confidence


class Summation(Summing):
    kind: Literal["summation"]
    full_answer: Annotated[Paragraphs, NotEmpty]
    objections: list[Objection]


async def answer(table: Table) -> Verdict:
    studies = await table.blind_round(partial(_study, table))
    record = [_shown_study(table, seat, each) for seat, each in studies.items()]
    scrutinies: dict[str, Scrutiny] = {}
    if not table.agenda.quick:
        scrutinies = await table.together(
            partial(_scrutinise, table, list(studies), fence("record", stack(record)))
        )
        table.note_if_failed("cross-examination", scrutinies)
    record += map(_shown_scrutiny, scrutinies, scrutinies.values())
    summation = await table.conclude(Summation, record=fence("record", stack(record)))

    first = {seat: ungrouped(each.conclusion, each.confidence) for seat, each in studies.items()}
    final = first | {seat: ungrouped(each.conclusion, each.confidence) for seat, each in scrutinies.items()}
    doubts = {
        reservation_id(seat): Dissent(seat=seat, text=each.reservation, label="reservation")
        for seat, each in studies.items()
    }
    objections = standing(summation.objections, doubts) if summation else list(doubts.values())
    verdict = Verdict(
        status="verdict",
        recommendation=summation.recommendation if summation else NO_SUMMATION,
        answer=tuple(summation.full_answer) if summation else (),
        dissent=tuple(objections[:1]) or (doubts[reservation_id(least_sure(final))],),
        votes=Tally(final).votes(first),
        details=(council_detail(table, examined=bool(scrutinies)),),
    ).objected(objections)
    if summation is None:
        return rated(verdict, "low", "The seats' answers were not brought together.")
    return rated(
        with_summing(verdict, summation), "medium", "The seats answered in their own words, and took no vote."
    )


def stages(agenda: Agenda) -> list[Stage]:
    count = len(agenda.seats)
    second = [] if agenda.quick else [Stage(agenda.seats, Scrutiny, count)]
    return [Stage(agenda.seats, Study), *second, Stage([agenda.chair], Summation, count * (1 + len(second)))]


def without_a_vote(council: Format) -> Format:
    return replace(council, run=answer, stages=stages, shared=(Study, Scrutiny, Summation), framed=False)


async def _study(table: Table, seat: Seat) -> Study | None:
    said = await table.ask(seat, Study)
    if said:
        reservation = Point(label="Reservation", text=said.reservation)
        points = [*map(table.checked, said.findings), reservation, full_answer_point(said.full_answer)]
        table.say(seat, ANALYSIS, said.conclusion, points)
    return said


async def _scrutinise(table: Table, seats: Sequence[str], record: str, seat: Seat) -> Scrutiny | None:
    others = [name for name in seats if name != seat.name]
    said = await table.ask(
        seat, Scrutiny, check=lambda it: check_challenges(it.challenges, others), record=record
    )
    if said:
        challenges = (Point(label=f"To {each.seat}", text=each.text) for each in said.challenges)
        table.say(
            seat,
            CROSS_EXAMINATION,
            said.conclusion,
            [*challenges, Point(label="Concedes", text=said.concession)],
        )
    return said


def _shown_study(table: Table, seat: str, said: Study) -> Fenced:
    parts = {"concludes": said.conclusion, **table.claims("finding", said.findings)}
    parts |= {"in full": "\n".join(said.full_answer), f"{reservation_id(seat)} reservation": said.reservation}
    return turn(parts, seat=seat, confidence=said.confidence)


def _shown_scrutiny(seat: str, said: Scrutiny) -> Fenced:
    parts = {f"challenge {n} to {each.seat}": each.text for n, each in enumerate(said.challenges, 1)}
    return turn(parts | {"concedes": said.concession, "now concludes": said.conclusion}, seat=seat)
