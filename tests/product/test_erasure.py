"""Erased means erased: from the file, from other tables and from the thread, whatever goes wrong on the way."""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from adapters.cli import backup, chat_commands, configuration
from adapters.slack.chat import SlackChat
from bot.durable.journal import Journal
from bot.errors import UsageError
from storage.errors import StorageError
from tests import samples
from tests.harness import (
    BRIEF,
    QUESTION,
    QUICK,
    all_sent,
    come_due,
    id_of,
    on_both,
    on_discord,
    roundtable,
    sql,
    stored,
)
from tests.product.stored import record, stored_outcome, stored_verdict
from tests.product.test_archive import SIMILAR, database_bytes, forget, forget_by_id, with_precedent
from tests.product.test_asking_the_team import answer, close, everything_stored, questions, seats_saw
from tests.recordings import Recording
from tests.standins.models import Failure
from tests.standins.server import until
from tests.standins.workspace import NO, YES

SAID = "The zyxrestore failed twice last week."


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr("bot.durable.outbox.PAUSES", (0.01,))
    monkeypatch.setattr("storage.sqlite.CHECKPOINT_SECONDS", 0.02)


def quoting(team, words):
    team.script.on("statement", "*", {"arguments": [{"claim": "As said.", "quote": words, "evidence": ""}]})


async def nothing_left(team):
    await until(lambda: sql("SELECT * FROM erasures") == [])
    assert "zyx" not in everything_stored()
    assert [post.text for post in team.workspace.posts("zyx")] == []


async def forget_person(team, capsys, name, option):
    chosen = {"person": "", "author": ""} | {option: team.workspace.user_id(name)}
    assert await chat_commands.forget(configuration.load(), "", "", yes=True, **chosen)
    return capsys.readouterr().out


async def precedent(team, database):
    earlier = await stored_verdict(team, database, recommendation="Adopt zyxwombat.")
    await stored_outcome(database, earlier, "adopted")
    team.script.picks("decision #")
    quoting(team, "Adopt zyxwombat")
    return earlier


@on_both
async def test_a_reply_that_arrived_unconfirmed_at_a_cross_is_deleted_too(team, monkeypatch):
    receipt = Journal.receipt

    async def never_for_a_reply(journal, name, body):
        return await (asyncio.Event().wait() if name.count("/") > 1 else receipt(journal, name, body))

    card = await team.card()
    team.script.on("review", "*", Failure.HANG)
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "receipt", never_for_a_reply)
        await team.workspace.react("Lead", card, YES)
        await until(lambda: team.replies(card))
        await team.workspace.react("Lead", card, NO)
        await team.ending(card)
    await forget(team, card)

    assert team.workspace.posts() == []


async def test_a_post_that_lands_after_the_erasure_is_taken_back(team, database, monkeypatch):
    name, sending, erased = await stored_verdict(team, database), asyncio.Event(), asyncio.Event()
    post = SlackChat.post

    async def held_up(*arguments, **options):
        sending.set()
        await erased.wait()
        return await post(*arguments, **options)

    found = await team.private("search")
    monkeypatch.setattr(SlackChat, "post", held_up)
    await team.workspace.press("Lead", found, f"Share #{name}")
    await sending.wait()
    await forget_by_id(team, name)
    erased.set()

    await team.workspace.whisper("Lead", "erased meanwhile")
    assert team.workspace.posts() == []


async def test_later_tables_and_their_posts_stop_quoting_an_erased_precedent(team, database):
    earlier = await precedent(team, database)
    later = await with_precedent(team, await team.card(SIMILAR))
    assert len(team.workspace.posts("“The question was")) == 2  # The chair's reply and the verdict.
    await forget_by_id(team, earlier)

    await nothing_left(team)
    assert (len(team.replies(later)), later.pinned) == (8, True)


async def test_a_stopped_table_and_a_waiting_card_let_go_of_an_erased_precedent(team, database):
    earlier = await precedent(team, database)
    waiting = await team.card(SIMILAR)
    stopped = await team.card(SIMILAR)
    team.script.on("review", "*", Failure.HANG)
    await team.workspace.react("Lead", stopped, YES)
    await until(lambda: len(team.replies(stopped)) == 5)  # the chair's and four seats'
    await team.workspace.react("Lead", stopped, NO)
    await team.ending(stopped)
    assert "zyxwombat" in waiting.text
    await forget_by_id(team, earlier)

    await nothing_left(team)
    team.script.on("review", "*", {}).on("statement", "*", {})
    assert (await team.confirm(waiting)).pinned


async def test_a_table_in_session_loses_its_quotations_when_it_ends(team, database):
    earlier = await precedent(team, database)
    card = await team.card(SIMILAR)
    reviews = team.hold("review")
    await team.workspace.react("Lead", card, YES)
    await until(lambda: len(team.replies(card)) == 5)  # the chair's and four seats'

    assert "still in session" in (await forget_by_id(team, earlier)).text
    reviews.set()
    assert (await team.ending(card)).pinned
    await nothing_left(team)
    assert "zyx" not in seats_saw(team)[-1]


@pytest.mark.sqlite_only
async def test_beside_an_open_reader_it_says_so_and_a_second_try_finishes(team):
    verdict = await team.decide(f"{QUESTION} zyxquestion --quick --quiet")
    with closing(sqlite3.connect("roundtable.db")) as reader:
        reader.executescript("BEGIN")
        reader.execute("SELECT * FROM plans").fetchone()
        await team.workspace.press("Lead", await team.private("forget", id_of(verdict)), "Erase it")
        assert "not finished. Another program is reading" in (await team.workspace.whisper("Lead")).text
    await forget(team, verdict)

    assert b"zyx" not in database_bytes()
    assert "There is no table" in (await team.private("forget", id_of(verdict))).text


@pytest.mark.parametrize("failing", ["erasure.erase", "erasure.drop_posts"])
async def test_the_clock_finishes_an_erasure_that_met_a_full_disk(team, monkeypatch, failing):
    def full(*_):
        raise StorageError("The database's disk is full.")

    verdict = await team.decide(f"{QUESTION} zyxquestion --quick --no-search")
    with monkeypatch.context() as patch:
        patch.setattr(f"storage.{failing}", full)
        await team.workspace.press("Lead", await team.private("forget", id_of(verdict)), "Erase it")
        assert "not finished. The database's disk is full." in (await team.workspace.whisper("Lead")).text
    await come_due("erasures")

    await nothing_left(team)


@pytest.mark.parametrize(
    ("fault", "times", "told", "left"),
    [("outage", 2, "not be reached", 0), ("forbidden", 1, "1 post could not", 1)],
)
async def test_posts_that_cannot_be_deleted_are_reported(team, fault, times, told, left):
    verdict = await team.decide(BRIEF)
    team.workspace.fail("delete", fault, times)

    assert told in (await forget(team, verdict)).text
    await come_due("erasures")
    assert len(team.workspace.posts()) == left


@pytest.mark.parametrize("ending", ["cancelled", "expired", "stopped"])
async def test_a_table_that_ends_without_a_verdict_keeps_no_picture(team, ending):
    team.script.on("picture", "*", Failure.HANG)
    card = await team.card(files={"graph.png": samples.png()})
    assert "base64" in everything_stored()
    if ending == "stopped":
        await team.workspace.react("Lead", card, YES)
        await until(lambda: team.script.count("picture"))
    if ending == "expired":
        sql("UPDATE sessions SET expires_at = :past", past="2020-01-01 00:00:00")
    else:
        await team.workspace.react("Lead", card, NO)
    await until(lambda: stored(card).closed)

    assert (stored(card).status, "base64" in everything_stored()) == (ending, False)


@on_both
async def test_an_authors_words_leave_other_peoples_tables(team, capsys):
    thread = team.thread()
    team.workspace.say("Analyst", SAID, team.channel, thread, files={"notes.txt": b"A zyxfile."})
    quoting(team, SAID)
    team.script.fails("review", "", "contradicted", quote=SAID)
    card, post = await questions(team, thread=thread)
    await answer(team, "Analyst", post, more="A zyxfact.", vote="oppose", reason="A zyxreason.")
    verdict = await close(team, card, post)
    assert (len(team.workspace.posts(SAID)), "zyxreason" in verdict.text) == (4, True)
    assert "zyxfile" in everything_stored()

    assert "out of 1 other table" in await forget_person(team, capsys, "Analyst", "author")
    await nothing_left(team)
    assert team.workspace.user_id("Analyst") not in everything_stored()
    assert ("locked for 25 minutes" in everything_stored(), len(team.replies(card))) == (True, 8)


async def test_an_author_is_found_in_quotations_after_the_evidence_has_expired(team, capsys):
    quoting(team, SAID)
    await team.decide(QUICK, thread=team.workspace.start_thread("Analyst", SAID, team.channel))
    await team.start("[limits]\nevidence_days = 0.00000001")
    await until(lambda: "zyx" not in repr(sql("SELECT * FROM plans")))
    await forget_person(team, capsys, "Analyst", "author")

    await nothing_left(team)


@pytest.mark.sqlite_only
async def test_tables_without_authors_ids_are_counted_as_not_searched(capsys):
    Recording("schema-0002/every-status").restore("sqlite:///roundtable.db")
    [(expected,)] = sql("SELECT count(*) FROM plans WHERE json_extract(body, '$.reading.messages') > 0")

    assert await chat_commands.forget(configuration.load(), "", "", "", True, author="U404")
    assert expected
    assert f"{expected} tables could not be searched" in capsys.readouterr().out


async def answered_and_reconvened(team, **fields):
    team.script.on("statement", "*", {"settled": 3})
    first = await team.decide(QUICK, thread=team.thread())
    await answer(team, "Ops", first, more=SAID, **fields)
    quoting(team, SAID)
    second = await team.confirm(await team.card(id_of(first), verb="again"))
    assert len(team.workspace.posts(SAID)) == 4
    return first, second


async def test_a_tables_answers_leave_the_tables_that_reconvened_it(team):
    first, second = await answered_and_reconvened(team, name="leave_off")
    waiting = await team.card(id_of(second), verb="again")
    await forget(team, first)

    await nothing_left(team)
    assert (second.pinned, stored(waiting).status) == (True, "planned")


async def test_a_persons_answers_go_with_them_and_their_messages_stay(team, capsys):
    first, _ = await answered_and_reconvened(team)
    team.workspace.say("Ops", "A plain remark.", team.channel, first.thread)
    team.script.on("statement", "*", {"settled": 3})
    provisional = await team.decide(BRIEF, thread=first.thread)
    await answer(team, "Ops", provisional, more="A zyxnameless fact.", name="leave_off")
    await forget_person(team, capsys, "Ops", "person")

    await nothing_left(team)
    assert "A plain remark." in everything_stored()


async def test_after_retention_the_verdict_has_no_teammates_reason_and_no_answer_button(team):
    team.script.on("statement", "*", {"settled": 3})
    card, post = await questions(team, f"{QUICK} --ask-team")
    await answer(team, "Ops", post, vote="oppose", reason="A zyxreason.")
    verdict = await close(team, card, post)
    assert ("zyxreason" in verdict.text, "Answer" in verdict.buttons) == (True, True)
    await team.start("[limits]\nevidence_days = 0.00000001")
    await until(lambda: "Answer" not in verdict.buttons)

    await nothing_left(team)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("there", [None, b""], ids=["missing", "empty"])
async def test_backup_and_forget_refuse_a_database_that_is_not_there(there):
    if there is not None:
        Path("roundtable.db").write_bytes(there)
    before, config = list(Path().iterdir()), configuration.load()

    for command in (backup.backup(config, Path("copy.db")), chat_commands.forget(config, "", "", "U1", True)):
        with pytest.raises(UsageError, match="There is no Roundtable database"):
            await command
    assert list(Path().iterdir()) == before


@on_discord
async def test_a_thread_that_the_bot_opened_loses_its_title_even_if_archived_and_a_persons_keeps_it(team):
    verdicts = [await team.decide(BRIEF, thread=thread) for thread in ("", "", team.thread())]
    threads = [team.workspace.channels[verdict.thread] for verdict in verdicts]
    titles = [thread.name for thread in threads]
    threads[0].archived = True
    for verdict in verdicts:
        await roundtable("forget", id_of(verdict), "--yes")

    assert all("billing" in title for title in titles[:2])
    assert [thread.name for thread in threads] == ["Roundtable", "Roundtable", titles[2]]


@on_discord
async def test_a_title_that_cannot_be_changed_is_reported(team):
    card = await team.card(f"{QUICK} --quiet")
    team.workspace.channels[(await team.confirm(card)).thread].locked = True

    assert "1 post could not be deleted or edited" in (await forget(team, card)).text


async def test_an_erased_decision_leaves_the_home_tabs_of_its_asker_and_its_owner(team, database):
    decision = await stored_verdict(team, database)
    await record(team, decision, "adopted", owner="Ops")
    assert all(["billing" in await team.workspace.open_home(name) for name in ("Lead", "Ops")])
    await forget_by_id(team, decision)

    assert ["billing" in home for home in team.workspace.homes.values()] == [False, False]


@on_both
async def test_no_post_or_row_names_an_erased_person(team, capsys):
    workspace, leaver = team.workspace, team.workspace.user_id("Zyxleaver")
    await team.start(f'[access]\napprovers = ["{leaver}"]')
    card = await team.card(QUICK)
    await workspace.press("Zyxleaver", card, "Edit motion")
    verdict = await team.confirm(await team.next_card(workspace.submit("Zyxleaver", motion="Move billing?")))
    await workspace.press(
        "Zyxleaver", await team.private("search", "", "Zyxleaver"), f"Share #{id_of(verdict)}"
    )
    await workspace.post("shared by Zyxleaver")
    for person in ("Zyxleaver", "Lead"):
        await team.private("revisit", f"{id_of(verdict)} in 3 months", person)
    await come_due("reminders")
    await team.record(verdict, "adopted", owner="Zyxleaver")
    await all_sent("reminders")
    if workspace.name == "slack":
        assert "Zyxleaver" in await workspace.open_home("Lead")
    await forget_person(team, capsys, "Zyxleaver", "person")

    assert [post.notified for post in workspace.posts("Time to revisit")] == [{"Lead"}]
    assert [post.text for post in workspace.posts("Zyxleaver")] == []
    assert "Zyxleaver" not in str(getattr(workspace, "homes", {}).values())
    stored_now = everything_stored() + str(sql("SELECT * FROM chains"))
    assert not [each for each in ("zyxleaver", leaver.lower()) if each in stored_now.lower()]


async def test_an_erased_channel_keeps_no_digest_and_no_defaults(team):
    await team.start(f'[access]\nadmins = ["{team.workspace.user_id("Lead")}"]')
    other = team.workspace.channel("other")
    for channel in (team.channel, other):
        await team.private("digest", "weekly", channel=channel)
        await team.private("config", "quiet on", channel=channel)
    await roundtable("forget", "--channel", team.channel, "--yes")

    left = sql("SELECT scope FROM digests UNION ALL SELECT scope FROM channel_defaults")
    assert [scope.rpartition(":")[2] for (scope,) in left] == [other, other]
