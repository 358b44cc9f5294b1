import asyncio

import aiohttp
import discord
import pytest

from adapters.discord import members
from bot.ports.actions import Command, Connected, Press, Reaction
from bot.ports.cards import Button, Card, Field, File, Form, notice
from tests.adapters.recorder import Recorder
from tests.standins.discord_guild import FORUM, VOICE
from tests.standins.server import until
from tests.standins.workspace import YES


async def test_a_command_brings_its_flags_and_its_file(guild, chat, heard, channel):
    options = {"table": 'red "team"', "quick": True}
    await guild.command("Lead", "Move?", channel.channel, files={"plan.txt": b"Plan"}, options=options)

    command = await heard.next(Command)
    assert (command.verb, command.text) == ("ask", "--quick --table=\"red 'team'\" Move?")
    assert await chat.download(command.attachments[0], 10) == b"Plan"


async def test_an_answer_that_arrived_stays_though_its_reply_was_lost(
    guild, platform, heard, channel, monkeypatch
):
    edit = discord.Interaction.edit_original_response

    async def edit_and_lose_the_reply(*arguments, **options):
        await edit(*arguments, **options)
        raise aiohttp.ServerDisconnectedError

    monkeypatch.setattr(discord.Interaction, "edit_original_response", edit_and_lose_the_reply)
    heard.answer = lambda _, responder: responder.tell(notice("Found it."))
    await guild.command("Lead", "k3f9", channel.channel, verb="show")
    await heard.next(Command)
    await until(lambda: not platform._under_way._tasks)

    assert ((await guild.whisper("Lead")).text, guild.violations) == ("Found it.", [])


async def test_a_switch_that_is_off_and_a_missing_question_leave_no_text(guild, heard, thread):
    await guild.command("Lead", "", thread.channel, thread.thread, options={"quick": False})
    assert (await heard.next(Command)).text == ""


async def test_a_sibling_command_names_its_verb_and_needs_no_permissions(guild, heard, channel):
    guild.permissions.clear()
    await guild.command("Lead", "k3f9", channel.channel, verb="show")

    command = await heard.next(Command)
    assert (command.verb, command.text) == ("show", "k3f9")


async def test_a_forum_post_is_scoped_to_its_forum_and_a_private_thread_to_itself(guild, heard, channel):
    forum = guild.channel("ideas", FORUM)
    post = guild.start_thread("Lead", "Open", forum)
    private = guild.start_thread("Lead", "Closed", channel.channel, private=True)
    for parent, thread, audience in ((forum, post, forum), (channel.channel, private, private)):
        await guild.command("Lead", "", parent, thread)
        place = (await heard.next(Command)).place
        assert (place.channel, place.thread, place.scope.split(":")[-1]) == (parent, thread, audience)


async def test_the_menu_names_a_channels_message_and_leaves_its_thread_to_the_product(guild, heard, channel):
    post = guild.say("Analyst", "We should move", channel.channel)
    await guild.menu("Lead", post)
    await guild.submit("Lead", question="Should we?")

    command = await heard.next(Command)
    assert (command.verb, command.text, command.place) == ("ask", "Should we?", channel)
    assert (command.thread_under, post.id in guild.channels) == (post.id, False)


async def test_the_menu_stays_in_a_thread_and_in_voice_chat(guild, heard, thread):
    for place in (thread, guild.place(guild.channel("standup", VOICE))):
        await guild.menu("Lead", guild.say("Analyst", "We should move", place.channel, place.thread))
        await guild.submit("Lead")
        command = await heard.next(Command)
        assert (command.place, command.thread_under) == (place, "")


async def test_a_file_that_is_too_large_is_answered_with_why(guild, heard, channel):
    guild.rest.upload_limit = 3
    heard.answer = lambda _, responder: responder.tell(notice("Here it is"), File("log.zip", b"1234"))
    await guild.command("Lead", "all", channel.channel, verb="show")
    assert "larger than this server takes" in (await guild.whisper("Lead", "log.zip could not be sent")).text


@pytest.mark.parametrize(
    ("where", "permission", "shown"),
    [
        ("channel", "create_public_threads", "Create Public Threads"),
        ("channel", "read_message_history", "Read Message History"),
        ("thread", "send_messages_in_threads", "Send Messages in Threads"),
        ("voice", "connect", "Connect"),
    ],
)
async def test_a_missing_permission_is_named_before_asking(
    guild, heard, channel, thread, where, permission, shown
):
    place = {"channel": channel, "thread": thread, "voice": guild.place(guild.channel("standup", VOICE))}[
        where
    ]
    guild.permissions.remove(permission)
    await guild.command("Lead", "Move?", place.channel, place.thread)

    await guild.whisper("Lead", f"permission {shown} here")
    assert heard.actions == []


async def test_a_thread_can_do_without_pins_embeds_and_the_channels_permissions(guild, heard, thread):
    guild.permissions -= {"pin_messages", "embed_links", "send_messages", "create_public_threads", "connect"}
    await guild.command("Lead", "Move?", thread.channel, thread.thread)
    assert (await heard.next(Command)).text == "Move?"


async def test_a_slow_handler_is_acknowledged_first_and_leaves_no_placeholder(guild, heard, channel):
    done = asyncio.Event()
    heard.answer = lambda *_: done.wait()
    interaction = await guild.command("Lead", "Move?", channel.channel)
    assert interaction.answer == {"type": 5, "data": {"flags": 64}}
    assert interaction.thinking

    done.set()
    await until(lambda: not interaction.thinking)


async def test_the_first_answer_fills_the_placeholder_and_the_next_follows_it(guild, heard, channel):
    async def answer_twice(_, responder):
        await responder.tell(notice("First"), File("record.md", b"#"))
        await responder.tell(notice("Second"))

    heard.answer = answer_twice
    await guild.command("Lead", "Move?", channel.channel)
    await heard.next(Command)

    whispers = [(post.text, post.files) for post in guild.whispers["Lead"]]
    assert whispers == [("First", {"record.md": b"#"}), ("Second", {})]


async def test_a_repeated_interaction_is_handed_over_once(guild, heard, channel, caplog):
    await guild.command("Lead", "Move?", channel.channel, repeat=3)
    await until(lambda: caplog.text.count("Could not acknowledge") == 2 and heard.actions)
    assert [action.text for action in heard.actions] == ["Move?"]


async def test_a_dead_interaction_token_stops_neither_the_handler_nor_its_posts(
    guild, chat, heard, channel, caplog
):
    async def answer_late(command, responder):
        guild.rest.interactions[f"interaction-{command.event}"].created -= 16 * 60
        await responder.tell(notice("Late"))
        await chat.post(command.place, notice("Verdict"), "verdict")

    heard.answer = answer_late
    await guild.command("Lead", "Move?", channel.channel)

    await guild.post("Verdict")
    assert "50027" in caplog.text
    assert guild.whispers["Lead"] == []


async def test_suggestions_fit_discords_limits(guild, heard, channel):
    for name, option in (("roundtable", "table"), ("roundtable-show", "id")):
        choices = await guild.complete("Lead", name, option, "k3", channel.channel)
        assert [value for _, value in choices] == [str(n) for n in range(25)]
        assert all(label.startswith(f"{option} k3") and len(label) == 100 for label, _ in choices)


async def test_a_button_outlives_the_process_that_posted_it(guild, chat, thread):
    await chat.post(thread, Card("Card", buttons=(Button("More", "more", "a:b"),) * 15), "key")
    restarted, recorder = guild.platform(), Recorder()
    await restarted.open()
    listening = asyncio.create_task(restarted.listen(recorder))
    await recorder.next(Connected)
    await guild.press("Lead", guild.posts()[0], "More")

    press = await recorder.next(Press)
    assert (press.action, press.value, press.place) == ("more", "a:b", thread)
    listening.cancel()
    await restarted.close()


async def test_buttons_and_forms_are_not_kept_in_memory(guild, platform, chat, heard, thread):
    card = Card(
        "Card", buttons=(Button("Edit", "edit", "k3f9", opens_form=True), Button("More", "more", "k3f9"))
    )
    form = Form(
        "Edit", "motion", "k3f9", (Field("motion", "Long " * 20, "😀" * 3000, "Hint " * 30, max_length=5000),)
    )
    heard.answer = lambda press, responder: (
        responder.ask(form) if press.action == "edit" else responder.tell(card)
    )
    await chat.edit(thread, (await chat.post(thread, card, "key")).id, card)
    for label in ("Edit", "More"):
        await guild.press("Lead", guild.posts()[0], label)
        await heard.next(Press)

    store = platform.client._connection._view_store
    assert (store._views, store._synced_message_views, store._modals) == ({}, {}, {})
    assert guild.forms["Lead"]


async def test_a_form_button_may_be_refused_privately_or_ignored(guild, chat, heard, thread):
    await chat.post(thread, Card("Card", buttons=(Button("Edit", "edit", "k3f9", opens_form=True),)), "key")
    assert (await guild.press("Lead", guild.posts()[0], "Edit")).answer == {"type": 6}

    heard.answer = lambda _, responder: responder.tell(notice("Not yours"), File("why.txt", b"Because"))
    await guild.press("Analyst", guild.posts()[0], "Edit")
    assert (await guild.whisper("Analyst", "Not yours")).files == {"why.txt": b"Because"}


async def test_roles_guests_and_bots_are_known_live_and_afterwards(guild, chat, heard, thread):
    guild.roles["Lead"] = {"41", "42"}
    guild.super_reactors.add("Lead")
    guild.outsiders.add("Guest")
    guild.bots.add("Monitor")
    posted = await chat.post(thread, notice("Card"), "key")
    live = set()
    for person in ("Lead", "Guest", "Monitor"):
        await guild.react(person, guild.posts()[0], YES)
        live.add((await heard.next(Reaction)).actor)

    assert {(actor.name, actor.roles, actor.outsider) for actor in live} == {
        ("Lead", frozenset({"41", "42"}), False),
        ("Guest", frozenset(), True),
        ("Monitor", frozenset(), True),
    }
    assert {actor for actor, _ in await chat.answers(thread, posted.id)} == live


async def test_a_person_is_sought_in_every_server_at_once_as_a_form_cannot_wait(monkeypatch):
    steps = []

    async def look_up(client, guild, user):
        steps.append("asked")
        await asyncio.sleep(0)
        steps.append("answered")

    monkeypatch.setattr(members, "look_up", look_up)
    assert await members.membership(None, ["1", "2"], 5) is None
    assert steps == ["asked", "asked", "answered", "answered"]
