"""An erasure reaches every copy of the words, wherever they have been taken, and every file of the database."""

import re
import shutil
from pathlib import Path

import pytest
from sqlalchemy import Engine, event

from adapters.cli import chat_commands, configuration
from tests import samples
from tests.harness import BRIEF, QUICK, come_due, id_of, roundtable, sql
from tests.product.stored import stored_verdict
from tests.product.test_archive import SIMILAR, database_bytes, forget, forget_by_id, with_precedent
from tests.product.test_asking_the_team import answer, close, everything_stored, questions, seats_saw
from tests.product.test_erasure import forget_person, nothing_left, quoting
from tests.product.test_follow_ups import follow_up
from tests.product.test_outcomes import reconvened
from tests.recordings import Recording
from tests.standins.models import Failure
from tests.standins.server import until
from tests.standins.workspace import NO, YES


@pytest.mark.parametrize("option", ["person", "author"])
async def test_a_note_leaves_the_table_that_took_it_as_precedent(team, capsys, option):
    await team.record(await team.decide(BRIEF), "adopted", "Analyst", note="My zyxmanager is leaving.")
    quoting(team, "My zyxmanager is leaving")
    await with_precedent(team, await team.card(f"{SIMILAR} --quick"))
    assert len(team.workspace.posts("zyxmanager")) > 2
    await forget_person(team, capsys, "Analyst", option)

    await nothing_left(team)


async def test_a_file_sent_without_text_goes_with_its_name_and_other_peoples_stay(team, capsys):
    thread, say = team.thread(), team.workspace.say
    files = {"zyxpay.txt": b"My zyxsalary is 91000.", "zyxlocked.pdf": samples.pdf(["A"], password="x")}
    say("Analyst", "", team.channel, thread, files=files)
    say("Analyst", "See https://example.com/zyxdiary", team.channel, thread)
    say("Ops", "", team.channel, thread, files={"log.txt": b"The restore took five hours."})
    quoting(team, "My zyxsalary is 91000")
    await team.decide(QUICK, thread=thread)
    await forget_person(team, capsys, "Analyst", "author")

    await nothing_left(team)
    assert "The restore took five hours." in everything_stored()


async def test_a_quotation_of_a_file_goes_even_after_the_evidence_has_expired(team, capsys):
    thread = team.thread()
    team.workspace.say(
        "Analyst", "Attached.", team.channel, thread, files={"a.txt": b"My zyxsalary is 91000."}
    )
    quoting(team, "My zyxsalary is 91000")
    await team.decide(QUICK, thread=thread)
    sql("UPDATE plans SET raw_since = '2020-01-01 00:00:00'")
    await team.start()
    await until(lambda: sql("SELECT raw_since FROM plans") == [(None,)])
    await forget_person(team, capsys, "Analyst", "author")

    await nothing_left(team)


async def test_erasing_one_picture_of_a_running_table_gives_the_other_its_own_transcript(team, capsys):
    thread = team.thread()
    for person in ("Analyst", "Ops"):
        team.workspace.say(person, "", team.channel, thread, files={f"{person}.png": samples.png()})
    card = await team.card(QUICK, thread=thread)
    team.script.on("statement", "*", Failure.HANG)
    await team.workspace.react("Lead", card, YES)
    await until(lambda: team.script.count("statement"))
    await team.stop()
    for number, words in enumerate(("The zyxchart", "The other chart")):
        step = f'{{"answer": {{"text": "{words}", "findings": []}}}}'
        sql("UPDATE steps SET body = :step WHERE name = :name", step=step, name=f"call/addition/{number}")
    await forget_person(team, capsys, "Analyst", "author")
    team.script.on("statement", "*", {})
    await team.start()
    await team.ending(card)

    assert ("The other chart" in seats_saw(team)[-1], "zyxchart" in seats_saw(team)[-1]) == (True, False)


async def test_a_channels_words_leave_the_private_tables_that_were_asked_from_it(team, capsys):
    thread = team.thread("The zyxmerger closes in May.")
    quoting(team, "The zyxmerger closes in May")
    await team.say(f"{QUICK} --private", thread=thread)
    await team.workspace.whisper("Lead")
    await team.confirm(team.workspace.posts("Seats:")[-1])
    assert await chat_commands.forget(configuration.load(), "", team.channel, "", yes=True)

    await nothing_left(team)
    assert "Took the copies out of 1 other table." in capsys.readouterr().out


async def test_erasing_the_middle_sitting_keeps_the_first_ones_answers_and_names_the_next(team):
    card, post = await questions(team, f"{BRIEF} --ask-team", thread=team.thread())
    await answer(team, "Ops", post, more="The zyxrestore failed twice.")
    second = await reconvened(team, await close(team, card, post))
    third = await reconvened(team, second)
    report = await forget(team, second)
    await reconvened(team, third)

    assert "zyxrestore" in seats_saw(team)[-1]
    assert f"reconvened as #{id_of(third)}" in report.text


async def test_the_work_of_erasing_grows_in_step_with_the_follow_ups(team):
    async def statements_to_erase(follow_ups):
        verdict, statements = await team.decide(BRIEF, thread=team.thread()), []
        for number in range(follow_ups):
            await follow_up(team, verdict, f"Why {number}?")
        await team.stop()

        def count(_connection, _cursor, statement, *_):
            statements.append(statement)

        event.listen(Engine, "before_cursor_execute", count)
        try:
            assert await chat_commands.forget(configuration.load(), id_of(verdict), "", "", yes=True)
        finally:
            event.remove(Engine, "before_cursor_execute", count)
        return len(statements)

    await team.start("[caps]\ncards_per_hour = 100")
    none, three, six = [await statements_to_erase(each) for each in (0, 3, 6)]

    assert six - three <= 1.1 * (three - none)


@pytest.mark.sqlite_only
async def test_the_key_to_nameless_answers_leaves_the_files_at_the_close(team):
    card, post = await questions(team, f"{BRIEF} --ask-team")
    [(salt,)] = sql("SELECT salt FROM polls")
    await answer(team, "Counsel", post, more="The audit was false.", name="leave_off")
    assert salt.encode() in database_bytes()
    await close(team, card, post)

    await until(lambda: salt.encode() not in database_bytes())


@pytest.mark.sqlite_only
async def test_a_picture_leaves_the_files_when_its_table_ends(team):
    card = await team.card(BRIEF, files={"graph.png": samples.png()})
    picture = re.search(r'"base64": "(.{60})', sql("SELECT body FROM plans")[0][0])[1].lower().encode()
    assert picture in database_bytes()
    await team.confirm(card)

    await until(lambda: picture not in database_bytes())


@pytest.mark.sqlite_only
async def test_an_upgrade_leaves_no_copy_and_forget_deletes_one_that_an_earlier_upgrade_left():
    recording = Recording("schema-0002/sqlite")
    recording.restore("sqlite:///roundtable.db")
    for copy in ("roundtable.db.schema-0001.bak", "my-own-backup.db"):
        shutil.copy("roundtable.db", copy)
    ran = await roundtable("forget", recording.shown()[0]["id"], "--yes")

    assert (list(Path().glob("*.bak")), Path("my-own-backup.db").exists()) == ([], True)
    assert "Deleted roundtable.db.schema-0001.bak" in ran.out


ANALYSTS_WORDS = {"zyxnote", "zyxtextfile", "zyxcaption", "zyxchannel", "zyxafternamed", "zyxdeferred"}


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    "erasures",
    [
        [
            ("author", "Ops", {"zyxbarefile", "zyxbeforenamed"}),
            ("person", "Support", {"zyxpoint", "zyxmiddlenamed"}),
            ("author", "Analyst", ANALYSTS_WORDS),
        ],
        [("channel", "origin", {"zyxchannel"}), ("author", "Counsel", {"zyxpicture"})],
    ],
)
async def test_words_that_the_last_release_stored_are_found_by_their_origin(team, erasures):
    Recording("schema-0006/sqlite").restore("sqlite:///roundtable.db")
    for option, name, words in erasures:
        before = everything_stored()
        assert [word for word in words if word not in before] == []
        its_id = team.workspace.channel(name) if option == "channel" else team.workspace.user_id(name)
        arguments = {"channel": "", "person": "", option: its_id}
        assert await chat_commands.forget(configuration.load(), "", yes=True, **arguments)

        after = database_bytes()
        assert [word for word in words if word.encode() in after] == []
    assert "zyxwaiting" in everything_stored()


@pytest.mark.sqlite_only
async def test_a_large_file_is_cleared_once_no_table_is_in_session(team, database, monkeypatch):
    monkeypatch.setattr("storage.sqlite.LARGE_BYTES", 0)
    name, card = await stored_verdict(team, database, "Should we buy zyxcorp?"), await team.card(QUICK)
    team.script.on("statement", "*", Failure.HANG)
    await team.workspace.react("Lead", card, YES)
    await until(lambda: team.script.count("statement"))
    assert b"zyxcorp" in database_bytes()

    assert "go when no table is in session" in (await forget_by_id(team, name)).text
    await team.workspace.react("Lead", card, NO)
    await team.ending(card)
    await come_due("erasures")
    assert b"zyxcorp" not in database_bytes()
