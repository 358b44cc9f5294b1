"""Tribunal: blind answers, one round on the disputed points, two fresh judges, and the chair for the rest."""

from collections.abc import Mapping, Sequence
from functools import partial

from bot.engine.agenda import Agenda, Seat
from bot.engine.cast import Cast, DifferentModels
from bot.engine.data import prompts_of
from bot.engine.fence import Fenced, fence, stack, turn
from bot.engine.flag import Flag, listing
from bot.engine.format import Format, Help, Stage
from bot.engine.formats.tribunal.disputes import (
    Disagreement,
    Dispute,
    Finding,
    by_dispute,
    docket,
    still_open,
)
from bot.engine.formats.tribunal.result import rated_by_disputes, with_disputes
from bot.engine.formats.tribunal.turns import Digest, FinalReport, FirstAnswer, Judgment, Pleading
from bot.engine.grouping import (
    check_grouping,
    check_groups,
    count_answers,
    counted,
    full_answer_point,
    grouped,
    numbered,
    ungrouped,
)
from bot.engine.order import Order
from bot.engine.rosters import Role
from bot.engine.table import Table
from bot.engine.tally import Stand
from bot.engine.turns import MalformedError
from bot.engine.verdict import Point, Round, Verdict
from bot.frozen import Frozen
from bot.text import count_of

MOST_DISPUTES = 3


ANSWER = Round("Answer", key="Answer")
DIGEST = Round("Digest", key="Digest")
PLEADING = Round("Disputed points", key="Disputed points")
RULING = Round("Ruling", key="Ruling")


class TribunalFlags(Frozen):
    judges: tuple[str, ...] = ()


async def tribunal(table: Table) -> Verdict:
    answers = await table.blind_round(partial(_submit, table))
    numbers = numbered(answers)
    digest = await _digest(table, answers)
    disputes, unheard = _docketed(digest.disputes if digest else [])
    if unheard:
        left = " ".join(point.question for point in unheard)
        table.notes.append(
            f"{count_of(len(unheard), 'more disputed point')} went unheard, past the limit of {MOST_DISPUTES}: {left}"
        )
    agreed = turn({f"agreed {n}": each for n, each in enumerate(digest.agreements if digest else [], 1)})
    blind = {seat: ungrouped(each.answer, each.confidence) for seat, each in answers.items()}
    first_groups = digest.positions if digest else []

    latest: dict[str, Stand] = {}
    if disputes and not table.agenda.quick:
        record = stack([agreed, docket(disputes, numbers)])
        pleadings = await table.together(partial(_plead, table, disputes, record, numbers))
        table.note_if_failed("disagreement round", pleadings)
        latest = {seat: ungrouped(each.answer, each.confidence) for seat, each in pleadings.items()}
        for dispute in disputes:
            dispute.seats = {
                s: by_dispute(each.findings, disputes)[dispute.id] for s, each in pleadings.items()
            }
            dispute.settle("seats", list(dispute.seats.values()), needed=FORMAT.quorum)

    if contested := still_open(disputes):
        await _judge(table, contested, numbers)

    ended = turn({f"seat {numbers[seat]} answers": stand.reason for seat, stand in (blind | latest).items()})
    record = stack([agreed, docket(disputes, numbers), counted(grouped(first_groups, blind)), ended])
    report = await _report(table, disputes, numbers, stack([record, _in_full(answers)]))
    # The points decide a tribunal, so its report stands even where the seats' own answers stayed split.
    verdict, tally = count_answers(blind, latest, first_groups, report, chair_breaks_splits=True)
    verdict = with_disputes(verdict, disputes, digest, report)
    return rated_by_disputes(verdict, tally, disputes, digest, report) if tally else verdict


def cast(order: Order, _: Sequence[Role]) -> Cast:
    return Cast(DifferentModels(usual=5, most=5), judges=2, judge_models=order.own(TribunalFlags).judges)


def stages(agenda: Agenda) -> list[Stage]:
    count = len(agenda.seats)
    pleading = [] if agenda.quick else [Stage(agenda.seats, Pleading, MOST_DISPUTES)]
    return [
        Stage(agenda.seats, FirstAnswer),
        Stage([agenda.chair], Digest, count),
        *pleading,
        Stage(agenda.judges, Judgment, count + MOST_DISPUTES, sees_evidence=False),
        Stage(
            [agenda.chair],
            FinalReport,
            count * (1 + agenda.open_ended) + MOST_DISPUTES + len(agenda.judges) + 1,
        ),
    ]


async def _submit(table: Table, seat: Seat) -> FirstAnswer | None:
    said = await table.ask(seat, FirstAnswer)
    if said:
        assumed = Point(label="Assumes", text=" ".join(said.assumptions))
        lead = f"{said.answer} · {said.confidence}/10"
        table.say(
            seat,
            ANSWER,
            lead,
            [*map(table.checked, said.key_points), assumed, full_answer_point(said.full_answer)],
        )
    return said


async def _digest(table: Table, answers: Mapping[str, FirstAnswer]) -> Digest | None:
    def show(seat: str, number: int) -> Fenced:
        said = answers[seat]
        points = table.claims("point", said.key_points) | {"in full": "\n".join(said.full_answer)}
        return turn({"answer": said.answer, **points, "assumes": "; ".join(said.assumptions)}, seat=number)

    def check(digest: Digest) -> None:
        check_groups(digest.positions, answers)
        if any(len(point.sides) < 2 for point in digest.disputes):
            raise MalformedError("a dispute has at least two sides")
        taken = {number for point in digest.disputes for side in point.sides for number in side.seats}
        if taken - set(numbered(answers).values()):
            raise MalformedError(f"a side's seats are numbers from 1 to {len(answers)}")
        if len(digest.positions) > 1 and not digest.disputes:
            raise MalformedError("the answers fall into different positions, so name what they dispute")

    record = fence("record", stack(show(seat, number) for seat, number in numbered(answers).items()))
    digest = await table.ask(table.agenda.chair, Digest, check=check, record=record)
    if digest and digest.disputes:
        agreed = (Point(label="Agreed", text=each) for each in digest.agreements)
        disputes, unheard = _docketed(digest.disputes)
        disputed = [Point(label=dispute.id, text=dispute.point.summary) for dispute in disputes]
        disputed += [Point(label="Not heard", text=point.summary) for point in unheard]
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
        check_grouping(report, numbers)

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


def _docketed(points: Sequence[Disagreement]) -> tuple[list[Dispute], list[Disagreement]]:
    """The disputes that are heard, and those past the limit. Key points are the last to be left out."""
    ranked = sorted(points, key=lambda point: len(points) > MOST_DISPUTES and not point.key)
    return [Dispute(f"D{n}", point) for n, point in enumerate(ranked[:MOST_DISPUTES], 1)], ranked[
        MOST_DISPUTES:
    ]


def _in_full(answers: Mapping[str, FirstAnswer]) -> Fenced:
    """The seats' whole answers, which the chair needs to write its own."""
    whole = ((number, answers[seat].full_answer) for seat, number in numbered(answers).items())
    return stack(
        turn({"in full": "\n".join(paragraphs)}, seat=number) for number, paragraphs in whole if paragraphs
    )


FORMAT = Format(
    name="tribunal",
    help=Help(
        suits="a question with a right answer, on which models may differ",
        how="Five models answer blind. Disputed points get one more round, then two judges, then the chair.",
        examples=("--format=tribunal Can this migration lose writes?",),
    ),
    prompts=prompts_of(__name__),
    cast=cast,
    run=tribunal,
    stages=stages,
    flags=(Flag("judges", "The two judges' models", "opus,gpt", listing(2, 2, 200)),),
    shared=(FirstAnswer, Digest, Pleading, FinalReport),
    framed=False,
)
