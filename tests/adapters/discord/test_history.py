import asyncio
from dataclasses import replace

import pytest

from adapters.discord import search as searching
from adapters.discord.pacing import PacedRequests
from adapters.discord.platform import DiscordPlatform
from bot.evidence.queries import queries_from
from bot.ports.chat import Place
from tests.adapters.recorder import Recorder
from tests.adapters.test_history_contract import QUERIES, days_ago, only, search, texts
from tests.standins.discord_guild import FORUM, GUILD, VOICE
from tests.standins.discord_simcord import simulated
from tests.standins.server import until


@pytest.fixture
def index(guild):
    return guild.rest.index


@pytest.fixture
def buried(guild, channel, monkeypatch):
    """Two facts that only Discord's search can reach: one in the channel, and one in an archived thread."""
    monkeypatch.setattr(searching, "RECENT_PAGES", 1)
    monkeypatch.setattr(searching, "RECENT_THREADS", 0)
    guild.say("Lead", "The budget is $5", channel.channel, sent=days_ago(40))
    thread = guild.start_thread("Lead", "Planning", channel.channel, sent=days_ago(31))
    guild.say("Lead", "A freeze began", channel.channel, thread, sent=days_ago(30))
    guild.channels[thread].archived = True
    for number in range(100):
        guild.say("Lead", f"Note {number}", channel.channel)
    return {"The budget is $5", "A freeze began"}


async def test_each_keyword_is_searched_for_in_the_channel_and_its_threads(channel, buried, index, chat):
    found = await search(chat, channel)

    assert buried <= set(texts(found.messages))
    assert sorted(each["content"] for each in index.searches) == ["budget", "freeze", "spending"]
    assert found.coverage.endswith("from the newest and from around 2 hits for 3 keywords")


async def test_many_keywords_and_threads_make_a_bounded_search(guild, channel, index, chat):
    for number in range(searching.MOST_THREADS + 1):
        thread = guild.start_thread("Lead", "Hello", channel.channel, sent=days_ago(1 + number / 100))
        guild.channels[thread].archived = number % 2 == 0
    queries = queries_from([" ".join(f"word{number}" for number in range(50))])
    found = await chat.history.search(channel, queries, days_ago(90), 60)

    assert [len(each["channel_id"]) for each in index.searches] == [
        1 + searching.MOST_THREADS
    ] * searching.MOST_KEYWORDS
    assert "some threads may be missing" in found.coverage


@pytest.mark.parametrize("covers_threads", [False, True])
async def test_a_private_thread_is_never_read(guild, channel, index, chat, covers_threads):
    index.covers_threads = covers_threads
    private = guild.start_thread("Lead", "The secret budget", channel.channel, private=True)
    elsewhere = guild.start_thread("Lead", "Another budget", guild.channel("random"))
    guild.say("Lead", "Its budget", guild.channel("random"), elsewhere)

    assert not (await search(chat, guild.place(channel.channel, private))).messages
    for post in guild.messages:
        assert not await chat.history.read_again(channel, f"{post.thread or post.channel}/{post.id}")


async def test_a_forums_posts_are_searched_with_their_titles_and_pins(guild, chat):
    forum = guild.place(guild.channel("ideas", FORUM))
    pinned = guild.start_thread("Lead", "Be kind", forum.channel, title="Rules", sent=days_ago(900))
    guild.channels[pinned].fields["flags"] = 1 << 1
    post = guild.start_thread("Lead", "The budget is $5", forum.channel, title="Money")
    guild.say("Lead", "It is $6 now", forum.channel, post)

    found = await search(chat, forum)
    assert texts(found.pinned) == ["Rules\nBe kind"]
    again = await chat.history.read_again(forum, only(found.messages, "budget").id)
    assert [each.text for each in again] == ["Money\nThe budget is $5", "It is $6 now"]
    assert set(texts(found.messages)) == set(texts(again))


async def test_an_index_that_is_not_ready_is_asked_again(channel, buried, index, chat):
    index.not_ready = 4
    assert buried <= set(texts((await search(chat, channel)).messages))


@pytest.mark.parametrize(
    ("trouble", "words"),
    [({"not_ready": 1000}, "was not ready"), ({"available": False}, "was unavailable")],
)
async def test_without_the_index_the_newest_messages_are_given(channel, buried, index, chat, trouble, words):
    vars(index).update(trouble)
    found = await chat.history.search(channel, QUERIES, days_ago(90), 3)
    assert found.coverage == f"only 100 messages from the newest, as Discord's search {words}"


async def test_an_unfinished_index_is_mentioned(channel, index, chat):
    index.still_indexing = True
    assert "messages that Discord has yet to index may be missing" in (await search(chat, channel)).coverage


async def test_reading_ahead_has_discord_begin_its_index(channel, index, chat):
    chat.history.start_reading(channel, QUERIES, days_ago(90))
    [asked] = await until(lambda: index.searches)
    assert "content" not in asked


async def test_a_request_outlives_the_search_that_gave_up_on_it_but_not_the_platform():
    requests, began, ended = PacedRequests(), asyncio.Event(), []

    async def request():
        began.set()
        try:
            await asyncio.Event().wait()
        finally:
            ended.append(True)

    waiting = asyncio.create_task(requests.send(request))
    await began.wait()
    waiting.cancel()
    await asyncio.wait([waiting])
    assert not ended
    await requests.close()
    assert ended


@pytest.mark.parametrize("permission", ["view_channel", "read_message_history"])
@pytest.mark.parametrize("whom", ["everyone", "role", "person"])
async def test_a_channel_that_is_denied_to_anyone_is_not_for_all(guild, channel, chat, permission, whom):
    target = {"everyone": GUILD, "role": "77", "person": guild.user_id("Contractor")}[whom]
    other = guild.channel("random")
    guild.overwrite(other, target, deny=["send_messages"])
    assert await chat.history.can_all_read(channel, other)
    guild.overwrite(other, target, deny=[permission])
    assert not await chat.history.can_all_read(channel, other)


async def test_only_an_unrestricted_channel_of_this_server_is_for_all(guild, channel, thread, chat):
    adult = guild.channel("adult")
    guild.channels[adult].fields["nsfw"] = True
    for other in (adult, thread.thread, guild.direct("Lead"), "404", "#general"):
        assert not await chat.history.can_all_read(channel, other)
    assert not await chat.history.can_all_read(replace(channel, workspace="1"), channel.channel)


async def test_a_voice_channel_or_an_unknown_one_may_have_outsiders(guild, chat):
    assert await chat.history.has_outsiders(guild.place(guild.channel("lounge", VOICE)))
    assert await chat.history.has_outsiders(guild.place("404"))


async def test_simcords_messages_threads_and_pins_are_read_without_a_search():
    platform = DiscordPlatform("dummy-discord-token")
    async with simulated(platform, Recorder()) as (_, channel, lead):
        place = Place("discord", str(channel.guild.id), str(channel.id))
        opener = await lead.send(channel, "Planning")
        await platform.chat.pin(place, str(opener.id))
        await platform.chat.open_thread(place, str(opener.id), "Planning")
        await lead.send(channel.threads[0], "The budget is $5")

        found = await platform.chat.history.search(place, QUERIES, days_ago(3650), 30)
        again = await platform.chat.history.read_again(place, only(found.messages, "budget").id)

    assert found.coverage == "only 2 messages from the newest, as Discord's search was unavailable"
    assert texts(found.pinned) == ["Planning"]
    assert [each.text for each in again] == ["Planning", "The budget is $5"]
