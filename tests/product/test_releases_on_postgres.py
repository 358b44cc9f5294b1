"""A release's PostgreSQL database, with its schema and its queue, under today's bot."""

import os

import pytest

from tests import postgres
from tests.harness import Team, id_of, on_slack, roundtable, spawn, sql
from tests.releases import RELEASES, postgres_schema
from tests.standins.server import until
from tests.standins.workspace import YES

pytestmark = postgres.needs_postgres


@pytest.fixture(params=RELEASES, ids=str)
def release(request, monkeypatch):
    """A release whose database is the one in use."""
    with postgres.new_database() as url:
        request.param.restore_postgres(url)
        monkeypatch.setenv("ROUNDTABLE_DATABASE_URL", url)
        yield request.param


@on_slack
async def test_a_queued_job_is_run_by_a_worker(release, team):
    release.restore_messages(team.workspace, "postgres-slack.jsonl")
    [(queued,)] = sql("SELECT args ->> 'session_id' FROM procrastinate_jobs WHERE status = 'todo'")
    [card] = team.workspace.posts(f"#{queued}")
    worker = await spawn("worker")  # With no `serve`, which would queue a new job in place of a lost one.
    try:
        await until(lambda: sql("SELECT count(*) FROM procrastinate_jobs") == [(0,)], 90)
    finally:
        worker.terminate()
        await worker.wait()
    verdict = await team.ending(card)

    assert (verdict.pinned, "Move billing once a restore" in verdict.text) == (True, True)


async def test_an_upgraded_database_keeps_its_verdict_and_has_a_new_ones_schema(release, database_url):
    [(decided,)] = sql("SELECT session_id FROM decisions")
    found = await roundtable("search", "billing", "--json")

    assert [each["id"] for each in found.json] == [decided]
    assert postgres_schema(os.environ["ROUNDTABLE_DATABASE_URL"]) == postgres_schema(database_url)


async def test_outcomes_and_reminders_migrate_whole(release):
    import psycopg

    queries = (
        "SELECT outcome, note, by_name FROM outcomes ORDER BY number",
        "SELECT key, due_at FROM reminders",
    )
    with psycopg.connect(os.environ["ROUNDTABLE_DATABASE_URL"]) as released:
        for statement in (
            "DELETE FROM reminders",
            "INSERT INTO reminders (session_id, key, due_at) SELECT session_id, 'k', now() FROM decisions",
            "INSERT INTO outcomes (session_id, outcome, note, by_id, by_name, recorded_at)"
            " SELECT session_id, outcome_, note, 'U1', 'Lead', now() FROM decisions,"
            " (VALUES ('deferred', 'After the audit.'), ('adopted', '')) AS said (outcome_, note)",
        ):
            released.execute(statement)
        before = [released.execute(query).fetchall() for query in queries]

    assert list(map(sql, queries)) == before
    assert len((await roundtable("search", "audit", "--json")).json) == 1


@on_slack
async def test_a_job_keeps_the_task_name_and_arguments_that_older_workers_know(team):
    without_worker = Team(team.workspace, team.models)
    try:
        card = await without_worker.card()
        await team.workspace.react("Lead", card, YES)
        jobs = await until(lambda: sql("SELECT queue_name, task_name, lock, args FROM procrastinate_jobs"))
    finally:
        await without_worker.stop()

    assert jobs == [("default", "run_session", id_of(card), {"session_id": id_of(card)})]
