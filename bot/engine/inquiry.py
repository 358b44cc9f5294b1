"""Asking the team first: the chair reads the evidence, and words the questions."""

from typing import Annotated, Literal

from bot.engine.agenda import Agenda
from bot.engine.host import Call
from bot.engine.turns import Questions, Said, Text, Turn, length_hint


class Inquiry(Turn):
    kind: Literal["inquiry"]
    what_is_missing: Text  # Never shown. Writing it first is the model's reasoning for the questions.
    questions: Questions


class PlainInquiry(Turn):
    """For a small model, which manages one question."""

    kind: Literal["inquiry"]
    my_question_for_the_team: Annotated[Said, length_hint(20, 160)]

    @property
    def questions(self) -> list[str]:
        return [self.my_question_for_the_team.partition("?")[0].rstrip(".") + "?"]


def inquiry_call(agenda: Agenda) -> Call[Inquiry | PlainInquiry]:
    chair = agenda.chair
    turn = PlainInquiry if chair.small else Inquiry
    prompt = agenda.prompt(chair, "plain_inquiry" if chair.small else "inquiry")
    return Call[Inquiry | PlainInquiry](chair, f"questions/{chair.name}", turn, prompt)
