"""The figures of a run. `--json` prints them as they stand."""

from collections import Counter
from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean, median
from typing import Literal, get_args

from bot.evaluation.cases import Case
from bot.evaluation.results import Pick, Result
from bot.evaluation.trials import Trial
from bot.frozen import Frozen

Way = Literal["once", "blind", "table"]
Mark = Literal["right", "wrong", "split", "failed"]

Z = NormalDist().inv_cdf(0.975)


class Marked(Frozen):
    mark: Mark
    option: str | None
    failure: str
    cost: float
    seconds: float | None


class CaseReport(Frozen):
    name: str
    answer: str
    ways: dict[Way, Marked]
    absent: dict[str, str]


class Score(Frozen):
    """`cost` is for all the cases, and `seconds` the median of those that were not interrupted."""

    right: int
    wrong: int
    split: int
    failed: int
    accuracy: float
    interval: tuple[float, float]
    cost: float
    seconds: float | None


class Report(Frozen):
    format: str
    seats: dict[str, str]
    labels: str
    notices: tuple[str, ...]
    chance: float
    scores: dict[Way, Score]
    wins: int
    """Cases that the table got right and the single call did not. `losses` are the reverse."""
    losses: int
    better: Way | None
    """The table or the single call, if its interval lies wholly above the other's."""
    votes: int
    votes_fixed: int
    votes_spoiled: int
    quotes_found: int
    quotes_dropped: int
    cases: list[CaseReport]


def report_of(trials: Sequence[Trial], results: Sequence[Result], labels: str) -> Report:
    pairs = [(trial.case, result) for trial, result in zip(trials, results, strict=True)]
    cases = [case_report(case, result) for case, result in pairs]
    scores = {way: _score([case.ways[way] for case in cases]) for way in get_args(Way)}
    paired = Counter(
        (case.ways["once"].mark == "right", case.ways["table"].mark == "right") for case in cases
    )
    votes = Counter(
        (case.options[first] == case.answer, case.options[final] == case.answer)
        for case, result in pairs
        for first, final in result.votes
    )
    agenda = trials[0].plan.agenda
    return Report(
        format=agenda.format,
        seats={seat.name: seat.model for seat in agenda.everyone},
        labels=labels,
        notices=notices(trials),
        chance=fmean(1 / len(case.options) for case, _ in pairs),
        scores=scores,
        wins=paired[False, True],
        losses=paired[True, False],
        better=_better(scores["once"], scores["table"]),
        votes=votes.total(),
        votes_fixed=votes[False, True],
        votes_spoiled=votes[True, False],
        quotes_found=sum(result.quotes_found for result in results),
        quotes_dropped=sum(result.quotes_dropped for result in results),
        cases=cases,
    )


def case_report(case: Case, result: Result) -> CaseReport:
    ways = {way: _marked(case, getattr(result, way)) for way in get_args(Way)}
    return CaseReport(name=case.name, answer=case.answer, ways=ways, absent=result.absent)


def notices(trials: Sequence[Trial]) -> tuple[str, ...]:
    trimmed = (f"In {trial.case.name}, {skip.reason}." for trial in trials for skip in trial.plan.skipped)
    return (*trials[0].plan.notices, *trimmed)


def wilson(right: int, count: int) -> tuple[float, float]:
    """The 95% Wilson score interval, which stays honest with few cases and at 0 or 100%."""
    centre = (right + Z**2 / 2) / (count + Z**2)
    margin = Z * sqrt(right * (count - right) / count + Z**2 / 4) / (count + Z**2)
    return max(0, centre - margin), min(1, centre + margin)


def _marked(case: Case, answer: Pick) -> Marked:
    option = None if answer.option is None else case.options[answer.option]
    mark: Mark = "right" if option == case.answer else "wrong"
    if option is None:
        mark = "failed" if answer.failure else "split"
    cost, seconds = float(answer.took.cost), answer.took.seconds
    return Marked(mark=mark, option=option, failure=answer.failure, cost=cost, seconds=seconds)


def _score(answers: Sequence[Marked]) -> Score:
    marks = Counter(answer.mark for answer in answers)
    times = [answer.seconds for answer in answers if answer.seconds is not None]
    return Score(
        **{mark: marks[mark] for mark in get_args(Mark)},
        accuracy=marks["right"] / len(answers),
        interval=wilson(marks["right"], len(answers)),
        cost=round(sum(answer.cost for answer in answers), 9),
        seconds=median(times) if times else None,
    )


def _better(once: Score, table: Score) -> Way | None:
    if table.interval[0] > once.interval[1]:
        return "table"
    return "once" if once.interval[0] > table.interval[1] else None
