"""The one call that tells what a mention of the bot in a verdict's thread is for."""

from typing import Annotated, Literal

from bot.engine.data import load
from bot.engine.fence import Fenced, fence, fill
from bot.engine.turns import AnyCase, Turn
from bot.text import clip

Intent = Literal["follow_up", "fact", "new_question"]


class Triage(Turn):
    kind: Literal["triage"]
    intent: Annotated[Intent, AnyCase]


def triage_prompt(motion: str, advice: str, message: str) -> Fenced:
    return fill(
        load("prompts/framing")["triage"],
        motion=fence("motion", clip(motion, 600)),
        advice=fence("turn", advice),
        message=fence("question", message),
    )
