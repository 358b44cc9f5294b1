"""The assembly's floor, where seats speak in order and each hears all that came before, with names."""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator

from bot.engine.agenda import Seat
from bot.engine.fence import Fenced, fence, stack, turn
from bot.engine.table import Table, shown
from bot.engine.tally import Stand, backing, movement, side_of
from bot.engine.turns import AnyCase, Argument, Choice, Confidence, MalformedError, Said, Text, Turn
from bot.engine.verdict import Point, Round
from bot.text import clip

OPEN = Round("Open", key="Open")


class Opening(Turn):
    kind: Literal["opening"]
    argument: Argument
    would_change: Said
    reason: Said
    position: Choice
    confidence: Confidence


class Deepening(Turn):
    kind: Literal["deepening"]
    target: Text
    challenge: Said
    shift: Text
    question: Text
    reason: Said
    position: Choice
    confidence: Confidence


class Converging(Turn):
    kind: Literal["converging"]
    axis: Said
    allies: list[Text]
    flip: Said
    reason: Said
    position: Choice
    confidence: Confidence


class FinalVote(Turn):
    kind: Literal["vote"]
    reason: Annotated[Said, AfterValidator(lambda text: clip(text, 140))]
    dissent_note: Text
    concern: Annotated[Literal["none", "honesty", "safety", "consent"], AnyCase]
    position: Choice
    confidence: Confidence


class Aside(Turn):
    kind: Literal["aside"]
    answer: Said


A = TypeVar("A", Opening, Deepening, Converging, FinalVote)


class Floor:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.stands: dict[str, Stand] = {}
        self._heard: list[Fenced] = []

    @property
    def record(self) -> Fenced:
        return fence("record", stack(self._heard))

    async def round(self, round_: Round, kind: type[A], *, roll_call: bool = False) -> dict[str, A]:
        """One turn each. The opening is blind, and a crowd always speaks at once."""
        table, calls = self.table, dict[str, Point]()
        roll_call |= table.agenda.crowded
        at_once = kind is Opening or table.agenda.crowded

        async def speak(seat: Seat) -> A | None:
            said = await table.ask(
                seat, kind, check=self._check(seat), record=self.record, extra=self._extra(seat)
            )
            if said is not None:
                lead, points = self._lead(seat, said, roll_call), self._points(seat, said)
                if roll_call:
                    calls[seat.name] = _in_one_line(seat, lead, points, opening=isinstance(said, Opening))
                else:
                    table.say(seat, round_, lead, points)
            return said

        answers: dict[str, A] = {}
        for group in [table.seats] if at_once else [[seat] for seat in table.seats]:
            spoken = await (table.open(speak) if kind is Opening else table.together(speak, group))
            for seat in (seat for seat in group if seat.name in spoken):
                self._hear(round_, seat, spoken[seat.name])
            answers |= spoken
        if calls:
            table.call_roll(round_, [calls[seat] for seat in answers])
        table.note_failed(f"{round_.title.lower()} round", answers)
        return answers

    def announce(self, speaker: Seat, round_: Round, points: Sequence[Point]) -> None:
        """Something said outside the voting seats' turns, which is posted and heard like them."""
        self.table.say(speaker, round_, "", points)
        self._heard.append(_turn(speaker, round_, points))

    async def put(self, round_: Round, asker: str, seat: Seat, question: str) -> None:
        """A question that is answered in a line."""
        asked = fence("turn", question, seat=asker)
        if said := await self.table.ask(seat, Aside, name=round_.key, record=self.record, asked=asked):
            points = [Point(label=f"{asker} asks", text=question), Point(label="Answer", text=said.answer)]
            self.announce(seat, round_, points)

    def _extra(self, seat: Seat) -> str:
        agenda = self.table.agenda
        return agenda.prompts["ask_specialist" if agenda.specialist not in ("", seat.name) else "ask_nobody"]

    def _check(self, seat: Seat) -> Callable[[A], None]:
        others = [each.name for each in self.table.agenda.seats if each != seat]

        def check(said: A) -> None:
            side_of(said.position, self.table.agenda.options)
            if isinstance(said, Deepening) and said.target not in others:
                raise MalformedError(f"the target is one of: {', '.join(others)}")
            if isinstance(said, FinalVote) and said.confidence == 5:
                raise MalformedError("a final confidence cannot be 5: lean to 4 or to 6")

        return check

    def _stand(self, said: A) -> Stand:
        return Stand(side_of(said.position, self.table.agenda.options), said.reason, said.confidence)

    def _lead(self, seat: Seat, said: A, briefly: bool) -> str:
        now, before = self._stand(said), self.stands.get(seat.name)
        if before is None:
            return f"Opens {backing(now.side)} · {said.confidence}/10"
        return f"{'Holds' if briefly and before.side == now.side else movement(before, now)} · {said.confidence}/10"

    def _hear(self, round_: Round, seat: Seat, said: A) -> None:
        self.stands[seat.name] = self._stand(said)
        points = self._points(seat, said)
        self._heard.append(_turn(seat, round_, points, position=said.position, confidence=said.confidence))

    def _points(self, seat: Seat, said: Opening | Deepening | Converging | FinalVote) -> list[Point]:
        match said:
            case Opening():
                labelled = {"Would change its mind": said.would_change, "Draws on": seat.methods}
            case Deepening():
                labelled = {f"To {said.target}": said.challenge, "Shifted": said.shift or "Nothing."}
            case Converging():
                labelled = {
                    "Decided by": said.axis,
                    "With": ", ".join(said.allies),
                    "Would flip if": said.flip,
                }
            case FinalVote():
                labelled = {"Dissent": said.dissent_note}
        argument = [self.table.checked(said.argument)] if isinstance(said, Opening) else []
        rest = (Point(label=label, text=text) for label, text in labelled.items() if text)
        return [Point(label="Why", text=said.reason), *argument, *rest]


def _turn(seat: Seat, round_: Round, points: Sequence[Point], **attributes: object) -> Fenced:
    parts = {point.label or "evidence": shown(point.text, point.citation) for point in points}
    return turn(parts, seat=seat.name, round=round_.title, **attributes)


def _in_one_line(seat: Seat, lead: str, points: Sequence[Point], *, opening: bool) -> Point:
    reason, *rest = points
    aside = " ".join(f"{point.label}: {point.text}" if point.label else point.text for point in rest)
    methods = [f"Draws on {seat.methods}"] if seat.methods and opening else []
    return Point(label=seat.name, text=" ".join([f"{lead}.", reason.text, *methods]), aside=aside)
