"""Keeping track of the answers that stay, as those in Slack's direct messages do.

Each is entered in the journal of every table or decision that it names, so erasing any of them deletes it.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

from bot.durable.outbox import enter_post
from bot.ports.actions import Responder
from bot.ports.cards import Card, File, Form
from bot.ports.chat import Place, Posted
from storage import decisions, sessions
from storage.database import Database
from storage.rows import Status
from storage.transaction import Transaction

POST = "lasting answer "
_ID = re.compile(rf"#({sessions.ID_PATTERN})")


@dataclass(frozen=True)
class TrackingResponder:
    responder: Responder
    database: Database
    place: Place

    async def tell(self, card: Card, file: File | None = None) -> Posted | None:
        ids = set(_ID.findall(" #".join([card.text, *(button.value for button in card.buttons)])))
        # Look before sending. An answer about something already erased stays, but one erased meanwhile must go.
        named = await self.database.run(self._unerased, ids) if ids else []
        posted = await self.responder.tell(card, file)
        if posted and named:
            await self.database.run(self._enter, named, posted)
        return posted

    async def ask(self, form: Form) -> None:
        await self.responder.ask(form)

    def _unerased(self, db: Transaction, ids: Collection[str]) -> list[str]:
        found = {row.id: row.platform for row in decisions.get_many(db, list(ids))}
        for row in filter(None, (sessions.get(db, each) for each in set(ids) - set(found))):
            if row.status != Status.FORGOTTEN:
                found[row.id] = row.platform
        return sorted(id for id, platform in found.items() if platform == self.place.platform)

    def _enter(self, db: Transaction, named: Collection[str], posted: Posted) -> None:
        receipt = {"id": posted.id, "url": "", "thread": "", "channel": self.place.channel}
        for each in named:
            enter_post(db, each, f"{POST}{self.place.channel} {posted.id}", receipt)
