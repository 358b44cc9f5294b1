"""What is open in some scopes: the decisions, and the tables that are still asking their team."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.planning.plan import load_plan, place_of
from storage import open_decisions, steps
from storage.rows import DecisionRow, SessionRow
from storage.transaction import Transaction

PAGE = 10
QUESTIONS_POST = "questions"


@dataclass(frozen=True)
class Asking:
    """A table that waits for its team's answers. `url` is that of its questions."""

    session: SessionRow
    motion: str
    url: str


@dataclass(frozen=True)
class Backlog:
    """One page of it. `total` counts all that is open, and `more` what comes after this page."""

    decisions: Sequence[DecisionRow]
    asking: Sequence[Asking]
    total: int
    more: int

    @property
    def session_ids(self) -> list[str]:
        return [*(row.session_id for row in self.decisions), *(each.session.id for each in self.asking)]


def load_backlog(
    db: Transaction, scopes: Collection[str] | None, person_id: str = "", page: int = 1
) -> Backlog:
    """`scopes` of None is all of them. With a `person_id`, only what that person asked for or owns."""
    waiting = [
        row
        for row in open_decisions.asking_the_team(db)
        if (scopes is None or place_of(row).scope in scopes) and person_id in ("", row.asker_id)
    ]
    start = (page - 1) * PAGE
    decisions, decided = open_decisions.page(db, scopes, person_id, start, PAGE)
    shown = waiting[max(start - decided, 0) :][: PAGE - len(decisions)]
    total = decided + len(waiting)
    return Backlog(decisions, [_asking(db, row) for row in shown], total, max(total - start - PAGE, 0))


def _asking(db: Transaction, row: SessionRow) -> Asking:
    _, plan = load_plan(db, row.id)
    posted = steps.step(db, row.id, steps.POSTS + QUESTIONS_POST) or {}
    return Asking(row, plan.agenda.motion, posted.get("url", ""))
