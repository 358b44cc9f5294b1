"""Gateway events as actions.

Interactions are routed raw, by name and custom id. Nothing waits in memory, so a restart breaks no button.
"""

import discord

from adapters.discord import commands, permissions, render
from adapters.discord.errors import lacking
from adapters.discord.messages import Payload, components_in
from adapters.discord.places import PLATFORM, THREADED, place_of
from adapters.discord.questions import in_words
from adapters.discord.reactions import APPROVES
from adapters.discord.responder import InteractionResponder
from bot.ports.actions import QUESTION, Command, Connected, Handler, NoResponder, Press, Reaction, Submission
from bot.ports.cards import Form, notice
from bot.ports.chat import Actor

# The product's actions are single words, so this cannot be mistaken for one.
MENU_FORM = "ask-about"


class DiscordEvents:
    """discord.py finds each `on_` method by its name."""

    def __init__(self, client: discord.Client, handler: Handler) -> None:
        self._client = client
        self._handler = handler
        self._verbs = {commands.name_of(verb): verb for verb in handler.verbs}

    def subscribe(self) -> None:
        for listener in (self.on_connect, self.on_raw_reaction_add, self.on_interaction):
            self._client.event(listener)

    async def on_connect(self) -> None:
        """Called on each READY. A resumed session replays what it missed, and does not come here."""
        await self._handler.handle(Connected(PLATFORM), NoResponder())

    async def on_raw_reaction_add(self, event: discord.RawReactionActionEvent) -> None:
        approves = APPROVES.get(event.emoji.name.removesuffix("\N{VARIATION SELECTOR-16}"))
        if approves is None or event.member is None or event.member == self._client.user:
            return
        reaction = Reaction(
            _actor(event.member), PLATFORM, str(event.channel_id), str(event.message_id), approves
        )
        await self._handler.handle(reaction, NoResponder())

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        responder = InteractionResponder(interaction)
        data: Payload = interaction.data or {}
        match interaction.type:
            case _ if interaction.guild_id is None:
                await responder.tell(notice("Roundtable works only in a server, so ask in a channel there."))
            case discord.InteractionType.autocomplete:
                await self._suggest(interaction, data, responder)
            case discord.InteractionType.application_command if data["name"] == commands.MENU_ITEM:
                await responder.ask(Form(commands.MENU_ITEM, MENU_FORM, data["target_id"], (QUESTION,)))
            case discord.InteractionType.application_command:
                await self._command(interaction, data, responder)
            case discord.InteractionType.component:
                await self._press(interaction, data, responder)
            case discord.InteractionType.modal_submit:
                await self._submit(interaction, data, responder)
        await responder.finish()

    async def _suggest(
        self, interaction: discord.Interaction, data: Payload, responder: InteractionResponder
    ) -> None:
        typed = next(option for option in data["options"] if option.get("focused"))
        await responder.suggest(
            await self._handler.suggest(
                _actor(interaction.user), place_of(interaction), typed["name"], typed["value"]
            )
        )

    async def _command(
        self, interaction: discord.Interaction, data: Payload, responder: InteractionResponder
    ) -> None:
        if not await responder.acknowledge():
            return
        if not (verb := self._verbs.get(data["name"])):
            await responder.tell(notice("That command no longer exists, so reload Discord for the new list."))
        elif verb.name != commands.ASK or await _permitted(interaction, responder):
            actor, place = _actor(interaction.user), place_of(interaction)
            text = await in_words(
                self._client, place.workspace, commands.text_of(verb, data), data.get("resolved", {})
            )
            files, details = commands.attachments_of(data), commands.details_of(verb, data)
            await self._handler.handle(
                Command(actor, place, str(interaction.id), text, verb.name, files, details=details), responder
            )

    async def _press(
        self, interaction: discord.Interaction, data: Payload, responder: InteractionResponder
    ) -> None:
        button = render.button_of(data["custom_id"])
        # A form can only be the first answer, so there is no acknowledging ahead of it.
        if button.opens_form or await responder.acknowledge():
            actor, place = _actor(interaction.user), place_of(interaction)
            await self._handler.handle(
                Press(actor, place, str(interaction.id), button.action, button.value), responder
            )

    async def _submit(
        self, interaction: discord.Interaction, data: Payload, responder: InteractionResponder
    ) -> None:
        if not await responder.acknowledge():
            return
        action, _, value = data["custom_id"].partition(":")
        boxes = (each for each in components_in(data["components"]) if "custom_id" in each)
        fields = {box["custom_id"]: box.get("value") or "".join(box.get("values") or ()) for box in boxes}
        if action != MENU_FORM:
            submission = Submission(
                _actor(interaction.user), place_of(interaction), action, value, fields, str(interaction.id)
            )
            await self._handler.handle(submission, responder)
        elif await _permitted(interaction, responder):
            await self._ask_about(interaction, value, fields.get(QUESTION.name, ""), responder)

    async def _ask_about(
        self, interaction: discord.Interaction, message: str, question: str, responder: InteractionResponder
    ) -> None:
        place = place_of(interaction)
        threaded = interaction.channel is not None and interaction.channel.type.value in THREADED
        command = Command(
            _actor(interaction.user),
            place,
            str(interaction.id),
            question,
            commands.ASK,
            thread_under=message if threaded else "",
        )
        await self._handler.handle(command, responder)


async def _permitted(interaction: discord.Interaction, responder: InteractionResponder) -> bool:
    """Commands arrive even from where the bot may not read or post."""
    if missing := permissions.missing(interaction):
        await responder.tell(notice(lacking(*missing)))
    return not missing


def _actor(user: discord.User | discord.Member) -> Actor:
    if not isinstance(user, discord.Member):
        return Actor(str(user.id), user.display_name, outsider=True)
    # `Member.roles` drops the roles that are not cached, which would let someone past a deny list.
    roles = frozenset(map(str, user._roles))
    return Actor(str(user.id), user.display_name, roles, outsider=user.bot or user.flags.guest)
