"""Tribunal: blind answers, one round on the disputed points, two fresh judges, and the chair for the rest."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, Literal

from bot.engine.agenda import Agenda, Seat
from bot.engine.cast import Cast, DifferentModels
from bot.engine.data import prompts_of
from bot.engine.fence import Fenced, fence, stack, turn
from bot.engine.formats.tribunal.disputes import (
    Disagreement,
    Dispute,
    Finding,
    by_dispute,
    docket,
    still_open,
)
from bot.engine.grouping import Position, check_groups, counted, grouped, numbered, uncounted, ungrouped
from bot.engine.ruling import summed
from bot.engine.table import Format, Help, Stage, Table, shown
from bot.engine.tally import Stand, Tally
from bot.engine.turns import Arguments, Confidence, MalformedError, Points, Said, Summing, Turn, at_most
from bot.engine.verdict import Band, Detail, Dissent, Point, Round, Verdict

MOST_DISPUTES = 3


ANSWER = Round("Answer", key="Answer")
DIGEST = Round("Digest", key="Digest")
PLEADING = Round("Disputed points", key="Disputed points")
RULING = Round("Ruling", key="Ruling")


class FirstAnswer(Turn):
    kind: Literal["submission"]
    key_points: Arguments
    assumptions: Points
    answer: Said
    confidence: Confidence


class Digest(Turn):
    kind: Literal["digest"]
    agreements: Points
    disputes: Annotated[list[Disagreement], at_most(MOST_DISPUTES)]
    positions: list[Position]


class Pleading(Turn):
    kind: Literal["pleading"]
    findings: list[Finding]
    answer: Said
    confidence: Confidence


class Judgment(Turn):
    kind: Literal["judgment"]
    findings: list[Finding]


class FinalReport(Summing):
    kind: Literal["report"]
    findings: list[Finding]
    caveats: Points
    positions: list[Position]
    upheld: int


async def tribunal(table: Table) -> Verdict:
    answers = await table.open(partial(_submit, table))
    numbers = numbered(answers)
    digest = await _digest(table, answers)
    disputes = [Dispute(f"D{n}", point) for n, point in enumerate(digest.disputes if digest else [], 1)]
    agreed = turn({f"agreed {n}": each for n, each in enumerate(digest.agreements if digest else [], 1)})
    blind = {seat: ungrouped(each.answer, each.confidence) for seat, each in answers.items()}
    first = grouped(digest.positions if digest else [], blind)

    latest: dict[str, Stand] = {}
    if disputes and not table.agenda.quick:
        record = stack([agreed, docket(disputes, numbers)])
        pleadings = await table.together(partial(_plead, table, disputes, record, numbers))
        table.note_failed("disagreement round", pleadings)
        latest = {seat: ungrouped(each.answer, each.confidence) for seat, each in pleadings.items()}
        for dispute in disputes:
            dispute.seats = {
                s: by_dispute(each.findings, disputes)[dispute.id] for s, each in pleadings.items()
            }
            dispute.settle("seats", list(dispute.seats.values()), needed=FORMAT.quorum)

    if contested := still_open(disputes):
        await _judge(table, contested, numbers)

    ended = turn({f"seat {numbers[seat]} answers": stand.reason for seat, stand in (blind | latest).items()})
    report = await _report(
        table, disputes, numbers, stack([agreed, docket(disputes, numbers), counted(first), ended])
    )
    regroup = report if report and (latest or not digest) else digest
    tally = Tally(grouped(regroup.positions if regroup else [], blind | latest))
    verdict = _verdict(table, tally, disputes, digest, report).but(votes=tally.votes(first))
    return verdict if regroup else uncounted(verdict)


def stages(agenda: Agenda) -> list[Stage]:
    count = len(agenda.seats)
    pleading = [] if agenda.quick else [Stage(agenda.seats, Pleading, MOST_DISPUTES)]
    return [
        Stage(agenda.seats, FirstAnswer),
        Stage([agenda.chair], Digest, count),
        *pleading,
        Stage(agenda.judges, Judgment, count + MOST_DISPUTES, sees_evidence=False),
        Stage([agenda.chair], FinalReport, count + MOST_DISPUTES + len(agenda.judges) + 1),
    ]


async def _submit(table: Table, seat: Seat) -> FirstAnswer | None:
    said = await table.ask(seat, FirstAnswer)
    if said:
        assumed = Point(label="Assumes", text=" ".join(said.assumptions))
        lead = f"{said.answer} · {said.confidence}/10"
        table.say(seat, ANSWER, lead, [*map(table.checked, said.key_points), assumed])
    return said


async def _digest(table: Table, answers: Mapping[str, FirstAnswer]) -> Digest | None:
    def show(seat: str, number: int) -> Fenced:
        said = answers[seat]
        points = {
            f"point {n}": shown(p.text, p.citation)
            for n, p in enumerate(map(table.checked, said.key_points), 1)
        }
        return turn({"answer": said.answer, **points, "assumes": "; ".join(said.assumptions)}, seat=number)

    def check(digest: Digest) -> None:
        check_groups(digest.positions, answers)
        if any(len(point.sides) < 2 for point in digest.disputes):
            raise MalformedError("a dispute has at least two sides")
        if len(digest.positions) > 1 and not digest.disputes:
            raise MalformedError("the answers fall into different positions, so name what they dispute")

    record = fence("record", stack(show(seat, number) for seat, number in numbered(answers).items()))
    digest = await table.ask(table.agenda.chair, Digest, check=check, record=record)
    if digest and digest.disputes:
        agreed = (Point(label="Agreed", text=each) for each in digest.agreements)
        disputed = (
            Point(label=f"D{n}", text=f"{point.question} ({' / '.join(side.label for side in point.sides)})")
            for n, point in enumerate(digest.disputes, 1)
        )
        table.say(table.agenda.chair, DIGEST, "What is still in dispute", [*disputed, *agreed])
    return digest


async def _plead(
    table: Table, disputes: Sequence[Dispute], record: str, numbers: Mapping[str, int], seat: Seat
) -> Pleading | None:
    said = await table.ask(
        seat,
        Pleading,
        check=lambda it: by_dispute(it.findings, disputes),
        record=record,
        own=numbers[seat.name],
    )
    if said:
        lead = f"{said.answer} · {said.confidence}/10"
        table.say(seat, PLEADING, lead, _points(said.findings, disputes))
    return said


async def _judge(table: Table, disputes: Sequence[Dispute], numbers: Mapping[str, int]) -> None:
    record = docket(disputes, numbers)

    async def hear(judge: Seat) -> dict[str, Finding] | None:
        said = await table.ask(
            judge,
            Judgment,
            check=lambda it: by_dispute(it.findings, disputes),
            sees_evidence=False,
            record=record,
        )
        if said is None:
            return None
        table.say(judge, RULING, "", _points(said.findings, disputes))
        return by_dispute(said.findings, disputes)

    rulings = await table.together(hear, table.agenda.judges)
    if len(rulings) < 2:
        table.notes.append(
            f"{'Only one' if rulings else 'No'} judge ruled, so the open points went to the chair."
        )
    for dispute in disputes:
        dispute.judges = {judge: findings[dispute.id] for judge, findings in rulings.items()}
        dispute.settle("judges", list(dispute.judges.values()), needed=2)


async def _report(
    table: Table, disputes: Sequence[Dispute], numbers: Mapping[str, int], record: str
) -> FinalReport | None:
    remaining = still_open(disputes)

    def check(report: FinalReport) -> None:
        by_dispute(report.findings, remaining)
        check_groups(report.positions, numbers)

    report = await table.conclude(
        FinalReport,
        check,
        record=record,
        open=", ".join(dispute.id for dispute in remaining) or "none",
    )
    if report:
        for dispute in remaining:
            dispute.settle("chair", [by_dispute(report.findings, remaining)[dispute.id]], needed=1)
    return report


def _points(findings: Sequence[Finding], disputes: Sequence[Dispute]) -> list[Point]:
    given = by_dispute(findings, disputes)
    return [Point(label=f"{d.id} {d.label(given[d.id])}", text=given[d.id].reason) for d in disputes]


def _verdict(
    table: Table, tally: Tally, disputes: Sequence[Dispute], digest: Digest | None, report: FinalReport | None
) -> Verdict:
    settlers = {dispute.settled_by for dispute in disputes} if digest else {"chair"}
    status = (
        "chair-decided" if "chair" in settlers else "judge-resolved" if "judges" in settlers else "consensus"
    )
    band: Band = "medium" if table.lost or "chair" in settlers else "high"
    if len(tally.stands) <= FORMAT.quorum or any(dispute.shaky for dispute in disputes) or not report:
        band = "low"
    # The points decide a tribunal, so its report stands even where the seats' own answers stayed split.
    sides = {number: tally.stands[seat].side for seat, number in numbered(tally.stands).items()}
    verdict = summed(
        report, tally, sides.get(report.upheld, report.recommendation) if report else tally.winner
    )
    details = (
        Detail(title="Disputed points", points=tuple(dispute.path() for dispute in disputes)),
        Detail(
            title="Caveats", points=tuple(Point(text=each) for each in (report.caveats if report else []))
        ),
    )
    return verdict.but(
        count=f"{status} · seats {tally.describe()}" if report else verdict.count,
        confidence=band,
        consensus=tuple(digest.agreements) if digest else (),
        dissent=_overruled(disputes) or verdict.dissent,
        grouped=True,
        details=details,
    )


def _overruled(disputes: Sequence[Dispute]) -> tuple[Dissent, ...]:
    """The surest seat that lost a point, key points first."""
    losers = [
        (dispute.point.key, finding.confidence, Dissent(seat=seat, text=finding.reason, label=dispute.id))
        for dispute in disputes
        for seat, finding in dispute.seats.items()
        if dispute.findings and finding.side != dispute.findings[0].side
    ]
    return (max(losers, key=lambda loser: loser[:2])[2],) if losers else ()


FORMAT = Format(
    name="tribunal",
    help=Help(
        suits="a question with a right answer, on which models may differ",
        how="Five models answer blind. Disputed points get one more round, then two judges, then the chair.",
        examples=("--format=tribunal Can this migration lose writes?",),
    ),
    prompts=prompts_of(__name__),
    cast=lambda *_: Cast(DifferentModels(usual=5, most=5), judges=2),
    run=tribunal,
    stages=stages,
    shared=(FirstAnswer, Digest, Pleading, FinalReport),
    framed=False,
)
