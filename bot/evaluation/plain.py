"""What a table has to beat: plain calls of the chair's model on the same evidence, alone or voting."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

from bot.engine.agenda import Agenda
from bot.engine.fence import stack
from bot.engine.formats.debate import simple
from bot.engine.host import Call, Failure
from bot.engine.tally import side_of
from bot.engine.turns import Choice, Said, Text, Turn

FEWEST_CALLS, MOST_CALLS = 3, 9


class LoneOpinion(Turn):
    kind: Literal["opinion"]
    text: Said
    instead: Text = ""
    vote: Choice


Opinion = LoneOpinion | simple.Opinion


def call(agenda: Agenda, name: str, start: int = 0) -> Call[Opinion]:
    """A plain call under this journal name, which lists the options from the one at `start`."""
    chair = agenda.chair
    prompt = stack(
        [agenda.fenced_options(start), agenda.task(chair, "once_small" if chair.small else "once")]
    )
    turn = simple.opinion_on(len(agenda.options)) if chair.small else LoneOpinion
    return Call[Opinion](chair, name, turn, prompt, lambda said: side_of(said.vote, agenda.options))


def calls_for(budget: Decimal, each: Decimal) -> int:
    """How many calls vote in the majority: the largest odd number that the budget buys, within the limits."""
    bought = min(MOST_CALLS, int(budget / each)) if each else MOST_CALLS
    return max(FEWEST_CALLS, bought if bought % 2 else bought - 1)


def most_voted(opinions: Sequence[Opinion | Failure], options: Sequence[str]) -> str | Failure | None:
    """The side with the most votes, or None for a tie. It is a failure only if every call failed."""
    failures = [each for each in opinions if isinstance(each, Failure)]
    votes = Counter(side_of(each.vote, options) for each in opinions if not isinstance(each, Failure))
    if not votes:
        return failures[0]
    most = max(votes.values())
    leader, *tied = (side for side, count in votes.items() if count == most)
    return None if tied else leader
