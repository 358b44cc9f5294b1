"""A format run on scripted turns, with no server, database or money."""

import json

from bot.durable.attempts import Step
from bot.durable.caller import as_turn
from bot.engine import formats
from bot.engine.evidence import Item
from bot.engine.formats import prefix_of
from bot.engine.host import Failure
from bot.planning.flags import parse
from bot.planning.planner import seated
from bot.ports.models import Reply
from bot.settings import Settings, over_shipped
from bot.spending.catalog import Catalog
from tests.harness import OPENER

LOST = Failure("timed out after 90 s", hung=True, kind="timeout")


def catalog(*providers, **written):
    return Catalog(Settings.model_validate(dict(over_shipped(written))), providers or ("anthropic",))


class ScriptedHost:
    """Replies go through the session's own validation and its one retry."""

    def __init__(self, script, agenda):
        self.script, self.agenda, self.calls, self.speeches = script, agenda, [], []

    async def ask(self, call):
        self.calls.append(call)
        step = Step(own_schema=True)
        while not step.over:
            schema = json.dumps(call.turn.tag())
            said = self.script.answer(call.prompt, prefix_of(self.agenda), call.seat.name, schema)
            if isinstance(said, Failure):
                return said
            step = step.after_reply(Reply(json.dumps(said), None), as_turn(call.turn, call.check))
        return step.as_failure if step.failure else call.turn.model_validate(step.answer)

    def say(self, speech):
        self.speeches.append(speech)

    def prompts(self, kind):
        return {call.seat.name: call.prompt for call in self.calls if call.turn.tag() == kind}


async def sit(script, flags="", evidence=OPENER, models=None, **changes):
    """The verdict, and the host that saw it made."""
    order = parse(f"Should we move billing? {flags}")
    items = (Item(id="E1", source="Lead", text=evidence),)
    agenda = seated(order, models or catalog()).agenda.but(
        evidence=items, options=order.options, seed=7, **changes
    )
    host = ScriptedHost(script, agenda)
    return await formats.sit(agenda, host), host
