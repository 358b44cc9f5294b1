"""Asking the team first: the chair reads the evidence, and words the questions."""

from typing import Annotated, Literal

from pydantic import Field

from bot.engine.agenda import Agenda
from bot.engine.host import Call
from bot.engine.turns import Questions, Said, Text, Turn

QUESTIONS = "questions"
"""The call's name in the journal."""


class Inquiry(Turn):
    kind: Literal["inquiry"]
    what_is_missing: Text
    questions: Questions


class PlainInquiry(Turn):
    """For a small model, which manages one question."""

    kind: Literal["inquiry"]
    my_question_for_the_team: Annotated[Said, Field(json_schema_extra={"minLength": 20, "maxLength": 160})]

    @property
    def questions(self) -> list[str]:
        return [self.my_question_for_the_team.partition("?")[0].rstrip(".") + "?"]


def inquiry_call(agenda: Agenda) -> Call[Inquiry | PlainInquiry]:
    chair = agenda.chair
    turn = PlainInquiry if chair.small else Inquiry
    prompt = agenda.prompt(chair, "plain_inquiry" if chair.small else "inquiry")
    return Call[Inquiry | PlainInquiry](chair, f"{QUESTIONS}/{chair.name}", turn, prompt)
