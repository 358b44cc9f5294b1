"""The rounds of a debate, in its full version and its simple one."""

from bot.engine.verdict import Round

STATEMENT = Round("Statement", key="Statement")
CROSS_REVIEW = Round("Cross-review", key="Cross-review")
