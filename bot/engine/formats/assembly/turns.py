"""What the assembly's seats are asked for, round by round."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from bot.engine.turns import AnyCase, Argument, Choice, Confidence, Gaps, Said, Text, Turn
from bot.text import clip


class Opening(Turn):
    kind: Literal["opening"]
    argument: Argument
    would_change: Said
    gaps: Gaps = Gaps()
    reason: Said
    condition: Text = ""
    instead: Text = ""
    position: Choice
    confidence: Confidence


class Deepening(Turn):
    kind: Literal["deepening"]
    target: Text
    challenge: Said
    shift: Text
    question: Text
    reason: Said
    condition: Text = ""
    instead: Text = ""
    position: Choice
    confidence: Confidence


class Converging(Turn):
    kind: Literal["converging"]
    axis: Said
    allies: list[Text]
    flip: Said
    reason: Said
    condition: Text = ""
    instead: Text = ""
    position: Choice
    confidence: Confidence


class FinalVote(Turn):
    kind: Literal["vote"]
    reason: Annotated[Said, AfterValidator(lambda text: clip(text, 140))]
    dissent_note: Text
    concern: Annotated[Literal["none", "honesty", "safety", "consent"], AnyCase]
    condition: Text = ""
    instead: Text = ""
    position: Choice
    confidence: Confidence


class Aside(Turn):
    kind: Literal["aside"]
    answer: Said
