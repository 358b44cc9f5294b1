"""A handler that keeps what it is given, and answers with whatever a test puts in `answer`."""

from bot.ports.actions import Parameter, Verb
from tests.standins.server import until


class Recorder:
    verbs = (
        Verb(
            "ask",
            "Convene a table",
            Parameter("question", "What to decide"),
            (Parameter("quick", "Skip the review", switch=True), Parameter("table", "Who sits")),
        ),
        Verb("show", "Show a verdict " * 10, Parameter("id", "Which one", required=True)),
        Verb(
            "usage",
            "Show spending",
            None,
            (Parameter("by", "Grouping"), Parameter("days", "Span", required=True)),
        ),
        Verb("help", "Explain"),
    )

    def __init__(self):
        self.actions = []
        self.answer = None

    async def handle(self, action, responder):
        if self.answer:
            await self.answer(action, responder)
        self.actions.append(action)

    async def suggest(self, actor, place, parameter, typed):
        return [("Too long a value", "x" * 101), *((f"{parameter} {typed} " * 30, str(n)) for n in range(30))]

    async def next(self, kind):
        found = (await until(lambda: [action for action in self.actions if isinstance(action, kind)], 10))[0]
        self.actions.remove(found)
        return found
