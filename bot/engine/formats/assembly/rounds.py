"""The assembly's rounds, in which seats speak in order and each is shown all that came before, with names."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from bot.engine.agenda import Seat
from bot.engine.claims import shown
from bot.engine.fence import Fenced, fence, record_of, turn
from bot.engine.formats.assembly.turns import Aside, Converging, Deepening, FinalVote, Opening, VotingTurn
from bot.engine.table import Table
from bot.engine.tally import Stand, backing, movement, side_of, stand_of
from bot.engine.turns import Ballot, MalformedError
from bot.engine.verdict import Point, Round

OPEN = Round("Open", key="Open")

A = TypeVar("A", Opening, Deepening, Converging, FinalVote)


class Rounds:
    """Runs the rounds, and keeps the record of what was said and where each seat stands."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.stands: dict[str, Stand] = {}
        """Where each seat last stood."""
        self._heard: list[Fenced] = []
        self._roll: dict[str, Point] = {}
        """The lines of this round's roll-call, by seat, until it is posted."""

    @property
    def record(self) -> Fenced:
        return record_of(self._heard)

    async def open(self) -> None:
        """The blind round, in which all speak at once."""
        openings = await self.table.blind_round(
            lambda seat: self._speak(OPEN, Opening, seat, roll_call=False)
        )
        for name, said in openings.items():
            self._add_to_record(OPEN, name, said)
        self._call_roll(OPEN, openings)

    async def round(self, round_: Round, kind: type[A], *, roll_call: bool = False) -> dict[str, A]:
        """Give each seat one turn, in order.

        Seats speak at once at a crowded table. So do the rest once two in a row have failed, or
        each would wait out the same fault in turn.
        """
        table, answers, failed = self.table, dict[str, A](), 0
        if not (waiting := table.seats):
            return answers
        while waiting:
            at_once = len(waiting) if table.agenda.crowded or failed >= 2 else 1
            group, waiting = waiting[:at_once], waiting[at_once:]
            spoken = await table.together(
                lambda seat: self._speak(round_, kind, seat, roll_call=roll_call), group
            )
            for name, said in spoken.items():
                self._add_to_record(round_, name, said)
            answers |= spoken
            failed = 0 if spoken else failed + 1
        self._call_roll(round_, answers)
        table.note_if_failed(f"{round_.title.lower()} round", answers)
        return answers

    def announce(self, speaker: Seat, round_: Round, points: Sequence[Point]) -> None:
        """Post something that was said outside the voting seats' turns, and add it to the record."""
        self.table.say(speaker, round_, "", points)
        self._heard.append(_turn(speaker, round_, points))

    async def ask_aside(self, round_: Round, asker: str, seat: Seat, question: str) -> None:
        """Put a question to one seat, which answers it in a line."""
        asked = fence("turn", question, seat=asker)
        if said := await self.table.ask(seat, Aside, name=round_.key, record=self.record, asked=asked):
            points = [Point(label=f"{asker} asks", text=question), Point(label="Answer", text=said.answer)]
            self.announce(seat, round_, points)

    async def _speak(self, round_: Round, kind: type[A], seat: Seat, *, roll_call: bool) -> A | None:
        """Get a seat's turn. Post it at once, or keep it as one line of the round's roll-call."""
        said = await self.table.ask(
            seat, kind, check=self._check(seat), record=self.record, extra=self._whom_to_ask(seat)
        )
        if said is not None:
            briefly = roll_call or self.table.agenda.crowded
            lead, points = self._lead(seat, said, briefly), self._points(seat, said)
            if briefly:
                self._roll[seat.name] = _in_one_line(seat, lead, points, opening=isinstance(said, Opening))
            else:
                self.table.say(seat, round_, lead, points)
        return said

    def _call_roll(self, round_: Round, seats: Iterable[str]) -> None:
        if self._roll:
            self.table.call_roll(round_, [self._roll.pop(seat) for seat in seats])

    def _whom_to_ask(self, seat: Seat) -> str:
        """The instruction on whether this seat may put a question to a Specialist."""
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

    def _stand(self, said: VotingTurn) -> Stand:
        # A seat that votes "conditional" and names no condition has given it as its reason.
        condition = said.condition or (said.reason if said.position == "conditional" else "")
        ballot = Ballot(
            reason=said.reason,
            condition=condition,
            instead=said.instead,
            vote=said.position,
            confidence=said.confidence,
        )
        return stand_of(ballot, self.table.agenda.options)

    def _lead(self, seat: Seat, said: A, briefly: bool) -> str:
        now, before = self._stand(said), self.stands.get(seat.name)
        if before is None:
            lead = f"Opens {backing(now.side)}" + (", with a condition" if now.condition else "")
        else:
            lead = "Holds" if briefly and before.label == now.label else movement(before, now)
        return f"{lead} · {said.confidence}/10"

    def _add_to_record(self, round_: Round, name: str, said: A) -> None:
        seat = next(each for each in self.table.agenda.seats if each.name == name)
        self.stands[seat.name] = self._stand(said)
        points = self._points(seat, said)
        self._heard.append(_turn(seat, round_, points, position=said.position, confidence=said.confidence))

    def _points(self, seat: Seat, said: VotingTurn) -> list[Point]:
        match said:
            case Opening():
                labelled = {"Would change its mind": said.would_change, "Draws on": seat.methods}
            case Deepening():
                labelled = {f"To {said.target}": said.challenge, "Shifted": said.shift or "Nothing."}
            case Converging():
                labelled = {
                    "Decided by": said.axis,
                    "With": ", ".join(each.name for each in self.table.seats if each.name in said.allies),
                    "Would flip if": said.flip,
                }
            case FinalVote():
                labelled = {"Dissent": said.dissent_note}
        stand = self._stand(said)
        labelled |= {"Condition": stand.condition, "Instead": stand.instead}
        argument = [self.table.checked(said.argument)] if isinstance(said, Opening) else []
        rest = (Point(label=label, text=text) for label, text in labelled.items() if text)
        checks = self.table.claims.report_of(seat.name) if isinstance(said, Deepening) else []
        return [Point(label="Why", text=said.reason), *argument, *rest, *checks]


def _turn(seat: Seat, round_: Round, points: Sequence[Point], **attributes: object) -> Fenced:
    parts = {point.label or "evidence": shown(point) for point in points if point.text}
    return turn(parts, seat=seat.name, round=round_.title, **attributes)


def _in_one_line(seat: Seat, lead: str, points: Sequence[Point], *, opening: bool) -> Point:
    reason, *rest = points
    said = {
        point: f"{point.label}: {point.text}" if point.label else point.text for point in rest if point.text
    }
    aside = " ".join(text for point, text in said.items() if not point.failed)
    failures = [text for point, text in said.items() if point.failed]
    methods = [f"Draws on {seat.methods}"] if seat.methods and opening else []
    return Point(label=seat.name, text=" ".join([f"{lead}.", reason.text, *failures, *methods]), aside=aside)
