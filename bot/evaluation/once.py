"""What a table has to beat: one call of the chair's model, on the same evidence."""

import tomllib
from decimal import Decimal
from importlib.resources import files
from typing import Literal

from bot.engine.agenda import Agenda
from bot.engine.formats.debate import sketch
from bot.engine.table import Call
from bot.engine.tally import side_of
from bot.engine.turns import Choice, Said, Turn
from bot.planning.estimate import REASONING, TURN, worst_case
from bot.planning.plan import Plan
from bot.planning.requests import Requests
from bot.ports.models import Usage
from bot.proposal.framing import ALLOWANCE
from bot.spending import tokens


class LoneOpinion(Turn):
    kind: Literal["opinion"]
    text: Said
    vote: Choice


def prompts() -> dict[str, str]:
    return tomllib.loads(files("bot.evaluation").joinpath("prompts.toml").read_text(encoding="utf-8"))


def call(agenda: Agenda) -> Call[LoneOpinion | sketch.Opinion]:
    chair = agenda.chair
    prompt = agenda.prompt(chair, "once_small" if chair.small else "once")
    turn = sketch.opinion_on(len(agenda.options)) if chair.small else LoneOpinion
    return Call[LoneOpinion | sketch.Opinion](
        chair, "once", turn, prompt, lambda said: side_of(said.vote, agenda.options)
    )


def price(plan: Plan) -> tuple[Decimal, Decimal]:
    """The likely cost and the most. The most allows for a retry, which a table's seats can afford too."""
    asked = call(plan.agenda)
    model = plan.models[asked.seat.model]
    request = Requests(plan).turn(asked.seat, asked.turn, asked.prompt, sees_evidence=True)
    sent = request.system + request.shared + request.prompt + tokens.schema_text(request.schema)
    likely = model.price.of(
        Usage(tokens.likely(sent, model.bytes_a_token), REASONING * model.reasoning + TURN)
    )
    return likely, worst_case(model, request) * ALLOWANCE
