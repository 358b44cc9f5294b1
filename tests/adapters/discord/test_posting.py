from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bot.ports.cards import Button, Card, Keep, Section, Span, Speaker, line, notice
from bot.ports.chat import ChatError, GoneError, PlatformUnavailableError, RefusedError
from tests.standins.discord_guild import VOICE
from tests.standins.workspace import BOT, NO, YES

REPLY = Card(
    "Against",
    (Section((line("@everyone see https://evil.example ", Span("E1", url="https://example.com/1")),)),),
    (Button("More", "more", "k3f9"),),
    Speaker("Skeptic", 0xAA0000),
)


async def test_a_key_posts_once_and_other_keys_post_again(guild, chat, thread):
    first, repeat, other = [await chat.post(thread, REPLY, "k3f9/" * 20 + key) for key in "aab"]
    assert first == repeat != other
    assert len(guild.posts()) == 2


@pytest.mark.parametrize("embeds", [True, False])
async def test_a_post_is_found_by_a_new_process_pages_later(guild, chat, thread, embeds):
    if not embeds:
        guild.permissions.remove("embed_links")
    since = datetime.now(UTC)
    posted = await chat.post(thread, REPLY, "key")
    await chat.post(thread, replace(REPLY, speaker=Speaker("Architect", 0)), "other")
    for _ in range(120):
        guild.say("Analyst", "", thread.channel, thread.thread, payload=guild.posts()[0].payload)

    restarted = guild.platform()
    await restarted.open()
    assert await restarted.chat.find_marked(thread, restarted.chat.mark(REPLY, "key"), since) == posted
    assert (
        await restarted.chat.find_marked(
            thread, restarted.chat.mark(REPLY, "later"), since + timedelta(minutes=1)
        )
        is None
    )
    await restarted.close()


async def test_without_embeds_a_card_keeps_its_speaker_links_and_buttons_and_pings_nobody(
    guild, chat, thread
):
    posted = await chat.post(thread, notice("Before"), "edited")
    guild.permissions.remove("embed_links")
    await chat.edit(thread, posted.id, REPLY)
    await chat.post(thread, REPLY, "posted")

    for post in guild.posts():
        assert post.text == "Skeptic · Against\n\n@everyone see https://evil.example E1"
        assert (post.links, post.pings, list(post.buttons)) == (["https://example.com/1"], False, ["More"])


async def test_an_edit_takes_away_buttons(guild, chat, thread):
    await chat.edit(thread, (await chat.post(thread, REPLY, "key")).id, notice("Stopped"))
    assert [(post.text, post.buttons, post.speaker) for post in guild.posts()] == [("Stopped", {}, "")]


async def test_an_answer_longer_than_an_embed_field_is_shown_whole(guild, chat, thread):
    answer = "A long answer. " * 200 + "END"
    await chat.post(thread, Card(sections=(Section((line(answer),), keep=Keep.IF_ROOM),)), "key")
    assert guild.posts()[0].text == answer


async def test_no_thread_is_opened_in_voice_chat_or_in_a_thread(guild, chat, thread):
    for place in (guild.place(guild.channel("standup", VOICE)), thread):
        card = await chat.post(place, notice("Card"), "key")
        assert await chat.open_thread(place, card.id, "Title") == place


async def test_an_archived_thread_is_reopened_for_each_change(guild, chat, thread):
    posted = await chat.post(thread, notice("Card"), "key")
    for change in (
        chat.edit(thread, posted.id, notice("Changed")),
        chat.offer(thread, posted.id),
        chat.unpin(thread, posted.id),
        chat.pin(thread, posted.id),
    ):
        guild.channels[thread.thread].archived = True
        await change

    [post] = guild.posts()
    assert (post.text, post.pinned, post.reactions[YES]) == ("Changed", True, {BOT})


async def test_a_locked_thread_says_who_can_reopen_it(guild, chat, thread):
    posted = await chat.post(thread, notice("Card"), "key")
    guild.channels[thread.thread].archived = guild.channels[thread.thread].locked = True
    for change in (
        chat.post(thread, REPLY, "reply"),
        chat.edit(thread, posted.id, REPLY),
        chat.pin(thread, posted.id),
    ):
        with pytest.raises(ChatError, match="ask a moderator"):
            await change


async def test_a_deleted_thread_is_gone(guild, chat, thread):
    del guild.channels[thread.thread]
    for call in (chat.post(thread, REPLY, "key"), chat.read_thread(thread, 10)):
        with pytest.raises(GoneError):
            await call


@pytest.mark.parametrize(
    ("operation", "fault", "error", "words"),
    [
        ("post", "forbidden", RefusedError, "Send Messages in Threads"),
        ("post", "not_member", RefusedError, "@mention it if this is a private thread"),
        ("post", "outage", PlatformUnavailableError, "try again"),
        ("edit", "lost_reply", PlatformUnavailableError, "did not answer"),
        ("edit", "locked", RefusedError, "locked"),
        ("react", "forbidden", RefusedError, "Add Reactions"),
        ("pin", "forbidden", RefusedError, "Pin Messages"),
        ("pin", "pins_full", RefusedError, "unpin an older message"),
    ],
)
async def test_a_fault_is_one_sentence_with_its_remedy(guild, chat, thread, operation, fault, error, words):
    posted = await chat.post(thread, notice("Card"), "card")
    call = {
        "post": lambda: chat.post(thread, REPLY, "reply"),
        "edit": lambda: chat.edit(thread, posted.id, REPLY),
        "react": lambda: chat.offer(thread, posted.id),
        "pin": lambda: chat.pin(thread, posted.id),
    }[operation]
    guild.fail(operation, fault)

    with pytest.raises(ChatError, match=words) as raised:
        await call()
    assert raised.type is error


async def test_answers_come_from_every_page_and_not_from_people_who_left(guild, chat, thread):
    posted = await chat.post(thread, notice("Card"), "key")
    for number in range(102):
        await guild.react(f"Reader {number}", guild.posts()[0], NO)
    guild.departed.add("Reader 0")

    answers = await chat.answers(thread, posted.id)
    assert {(who.name, yes) for who, yes in answers} == {(f"Reader {n}", False) for n in range(1, 102)}


async def test_a_post_is_found_when_the_hosts_clock_is_fast(guild, chat, thread):
    guild.clock_ahead = timedelta(minutes=-20)
    await chat.post(thread, notice("Twice"), "earlier")
    guild.messages[-1].sent -= timedelta(minutes=1)
    began = datetime.now(UTC)
    assert await chat.find_marked(thread, chat.mark(notice("Twice"), "key"), began) is None

    posted = await chat.post(thread, notice("Twice"), "key")
    assert await chat.find_marked(thread, chat.mark(notice("Twice"), "key"), began) == posted
