"""The channel's decision log."""

import csv
import io
import os
import re
import zipfile
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests import samples
from tests.harness import BRIEF, QUESTION, QUIET, id_of, sql, stored
from tests.product.stored import record, stored_outcome, stored_verdict
from tests.standins.models import Failure
from tests.standins.server import until
from tests.standins.workspace import YES

SIMILAR = "Should billing move to PostgreSQL next quarter?"


def database_bytes():
    path = Path(os.environ["ROUNDTABLE_DATABASE_URL"].removeprefix("sqlite:///"))
    return b"".join(each.read_bytes() for each in path.parent.glob(f"{path.name}*")).lower()


async def forget(team, post, person="Lead"):
    return await forget_by_id(team, id_of(post), person)


async def forget_by_id(team, name, person="Lead"):
    await team.workspace.press(person, await team.private("forget", name, person), "Erase it")
    return await team.workspace.whisper(person, "Erased 1 table")


async def adopted(team):
    """A verdict of 3 to 1 in a thread, which the team deferred and then adopted."""
    team.script.votes("review", Skeptic="oppose")
    verdict = await team.decide(thread=team.thread())
    await team.record(verdict, "deferred", "Analyst")
    await team.record(verdict, "adopted", "Analyst", note="We start on Monday.")
    return verdict


async def reminded(team):
    """The reminder that comes once its date has passed, while the bot was not running."""
    await team.stop()
    sql("UPDATE reminders SET due_at = :due", due="2020-01-01 00:00:00")
    await team.start()
    return await team.workspace.post("Time to revisit")


async def reconvened(team, first):
    """The verdict that follows a reminder, after one more reply and two changes of mind."""
    await team.private("revisit", f"{id_of(first)} in 3 months")
    reminder = await reminded(team)
    team.workspace.say("Analyst", "The load test has passed.", team.channel, first.thread)
    team.script.votes("review", Architect="oppose", Pragmatist="oppose")
    team.models.calls.clear()
    second = await team.confirm(await team.next_card(team.workspace.press("Lead", reminder, "Reconvene")))
    await team.record(second, "adopted")
    return second


async def with_precedent(team, card):
    team.script.picks("decision #")
    return await team.confirm(card)


async def test_only_a_similar_question_is_offered_the_precedent(team, database):
    name = await stored_verdict(team, database)
    await record(team, name, "adopted", note="We start on Monday.")
    await record(team, name, "failed", button="Did it work?", note="It locked again.")

    assert "Decided here before" not in (await team.card("Should we hire a second designer?")).text
    similar = await team.card(f"{SIMILAR} --quick --quiet")
    assert re.search(rf"Decided here before\n#{name} · [\d-]+ · adopted", similar.text)
    await with_precedent(team, similar)
    assert f"found in the team&#x27;s decision #{name}" in team.script.asked[-1].shared
    told = r"Its note of .*: We start on Monday.\nIts note of .*: It locked again.\nThe team says that it did not work."
    assert re.search(told, team.script.asked[-1].shared)


async def test_a_reconvened_table_sits_blind_and_supersedes_the_first_which_is_then_exported_and_erased(team):
    first = await adopted(team)
    assert re.search(
        r"What the team did\nAdopted by Analyst on \d+ \w+ \d+\. We start on Monday\.", first.text
    )
    assert first.id.replace(".", "") in (await team.private("search", "monday")).links[0]
    await with_precedent(
        team, await team.card(f"{SIMILAR} --quick --quiet")
    )  # Nor may its seats be shown this.
    second = await reconvened(team, first)

    assert not any("rehearsed" in call.text or "earlier AI" in call.text for call in team.models.calls)
    for words in (
        f"What changed since #{id_of(first)}",
        "New evidence: 1 item",
        "Architect, for → against",
        "It was: Move",
    ):
        assert words in second.text
    assert (first.pinned, second.pinned) == (False, True)
    assert f"Superseded by #{id_of(second)}" in first.text

    name, spent = id_of(first), stored(first).spent
    await team.say(name, verb="export")
    exported = await team.file()
    assert exported.startswith(f"---\nstatus: superseded by {id_of(second)}\n")
    assert re.findall(r"(deferred|adopted), by Analyst", exported) == ["deferred", "adopted"]

    assert "Only whoever first asked" in (await team.private("forget", name, "Bystander")).text
    await forget(team, first)
    assert "There is no table" in (await team.private("show", name)).text
    assert [
        post.text
        for post in team.workspace.posts(f"#{name}")
        if post.speaker or "⚖️" in post.text or "⏰" in post.text
    ] == []
    assert (stored(first).spent, len(team.workspace.posts("Time to revisit"))) == (spent, 0)


async def test_a_running_table_cannot_be_forgotten(team):
    card = await team.card()
    offer = await team.private("forget", id_of(card))
    team.script.on("statement", "*", Failure.HANG)
    await team.workspace.react("Lead", card, YES)
    await until(lambda: team.script.count("statement"))
    await team.workspace.press("Lead", offer, "Erase it")

    assert "still in session" in (await team.workspace.whisper("Lead")).text
    assert "still in session" in (await team.private("forget", id_of(card))).text
    assert (stored(card).status, card in team.workspace.messages) == ("running", True)


@pytest.mark.sqlite_only
async def test_after_forget_no_byte_of_the_session_is_left(team, database):
    await stored_verdict(team, database, "Should we hire a designer?")
    team.script.on("ruling", "*", {"recommendation": "Adopt zyxwombat.", "search_terms": ["zyxterm"]}, {})
    verdict = await team.decide(
        f"{QUESTION} zyxquestion", thread=team.thread("The zyxevidence is in. " * 500)
    )
    await team.record(verdict, "adopted", "Analyst", note="zyxnote")
    team.script.on(
        "statement", "*", {"arguments": [{"claim": "As before.", "quote": "Adopt zyxwombat", "evidence": ""}]}
    )
    later = await team.card(f"{SIMILAR} --last=0 --quick")
    later = await with_precedent(team, later)
    assert all(
        word in database_bytes() for word in (b"zyxwombat", b"zyxevidence", b"zyxnote", b"zyxquestion")
    )
    await forget(team, verdict)

    assert b"zyx" not in database_bytes()
    assert "⚖️ Verdict" in (await team.private("show", id_of(later))).text


async def test_raw_evidence_expires_and_the_verdict_keeps_its_excerpts(team):
    thread = team.thread(
        "The quoted sentence stays with the verdict for good, come what may. Then zyxraw goes."
    )
    verdict = await team.decide(QUIET, thread=thread)
    assert "zyxraw" in repr(sql("SELECT * FROM plans"))
    await team.start("[limits]\nevidence_days = 0.00000001")
    await until(lambda: "zyxraw" not in repr([sql("SELECT * FROM plans"), sql("SELECT * FROM steps")]))
    report = await team.report(verdict)

    assert (report["evidence"], report["record"][0]["points"][1]["citation"]["words"][:19]) == (
        [],
        "The quoted sentence",
    )
    assert sql("SELECT count(*) FROM steps WHERE name LIKE 'call/%'") == [(0,)]


async def test_a_table_from_a_channel_is_reconvened_with_its_old_evidence_and_its_threads_replies(team):
    team.workspace.say("Analyst", "An old remark.", team.channel)
    verdict = await team.decide('Should we? --table "security experts" --quick --quiet')
    team.workspace.say("Analyst", "A new reply.", team.channel, verdict.thread)
    again = await team.confirm(await team.card(id_of(verdict), verb="again"))

    assert all(words in team.script.asked[-1].shared for words in ("An old remark.", "A new reply."))
    assert (again.thread, "Attacker | for" in again.text, team.script.count("framing")) == (
        verdict.thread,
        True,
        1,
    )


async def test_exports_keep_everyones_words_as_text(team):
    hostile = "=HYPERLINK(1) <script>x</script> [a](https://evil.example) ![i](u) *b* `c` # d\n---\nstatus: accepted"
    team.script.on("ruling", "*", {"recommendation": hostile, "consensus": [hostile, "1. one", "- two"]})
    verdict = await team.decide(f"--quick --quiet --no-search {hostile}", thread=team.thread(hostile))

    for shape in ("decision", "record"):
        await team.say(f"{id_of(verdict)} {shape}", verb="export")
        html = MarkdownIt().render((await team.file()).split("\n---\n", shape == "decision")[-1])
        assert not re.search(r'<script|<img|<em>b|<code>c|href="https://evil|<hr|<ol', html)
        assert "<li>1. one</li>" in html
    await team.say("all csv", verb="export")
    [row] = csv.DictReader(io.StringIO((await team.file()).removeprefix("\ufeff")))
    assert (row["id"], row["motion"], row["recommendation"][:2]) == (id_of(verdict), f"'{hostile}", "'=")
    await team.say("all", verb="export")
    folder = zipfile.ZipFile(io.BytesIO(await team.file(raw=True)))
    assert (
        f"({folder.namelist()[1].removeprefix('decisions/')})" in folder.read("decisions/index.md").decode()
    )


async def test_a_line_of_verdicts_has_one_pin_however_it_grows_or_is_erased(team):
    first = await team.decide(BRIEF, files={"graph.png": samples.png()})
    second, third = [await team.confirm(await team.card(id_of(first), verb="again")) for _ in range(2)]
    assert ([first.pinned, second.pinned, third.pinned], team.script.count("picture")) == (
        [False, False, True],
        1,
    )
    assert "97 lock errors" in team.script.asked[-1].shared

    await forget(team, third)
    assert (second.pinned, "Superseded" in second.text) == (True, False)


async def test_a_precedent_that_is_erased_while_a_table_sits_does_not_come_back(team, database):
    earlier = await stored_verdict(team, database, recommendation="Adopt zyxwombat.")
    await stored_outcome(database, earlier, "adopted")
    team.script.picks("decision #")
    card = await team.card(f"{SIMILAR} --quick --quiet")
    release = team.hold("statement")
    team.script.on(
        "statement", "*", {"arguments": [{"claim": "As before.", "quote": "Adopt zyxwombat", "evidence": ""}]}
    )
    await team.workspace.react("Lead", card, YES)
    await until(lambda: team.script.count("statement"))
    await forget_by_id(team, earlier)
    release.set()
    await team.ending(card)

    assert "zyx" not in repr([sql(f"SELECT * FROM {table}") for table in ("plans", "steps", "decisions")])
