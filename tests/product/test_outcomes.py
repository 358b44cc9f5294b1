"""Who may say what the team did, which verdict stands, and who sees it through."""

import re
from datetime import UTC, datetime

import pytest

from adapters.cli import browsing, chat_commands, configuration
from bot.errors import UsageError
from tests.harness import BRIEF, come_due, id_of, on_discord, sql, stored
from tests.product.stored import record, stored_verdict
from tests.standins.models import Failure
from tests.standins.server import until

FAR = "2099-03-31"
DECIDED = "The team has decided on another sitting"


def news(team):
    return team.workspace.posts("📌")


async def reconvened(team, verdict, person="Lead"):
    return await team.confirm(await team.card(id_of(verdict), person, verb="again"), person)


async def test_an_adopted_decision_stays_pinned_until_someone_entitled_adopts_its_successor(team):
    first = await team.decide(BRIEF, thread=team.thread())
    await team.record(first, "adopted", owner="Ops")
    card = await team.card(id_of(first), "Bystander", verb="again")
    assert f"Nothing is new since #{id_of(first)} sat" in card.text
    team.script.votes("statement", Skeptic="oppose", Architect="oppose")
    second = await team.confirm(card, "Bystander")
    team.workspace.whispers.clear()

    assert (first.pinned, "Superseded" in first.text, "2 to 2" in second.text) == (True, False, True)
    assert f"#{id_of(first)} is adopted, and stands" in second.text
    assert DECIDED in await team.record(second, "adopted", "Bystander")
    await team.record(second, "rejected", instead="We stay on SQLite.")
    assert (first.pinned, second.pinned) == (True, False)
    assert second.text.startswith("The team decided: We stay on SQLite.\nThe AI advice was: ")
    await team.record(second, "adopted", "Ops", owner="Ops")
    assert "Ops recorded" in await team.record(second, "rejected", "Bystander")
    assert (first.pinned, second.pinned, f"Superseded by #{id_of(second)}" in first.text) == (
        False,
        True,
        True,
    )
    assert news(team)[-1].notified == {"Lead"}
    await team.record(second, "rejected", "Ops")
    assert (first.pinned, "Superseded" in first.text) == (True, False)


async def test_a_table_without_a_quorum_does_not_break_the_chain(team):
    first = await team.decide(BRIEF)
    await team.record(first, "adopted")
    team.script.on("statement", "*", Failure.REFUSAL)
    failed = await reconvened(team, first)
    assert list(failed.buttons) == ["Reconvene", "Full record"]
    team.script.on("statement", "*", {})
    third = await reconvened(team, failed, "Bystander")

    assert DECIDED in await team.record(third, "adopted", "Bystander")


async def test_a_card_with_nothing_new_waits_for_a_yes_and_one_with_news_does_not_say_so(team):
    first = await team.decide(BRIEF, thread=team.thread())
    await team.start("[caps]\nauto_confirm = 5")
    card = await team.card(id_of(first), verb="again")
    assert ("Nothing is new" in card.text, stored(card).status) == (True, "planned")

    team.workspace.say("Analyst", "The load test has passed.", team.channel, first.thread)
    card = await team.card(id_of(first), verb="again")
    assert "Nothing is new" not in card.text
    assert "New evidence: 1 item" in (await team.ending(card)).text


async def test_a_verdict_has_only_the_buttons_of_its_state(team):
    verdict, seen = await team.decide(BRIEF), []
    for choice in ("deferred", "adopted", "worked"):
        seen.append(list(verdict.buttons)[:-3])
        await team.record(verdict, choice, button="Did it work?" * (choice == "worked"))
    assert "Earlier: Deferred by Lead" in verdict.text

    assert seen == [["Record outcome"], ["Change outcome"], ["Did it work?", "Change outcome"]]
    assert list(verdict.buttons) == ["Change outcome", "Ask about this", "Reconvene", "Full record"]
    await team.record(await reconvened(team, verdict), "adopted")
    assert list(verdict.buttons) == ["Change outcome", "Full record"]


async def test_dates_are_in_each_persons_time_zone(team, database):
    team.workspace.profiles |= {"Lead": {"tz": "Asia/Tokyo"}, "Ops": {"tz": "America/New_York"}}
    name = await stored_verdict(team, database)
    await record(team, name, "adopted", owner="Ops", due="2099-01-31")
    promise = await team.private("revisit", f"{name} 1 March 2099 at 8am")

    assert "1 March 2099 at 08:00 (Asia/Tokyo)" in promise.text
    assert reminders_due() == [datetime(2099, 1, 31, 14, tzinfo=UTC), datetime(2099, 2, 28, 23, tzinfo=UTC)]
    sql("UPDATE decisions SET decided_at = :at", at="2026-03-01 20:00:00+00:00")
    assert "2026-03-02" in (await team.private("search")).text
    assert "2026-03-01" in (await team.private("search", person="Ops")).text


def reminders_due():
    moments = (datetime.fromisoformat(str(due)) for (due,) in sql("SELECT due_at FROM reminders"))
    return sorted(each if each.tzinfo else each.replace(tzinfo=UTC) for each in moments)


async def test_a_deferral_stays_pinned_through_a_bystanders_sitting_and_its_overturning_is_announced(team):
    first = await team.decide(BRIEF)
    await team.record(first, "deferred", "Analyst")
    second = await reconvened(team, first, "Bystander")
    team.workspace.whispers.clear()

    assert DECIDED in await team.record(second, "adopted", "Bystander")
    assert (first.pinned, "The team deferred" in second.text) == (True, True)
    await team.record(second, "adopted")
    assert (first.pinned, second.pinned, news(team)[-1].notified) == (False, True, {"Analyst"})


async def test_erasing_an_adopted_successor_is_warned_of_and_announced(team):
    first = await team.decide(BRIEF)
    await team.record(first, "adopted", owner="Ops")
    second = await reconvened(team, first, "Bystander")
    team.workspace.whispers.clear()
    await team.record(second, "adopted")
    assert "The team has decided" in (await team.private("forget", id_of(second), "Bystander")).text
    offer = await team.private("forget", id_of(second))
    await team.workspace.press("Lead", offer, "Erase it")
    told = await team.workspace.post(f"#{id_of(first)} stands again")
    await team.workspace.whisper("Lead", "Erased")

    assert ("The team has adopted it" in offer.text, told.notified, first.pinned) == (
        True,
        {"Lead", "Ops"},
        True,
    )


async def test_an_outcome_that_the_platform_missed_is_shown_and_announced_later_once(team, monkeypatch):
    monkeypatch.setattr("bot.durable.outbox.PAUSES", ())
    verdict = await team.decide(BRIEF)
    team.workspace.fail("edit", "outage")
    team.workspace.fail("post", "lost_reply")
    assert "is recorded" in await team.record(verdict, "adopted", owner="Ops")
    assert "Adopted" not in verdict.text
    await come_due("reminders", until_sent=False)
    await until(lambda: news(team))
    await come_due("reminders")

    assert ("Adopted by Lead" in verdict.text, len(news(team))) == (True, 1)


@on_discord
async def test_a_reminder_does_not_bring_someone_back_into_a_private_thread(team, database):
    thread = team.thread(private=True)
    team.workspace.say("Ops", "I can take it on.", team.channel, thread)
    await record(
        team,
        await stored_verdict(team, database, thread=thread),
        "adopted",
        thread=thread,
        owner="Ops",
        due=FAR,
    )
    team.workspace.thread_members[thread].remove("Ops")
    await come_due("reminders")

    assert [post.notified for post in (*news(team), *team.workspace.posts("⏰"))] == [{"Ops"}, set()]
    assert "Ops" not in team.workspace.thread_members[thread]


async def test_forgetting_a_person_takes_them_off_outcomes_reminders_and_the_posts_about_them(team):
    verdict, their_id = await team.decide(BRIEF), team.workspace.user_id("Zyxowner")
    await team.record(verdict, "adopted", "Zyxowner", note="zyxnote", owner="Zyxowner", due=FAR)
    await team.record(verdict, "adopted", note="Lead's note.")
    await team.private("digest", "weekly")
    await come_due("reminders")
    await come_due("digests")
    await team.private("revisit", f"{id_of(verdict)} in 3 months", "Zyxowner")
    assert len(team.workspace.posts("Zyxowner")) == 4
    await team.record(await reconvened(team, verdict), "adopted")
    assert news(team)[-1].notified == {"Zyxowner"}
    await chat_commands.forget(configuration.load(), "", "", their_id, True)

    tables = ("outcomes", "decisions", "reminders", "search_documents", "search_words", "steps")
    left = repr(
        [
            *(sql(f"SELECT * FROM {table}") for table in tables),
            *(post.payload for post in team.workspace.posts()),
        ]
    )
    assert re.findall(rf"(?i).{{0,80}}(?:zyx|{their_id})", left) == []
    assert "Lead's note." in verdict.text


async def test_the_operator_records_an_owner_and_a_result(team, capsys):
    verdict, config = await team.decide(BRIEF), configuration.load()
    name = id_of(verdict)
    with pytest.raises(UsageError, match="not recorded as adopted"):
        await chat_commands.outcome(config, name, "worked", "")
    with pytest.raises(UsageError, match="nobody that I know"):
        await chat_commands.outcome(config, name, "adopted", "", "Ops")
    await chat_commands.outcome(config, name, "adopted", "", team.workspace.user_id("Ops"), "31.03.2099")
    await browsing.list_open(config, "", 1, False)
    await chat_commands.outcome(config, name, "failed", "It locked again.")

    assert "Awaits its owner · Owner: Ops · Due: 31 Mar 2099" in capsys.readouterr().out
    assert [post.notified for post in news(team)] == [{"Ops"}, {"Ops"}]
    assert ("It did not work" in verdict.text, "Owner: Ops" in verdict.text) == (True, True)
