"""What every platform's `SearchableHistory` must do, through its real SDK."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bot.evidence.queries import queries_from
from bot.ports.cards import notice
from bot.ports.chat import ChatError

QUERIES = queries_from(["spending freeze", "budget"])


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days)


async def search(chat, place):
    return await chat.history.search(place, QUERIES, days_ago(90), 30)


def texts(messages):
    return sorted(each.text for each in messages)


def only(messages, words):
    [found] = [each for each in messages if words in each.text]
    return found


@pytest.fixture
def reply(workspace, channel):
    """A month-old reply that holds a fact."""
    thread = workspace.start_thread("Lead", "Planning", channel.channel, sent=days_ago(31))
    return workspace.say("Analyst", "There is a spending freeze", channel.channel, thread, sent=days_ago(30))


async def test_an_old_reply_is_found_as_read_thread_gives_it(workspace, channel, reply, chat):
    found = await search(chat, channel)

    fact, opener = only(found.messages, "freeze"), only(found.messages, "Planning")
    read = (await chat.read_thread(replace(channel, thread=reply.thread), 10)).messages[-1]
    assert fact == replace(read, id=fact.id, thread=fact.thread)
    assert (fact.author, fact.author_id) == ("Analyst", workspace.user_id("Analyst"))
    assert fact.thread == opener.thread == reply.thread
    assert fact.id != opener.id
    assert found.coverage


async def test_a_search_from_a_thread_covers_its_channel(reply, thread, chat):
    assert "There is a spending freeze" in texts((await search(chat, thread)).messages)
    assert await chat.history.name_of(thread) == "general"


async def test_old_messages_other_channels_and_the_bots_posts_are_left_out(workspace, channel, connect):
    workspace.say("Lead", "An old budget", channel.channel, sent=days_ago(91))
    workspace.say("Lead", "Another budget", workspace.channel("random"))
    workspace.say("Lead", "A secret budget", workspace.private_channel("board", "Lead"))
    workspace.say("Lead", "No word in common", channel.channel)
    chat = (await connect()).chat
    await chat.post(channel, notice("The bot's budget"), "key")

    assert texts((await search(chat, channel)).messages) == ["No word in common"]


async def test_a_new_reply_in_an_old_thread_is_found(workspace, channel, connect):
    thread = workspace.start_thread("Lead", "An old budget", channel.channel, sent=days_ago(200))
    workspace.say("Lead", "An old budget reply", channel.channel, thread, sent=days_ago(199))
    workspace.say("Lead", "A new budget", channel.channel, thread)

    assert texts((await search((await connect()).chat, channel)).messages) == ["A new budget"]


async def test_a_reply_under_the_bots_card_is_found(workspace, channel, chat):
    thread = await chat.open_thread(channel, (await chat.post(channel, notice("Card"), "card")).id, "Card")
    workspace.say("Lead", "The budget is spent", channel.channel, thread.thread)

    assert texts((await search(chat, channel)).messages) == ["The budget is spent"]


async def test_the_topic_and_peoples_pins_stand_whatever_their_age(workspace, channel, connect):
    workspace.set_topic("Lead", "R&D runs on AWS", channel.channel)
    workspace.pin(workspace.say("Lead", "We are four engineers", channel.channel, sent=days_ago(900)))
    chat = (await connect()).chat
    await chat.pin(channel, (await chat.post(channel, notice("A verdict"), "key")).id)

    standing = (await search(chat, channel)).pinned
    assert texts(standing) == ["Channel topic: R&D runs on AWS", "We are four engineers"]
    for each in standing:
        assert each.url
        assert each in await chat.history.read_again(channel, each.id)


async def test_a_topic_that_was_cleared_is_not_read_again(workspace, channel, connect):
    workspace.set_topic("Lead", "On AWS", channel.channel)
    chat = (await connect()).chat
    [topic] = (await search(chat, channel)).pinned
    workspace.set_topic("Lead", "", channel.channel)

    assert not await chat.history.read_again(channel, topic.id)


@pytest.mark.parametrize("words", ["freeze", "Planning"])
async def test_a_threads_message_is_read_again_with_the_rest_of_it(workspace, channel, reply, chat, words):
    found = only((await search(chat, channel)).messages, words)
    workspace.say("Lead", "That has been lifted", channel.channel, reply.thread)

    again = await chat.history.read_again(channel, found.id)
    assert [each.text for each in again] == ["Planning", "There is a spending freeze", "That has been lifted"]
    assert found in again


async def test_a_message_in_no_thread_is_read_again_with_its_neighbours(workspace, channel, chat):
    for number in range(9):
        workspace.say("Lead", f"Note {number}", channel.channel)
    found = only((await search(chat, channel)).messages, "Note 4")

    again = await chat.history.read_again(channel, found.id)
    assert [each.text for each in again] == [f"Note {number}" for number in range(2, 7)]


@pytest.mark.parametrize("words", ["freeze", "Planning", "budget"])
async def test_a_deleted_message_is_neither_found_nor_read_again(workspace, channel, reply, chat, words):
    workspace.say("Lead", "The budget is $5", channel.channel)
    workspace.say("Lead", "More on spending", channel.channel, reply.thread)
    before = (await search(chat, channel)).messages
    workspace.delete(only(workspace.messages, words))

    assert not await chat.history.read_again(channel, only(before, words).id)
    assert texts((await search(chat, channel)).messages) == [
        text for text in texts(before) if words not in text
    ]


async def test_direct_messages_have_no_history(workspace, channel, chat):
    direct = await chat.direct_messages(channel, workspace.user_id("Lead"))
    workspace.say("Lead", "My budget", direct.channel)

    assert await chat.history.name_of(direct) == ""
    assert not (await search(chat, direct)).messages


async def test_a_search_that_can_read_nothing_raises(workspace, channel, reply, chat):
    workspace.fail("read", "forbidden", times=50)
    with pytest.raises(ChatError):
        await search(chat, channel)


async def test_a_search_with_no_time_says_how_little_it_read(channel, reply, chat):
    found = await chat.history.search(channel, QUERIES, days_ago(90), 0)
    assert not found.messages
    assert found.coverage.startswith("only 0 messages")


async def test_only_a_public_channel_can_be_read_by_all(workspace, channel, connect):
    public, private = workspace.channel("random"), workspace.private_channel("board", "Lead")
    history = (await connect()).chat.history

    assert not await history.has_outsiders(channel)
    assert await history.can_all_read(channel, public)
    assert not await history.can_all_read(channel, private)
    assert await history.name_of(workspace.place(private)) == "board"
