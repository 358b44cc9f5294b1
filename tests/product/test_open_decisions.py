"""`list`, the digest, the Home tab and `search --everywhere`, and what each of them must not show."""

import re
from unittest.mock import Mock

import pytest

from adapters.cli import chat_commands, configuration
from bot.upkeep import digests
from storage.errors import StorageError
from tests.harness import QUESTION, QUICK, all_sent, come_due, id_of, on_both, on_discord, sql
from tests.product.stored import record, stored_verdict
from tests.standins.discord_guild import FORUM
from tests.standins.server import until
from tests.standins.workspace import YES

SECRET = "Should we buy Zyxcorp?"


def ids_in(post):
    return re.findall(r"#(\w+) ·", post.text)


async def all_that_is_shown(team, person):
    """From the general channel."""
    searches = [f"--everywhere {words}" for words in ("", "zyxcorp", "zyx", "zyxcrop", "buy --page=2")]
    shown = [(await team.private("search", text, person)).text for text in searches]
    shown += [(await team.private("list", "mine", person)).text]
    return shown + ([await team.workspace.open_home(person)] if team.workspace.name == "slack" else [])


async def test_a_table_that_awaits_the_teams_answers_is_listed_last_with_its_link(team, database):
    decided = await stored_verdict(team, database, url="https://chat.example/1")
    asking = await team.card(f"{QUICK} --ask-team")
    await team.workspace.react("Lead", asking, YES)
    await team.workspace.post("Before the table sits")
    await until(lambda: sql("SELECT count(*) FROM polls WHERE announced") == [(1,)])
    calls, listed = len(team.models.calls), await team.private("list")

    assert (ids_in(listed), "Awaits the team's answers" in listed.text) == ([decided, id_of(asking)], True)
    assert (len(listed.links), len(team.models.calls)) == (2, calls)


@on_both
async def test_one_who_left_a_guest_and_an_admin_who_is_no_member_are_shown_no_trace_of_a_channel(
    team, database
):
    workspace, people = team.workspace, ("Leaver", "Guest", "Chief")
    board = workspace.private_channel("board", "Lead", "Leaver", "Guest")
    workspace.outsiders.add("Guest")
    await team.start(f'[access]\nadmins = ["{workspace.user_id("Chief")}"]')
    await team.decide("Should we buy a coffee machine? --quick --quiet --no-search", "Leaver")
    before = {person: await all_that_is_shown(team, person) for person in people}
    await team.decide(
        f"{SECRET} --quick --quiet --no-search", "Leaver", channel=board
    )  # It shows in the spending.
    await record(
        team, await stored_verdict(team, database, SECRET, channel=board), "adopted", board, owner="Leaver"
    )
    assert "Your open decisions: 3" in (await team.private("list", "mine", "Leaver")).text
    await workspace.leave("Leaver", board)

    assert {person: await all_that_is_shown(team, person) for person in people} == before
    spending = (await team.private("usage", person="Chief")).text
    assert ("All: 1 verdict\n" in spending, "#general" in spending, "board" in spending) == (
        True,
        True,
        False,
    )
    assert "Zyxcorp" in (await team.private("search", "--everywhere zyx")).text


@on_discord
async def test_a_private_thread_is_found_only_by_its_members_while_they_can_read_its_channel(team, database):
    workspace = team.workspace
    board = workspace.private_channel("board", "Lead", "Analyst", "Ops")
    thread = team.thread(channel=board, private=True, title="The offer")
    workspace.say("Analyst", "It is a fair price.", board, thread)
    await stored_verdict(team, database, SECRET, channel=board, thread=thread)

    async def finders():
        found = {
            person: await team.private("search", "zyxcorp", person, options={"everywhere": True})
            for person in ("Lead", "Analyst", "Ops")
        }
        return [person for person, post in found.items() if "thread “The offer”" in post.text]

    assert await finders() == ["Lead", "Analyst"]
    await workspace.leave("Analyst", board)
    assert await finders() == ["Lead"]
    workspace.fail("membership", "forbidden", after=1)
    assert await finders() == []


async def test_a_channel_that_the_platform_cannot_confirm_is_left_out(team, database):
    await stored_verdict(team, database, SECRET, channel=team.workspace.channel("finance"))
    here = await stored_verdict(team, database, SECRET)
    team.workspace.fail("membership", "outage", times=2)

    for verb, text in (("search", "--everywhere zyxcorp"), ("list", "mine")):
        found = await team.private(verb, text)
        assert (ids_in(found), "Other channels are left out" in found.text) == ([here], True)


async def test_an_owners_private_channel_is_found_on_a_later_page_of_their_channels(team, database):
    team.workspace.page_size = 1
    board = team.workspace.private_channel("board", "Lead", "Ops")
    verdict = await stored_verdict(team, database, SECRET, channel=board)
    said = await record(team, verdict, "adopted", board, owner="Ops")

    assert said.endswith("Owner: Ops.")
    assert "Owner: Ops" in (await team.private("list", "mine", "Ops", channel=board)).text


async def test_the_home_tab_shows_a_persons_own_and_is_cleared_when_they_leave(team, database):
    workspace = team.workspace
    board = workspace.private_channel("board", "Lead")
    await stored_verdict(team, database, SECRET, channel=board)
    await stored_verdict(team, database, QUESTION, "Analyst")
    await team.start()
    home = await workspace.open_home("Lead")

    assert [words in home for words in ("Zyxcorp", "#board", "How to start", "billing")] == [True] * 3 + [
        False
    ]
    workspace.fail("membership", "outage")
    assert "Zyxcorp" not in await workspace.open_home("Lead")
    assert "Zyxcorp" in await workspace.open_home("Lead")
    await workspace.leave("Lead", board)
    await until(lambda: "Your open decisions: none" in workspace.homes["Lead"])


async def test_the_digest_keeps_its_time_ends_when_told_and_is_not_for_guests_to_set(team):
    team.workspace.profiles["Lead"] = {"tz": "Europe/Oslo"}
    team.workspace.outsiders.add("Guest")
    promise = (await team.private("digest", "weekly")).text

    assert re.search(r"Monday \d+ \w+ \d+ at 09:00 \(Europe/Oslo\)", promise)
    await team.private("digest", "weekly", "Analyst")
    assert (await team.private("digest")).text == promise
    assert "Guests" in (await team.private("digest", "off", "Guest")).text
    assert "There is `digest weekly`" in (await team.private("digest", "daily")).text
    assert "is off" in (await team.private("digest", "off")).text
    assert sql("SELECT count(*) FROM digests") == [(0,)]


@pytest.mark.parametrize("position", [0, 1])
async def test_erasing_any_table_that_a_digest_lists_deletes_the_digest(team, database, position):
    verdicts = [await stored_verdict(team, database, SECRET) for _ in range(2)]
    await team.private("digest", "weekly")
    await come_due("digests")
    assert len(team.workspace.posts("🗓️")) == 1
    await chat_commands.forget(configuration.load(), verdicts[position], "", "", True)

    assert team.workspace.posts("🗓️") == []


async def test_a_digest_whose_sender_died_is_neither_doubled_nor_left_with_erased_words(
    team, database, monkeypatch
):
    older, _ = [await stored_verdict(team, database, question) for question in (SECRET, QUESTION)]
    await team.private("digest", "weekly")
    with monkeypatch.context() as dying:
        dying.setattr("bot.upkeep.digests._enter_in_journals", Mock(side_effect=StorageError("It died.")))
        await come_due("digests", until_sent=False)
        await until(lambda: digests._enter_in_journals.called)
    await chat_commands.forget(configuration.load(), older, "", "", True)
    sql("UPDATE digests SET due_at = '2020-01-01 00:00:00'")
    await all_sent("digests")
    sql("UPDATE erasures SET due_at = '2020-01-01 00:00:00'")

    await until(lambda: not team.workspace.posts("🗓️"))
    assert team.workspace.posts("Zyxcorp") == []


async def test_a_digest_that_is_refused_or_no_longer_allowed_skips_its_week(team, database):
    await stored_verdict(team, database)
    await team.private("digest", "weekly")
    team.workspace.fail("post", "not_member")
    await come_due("digests")
    await team.start(f'[access]\ndeny_channels = ["{team.channel}"]')
    await come_due("digests")

    assert (team.workspace.posts("🗓️"), sql("SELECT count(*) FROM digests")) == ([], [(1,)])


@on_discord
async def test_a_digest_stays_in_its_private_thread_and_in_a_forum_goes_to_the_post(team, database):
    forum = team.workspace.channel("ideas", FORUM)
    places = [
        {"channel": team.channel, "thread": team.thread(private=True)},
        {"channel": forum, "thread": team.thread(channel=forum)},
    ]
    for place in places:
        await stored_verdict(team, database, QUESTION, **place)
        await team.private("digest", "weekly", **place)
    await come_due("digests")

    assert sorted(post.thread for post in team.workspace.posts("🗓️")) == [each["thread"] for each in places]
