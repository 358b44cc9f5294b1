"""The table that a format works with.

It asks seats, posts their replies and keeps track of the seats that were lost.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any, Protocol, TypeVar

from bot.engine.agenda import Agenda, Seat
from bot.engine.checker import Checker
from bot.engine.claims import shown
from bot.engine.confidence import is_provisional, with_common_limits
from bot.engine.evidence import Citation
from bot.engine.fence import fence, record_of
from bot.engine.host import FINAL_CALL, Call, Failure, Host, accept_any
from bot.engine.quotations import cite
from bot.engine.turns import MOST_QUESTIONS, Argument, Gaps, T
from bot.engine.verdict import Point, Round, Speech, Verdict


class Blind(Protocol):
    """A turn of the first round."""

    @property
    def gaps(self) -> Gaps: ...


R = TypeVar("R")
B = TypeVar("B", bound=Blind)
Speak = Callable[[Seat], Coroutine[Any, Any, R | None]]
"""Gets one seat's turn, or None if the seat is lost."""
Hook = Callable[[], Awaitable[object]]

MOST_SHOWN = 8  # How many of the seats' questions for the team the chair gets to choose from.
ROLL_CALL = "Roll-call"


class _NoQuorumError(Exception):
    pass


class Table:
    def __init__(
        self, agenda: Agenda, host: Host, quorum: int, after_blind_round: Hook | None = None
    ) -> None:
        self.agenda = agenda
        self.absent: dict[str, str] = {}
        """The seats that were lost, each with its cause."""
        self.notes: list[str] = []
        self._checker = Checker(agenda, host)
        self.claims = self._checker.claims
        self._host = host
        self._quorum = quorum
        self._after_blind_round = after_blind_round
        self._gaps: list[Gaps] = []
        self._answered_blind: list[str] = []
        self._failures: dict[str, Failure] = {}
        self._record: list[Speech] = []
        self._quotes: dict[tuple[str, str], Citation | None] = {}

    async def sit(self, run: Callable[["Table"], Awaitable[Verdict]]) -> Verdict:
        """Run a format, and add the record, the lost seats and the results of the checks to its verdict."""
        try:
            verdict = self._checker.with_findings(self._with_limits(await run(self)))
        except _NoQuorumError as error:
            verdict = Verdict(status="no_quorum", recommendation=str(error))
        found = sum(bool(citation and citation.words) for citation in self._quotes.values())
        return verdict.but(
            absent={s.name: self.absent[s.name] for s in self.agenda.everyone if s.name in self.absent},
            notes=tuple(self.notes),
            quotes_found=found,
            quotes_dropped=len(self._quotes) - found,
            record=tuple(self._record),
        )

    @property
    def provisional(self) -> bool:
        """Whether the blind round judged that the evidence does not settle the question."""
        return is_provisional(self._gaps)

    @property
    def seats(self) -> list[Seat]:
        """The voting seats that are still at the table."""
        return [seat for seat in self.agenda.seats if seat.name not in self.absent]

    @property
    def _all_failed_alike(self) -> bool:
        """Whether the seats that answered the blind round have all been lost since, to one kind of failure."""
        kinds = {self._failures[name].kind if name in self._failures else "" for name in self._answered_blind}
        return len(kinds) == 1 and kinds != {""}

    async def ask(
        self,
        seat: Seat,
        turn: type[T],
        *,
        name: str = "",
        check: Callable[[T], object] = accept_any,
        sees_evidence: bool = True,
        **values: object,
    ) -> T | None:
        """A seat's turn, or None if the seat is lost or the table has stopped.

        `check` raises `MalformedError` at a bad reply. The turn holds no figure that code found to be wrong.
        """
        if seat.name in self.absent or self._all_failed_alike:
            return None
        values |= self._checker.instructions(seat, turn)
        prompt = (self.agenda.prompt if sees_evidence else self.agenda.task)(seat, turn.tag(), **values)
        call = Call(seat, f"{name or turn.tag()}/{seat.name}", turn, prompt, check, sees_evidence)
        answer = await self._host.ask(call)
        if isinstance(answer, Failure):
            self.absent[seat.name], self._failures[seat.name] = answer.cause, answer
            return None
        return await self._checker.put_right(call, answer)

    async def conclude(
        self, turn: type[T], check: Callable[[T], object] = accept_any, **values: object
    ) -> T | None:
        """Make the chair's final call.

        Money was reserved for this call, so it is made even if an earlier turn of the chair failed, unless
        that turn timed out.
        """
        if self._all_failed_alike:
            self.notes.append(
                "Every seat failed in the same way, so the table stopped. This is the count and the dissent alone."
            )
            return None
        chair = self.agenda.chair
        if chair.name in self.absent and not self._failures[chair.name].hung:
            cause = self.absent.pop(chair.name)
            self.notes.append(f"In an earlier turn the chair {cause}.")
        asked = record_of(fence("part", question) for question in self._blind_questions())
        questions = self.agenda.task(
            chair, "questions_open" if self.provisional else "questions_settled", asked=asked
        )
        values["questions"] = questions
        answer = await self.ask(chair, turn, name=FINAL_CALL, check=check, sees_evidence=True, **values)
        if answer is None:
            what = (
                "The chair's summing-up failed its check"
                if self._checker.summing_set_aside
                else "The chair gave no summing-up"
            )
            self.notes.append(f"{what}, so this is the count and the dissent alone.")
        return answer

    async def together(self, speak: Speak[R], seats: Sequence[Seat] | None = None) -> dict[str, R]:
        """Have seats speak at once. The answers come back by name, in seating order."""
        async with asyncio.TaskGroup() as group:
            tasks = {s.name: group.create_task(speak(s)) for s in (self.seats if seats is None else seats)}
        return {name: answer for name, task in tasks.items() if (answer := task.result()) is not None}

    async def blind_round(self, speak: Speak[B]) -> dict[str, B]:
        """The first round, in which no seat hears another. Without a quorum, the table ends here."""
        answers = await self.together(speak)
        if self._after_blind_round:
            await self._after_blind_round()
        if len(answers) < self._quorum:
            how_many = f"Only {len(answers)} of" if answers else "None of the"
            raise _NoQuorumError(
                f"{how_many} {len(self.agenda.seats)} seats answered, and a verdict needs {self._quorum}. "
                "Fix the cause below, or choose other models, and ask again."
            )
        self._answered_blind = list(answers)
        self._gaps = [answer.gaps for answer in answers.values()]
        self.claims.deal(answers, self.checked)
        return answers

    async def review_round(self, round_name: str, speak: Speak[R]) -> dict[str, R]:
        """A later round in which all speak at once. A quick table skips it."""
        if self.agenda.quick:
            return {}
        answers = await self.together(speak)
        self.note_if_failed(round_name, answers)
        return answers

    def note_if_failed(self, round_name: str, answers: Mapping[str, object]) -> None:
        if not answers:
            self.notes.append(f"The {round_name} failed altogether, so this rests on the round before it.")

    def say(self, seat: Seat, round_: Round, stance: str, points: Iterable[Point]) -> None:
        """Post a seat's reply. A seat speaks at most once in a round."""
        self._post(seat.name, f"{round_.key}/{seat.name}", round_, stance, points)

    def review_points(self, seat: Seat, points: Sequence[Point], *, changed: bool) -> list[Point]:
        """A review's points, and what its checks found. If it changes nothing, only the checks are posted."""
        posted = changed or self.agenda.depth
        return [*(each if posted else each.as_aside() for each in points), *self.claims.report_of(seat.name)]

    def call_roll(self, round_: Round, points: Iterable[Point]) -> None:
        """Post one reply for all the seats, with a line for each."""
        self._post(ROLL_CALL, f"{round_.key}/Roll-call", round_, "", points)

    def as_parts(self, label: str, arguments: Sequence[Argument]) -> dict[str, str]:
        """Checked arguments as the numbered parts of a turn, for other seats to read."""
        points = enumerate(map(self.checked, arguments), 1)
        return {f"{label} {number}": shown(point) for number, point in points}

    def checked(self, argument: Argument) -> Point:
        """An argument with code's results in its working, and its reference checked.

        A quotation that isn't found is dropped.
        """
        point = Point(text=argument.claim, working=self._checker.arithmetic.working_of(argument))
        if not argument.quote:
            return point.but(citation=cite(self.agenda.evidence, argument.evidence))
        key = (argument.evidence, argument.quote)
        if key not in self._quotes:
            self._quotes[key] = cite(self.agenda.evidence, *key)
        return point.but(citation=self._quotes[key])

    def _post(self, speaker: str, key: str, round_: Round, stance: str, points: Iterable[Point]) -> None:
        marked = self._checker.arithmetic.marked
        said = tuple(point.but(text=marked(point.text)) for point in points if point.text or point.aside)
        speech = Speech(speaker=speaker, round=round_.title, stance=marked(stance), points=said, key=key)
        self._record.append(speech)
        self._host.say(speech)

    def _with_limits(self, verdict: Verdict) -> Verdict:
        """Mark the verdict as provisional if it is, and lower its confidence for whatever went wrong."""
        questions = verdict.questions or self._blind_questions()[:MOST_QUESTIONS]
        lost = [seat.name for seat in self.agenda.seats if seat.name in self.absent]
        return with_common_limits(
            verdict.but(provisional=self.provisional, questions=questions if self.provisional else ()),
            missing=[*lost, *self.agenda.left_out],
            small=self.agenda.small,
        )

    def _blind_questions(self) -> tuple[str, ...]:
        """What the seats would ask the team: every seat's first question, and then their others."""
        rows = zip_longest(*(each.questions for each in self._gaps))
        return tuple(dict.fromkeys(question for row in rows for question in row if question))[:MOST_SHOWN]
