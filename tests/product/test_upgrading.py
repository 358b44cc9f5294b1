"""What a release stored opens whole, and the work that it had under way carries on."""

import io
import json
import os
import re
from collections import Counter
from contextlib import nullcontext, redirect_stdout
from pathlib import Path

import pytest
from sqlalchemy import inspect

from adapters.cli import browsing, configuration
from storage.database import engine_for
from tests import in_process, postgres
from tests.harness import printed_json, sql
from tests.recordings import RECORDINGS, Recording, postgres_schema, sql_without_migrating
from tests.standins.script import longest_path
from tests.standins.server import until
from tests.standins.workspace import BOT, YES, Post

PAST, FUTURE = "2020-01-01 00:00:00", "2099-01-01 00:00:00"
RECOMMENDATION = "Move billing once a restore has been rehearsed."
# However old the recordings grow, their evidence must not expire while a test reads it.
SETTINGS = """
limits = {evidence_days = 36500}
caps = {session = 50, person_day = 999, workspace_month = 999}
"""


def each_recording(holding="", *, only_postgres=False):
    """Those that hold a session of this name. Each runs only on its own kind of database."""
    chosen = [
        pytest.param(
            each, id=each.name, marks=postgres.needs_postgres if each.on_postgres else pytest.mark.sqlite_only
        )
        for each in RECORDINGS
        if (not holding or holding in each.sessions) and (each.on_postgres or not only_postgres)
    ]
    assert chosen
    return pytest.mark.parametrize("recording", chosen, indirect=True)


@pytest.fixture
def recording(request, monkeypatch):
    """Its database is the one in use, and has not been migrated yet."""
    on_postgres = request.param.on_postgres
    with postgres.new_database() if on_postgres else nullcontext("sqlite:///roundtable.db") as url:
        request.param.restore(url)
        monkeypatch.setenv("ROUNDTABLE_DATABASE_URL", url)
        yield request.param


def old_sql(statement, **values):
    """Before the product opens the database, its tables are the release's, which never change."""
    return sql_without_migrating(os.environ["ROUNDTABLE_DATABASE_URL"], statement, **values)


def table_names():
    engine = engine_for(os.environ["ROUNDTABLE_DATABASE_URL"])
    try:
        return inspect(engine).get_table_names()
    finally:
        engine.dispose()


def set_the_scene(team, recording, *names):
    """Leave only these sessions open, and put off every deadline, whatever today's date is.

    Slack gets a blank message for each one that the journal knows. They are returned by session and step.
    """
    wanted = ", ".join(repr(recording.sessions[name]) for name in names) or "''"
    old_sql(f"UPDATE sessions SET closed = true WHERE id NOT IN ({wanted})")
    old_sql("UPDATE sessions SET expires_at = :future WHERE NOT closed", future=FUTURE)
    for table in {"reminders", "digests", "erasures"} & set(table_names()):
        old_sql(f"UPDATE {table} SET due_at = :future", future=FUTURE)
    if recording.on_postgres:
        old_sql("UPDATE procrastinate_workers SET last_heartbeat = :past", past=PAST)

    for channel, thread in old_sql("SELECT DISTINCT channel, thread FROM sessions WHERE thread <> ''"):
        team.workspace.messages.append(Post(thread, channel, "", "Lead", "", payload={"text": ""}))
    posts = {}
    for session, channel, name, stored in old_sql(
        "SELECT id, channel, name, CAST(body AS text) FROM steps JOIN sessions ON id = session_id"
        " WHERE name LIKE 'post/%' AND platform = 'slack'"
    ):
        step = json.loads(stored)
        if "id" in step:
            posts[session, name] = Post(step["id"], channel, step["thread"], BOT, "")
            team.workspace.messages.append(posts[session, name])
        else:  # The bot gives an unconfirmed post a moment to land, counted from this time.
            body = json.dumps(step | {"since": f"{PAST}+00:00"})
            update = "UPDATE steps SET body = :body WHERE session_id = :session AND name = :name"
            old_sql(update, body=body, session=session, name=name)
    return posts


def card_of(team, session):
    [(card,)] = old_sql("SELECT card FROM sessions WHERE id = :id", id=session)
    return next(post for post in team.workspace.posts() if post.id == card)


def verdict_posts(team, session):
    return team.workspace.posts(f"AI advice · #{session}")


async def all_ended():
    await until(lambda: sql("SELECT id FROM sessions WHERE NOT closed") == [], 90)


async def shown(session):
    with redirect_stdout(io.StringIO()) as printed:
        await browsing.show(configuration.load(), session, True)
    return json.loads(printed.getvalue())


def calls_made(team):
    return Counter(asked.kind for asked in team.script.asked)


def leaves(value, path=""):
    """Each plain value and each list's length, by its path."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"length of {path}", len(value)
        for index, inner in enumerate(value):
            yield from leaves(inner, f"{path}[{index}]")
    else:
        yield path, value


@each_recording()
def test_every_decision_shows_as_the_release_showed_it_and_is_found_and_exported(recording):
    sessions = "SELECT id, status, asker_id, ceiling, spent FROM sessions ORDER BY id"
    before, decisions = old_sql(sessions), recording.shown()
    assert len(decisions) == len(old_sql("SELECT * FROM decisions")) > 0

    for decision in decisions:
        then, today = dict(leaves(decision)), dict(leaves(printed_json("show", decision["id"])))
        assert {path: today.get(path, "missing") for path in then} == then
    assert sql(sessions) == before
    assert {each["id"] for each in printed_json("search", "billing")} >= {
        each["id"] for each in decisions if "billing" in each["question"] and each["status"] != "no_quorum"
    }

    assert in_process.run(["export", "all", "--out", "exported"])[0] == 0
    exported = "".join(file.read_text(encoding="utf-8") for file in Path("exported").rglob("*.md"))
    decided = [each["id"] for each in decisions if each["status"] != "no_quorum"]
    assert [session for session in decided if session not in exported] == []


@each_recording("erased table")
def test_the_recording_has_every_table_in_use(recording):
    ours = [name for name in table_names() if not name.startswith(("procrastinate", "search_index"))]

    assert [name for name in ours if not old_sql(f"SELECT 1 FROM {name}")] == []


@each_recording()
def test_outcomes_and_reminders_migrate_whole(recording):
    if recording.name == "schema-0002/postgres":  # It was recorded without any.
        old_sql(
            "INSERT INTO reminders (session_id, key, due_at) SELECT session_id, 'k', now() FROM decisions"
        )
        old_sql(
            "INSERT INTO outcomes (session_id, outcome, note, by_id, by_name, recorded_at)"
            " SELECT session_id, outcome_, note, 'U1', 'Lead', now() FROM decisions,"
            " (VALUES ('deferred', 'After the audit.'), ('adopted', '')) AS said (outcome_, note)"
        )
    queries = (
        "SELECT number, session_id, outcome, note, by_id, by_name, recorded_at FROM outcomes ORDER BY number",
        "SELECT session_id, key, due_at FROM reminders ORDER BY session_id, key",
        "SELECT session_id, outcome, superseded_by FROM decisions ORDER BY number",
    )
    before = list(map(old_sql, queries))

    renamed = [
        each.replace("session_id", "id" if "FROM decisions" in each else "decision_id") for each in queries
    ]
    assert list(map(sql, renamed)) == before
    for _, session, outcome, *_ in before[0]:  # An outcome that was changed later is found too.
        assert session in [each["id"] for each in printed_json("search", outcome)]


@pytest.mark.sqlite_only
def test_words_without_spaces_are_still_found():
    Recording("schema-0002/every-status").restore("sqlite:///roundtable.db")

    assert [each["format"] for each in printed_json("search", "检索")] == ["assembly"]


@each_recording(only_postgres=True)
def test_an_upgraded_database_has_the_schema_of_a_new_one(recording, database_url):
    printed_json("list")

    assert postgres_schema(os.environ["ROUNDTABLE_DATABASE_URL"]) == postgres_schema(database_url)


@each_recording()
async def test_running_tables_end_and_buy_only_the_calls_that_were_left(recording, team):
    posted = set_the_scene(team, recording, *recording.calls_left)
    # A follow-up's ceiling is two calls of the size that they then had, and the one that was cut off took the first.
    old_sql("UPDATE sessions SET ceiling = ceiling * 11 / 10 WHERE format = 'follow-up'")
    longest_path(team.script)
    await team.start(SETTINGS)
    await all_ended()

    assert calls_made(team) == sum(map(Counter, recording.calls_left.values()), Counter())
    for name in recording.calls_left.keys() - {"follow-up running"}:
        session = recording.sessions[name]
        [verdict], report = verdict_posts(team, session), await shown(session)
        assert (verdict.pinned, RECOMMENDATION in verdict.text) == (True, True), name
        assert {seat["status"] for seat in report["seats"]} == {"answered"}, name
        # A seat's reply is named "post/round/speaker".
        replies_before = sum(each == session and step.count("/") > 1 for each, step in posted)
        assert replies_before + len(team.replies(verdict)) <= len(report["record"]), name
    assert len(team.workspace.posts("Follow-up for")) == ("follow-up running" in recording.calls_left)
    assert sql("SELECT id FROM sessions WHERE spent > ceiling AND status = 'verdict'") == []


@each_recording("card waiting with a picture")
async def test_a_waiting_card_can_be_confirmed_and_its_picture_is_read(recording, team):
    set_the_scene(team, recording, "card waiting with a picture")
    card = card_of(team, recording.sessions["card waiting with a picture"])
    await team.start(SETTINGS)
    assert team.models.calls == []
    verdict = await team.confirm(card)

    assert (verdict.pinned, RECOMMENDATION in verdict.text) == (True, True)
    assert calls_made(team) == {"picture": 1, "statement": 4, "review": 4, "ruling": 1}
    assert all(words in team.script.asked[-1].shared for words in ("97 lock errors", "locked for 25 minutes"))


@each_recording("follow-up waiting")
async def test_a_waiting_follow_up_can_be_confirmed(recording, team):
    set_the_scene(team, recording, "follow-up waiting")
    card = card_of(team, recording.sessions["follow-up waiting"])
    await team.start(SETTINGS)
    await team.workspace.react("Lead", card, YES)
    await all_ended()

    assert (calls_made(team), len(team.workspace.posts("Follow-up for"))) == ({"followup": 1}, 1)


@each_recording("waiting for the team")
async def test_a_table_that_waited_for_its_team_sits_with_their_answers(recording, team):
    session = recording.sessions["waiting for the team"]
    set_the_scene(team, recording, "waiting for the team")
    old_sql("UPDATE polls SET closes_at = :past WHERE session_id = :id", past=PAST, id=session)
    await team.start(SETTINGS)
    await all_ended()

    assert calls_made(team) == {"statement": 4, "review": 4, "ruling": 1}
    for asked in team.script.asked:
        assert set(re.findall(r"zyx\w+", asked.shared)) == {"zyxaskednamed", "zyxaskednameless"}
    report = await shown(session)
    assert (report["team"]["answered"], report["team"]["votes"]) == (2, {"against": 1})
    assert ("Ops" in json.dumps(report), "Counsel" in json.dumps(report)) == (True, False)


@each_recording("draft")
async def test_a_draft_is_closed_and_costs_no_more(recording, team):
    set_the_scene(team, recording, "draft")
    old_sql("UPDATE sessions SET expires_at = :past WHERE status = 'draft'", past=PAST)
    await team.start(SETTINGS)
    await all_ended()

    assert sql("SELECT status FROM sessions WHERE id = :id", id=recording.sessions["draft"]) == [
        ("cancelled",)
    ]
    assert team.models.calls == []


@each_recording("debate finished")
async def test_each_reminder_is_sent_once(recording, team):
    set_the_scene(team, recording)
    old_sql("UPDATE reminders SET due_at = :past", past=PAST)
    owed, before = len(old_sql("SELECT * FROM reminders")), len(team.workspace.posts())
    await team.start(SETTINGS)
    await until(lambda: sql("SELECT * FROM reminders") == [])

    assert len(team.workspace.posts()) - before == owed
    assert (len(team.workspace.posts("Time to revisit")), team.models.calls) == (1, [])


@each_recording("post never arrived")
async def test_decisions_of_schema_0002_are_counted_and_listed_and_a_reminder_is_anyones(recording, team):
    set_the_scene(team, recording)
    channels = [team.workspace.channel(name.replace(" ", "-")) for name in recording.sessions]
    await team.start(SETTINGS)
    cancel, here = f"{recording.sessions['debate finished']} cancel", {"channel": channels[0]}

    assert sql(
        "SELECT count(*) FROM decisions JOIN verdicts ON id = session_id"
        " WHERE band = json_extract(verdicts.body, '$.confidence')"
    ) == [(5,)]
    assert "All: 5 verdicts; 1 adopted" in (await team.private("usage", **here)).text
    assert "Your open decisions: 4" in (await team.private("list", "mine")).text
    assert "is cancelled" in (await team.private("revisit", cancel, "Bystander", **here)).text


@each_recording("erased table")
async def test_erasures_that_were_half_done_are_finished(recording, team):
    def planted_words_stored():
        rows = [sql(f"SELECT * FROM {table}") for table in table_names() if table != "search_index"]
        return set(re.findall(r"zyx[a-z]+", repr(rows))) & set(recording.words)

    posted = set_the_scene(team, recording)
    old_sql("UPDATE erasures SET due_at = :past", past=PAST)
    assert sql("SELECT * FROM erasures")  # This migrates the database.
    before = planted_words_stored()
    to_go = {word for word in before if word.startswith("zyxgone")}
    await team.start(SETTINGS)
    await until(lambda: sql("SELECT * FROM erasures") == [])

    assert (len(to_go), planted_words_stored() ^ (before - to_go)) == (7, set())
    erased = [recording.sessions[name] for name in ("erased table", "asked by Leaver")]
    assert {post in team.workspace.messages for (each, _), post in posted.items() if each in erased} == {
        False
    }
    assert team.workspace.posts("zyxgone") == []
