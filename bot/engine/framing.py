"""The one call before consent, which turns a question into something a table can vote on."""

from collections.abc import Sequence
from typing import Annotated, Literal

from bot.engine.data import load
from bot.engine.evidence import Item
from bot.engine.fence import Fenced, fence, fill, stack
from bot.engine.turns import AnyCase, MalformedError, Said, Shape, Text, Turn, at_most
from bot.text import clip

EXCERPT_ITEMS, EXCERPT_WIDTH = 12, 350


class ComposedRole(Shape):
    brief: Said
    name: Said


class Framing(Turn):
    kind: Literal["framing"]
    form: Annotated[Literal["yes_or_no", "reworded", "options", "unclear"], AnyCase]
    stakes: Annotated[Literal["decision", "lookup", "trivial"], AnyCase]
    motion: Text
    options: Annotated[list[Text], at_most(4)]
    seats: Annotated[list[ComposedRole], at_most(5)]


def framing_prompt(question: str, evidence: Sequence[Item], table: str) -> Fenced:
    """`evidence` comes with its most telling items first. `table` describes seats to be composed."""
    prompts = load("prompts/framing")
    excerpt = (
        fence("item", clip(item.text, EXCERPT_WIDTH), source=item.source) for item in evidence[:EXCERPT_ITEMS]
    )
    return fill(
        prompts["framing"],
        excerpt=fence("evidence", stack(excerpt)),
        question=fence("question", question) if question else prompts["no_question"],
        seats=fill(prompts["compose"], table=fence("brief", table)) if table else prompts["no_seats"],
    )


def check_framing(framing: Framing) -> None:
    if framing.form == "options" and len(set(framing.options)) < 2:
        raise MalformedError("give 2 to 4 different options")
    if not framing.motion:
        raise MalformedError("the motion must not be empty")
