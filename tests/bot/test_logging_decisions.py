"""`decided`: typed, drafted from a thread, corrected, superseded and erased."""

import asyncio
import json
from dataclasses import replace

import pytest

from bot.decisions.logged import Wording
from bot.ports.models import Fault, ProviderError
from bot.upkeep.erasure import Erasure, erase, finish_due
from bot.upkeep.retention import expire_evidence
from tests.bot.offline import BOARD, FINANCE, GENERAL, THREAD, Offline, claim, everything_stored
from tests.harness import sql

KEY = "sk-ant-api03-" + "a1B2" * 10


@pytest.fixture
def bot(database):
    return Offline(database)


@pytest.fixture
def argued(bot):
    bot.chat.say("Lead", f"Terraform or Pulumi? The test account's key is {KEY}")
    bot.chat.say("Analyst", "Pulumi, since we all write TypeScript.")
    bot.chat.say("Ops", "I still think its zyxstate service costs too much.")
    bot.chat.say("Lead", "Noted. We go with Pulumi from Monday.")
    record = {
        "decision": [claim("We use Pulumi.", "We go with Pulumi")],
        "reasons": [
            claim("We all write TypeScript.", "we all write TypeScript"),
            claim("It is free.", "it costs nothing at all"),
        ],
        "turned_down": [claim("Terraform", "Terraform or Pulumi?")],
        "objections": [claim("The zyxstate service is dear.", "service costs too much")],
    }
    bot.script.on("record", "*", record)


async def saved(bot, **changes):
    form = await bot.press(await bot.type("decided", place=THREAD), "Correct and save")
    await bot.submit(form, **changes)
    return form.value


@pytest.mark.parametrize(
    ("text", "decision", "reasons"),
    [
        ("We use Pulumi, because we know it.", "We use Pulumi", "we know it."),
        ("Not Kafka. We use SQS instead.", "Not Kafka. We use SQS instead.", ""),
        ("We use Pulumi\n- typed\n- cheap", "We use Pulumi", "- typed\n- cheap"),
        ("We use v1.2, e.g. for DNS", "We use v1.2, e.g. for DNS", ""),
        ("Because of cost we stay", "Because of cost we stay", ""),
        ("word " * 200, "word " * 99 + "word…", ("word " * 200).strip()),
    ],
)
def test_typed_words_are_divided_and_none_is_lost(text, decision, reasons):
    assert Wording.typed(text) == Wording(team_decision=decision, reasons=reasons)


async def test_typed_it_is_logged_once_masked_and_as_the_teams_with_no_model(bot):
    typed = f"decided We use Pulumi, because it is typed. Its key is {KEY}"
    said, repeated = [await bot.type(typed, event="the same") for _ in range(2)]
    [post] = bot.posts()
    name = said.text.split()[0]

    assert (repeated, bot.script.asked, "a1b2" in everything_stored()) == (None, [], False)
    assert "Decided: We use Pulumi\n\nWhy: it is typed. Its key is [secret]" in post.text
    assert (f"The team's own decision · {name} · logged by Lead" in post.text, "AI" in post.text) == (
        True,
        False,
    )
    found = await bot.type("search typed")
    assert found.sections[0].lines[-1].spans[0].url == f"https://chat.example/{post.id}"
    assert "Decided here before" in (await bot.type("Should we use Pulumi?") or bot.posts()[-1]).text


async def test_the_same_words_are_logged_again_only_once_they_no_longer_stand(bot):
    first = await bot.log("We use Pulumi")
    assert f"Nothing was logged. #{first} says the same" in (await bot.type("decided We use Pulumi")).text
    await bot.type(f"decided --supersedes={first} We use Terraform")

    assert await bot.log("We use Pulumi") != first
    assert len(sql("SELECT id FROM decisions")) == 3


async def test_it_has_an_owner_a_date_and_a_result_and_is_not_in_the_advices_track_record(bot):
    name = await bot.log("We use Pulumi")
    assert "none" in (await bot.type("list")).title
    await bot.record(name, "adopted", owner="Ops", due="2099-03-31")
    assert f"We use Pulumi\n#{name} · Awaits its owner · Owner: Ops" in (await bot.type("list")).text
    await bot.send_reminders()
    await bot.submit(await bot.press(bot.posts("⏰")[0].card, "It did not work", "Ops"), "Ops")

    assert "It did not work, said Ops" in bot.posts("📌 Decision")[0].text
    assert "verdict" not in (await bot.type("usage")).text
    assert "I will remind you" in (await bot.type(f"revisit {name} in 3 months")).text
    for what, words in ((name, b"---\n\n# We use Pulumi"), ("all csv", b'"team","We use Pulumi"')):
        await bot.type(f"export {what}")
        assert words in bot.file.data
    await bot.type(f"export {name} json")
    report = json.loads(bot.file.data)
    assert [report[key] for key in ("made_by", "team_decision", "result", "verdict")] == [
        "team",
        "We use Pulumi",
        "failed",
        None,
    ]


@pytest.mark.parametrize("typed", ["decided We buy Zyxcorp --private", "--private decided We buy Zyxcorp"])
async def test_a_private_one_is_kept_in_direct_messages(bot, typed):
    name = (await bot.type(typed)).text.split()[0]

    assert [post.place.channel for post in bot.posts()] == ["DLead"]
    assert "Zyxcorp" in (await bot.type(f"show {name}")).text
    for text in (f"show {name}", "search --everywhere buy"):
        assert "Zyxcorp" not in (await bot.type(text, "Ops")).text


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("We buy --private Zyxcorp today", "put --private at the very start or end"),
        ("We buy Zyxcorp --privat", "Did you mean --private?"),
        ("We buy Zyxcorp --supersedes=k3f9", "no decision #k3f9 here"),
        ("We buy Zyxcorp --owner Ops", "without --owner and --due"),
        ("We buy Zyxcorp --supersedes", "Give the earlier decision's id"),
        ("We buy Zyxcorp" + " and more" * 400, "at most 3,000 characters"),
        ("", "Say what was decided"),
    ],
)
async def test_what_is_refused_is_handed_back_and_nothing_is_stored_or_posted(bot, text, why):
    said = (await bot.type(f"decided {text}")).text

    assert (why in said, text in said, bot.posts(), sql("SELECT * FROM decisions")) == (True, True, [], [])


async def test_a_draft_has_only_what_can_be_quoted_and_is_private_until_it_is_saved(bot, argued):
    draft = await bot.type("decided", place=THREAD)

    assert "Decided: We use Pulumi.\n\nWhy: We all write TypeScript.\nTurned down: Terraform" in draft.text
    assert "Who objected: Ops: The zyxstate service is dear." in draft.text
    assert "“Pulumi, since we all write TypeScript.” Analyst" in draft.text
    assert (bot.posts(), sql("SELECT * FROM decisions"), KEY in bot.prompts) == ([], [], False)
    assert sql("SELECT count(*) FROM calls WHERE settled AND cost > 0") == [(1,)]
    assert "no longer kept" in (await bot.press(draft, "Correct and save", "Ops")).text

    form = await bot.press(draft, "Correct and save")
    for _ in range(2):
        await bot.submit(form, team_decision="We use Pulumi for new stacks.", dissent="")
    [post] = bot.posts()
    assert (post.place, "for new stacks" in post.text, "zyx" in everything_stored()) == (THREAD, True, False)
    assert f"#{form.value} is already logged here" in (await bot.type("decided", place=THREAD)).text


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ({}, "I found no decision in this thread"),
        ({"decision": [claim("We use Chef.", "We are all agreed on Chef")]}, "There is no draft"),
        (ProviderError(Fault.BAD_KEY), "There is no draft"),
    ],
)
async def test_with_no_decision_or_no_draft_it_says_so_and_offers_an_empty_form(bot, argued, reply, said):
    bot.script.on("record", "*", reply)
    draft = await bot.type("decided", place=THREAD)
    form = await bot.press(draft, "Write it myself")

    assert (said in draft.text, "Chef" in draft.text, bot.posts()) == (True, False, [])
    assert "Say what was decided" in (await bot.submit(form, reasons="Kept.")).text
    assert "is logged" in (await bot.submit(form, team_decision="We wait.")).text


async def test_a_draft_obeys_the_caps_and_the_channels_providers_and_says_if_it_read_only_part(bot, argued):
    bot.configure(caps={"person_day": 0.001})
    assert "a person a day" in (await bot.type("decided", place=THREAD)).text
    bot.configure(access={"providers": {"general": ["openai"]}})
    assert "No model is available" in (await bot.type("decided", place=THREAD)).text
    assert bot.script.asked == []
    bot.configure(limits={"thread_messages": 2})
    assert "only part of it was read" in (await bot.type("decided", place=THREAD)).text


@pytest.mark.parametrize("typed", ["decided this", "decided please log the above"])
async def test_words_that_only_point_at_the_thread_bring_a_draft(bot, argued, typed):
    assert "We use Pulumi." in (await bot.type(typed, place=THREAD)).text
    assert bot.posts() == []


async def test_it_says_when_an_earlier_decision_in_the_thread_still_stands(bot):
    first = await bot.log("We use Chef", place=THREAD)

    assert (
        f"#{first} in this thread still stands"
        in (await bot.type("decided We use Pulumi", place=THREAD)).text
    )


async def test_a_private_draft_is_saved_to_direct_messages(bot, argued):
    form = await bot.press(await bot.type("decided --private", place=THREAD), "Correct and save")
    for _ in range(2):
        assert "in our direct messages" in (await bot.submit(form)).text

    assert [post.place.channel for post in bot.posts()] == ["DLead"]


async def test_only_those_in_charge_correct_it_and_its_post_and_search_follow(bot):
    await bot.log("We use Pulumi, because it is cheap")
    [post] = bot.posts()
    form = await bot.press(post.card, "Correct")

    assert "Only whoever" in (await bot.press(post.card, "Correct", "Ops")).text
    assert "Nothing was saved" in (await bot.submit(form, "Ops", reasons="Mine.")).text
    assert "Nothing was saved" in (await bot.submit(form, place=FINANCE, reasons="Mine.")).text
    await bot.submit(form, reasons=f"It is typed. {KEY}")
    assert (bot.posts(), "Why: It is typed. [secret]" in post.text) == ([post], True)
    assert ["Pulumi" in (await bot.type(f"search {word}")).text for word in ("typed", "cheap")] == [
        True,
        False,
    ]


async def test_it_supersedes_another_and_erasing_it_brings_that_back(bot):
    old = await bot.log("We use Terraform")
    await bot.record(old, "adopted", owner="Ops")
    assert "Only whoever" in (await bot.type(f"decided We use Chef --supersedes={old}", "Analyst")).text
    assert "no decision" in (await bot.type(f"decided We use Chef --supersedes={old}", place=FINANCE)).text
    new = await bot.log(f"--supersedes=#{old} We use Pulumi", "Ops")
    first, second = bot.posts("📌 Decision")

    assert (f"Superseded by #{new}" in first.text, f"takes the place of #{old}" in second.text) == (
        True,
        True,
    )
    assert second.card.notify == ("Lead",)
    assert f"already superseded by #{new}" in (await bot.type(f"decided We use Chef --supersedes={old}")).text
    assert "Erased 1 decision." in (await bot.forget(new, "Ops")).text
    await bot.send_reminders()
    assert ("Superseded" in first.text, bot.posts("Pulumi"), len(bot.posts("stands again"))) == (False, [], 1)
    assert "pulumi" not in everything_stored()


async def test_a_correction_can_supersede_earlier_advice_but_not_itself_or_what_came_later(bot):
    advice, name, later = await bot.advice(), await bot.log("We stay", "Ops"), await bot.log("We hire", "Ops")
    form = await bot.press(bot.posts()[0].card, "Correct", "Ops")
    for refused in (name, later):
        assert "logged before it" in (await bot.submit(form, "Ops", supersedes=refused)).text
    for _ in range(2):
        assert f"It supersedes #{advice}." in (await bot.submit(form, "Ops", supersedes=advice)).text

    assert [post.card.notify for post in bot.posts("We stay")] == [("Lead",)] * 2
    assert "Only whoever" in await bot.record(name, "rejected", "Analyst")


async def test_a_post_that_was_cut_off_is_sent_by_the_clock(bot, monkeypatch):
    with monkeypatch.context() as dying:
        dying.setattr("bot.commands.decided.send", lambda *_: asyncio.sleep(0))
        await bot.log("We use Pulumi")
    await bot.send_reminders()

    assert len(bot.posts("We use Pulumi")) == 1


async def test_erasing_an_author_takes_their_words_out_of_decisions_and_drafts(bot, argued):
    await saved(bot, dissent="- Ops (on call): the zyxstate service is dear")
    unsaved = await bot.type("decided", place=THREAD)
    await bot.forget_person("Ops", with_messages=True)
    [post] = bot.posts()

    assert ("zyx" in everything_stored(), "Ops" in post.text, "we all write TypeScript" in post.text) == (
        False,
        False,
        True,
    )
    assert "no longer kept" in (await bot.press(unsaved, "Correct and save")).text


async def test_a_draft_is_not_kept_if_an_author_is_erased_while_it_is_written(bot, argued):
    bot.while_model_writes["record"].append(lambda: bot.forget_person("Ops", with_messages=True))
    said = await bot.type("decided", place=THREAD)
    await finish_due(bot.services)

    assert ("erased meanwhile" in said.text, "zyx" in everything_stored()) == (True, False)


@pytest.mark.parametrize("by", ["person", "channel"])
async def test_it_is_erased_with_whoever_logged_it_and_with_its_channel(bot, argued, by):
    await saved(bot)
    await bot.log("We hire", "Ops", BOARD)
    if by == "person":
        await bot.forget_person("Lead")
    else:
        await erase(bot.services, await bot.database.run(Erasure.of_channel, GENERAL.channel))

    assert ([post.place for post in bot.posts()], "pulumi" in everything_stored()) == ([BOARD], False)


async def test_an_unsaved_draft_expires_with_the_raw_evidence(bot, argued):
    await bot.type("decided", place=THREAD)
    sql("UPDATE private_answers SET kept_since = '2020-01-01 00:00:00'")
    await expire_evidence(bot.services)

    assert "pulumi" not in everything_stored()


async def test_it_is_put_to_a_table_with_its_reasons_as_evidence(bot):
    name = await bot.log("We use Pulumi, because it is typed", place=replace(GENERAL, thread="t2"))
    assert f"`again {name}` puts it to one" in (await bot.type(f"followup {name} Why?")).text
    await bot.press(bot.posts()[0].card, "Put it to a table", "Ops")
    card = bot.posts()[-1]

    assert (card.place.thread, f"reconvenes #{name}" in card.text) == ("t2", True)
    assert "Should we keep to the decision “We use Pulumi”?" in card.text
    assert "Its reasons: it is typed" in bot.prompts
