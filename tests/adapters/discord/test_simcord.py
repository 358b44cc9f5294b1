"""The adapter against a simulated Discord that other people wrote, and so does not share our mistakes."""

import discord
import pytest

from adapters.discord.platform import DiscordPlatform
from bot.ports.actions import Command, Press, Reaction, Submission
from bot.ports.cards import Button, Card, Field, Form, Speaker, notice
from bot.ports.chat import Place
from tests.adapters.recorder import Recorder
from tests.standins.discord_simcord import simulated


@pytest.fixture
def platform():
    return DiscordPlatform("dummy-discord-token")


async def test_a_command_leads_to_a_card_a_thread_a_reaction_and_a_pin(platform):
    chat, recorder = platform.chat, Recorder()
    async with simulated(platform, recorder) as (_, channel, lead):
        await lead.send(channel, "Billing is slow")
        await lead.slash(channel, "roundtable", question="Move?", quick=True)
        [command] = recorder.actions
        assert (type(command), command.text, command.place.channel) == (
            Command,
            "--quick Move?",
            str(channel.id),
        )

        card = await chat.post(command.place, notice("About $0.17"), "card")
        thread = await chat.open_thread(command.place, card.id, "Move?")
        await chat.offer(command.place, card.id)
        await lead.react(next(m for m in channel.history() if str(m.id) == card.id), "✅")
        actor = command.actor
        assert recorder.actions[1:] == [Reaction(actor, "discord", str(channel.id), card.id, approves=True)]
        assert await chat.answers(command.place, card.id) == [(actor, True)]

        await chat.post(thread, Card("Against", speaker=Speaker("Skeptic", 0xAA0000)), "reply")
        await chat.pin(thread, (await chat.post(thread, Card("Verdict"), "verdict")).id)
        [pinned] = channel.threads[0].pinned_messages()
        assert pinned.embeds[0].title == "Verdict"
        assert channel.threads[0].history()[0].embeds[0].author.name == "Skeptic"


async def test_the_menu_reads_a_thread_and_a_button_opens_a_form(platform):
    async def answer(action, responder):
        if isinstance(action, Command):
            await responder.tell(Card("Card", buttons=(Button("Edit", "edit", "k3f9", opens_form=True),)))
        elif isinstance(action, Press):
            await responder.ask(Form("Edit", "motion", action.value, (Field("motion", "Motion", "Old"),)))

    recorder = Recorder()
    recorder.answer = answer
    async with simulated(platform, recorder) as (_, channel, lead):
        shown = await lead.context_menu(
            channel, "Ask the roundtable", await lead.send(channel, "Billing is slow")
        )
        told = await lead.submit_modal(shown, {"question": "Move?"})
        command = recorder.actions[0]
        thread = await platform.chat.open_thread(command.place, command.thread_under, "Roundtable")
        await lead.send(channel.threads[0], "Only at night")
        read = await platform.chat.read_thread(thread, 10)
        assert [message.text for message in read.messages] == ["Billing is slow", "Only at night"]

        card = told.response
        assert card.ephemeral
        await lead.submit_modal(await lead.click(card, label="Edit"), {"motion": "New"})
        sent = recorder.actions[-1]
        assert (type(sent), sent.value, sent.fields) == (Submission, "k3f9", {"motion": "New"})


async def test_a_form_takes_a_person_and_a_typed_date(platform):
    fields = (
        Field("owner", "Owner", required=False, kind="person"),
        Field("due", "Due", required=False, kind="date"),
    )
    recorder = Recorder()
    async with simulated(platform, recorder) as (_, channel, lead):

        async def answer(action, responder):
            if isinstance(action, Command):
                await responder.tell(
                    Card("Card", buttons=(Button("Record", "outcome", "k3f9", opens_form=True),))
                )
            elif isinstance(action, Press):
                await responder.ask(Form("Record", "outcome", action.value, fields))

        recorder.answer = answer
        card = (await lead.slash(channel, "roundtable", question="Move?")).response
        await lead.submit_modal(await lead.click(card, label="Record"), {"owner": [lead], "due": "31 March"})

        assert recorder.actions[-1].fields == {"owner": str(lead.id), "due": "31 March"}


async def test_what_someone_can_read_follows_their_roles_and_each_channels_overwrites(platform):
    async with simulated(platform, Recorder()) as (env, general, lead):
        guild = general.guild
        role = guild.create_role("Board")
        director = guild.add_member(env.create_user("Director"), roles=[role])
        hidden, shown = (discord.PermissionOverwrite(view_channel=each) for each in (False, True))
        board = guild.create_text_channel("board", overwrites={guild.default_role: hidden, role: shown})
        no_history = {guild.default_role: discord.PermissionOverwrite(read_message_history=False)}
        among = [
            str(each.id)
            for each in (general, board, guild.create_text_channel("live", overwrites=no_history))
        ]
        place = Place("discord", str(guild.id), str(general.id))

        async def names(person_id):
            return sorted((await platform.chat.readable_by(place, str(person_id), among)).names.values())

        assert [await names(each) for each in (lead.id, director.id, 1)] == [
            ["general"],
            ["board", "general"],
            [],
        ]
