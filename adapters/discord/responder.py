"""Private answers to an interaction. Public posts do not go this way, as its token lasts only 15 minutes."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import discord

from adapters.discord import render
from adapters.discord.errors import as_chat_errors
from bot.ports.cards import Card, File, Form, notice, units
from bot.ports.chat import ChatError, RefusedError

CHOICES = 25

log = logging.getLogger(__name__)


class InteractionResponder:
    def __init__(self, interaction: discord.Interaction) -> None:
        self._interaction = interaction
        self._thinking = self._may_have_answered = False

    async def acknowledge(self) -> bool:
        """Show "thinking…". Return False if it is too late, or the interaction is a repeat that was answered."""
        with _log_failure("acknowledge an interaction"):
            await self._interaction.response.defer(ephemeral=True, thinking=True)
            self._thinking = True
        return self._thinking

    async def tell(self, card: Card, file: File | None = None) -> None:
        async def send(body: render.Body) -> None:
            files = render.uploads(file)
            if self._thinking:
                self._may_have_answered = True  # Discord can take an edit whose reply never reaches us.
                await self._interaction.edit_original_response(**body, attachments=files)
            elif self._interaction.response.is_done():
                await self._interaction.followup.send(**body, files=files, ephemeral=True)
            else:
                await self._interaction.response.send_message(**body, files=files, ephemeral=True)

        with _log_failure("answer privately"):
            try:
                with as_chat_errors("Attach Files"):
                    await render.deliver(card, send)
            except RefusedError as error:
                if not file:
                    raise
                await self.tell(notice(f"{file.name} could not be sent. {error}"))
                return
            self._thinking = False  # The first answer has replaced "thinking…".

    async def ask(self, form: Form) -> None:
        with _log_failure("open a form"):
            await self._interaction.response.send_modal(render.modal(form))

    async def suggest(self, suggestions: Sequence[tuple[str, str]]) -> None:
        choices: list[discord.app_commands.Choice[str]] = [
            discord.app_commands.Choice(name=render.label(label, render.CHOICE), value=value)
            for label, value in suggestions
            if units(value) <= render.CHOICE
        ]
        with _log_failure("offer suggestions"):
            await self._interaction.response.autocomplete(choices[:CHOICES])

    async def finish(self) -> None:
        """End an interaction that got no answer, so that Discord shows neither "thinking…" nor a failure."""
        with _log_failure("finish an interaction"):
            if self._thinking and not self._may_have_answered:
                await self._interaction.delete_original_response()
            elif not self._interaction.response.is_done():
                await self._interaction.response.defer()


@contextmanager
def _log_failure(attempt: str) -> Iterator[None]:
    try:
        with as_chat_errors("Attach Files"):
            yield
    except (ChatError, discord.InteractionResponded) as error:
        log.warning("Could not %s on Discord: %s", attempt, error)
