"""What `eval` shows: the price first, a line for each case, and the report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from bot.evaluation.report import CaseReport, Report, Score, Way, notices
from bot.evaluation.trials import Trial
from bot.planning.seating import CHAIR
from bot.ports.cards import Card, Line, line
from bot.spending.catalog import id_of
from bot.spending.prices import dollars
from bot.text import count_of, listed
from bot.views.parts import bullets, dotted, filled, labelled, section
from bot.views.plan import price_line

NAMES: dict[Way, str] = {"once": "One call", "blind": "Blind majority", "table": "Full table"}
FINDINGS: dict[Way | None, str] = {
    "table": "The table did better than one call on these cases: their intervals do not overlap.",
    "once": "One call did better than the table on these cases: their intervals do not overlap.",
    None: "The intervals overlap, so these cases do not show that either is better.",
}


def offer_card(trials: Sequence[Trial], remaining: Sequence[Trial]) -> Card:
    plan, done = trials[0].plan, len(trials) - len(remaining)
    resumed = f"Resuming, with {done} done and {len(remaining)} to go. --fresh starts over." if done else ""
    providers = [{"local": "this machine only"}.get(name, name) for name in plan.providers]
    seats = {seat.name: seat.model for seat in plan.agenda.everyone}
    return Card(
        _title(plan.agenda.format, len(trials)),
        filled(
            section([*_seats(seats), labelled("Sent to", listed(providers))]),
            section(line(f"⚠️ {text}") for text in notices(trials)),
            section([line(resumed), _price(remaining)]),
        ),
    )


def progress(number: int, count: int, case: CaseReport) -> str:
    marks = (f"{NAMES[way].lower()} {answer.mark}" for way, answer in case.ways.items())
    return dotted(f"{number}/{count} {case.name}", *marks)


def report_card(report: Report) -> Card:
    count = len(report.cases)
    accuracy = [labelled(NAMES[way], _accuracy(score, count)) for way, score in report.scores.items()]
    paired = f"The table alone was right on {count_of(report.wins, 'case')}, and one call alone on {report.losses}."
    review = (
        f"fixed {report.votes_fixed} and spoiled {report.votes_spoiled} of {count_of(report.votes, 'vote')}"
    )
    inside = [
        labelled("Review", review),
        labelled("Quotations", f"{report.quotes_found} found, {report.quotes_dropped} dropped"),
    ]
    return Card(
        _title(report.format, count),
        filled(
            section([*accuracy, labelled("Chance", f"{report.chance:.0%}")], "Accuracy, with 95% intervals"),
            section([line(paired), line(FINDINGS[report.better])], "The table against one call"),
            section(inside, "At the table"),
            section((labelled(NAMES[way], _took(s)) for way, s in report.scores.items()), "Cost and time"),
            section(_faults(report.cases), "What went wrong"),
            section(line(f"⚠️ {text}") for text in report.notices),
            section([*_seats(report.seats), line(report.labels)], small=True),
        ),
    )


def _title(format_name: str, count: int) -> str:
    return dotted("Evaluation", format_name, count_of(count, "case"))


def _seats(seats: dict[str, str]) -> Iterator[Line]:
    groups = (
        f"{listed([name for name in seats if seats[name] == model])} on {id_of(model)}"
        for model in dict.fromkeys(seats.values())
    )
    yield labelled("Seats", "; ".join(groups))
    yield labelled(NAMES["once"], id_of(seats[CHAIR]))


def _price(trials: Sequence[Trial]) -> Line:
    likely = sum((trial.likely for trial in trials), Decimal(0))
    ceiling = sum((trial.ceiling for trial in trials), Decimal(0))
    return price_line(likely, ceiling, trials[0].plan)


def _accuracy(score: Score, count: int) -> str:
    low, high = score.interval
    return dotted(
        f"{score.right} of {count}",
        f"{score.accuracy:.0%} ({low:.0%} to {high:.0%})",
        f"{score.split} split" if score.split else "",
        f"{score.failed} failed" if score.failed else "",
    )


def _took(score: Score) -> str:
    time = "not timed" if score.seconds is None else f"{score.seconds:.1f} s a case (median)"
    return dotted(f"{dollars(Decimal(str(score.cost)))} in all", time)


def _faults(cases: Sequence[CaseReport]) -> list[Line]:
    causes = [f"The single call {each}" for case in cases if (each := case.ways["once"].failure)]
    causes += [f"A seat {cause}" for case in cases for cause in case.absent.values()]
    counted = (f"{cause} ({count_of(count, 'time')})" for cause, count in Counter(causes).most_common())
    return (
        [*bullets(counted), line("These results are kept. --fresh asks everything again.")] if causes else []
    )
