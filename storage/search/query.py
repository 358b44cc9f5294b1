"""What is asked of the archive."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Query:
    text: str = ""
    scope: str | None = None
    """None is the operator, who sees every scope."""
    asker: str = ""
    """A display name, in any case."""
    since: datetime | None = None
    until: datetime | None = None
    """The first moment that is left out."""
    format: str = ""
    outcome: str = ""
    offset: int = 0
    limit: int = 5
    other_scopes: frozenset[str] = frozenset()
    """Searched along with `scope`."""

    @property
    def scopes(self) -> list[str] | None:
        return None if self.scope is None else sorted({self.scope, *self.other_scopes})
