import asyncio

import pytest

from adapters.slack import allowance, audience, threads, timeline
from bot.evidence.queries import queries_from
from bot.ports.cards import Card, Speaker, notice
from tests.adapters.test_history_contract import QUERIES, days_ago, only, search, texts
from tests.standins.server import until
from tests.standins.workspace import BOT

REPLIES = "conversations.replies"


@pytest.fixture
def add_threads(slack, channel):
    """Add threads of one reply each, the oldest first."""

    def add_threads(count, opening="Hello"):
        replies = []
        for number in range(count):
            thread = slack.start_thread("Lead", opening, channel.channel)
            replies.append(slack.say("Lead", f"Reply {number} to {opening}", channel.channel, thread))
        return replies

    return add_threads


async def test_a_search_and_its_rereads_leave_room_for_tables(slack, channel, add_threads, chat):
    slack.rate_limit = 50
    replies = add_threads(100)
    chat.history.start_reading(channel, QUERIES, days_ago(90))
    found = await search(chat, channel)
    assert found.coverage.endswith("with 32 of 100 threads")

    picked = [each for each in found.messages if "Reply" in each.text][:12]
    again = await asyncio.gather(*(chat.history.read_again(channel, each.id) for each in picked))
    assert [texts(each) for each in again] == [["Hello", each.text] for each in picked]
    assert slack.calls[REPLIES] == 44

    for reply in replies[:6]:
        await chat.read_thread(slack.place(channel.channel, reply.thread), 10)
    assert not slack.rate_limited


async def test_a_pick_waits_out_a_rate_limit_so_that_its_later_replies_come_with_it(
    slack, channel, add_threads, chat
):
    [fact] = add_threads(1)
    slack.say("Lead", "Scrap that.", channel.channel, fact.thread)
    [picked] = [each for each in (await search(chat, channel)).messages if each.text == fact.text]
    slack.fail("read", "rate_limit")

    assert texts(await chat.history.read_again(channel, picked.id)) == ["Hello", fact.text, "Scrap that."]


async def test_the_tables_own_reads_count_against_a_search(slack, channel, thread, add_threads, chat):
    add_threads(5)
    for _ in range(30):
        await chat.read_thread(thread, 10)
    assert (await search(chat, channel)).coverage.endswith("with 2 of 5 threads")


async def test_a_rate_limit_ends_the_reading_and_is_not_waited_out(
    slack, channel, add_threads, chat, monkeypatch
):
    monkeypatch.setattr(threads, "READS_AT_ONCE", 1)
    add_threads(5)
    slack.retry_after = 3600
    slack.fail("read", "rate_limit", after=3)

    for _ in range(2):
        found = await search(chat, channel)
        assert found.coverage.endswith("with 2 of 5 threads")
    assert slack.calls[REPLIES] == 3


async def test_matching_then_new_and_long_threads_are_read_first(slack, channel, add_threads, chat):
    add_threads(1, "The budget")
    [long] = add_threads(1, "a long one")
    slack.say("Lead", "More", channel.channel, long.thread)
    add_threads(60)

    found = texts((await search(chat, channel)).messages)
    assert {"Reply 0 to The budget", "Reply 0 to a long one", "Reply 59 to Hello"} <= set(found)
    assert "Reply 0 to Hello" not in found


@pytest.mark.parametrize("begun_by", ["start_reading", "search"])
async def test_background_reading_lets_a_search_reach_further(
    slack, channel, add_threads, chat, monkeypatch, begun_by
):
    monkeypatch.setattr(allowance, "WINDOW_SECONDS", 0.2)
    add_threads(70)
    if begun_by == "search":
        await search(chat, channel)
    for _ in range(3 * (begun_by == "start_reading")):
        chat.history.start_reading(channel, queries_from(["other words"]), days_ago(90))
    await until(lambda: slack.calls[REPLIES] == 70)

    assert (await search(chat, channel)).coverage.endswith("with 70 of 70 threads")
    assert (slack.calls[REPLIES], slack.calls["conversations.history"]) == (70, 2)


async def test_background_reading_ends_with_the_platform(slack, channel, add_threads, platform):
    add_threads(30)
    platform.chat.history.start_reading(channel, QUERIES, days_ago(90))
    await until(lambda: slack.calls[REPLIES] == 24)
    [task] = [each for each in asyncio.all_tasks() if "SlackHistory" in repr(each)]
    await platform.close()
    assert task.done()


async def test_a_reply_that_replaces_a_deleted_one_is_noticed(slack, channel, add_threads, chat):
    [reply] = add_threads(1)
    await search(chat, channel)
    slack.delete(reply)
    slack.say("Lead", "Instead", channel.channel, reply.thread)
    assert texts((await search(chat, channel)).messages) == ["Hello", "Instead"]


@pytest.mark.parametrize("limit", ["CACHE_BYTES", "CACHE_SECONDS"])
async def test_threads_are_not_kept_past_the_caches_limits(
    slack, channel, add_threads, chat, monkeypatch, limit
):
    monkeypatch.setattr(threads, limit, 0)
    add_threads(2)
    for _ in range(2):
        assert (await search(chat, channel)).coverage.endswith("with 2 of 2 threads")
    assert slack.calls[REPLIES] == 4


async def test_a_thread_where_only_the_bot_replied_costs_nothing(slack, channel, thread, chat):
    await chat.post(thread, notice("Card"), "card")
    await chat.post(thread, Card("Against", speaker=Speaker("Skeptic", 0)), "reply")
    assert texts((await search(chat, channel)).messages) == ["The opener"]
    assert not slack.calls[REPLIES]


async def test_a_request_to_the_bot_is_told_apart_and_a_broadcast_is_given_once(slack, channel, thread, chat):
    wire = {"text": f"<@{slack.user_id(BOT)}> Ask <@{slack.user_id('Analyst')}>?"}
    slack.say("Lead", "", channel.channel, thread.thread, payload=wire, broadcast=True)
    found = (await search(chat, channel)).messages
    assert sorted((each.text, each.addressed) for each in found) == [
        ("", "Ask @Analyst?"),
        ("The opener", ""),
    ]


async def test_reach_says_where_the_reading_of_a_busy_channel_stopped(slack, channel, chat):
    slack.page_size = 2
    posts = [slack.say("Lead", "Hello", channel.channel, sent=days_ago(days)) for days in range(30)]
    oldest = posts[2 * timeline.MOST_PAGES - 1].sent
    assert (await search(chat, channel)).coverage == f"only 20 messages, back to {oldest.day} {oldest:%b %Y}"


async def test_a_thread_too_old_to_be_listed_is_found_by_a_broadcast(slack, channel, chat):
    slack.page_size = 2
    thread = slack.start_thread("Lead", "Long ago", channel.channel, sent=days_ago(500))
    for days in range(100, 110):
        slack.say("Lead", "Old", channel.channel, sent=days_ago(days))
    slack.say("Lead", "Quietly", channel.channel, thread)
    assert "threads begun before" in (await search(chat, channel)).coverage

    slack.say("Lead", "Aloud", channel.channel, thread, broadcast=True)
    assert texts((await search(chat, channel)).messages) == ["Aloud", "Quietly"]


async def test_a_thread_that_is_too_long_is_not_counted_as_read(slack, channel, thread, chat):
    slack.page_size = 2
    for number in range(2 * threads.MOST_PAGES + 1):
        slack.say("Lead", f"Reply {number}", channel.channel, thread.thread)
    assert (await search(chat, channel)).coverage.endswith("with 0 of 1 thread")


async def test_many_authors_do_not_use_up_the_lookups_but_a_picked_one_is_named(slack, channel, chat):
    for number in range(200):
        slack.say(f"Engineer {number}", f"Note {number}.", channel.channel)
    found = only((await search(chat, channel)).messages, "Note 0.")
    assert slack.calls["users.info"] == 24
    assert only(await chat.history.read_again(channel, found.id), "Note 0.").author == "Engineer 0"


async def test_without_the_scope_for_pins_those_in_the_history_still_stand(slack, channel, connect):
    slack.scopes.remove("pins:read")
    slack.pin(slack.say("Lead", "We are four", channel.channel, sent=days_ago(200)))
    platform = await connect()

    found = await search(platform.chat, channel)
    assert texts(found.pinned) == ["We are four"]
    assert found.coverage.endswith("but not the list of pins")
    assert "Without pins:read" in str(await platform.examine([]))


@pytest.mark.parametrize("pending", [False, True])
async def test_a_shared_channel_has_outsiders_at_once(slack, channel, chat, pending):
    assert not await chat.history.has_outsiders(channel)
    slack.share(channel.channel, pending)
    assert await chat.history.has_outsiders(channel)


@pytest.mark.parametrize("size", [3, 300])
async def test_one_guest_among_the_members_is_an_outsider(slack, chat, size):
    place = slack.place(slack.private_channel("team", BOT, *(f"Engineer {n}" for n in range(size))))
    slack.outsiders.add("A guest elsewhere")
    slack.user_id("A guest elsewhere")
    assert not await chat.history.has_outsiders(place)
    slack.outsiders.add("Engineer 2")
    assert await chat.history.has_outsiders(place)
    assert slack.calls["users.info"] <= 2 * audience.MOST_LOOKUPS


@pytest.mark.parametrize("method", ["conversations.info", "conversations.members", "users.info"])
async def test_a_channel_has_outsiders_if_slack_does_not_say(slack, channel, chat, method):
    slack.user_id("Lead")
    slack.refusals[method] = "internal_error"
    assert await chat.history.has_outsiders(channel)


async def test_a_channel_too_large_to_check_has_outsiders(slack, chat):
    slack.page_size = 2
    place = slack.place(slack.private_channel("all", *(f"Engineer {n}" for n in range(100))))
    assert await chat.history.has_outsiders(place)
    assert slack.calls["conversations.members"] == audience.MOST_PAGES


@pytest.mark.parametrize(
    "change", [{"is_private": True}, {"is_member": False}, {"context_team_id": "T0OTHER"}]
)
async def test_whether_all_can_read_a_channel_is_asked_afresh(slack, channel, chat, change):
    other = slack.channel("random")
    assert await chat.channel_name(other)
    assert await chat.history.can_all_read(channel, other)
    slack.channel_fields[other] |= change
    assert not await chat.history.can_all_read(channel, other)
