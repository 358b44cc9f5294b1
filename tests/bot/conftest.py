import pytest

from adapters.documents.reader import DocumentReader
from bot.ports.cards import notice
from bot.roundtable import Roundtable
from bot.services import Services
from bot.settings import Settings, over_shipped


class Unconnected:
    """The bot with its database, but no platform and no model. It is enough for rules that need neither."""

    def __init__(self, database):
        settings = Settings(
            **dict(over_shipped({"access": {"admins": ["admin"], "approvers": ["approver"]}}))
        )
        self.services = Services(settings, database, DocumentReader(), providers={}, chats={})
        self._cards = []

    async def answer_to(self, action):
        """The text of the last private answer."""
        await Roundtable(self.services, runner=None).handle(action, self)
        return self._cards[-1].text

    async def tell(self, card, file=None):
        self._cards.append(card)
        self.file = file

    async def ask(self, form):
        await self.tell(notice(f"The form {form.title}"))


@pytest.fixture
def bot(database):
    return Unconnected(database)
