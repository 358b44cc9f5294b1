"""A question with its flags, checked: what the asker ordered."""

from decimal import Decimal
from typing import Literal

from bot.engine.agenda import Aggregator
from bot.frozen import Frozen

Tier = Literal["cheap", "balanced", "premium"]


class Order(Frozen):
    question: str = ""
    format: str = "debate"
    quick: bool = False
    depth: bool = False
    last: int | None = None
    options: tuple[str, ...] = ()
    who: tuple[str, ...] = ()
    table: str = ""
    max_cost: Decimal | None = None
    confirm: bool = False

    # Models, from the flag that wins to the flags that lose.
    budget: Tier | None = None
    tier: str = ""
    all_model: str = ""
    models: tuple[str, ...] = ()
    scholar: str = ""
    engineer: str = ""
    muse: str = ""

    template: str = ""
    no_web: bool = False

    roster: str = ""
    seats: int | None = None
    all_lenses: bool = False
    supervisor: str = ""
    specialist: str = ""
    dna: bool = False
    aggregator: Aggregator = "weighted"

    notices: tuple[str, ...] = ()
