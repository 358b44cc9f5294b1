import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bot.ports.actions import Connected
from bot.ports.cards import notice
from bot.ports.chat import ChatError, GoneError, PlatformUnavailableError
from tests.adapters.recorder import Recorder
from tests.standins.discord_guild import FORUM
from tests.standins.discord_shapes import SHAPES, forward
from tests.standins.server import until

YESTERDAY = datetime.now(UTC) - timedelta(days=1)


async def texts(chat, place, limit=10):
    return [message.text for message in (await chat.read_thread(place, limit)).messages]


async def newest(guild, chat, thread, text="", **post):
    guild.say("Lead", text, thread.channel, thread.thread, **post)
    return (await chat.read_thread(thread, 10)).messages[-1]


@pytest.mark.parametrize("name", SHAPES)
async def test_each_shape_is_read(guild, chat, thread, name):
    post, words = SHAPES[name]
    message = await newest(guild, chat, thread, **post)

    files = [(await chat.download(file, 1 << 20)).decode() for file in message.attachments]
    assert words in "\n".join([message.text, *files])
    assert message.edited == (name == "edited")


async def test_files_in_a_forward_and_in_components_are_found(guild, chat, thread):
    file = guild.attachment_payload("1", "plan.txt", b"Plan")
    media = {"url": file["url"], "attachment_id": file["id"]}
    components = [{"type": 13, "file": media, "name": "plan.txt", "size": 4}]
    gallery = [{"type": 12, "items": [{"media": media}]}]
    for payload in (forward(attachments=[file]), {"components": components}, {"components": gallery}):
        message = await newest(guild, chat, thread, payload=payload)
        [attachment] = message.attachments
        assert (attachment.name, attachment.url) == ("plan.txt", message.url)
        assert await chat.download(attachment, 10) == b"Plan"


@pytest.mark.parametrize(
    ("name", "media_type", "is_recording"),
    [
        ("voice-message.ogg", "audio/ogg", True),
        ("demo.mov", "video/quicktime", True),
        ("app.ts", "video/mp2t", False),
    ],
)
async def test_a_recording_is_called_one(guild, chat, thread, name, media_type, is_recording):
    file = guild.attachment_payload("1", name, b"data") | {"content_type": media_type}
    [attachment] = (await newest(guild, chat, thread, payload={"attachments": [file]})).attachments
    assert ("it is a recording" in attachment.problem) == is_recording


async def test_reactions_are_counts(guild, chat, thread):
    reactions = [
        {"emoji": {"id": None, "name": "👍"}, "count": 3},
        {"emoji": {"id": "8", "name": "ship"}, "count": 1},
    ]
    message = await newest(guild, chat, thread, "Agreed", payload={"reactions": reactions})
    assert message.reactions == {"👍": 3, ":ship:": 1}


async def test_roles_and_channels_are_named_once_the_server_is_known(guild, platform, chat, thread):
    guild.role_names["42"] = "on-call"
    guild.hidden_from_bot.add(hidden := guild.channel("layoffs"))
    text = f"<@&42> see <#{thread.channel}> and <#{hidden}>, <@5>"
    assert (await newest(guild, chat, thread, text)).text == "@role see #channel and #channel, @someone"

    recorder = Recorder()
    listening = asyncio.create_task(platform.listen(recorder))
    await recorder.next(Connected)
    await until(lambda: list(platform.client.get_all_channels()))
    assert (await texts(chat, thread))[-1] == "@on-call see #general and #channel, @someone"
    listening.cancel()


async def test_notices_are_not_evidence(guild, chat, thread):
    for kind in (1, 4, 6, 7, 18, 46):
        guild.say("Lead", "A notice", thread.channel, thread.thread, payload={"type": kind})
    assert await texts(chat, thread) == ["The opener"]


async def test_a_forum_post_opens_with_its_title_once(guild, chat):
    forum = guild.channel("ideas", FORUM)
    post = guild.place(forum, guild.start_thread("Lead", "The details", forum, title="Move billing"))
    for text in ("One", "Two"):
        guild.say("Analyst", text, forum, post.thread)

    assert await texts(chat, post) == ["Move billing\nThe details", "One", "Two"]
    assert await texts(chat, post, 2) == ["Move billing\nThe details", "Two"]
    assert await texts(chat, post, 1) == ["Move billing\nThe details"]


async def test_a_long_private_thread_keeps_its_first_message(guild, chat, channel):
    thread = guild.place(channel.channel, guild.start_thread("Lead", "First", channel.channel, private=True))
    for number in range(150):
        guild.say("Analyst", str(number), thread.channel, thread.thread)
    assert await texts(chat, thread, 3) == ["First", "148", "149"]


async def test_a_thread_outlives_its_opener(guild, chat, thread):
    guild.messages.clear()
    guild.say("Analyst", "Still here", thread.channel, thread.thread)
    assert await texts(chat, thread) == ["Still here"]


async def test_history_that_is_hidden_is_never_taken_for_empty(guild, chat, channel, thread):
    private = guild.place(channel.channel, guild.start_thread("Lead", "First", channel.channel, private=True))
    guild.permissions.remove("read_message_history")
    for read in (
        chat.read_thread(thread, 10),
        chat.read_thread(private, 10),
        chat.read_channel(channel, 10, YESTERDAY),
        chat.find_marked(channel, chat.mark(notice("Card"), "key"), YESTERDAY),
    ):
        with pytest.raises(ChatError, match="Read Message History"):
            await read


async def test_a_channel_that_is_empty_reads_as_empty(chat, channel):
    assert (await chat.read_channel(channel, 10, YESTERDAY)).messages == []


async def test_a_download_is_capped_whatever_size_was_declared(guild, chat, thread):
    [file] = (await newest(guild, chat, thread, files={"big.log": b"x" * 500_000})).attachments
    with pytest.raises(ChatError, match="larger"):
        await chat.download(replace(file, size=1), 1000)


async def test_a_download_waits_out_a_rate_limit_and_names_other_faults(guild, chat, thread):
    [file] = (await newest(guild, chat, thread, files={"plan.txt": b"Plan"})).attachments
    guild.fail("download", "rate_limit")
    assert await chat.download(file, 10) == b"Plan"

    for fault, error in (
        ("outage", PlatformUnavailableError),
        ("lost_reply", PlatformUnavailableError),
        ("forbidden", ChatError),
    ):
        guild.fail("download", fault)
        with pytest.raises(error, match="file host"):
            await chat.download(file, 10)
    guild.files.clear()
    with pytest.raises(GoneError, match="expired"):
        await chat.download(file, 10)


async def test_a_title_is_read_unless_the_opener_or_the_bot_gave_it(guild, chat, channel, thread):
    titled = guild.place(
        channel.channel, guild.start_thread("Lead", "Yes?", channel.channel, title="Drop v1")
    )
    ours = await chat.open_thread(channel, guild.say("Lead", "Yes?", channel.channel).id, "Roundtable")
    title, *others = [(await chat.read_thread(place, 10)).title for place in (titled, thread, ours)]

    assert (title.text, title.author_id, others) == ("Drop v1", guild.user_id("Lead"), [None, None])
