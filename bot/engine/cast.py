"""Who a format wants at its table. Which models they sit on is settled later, from what is configured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bot.engine.rosters import Role


@dataclass(frozen=True)
class Roles:
    """Seats that each argue from a brief."""

    roles: Sequence[Role]
    usual_models: Mapping[str, str] = field(default_factory=dict)
    """The alias that suits a role best. The setting `defaults.<role>` replaces it."""


@dataclass(frozen=True)
class DifferentModels:
    """Seats with no brief, each on its own model: `usual` of them unless more vendors are configured."""

    usual: int
    most: int


@dataclass(frozen=True)
class Cast:
    seats: Roles | DifferentModels
    judges: int = 0
    judge_models: Sequence[str] = ()
    """As they were typed. With none, the judges are the strongest models."""
    supervisor: Role | None = None
    specialist: str = ""
    """The name of the seat that the others can put questions to."""
    searcher: str = ""
    """The name of the seat whose model searches the web, where that is allowed."""
