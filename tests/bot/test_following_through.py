"""The rules for outcomes, owners, reminders, lists and search. Each verdict is stored directly."""

import asyncio
import csv
import io
import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from storage import decisions
from tests.bot.offline import BOARD, FINANCE, THREAD, Offline, everything_stored
from tests.harness import sql

FAR = "2099-03-31"


@pytest.fixture
def bot(database):
    return Offline(database)


def ids_in(card):
    return re.findall(r"#(\w+) ·", card.text)


async def shown(bot, name):
    return (await bot.type(f"show {name}")).text


async def test_what_was_decided_instead_leads_everywhere_until_the_rejection_is_undone(bot):
    name = await bot.advice("Should we use Terraform?", recommendation="Use Terraform.")
    form = await bot.press(await bot.type(f"show {name}"), "Record outcome")
    await bot.submit(form, outcome="rejected", instead="We use zyxpulumi.")
    await bot.record(name, "rejected", note="Only the note is new.")
    found = await bot.type("search zyxpulumi")
    await bot.press(found, f"Share #{name}")
    await bot.type(f"revisit {name} in 3 months")
    await bot.send_reminders()

    assert "If rejected, what was decided instead?" in [field.label for field in form.fields]
    assert [card.sections[0].lines[0].text for card in (found, *(post.card for post in bot.posts()))] == [
        "We use zyxpulumi."
    ] * 4
    assert "Question: Should we use Terraform?\nAI advice: Use Terraform.\n" in found.text
    assert "decided by the team, against the advice" in found.text
    for what, words in (
        (name, b"\n# We use zyxpulumi."),
        (f"{name} json", b'"team_decision": "We use zyxpulumi."'),
    ):
        await bot.type(f"export {what}")
        assert words in bot.file.data

    assert "Only rejected advice" in await bot.record(name, "adopted", instead="Other words.")
    await bot.submit(await bot.press(await bot.type(f"show {name}"), "Change outcome"), outcome="adopted")
    assert (await bot.type("search")).sections[0].lines[0].text == "Use Terraform."


@pytest.mark.parametrize("field", ["note", "instead"])
async def test_a_rejections_words_lead_and_are_erased_with_whoever_wrote_them(bot, field):
    name = await bot.advice()
    await bot.record(name, "rejected", "Ops", **{field: "we went with zyxpulumi"})
    found = await bot.type("search")
    await bot.press(found, f"Share #{name}")
    assert found.sections[0].lines[0].text.endswith("we went with zyxpulumi")
    await bot.forget_person("Ops")

    assert (await bot.type("search")).sections[0].lines[0].text == "The team rejected the advice."
    assert ("zyx" in everything_stored(), bot.posts("zyx")) == (False, [])


async def test_a_bystander_cannot_change_an_outcome_and_a_change_is_announced(bot):
    name = await bot.advice(place=THREAD)
    assert "recorded as deferred" in await bot.record(name, "deferred", "Analyst", note="After the audit.")
    assert bot.posts() == []

    assert "Analyst recorded" in await bot.record(name, "rejected", "Bystander")
    assert "recorded as adopted" in await bot.record(name, "adopted", note="It is over.")
    assert "Lead recorded" in await bot.record(name, "rejected", "Bystander")
    [told] = bot.posts()
    assert (told.place, told.card.notify) == (THREAD, ("Analyst",))
    for text, earlier in ((told.text, "Before"), (await shown(bot, name), "Earlier")):
        assert ("Adopted by Lead" in text, f"{earlier}: Deferred by Analyst" in text) == (True, True)
    assert "adopted by the team" in (await bot.type("search audit")).text


async def test_of_two_first_outcomes_at_once_one_is_refused_and_gets_its_note_back(bot):
    name = await bot.advice()
    both = (
        bot.record(name, *each, note="My note.") for each in (("adopted", "Analyst"), ("rejected", "Ops"))
    )
    kept, refused = sorted(await asyncio.gather(*both))

    assert ("is recorded" in kept, "Nothing was recorded" in refused, "My note." in refused) == (True,) * 3
    assert sql("SELECT count(*) FROM outcomes") == [(1,)]


async def test_an_owner_is_told_once_and_shows_with_the_date_in_search_and_in_exports(bot):
    name = await bot.advice(place=THREAD)
    for _ in range(2):  # The platform may deliver a form twice.
        assert "is recorded" in await bot.record(name, "adopted", owner="Ops", due=FAR)
    [told], exported = bot.posts(), []
    for what in (name, f"{name} json", "all csv"):
        await bot.type(f"export {what}")
        exported.append(bot.file.data.decode())

    assert (told.card.notify, told.place) == (("Ops",), THREAD)
    for text in (await shown(bot, name), told.text, (await bot.type("search ops")).text, exported[0]):
        assert "Owner: Ops · Due: 31 Mar 2099" in text
    report, [row] = json.loads(exported[1]), csv.DictReader(io.StringIO(exported[2]))
    assert [(each["owner"], each["due"]) for each in (report, *report["outcomes"], row)] == [("Ops", FAR)] * 3


async def test_an_owner_who_could_not_be_told_or_a_date_that_has_passed_is_refused(bot):
    name = await bot.advice(place=BOARD)
    bot.chat.guests.add("Ops")

    for fields, why in (
        ({"owner": "Analyst"}, "Analyst cannot read this verdict"),
        ({"owner": "Ops"}, "Ops cannot use Roundtable here"),
        ({"due": "2020-01-01"}, "has passed"),
    ):
        refusal = await bot.record(name, "adopted", place=BOARD, note="From Monday.", **fields)
        assert (why in refusal, "From Monday." in refusal) == (True, True)
    assert sql("SELECT count(*) FROM outcomes") == [(0,)]
    assert "Only what is adopted has an owner" in await bot.record(name, "deferred", place=BOARD, due=FAR)
    assert "Owner: Lead" in await bot.record(name, "adopted", place=BOARD, due=FAR)


async def test_moving_the_date_does_not_change_who_adopted_it(bot):
    name = await bot.advice()
    await bot.record(name, "adopted", "Analyst", owner="Ops", due=FAR, note="From Monday.")
    await bot.record(name, "adopted", "Ops", due="2099-06-30")

    history = r"Adopted by Analyst .* From Monday.\nOwner: Ops · Due: 30 Jun 2099\nUpdated by Ops"
    assert re.search(history, await shown(bot, name))
    assert ("is updated" in bot.posts()[-1].text, bot.posts()[-1].card.mentions) == (True, ("Analyst",))
    assert "is recorded" in await bot.record(name, "rejected", "Analyst")


async def test_an_owner_is_not_asked_about_what_was_moved_or_rejected_nor_while_it_is_superseded(bot):
    moved, rejected, superseded = [await bot.advice() for _ in range(3)]
    for name in (moved, rejected, superseded):
        await bot.record(name, "adopted", owner="Ops", due=FAR)
    await bot.record(moved, "adopted", owner="Analyst", due="2099-06-30")
    await bot.record(moved, "adopted", note="Only the note is new.")
    await bot.record(rejected, "rejected")
    await bot.record(successor := await bot.advice(chain_id=superseded), "adopted")
    await bot.send_reminders()
    assert [(post.card.title, post.card.notify) for post in bot.posts("⏰")] == [
        (f"⏰ Did #{moved} work?", ("Analyst",))
    ]

    await bot.record(successor, "rejected")
    await bot.send_reminders()
    assert [post.card.notify for post in bot.posts(f"Did #{superseded} work?")] == [("Ops",)]


async def test_each_person_has_a_reminder_of_their_own_which_comes_in_the_thread(bot):
    name = await bot.advice(place=THREAD, would_change=["A load test that passes."])
    for person in ("Lead", "Analyst", "Lead", "Ops"):
        promise = await bot.type(f"revisit {name} 31 March 2099", person)
    assert "on Tuesday 31 March 2099 at" in promise.text
    for when, said in (
        ("cancel", "is cancelled"),
        ("cancel", "no reminder"),
        ("2020-01-01", "has passed"),
        ("xyzzy", "could not read"),
    ):
        assert said in (await bot.type(f"revisit {name} {when}", "Ops")).text
    await bot.send_reminders()

    assert sorted(post.card.notify for post in bot.posts()) == [("Analyst",), ("Lead",)]
    assert {(post.place, "A load test that passes." in post.text) for post in bot.posts()} == {(THREAD, True)}
    assert bot.script.asked == []


async def test_the_terminals_command_for_an_outcome_gets_a_hint_in_chat_and_no_card(bot):
    for typed in ("outcome k3f9 adopted", "answer k3f9 Yes, last week"):
        assert ("press the button" in (await bot.type(typed)).text, bot.posts()) == (True, [])


async def test_a_verdict_is_found_by_its_outcome_and_asker_and_is_shared_in_the_channel(bot):
    name = await bot.advice(place=THREAD, count="3 to 1 for", terms="datastore")
    await bot.advice(terms="datastore")
    await bot.record(name, "adopted", "Analyst", note="We start on Monday.")
    found = await bot.type("search datastore monday --outcome=adopted --asker=me")
    await bot.press(found, f"Share #{name}")

    assert (ids_in(found), "3 to 1 for · adopted by the team" in found.text) == ([name], True)
    assert [post.place.thread for post in bot.posts("shared by Lead")] == [""]


async def test_results_are_paged_newest_first(bot):
    names = [await bot.advice() for _ in range(6)]
    first = await bot.type("search")
    second = await bot.press(first, "More")

    assert (ids_in(first) + ids_in(second), "page 2" in second.title) == (names[::-1], True)
    tomorrow = f"{datetime.now(UTC) + timedelta(days=1):%Y-%m-%d}"
    for text, told in (
        (f"--since={tomorrow}", "Nothing"),
        ("--force", "Nothing"),
        ("--until=soon", "takes a date"),
    ):
        assert told in (await bot.type(f"search {text}")).text


async def test_the_list_has_what_awaits_an_outcome_an_answer_or_its_owner_with_the_overdue_first(bot):
    late, owned, done, rejected = [await bot.advice() for _ in range(4)]
    waiting, newest = await bot.advice(band="provisional"), await bot.advice(asker_id="Analyst")
    await bot.advice(place=FINANCE)
    for name in (late, owned):
        await bot.record(name, "adopted", owner="Ops", due=FAR)
    await bot.record(done, "adopted")
    await bot.record(rejected, "rejected")
    await bot.database.run(decisions.update_unindexed, late, due_on="2020-01-01")

    assert re.findall(r"#(\w+) · (?:⚠️ )?([\w' ]+\w)", (await bot.type("list")).text) == [
        (late, "Overdue"),
        (owned, "Awaits its owner"),
        (newest, "Awaits an outcome"),
        (waiting, "Awaits an answer"),
    ]
    assert [ids_in(await bot.type("list mine", person)) for person in ("Ops", "Analyst")] == [
        [late, owned],
        [newest],
    ]


async def test_a_long_list_is_paged(bot, monkeypatch):
    monkeypatch.setattr("bot.decisions.reading.PAGE", 2)
    names = [await bot.advice() for _ in range(3)]
    first = await bot.type("list mine")
    second = await bot.press(first, "More")

    assert (ids_in(first) + ids_in(second), "1 more" in first.text, second.buttons) == (names[::-1], True, ())
    assert ids_in(await bot.type("list --page=99")) == []
    assert ids_in(await bot.type("list overdue")) == ids_in(first)
    assert "There is `list`" in (await bot.type("list --page=0")).text


async def test_everywhere_names_each_channel_and_shares_nothing(bot):
    direct = [await bot.chat.direct_messages(BOARD, person) for person in ("Lead", "Analyst")]
    secret, *_ = [await bot.advice("Buy Zyxcorp?", place) for place in (BOARD, FINANCE, direct[0])]
    await bot.advice("Buy Zyxcorp?", direct[1], asker_id="Analyst")
    nothing = await bot.type("search zyxcorp")
    found = await bot.press(nothing, "Search everywhere")

    assert ("--everywhere" in nothing.text, found.buttons) == (True, ())
    assert re.findall(r"recorded · (.*)", found.text) == ["our direct messages", "#finance", "#board"]
    own = await bot.type("search zyxcorp", place=BOARD)
    assert ("belongs to #board" in (await bot.press(own, f"Share #{secret}")).text, bot.posts()) == (True, [])
    bot.configure(access={"deny_channels": ["board"]})
    for typed in ("search zyxcorp --everywhere", f"show {secret}"):
        assert "#board" not in (await bot.type(typed)).text
