"""Whatever a release left in its database, today's bot opens and carries on with."""

import json
import re
import shutil
from collections import Counter

import pytest

from tests import samples
from tests.harness import OPENER, id_of, on_slack, sql
from tests.interface import printed_json
from tests.releases import FIXTURES, KEEP_EVIDENCE, RELEASES
from tests.standins.script import longest_path
from tests.standins.server import until

RECOMMENDATION = "Move billing once a restore has been rehearsed."

pytestmark = pytest.mark.sqlite_only
each_release = pytest.mark.parametrize("release", RELEASES, ids=str)


def each_table(wanted):
    tables = [(release, name) for release in RELEASES for name in release.tables if wanted(name)]
    return pytest.mark.parametrize(("release", "name"), tables, ids=str)


def card_of(team, table):
    [(message,)] = sql("SELECT card FROM sessions WHERE id = :id", id=table["id"])
    return next(post for post in team.workspace.messages if post.id == message)


def journal(session):
    return dict(sql("SELECT name, body FROM steps WHERE session_id = :id", id=session))


def posts_by_speaker(team, card):
    """Each of the release's tables has a channel to itself."""
    return Counter(post.speaker for post in team.workspace.posts() if post.channel == card.channel)


async def report(team, card):
    await team.say(f"{id_of(card)} json", verb="export", channel=card.channel)
    return json.loads(await team.file())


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


@on_slack
@each_table(lambda name: not name.endswith(("finished", "waiting")))
async def test_a_table_that_was_cut_off_resumes_and_repeats_nothing(team, release, name):
    table = release.tables[name]
    uncut = release.tables[f"{table['format']}-finished"]
    release.restore_sqlite(team.workspace, name)
    card, posted = card_of(team, table), team.workspace.posts()
    bought = {step: body for step, body in journal(table["id"]).items() if step.startswith("call/")}
    longest_path(team.script)
    await team.start(KEEP_EVIDENCE)
    verdict = await team.ending(card)

    assert (verdict.pinned, RECOMMENDATION in verdict.text) == (True, True)
    assert {kind: paid + team.script.count(kind) for kind, paid in table["paid"].items()} == {
        kind: uncut["paid"][kind] for kind in table["paid"]
    }
    assert bought.items() <= journal(table["id"]).items()
    assert team.workspace.posts()[: len(posted)] == posted
    # Only a tribunal has more objections here than its verdict shows, and the release did not post those.
    objections = Counter({"": table["format"] == "tribunal"})
    assert posts_by_speaker(team, card) == posts_by_speaker(team, card_of(team, uncut)) + objections
    assert {seat["status"] for seat in (await report(team, card))["seats"]} == {"answered"}


@on_slack
@each_release
async def test_a_waiting_card_can_still_be_confirmed(team, release):
    release.restore_sqlite(team.workspace, "waiting")
    sql("UPDATE sessions SET expires_at = '2099-01-01 00:00:00' WHERE status = 'planned'")
    card = card_of(team, release.tables["waiting"])
    await team.start(KEEP_EVIDENCE)
    assert (posts_by_speaker(team, card), team.models.calls) == ({"": 1}, [])
    verdict = await team.confirm(card)

    assert (verdict.pinned, RECOMMENDATION in verdict.text, team.script.count("framing")) == (True, True, 0)
    assert "97 lock errors" in team.script.asked[-1].shared
    assert sql("SELECT spent <= ceiling FROM sessions WHERE id = :id", id=id_of(card)) == [(True,)]


@on_slack
@each_release
async def test_a_reminder_is_sent_once(team, release):
    release.restore_sqlite(team.workspace, "debate-finished")
    card, before = card_of(team, release.tables["debate-finished"]), len(team.workspace.posts())
    sql("UPDATE reminders SET due_at = '2020-01-01 00:00:00'")
    await team.start(KEEP_EVIDENCE)
    await until(lambda: sql("SELECT count(*) FROM reminders") == [(0,)])

    [reminder] = team.workspace.posts()[before:]
    assert (reminder.thread, "Time to revisit" in reminder.text, team.models.calls) == (card.thread, True, [])


@on_slack
@each_release
async def test_a_button_on_an_old_verdict_adds_to_its_outcomes(team, release):
    release.restore_sqlite(team.workspace, "debate-finished")
    card = card_of(team, release.tables["debate-finished"])
    await team.start(KEEP_EVIDENCE)
    verdict = await team.ending(card)
    await team.workspace.press("Lead", verdict, "Deferred")
    await until(lambda: team.workspace.forms)
    await team.workspace.submit("Lead", note="The restore failed.")
    await until(lambda: "The restore failed." in verdict.text)

    assert [each["outcome"] for each in (await report(team, card))["outcomes"]] == ["adopted", "deferred"]


@each_release
def test_a_stored_verdicts_json_keeps_every_key_and_value(release):
    recorded = release.read("shown.jsonl")
    for file in {each["database"] for each in recorded}:
        shutil.copy((FIXTURES if file.startswith("schema-") else release.folder) / file, file)

    for each in recorded:
        shown = printed_json(each["database"], "show", each["shown"]["id"])
        then, today = dict(leaves(each["shown"])), dict(leaves(shown))
        assert {path: today.get(path, "missing") for path in then} == then


@on_slack
@each_table(lambda name: name.endswith("finished"))
async def test_the_journal_keeps_its_row_names(team, release, name):
    def names(session):
        """Some seats are named after their models, and which models sit by default may change."""
        return {re.sub(r"/claude-.*", "/MODEL", step) for step in journal(session)}

    table = release.tables[name]
    release.restore_sqlite(team.workspace, name)
    longest_path(team.script)
    await team.start(f"{KEEP_EVIDENCE}[caps]\nsession = 50\nperson_day = 999\ncards_per_hour = 99")
    if table["format"] == "debate":
        verdict = await team.decide(table["question"], thread=team.thread(files={"graph.png": samples.png()}))
    else:
        team.workspace.say("Analyst", OPENER, team.channel)
        verdict = await team.decide(table["question"])

    assert names(table["id"]) - names(id_of(verdict)) == set()


@on_slack
@each_release
async def test_an_old_outcome_is_guarded_counted_and_found_and_its_reminder_can_be_cancelled(team, release):
    release.restore_sqlite(team.workspace, "debate-finished")
    card = card_of(team, release.tables["debate-finished"])
    for table in release.tables:
        team.workspace.channel(table)
    await team.start(KEEP_EVIDENCE)
    verdict, here = await team.ending(card), {"channel": card.channel}

    assert "Analyst recorded" in await team.record(verdict, "rejected", "Bystander", "Rejected")
    assert sql("SELECT count(*) FROM decisions WHERE band = json_extract(verdict, '$.confidence')") == [(5,)]
    assert "All: 5 verdicts; 1 adopted" in (await team.private("usage", **here)).text
    assert "Your open decisions: 4" in (await team.private("list", "mine")).text
    assert "is cancelled" in (await team.private("revisit", f"{id_of(card)} cancel", **here)).text
