"""What sets a model apart from the rest of its provider's, from the `[[traits]]` of `bot/models.toml`."""

from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, get_args

from bot.ports.models import Effort
from bot.settings import Group, shipped

EFFORTS: tuple[Effort, ...] = get_args(Effort)


class Traits(Group):
    efforts: tuple[Effort, ...] = EFFORTS
    """The levels of reasoning effort that it takes, lowest first."""
    cache_options: bool = True
    """Whether it takes the Responses API's explicit cache settings."""

    def effort(self, wanted: Effort | None) -> Effort | None:
        """The level to send: the one wanted, or else the next lower one that the model takes."""
        allowed = EFFORTS[: EFFORTS.index(wanted) + 1] if wanted else ()
        return next((level for level in reversed(self.efforts) if level in allowed), None)


@lru_cache
def traits_of(model: str) -> Traits:
    name = model.casefold()
    found: dict[str, Any] = {}
    for entry in shipped()["traits"]:
        if any(fnmatchcase(name, pattern) for pattern in entry["models"]):
            found |= entry
    found.pop("models", None)
    return Traits.model_validate(found)
