"""A session's journal. It is read once, and each write goes to both the database and the copy in memory."""

from contextvars import ContextVar
from typing import Any

from storage import steps
from storage.database import Database
from storage.rows import SessionRow
from storage.steps import Lease

current_session: ContextVar[str] = ContextVar("session", default="")
"""The id of the session that this task is working on, for the log."""


class Journal:
    def __init__(self, database: Database, row: SessionRow, steps: dict[str, dict[str, Any]]) -> None:
        self.database = database
        self.lease = Lease(row.id, row.epoch)
        self.steps = steps

    @classmethod
    async def open(cls, database: Database, row: SessionRow) -> "Journal":
        return cls(database, row, await database.run(steps.read, row.id))

    async def write(self, name: str, body: dict[str, Any]) -> None:
        await self.database.run(steps.write, self.lease, name, body)
        self.steps[name] = body

    async def begin(self, name: str, body: dict[str, Any]) -> bool:
        """Write a step unless it exists, and say whether it was new."""
        if new := await self.database.run(steps.begin, self.lease, name, body):
            self.steps[name] = body
        return new

    async def reread(self, name: str) -> dict[str, Any]:
        await self.check_lease()
        found = await self.database.run(steps.step, self.lease.session_id, name)
        self.steps[name] = found or {}
        return self.steps[name]

    async def check_lease(self) -> None:
        """Raise `RunReplacedError` if this run may no longer act."""
        await self.database.run(steps.check_lease, self.lease)

    async def receipt(self, name: str, body: dict[str, Any]) -> bool:
        """Complete a step that was begun, and return False if the session has been erased since.

        This needs no lease, because it records something that has already happened.
        """
        alive = await self.database.run(steps.receipt, self.lease.session_id, name, body)
        self.steps[name] = body
        return alive
