"""Decision records come in from the terminal, from attached files and from a linked folder."""

import io
import zipfile
from pathlib import Path

from bot.commands import importing
from tests.harness import BRIEF, id_of, on_both, roundtable, sql
from tests.standins.github import error

CRON = "# 1. Use cron\n\nDate: 2020-06-01\n\n## Status\n\nSuperseded by [2](more/0002-queue.md)\n"
QUEUE = "# 2. Use a café queue\n\nDate: 2021-03-04\n\n## Status\n\nAccepted\n"


def admin(team):
    return f'[access]\nadmins = ["{team.workspace.user_id("Lead")}"]\n'


def folder():
    Path("adr/more").mkdir(parents=True)
    Path("adr/0001-cron.md").write_text(CRON)
    Path("adr/more/0002-queue.md").write_text(QUEUE, encoding="utf-16", newline="\r\n")
    return "adr"


def titles():
    return sql("SELECT team_decision, superseded_by != '' FROM decisions ORDER BY number")


async def test_a_folder_is_imported_in_the_terminal_and_no_link_is_followed(team):
    folder()
    Path("outside.md").write_text(QUEUE)
    Path("adr/0003-outside.md").symlink_to(Path("outside.md").resolve())
    Path("adr/0004-same.md").symlink_to("0001-cron.md")
    ran = await roundtable("import", "adr")

    assert (ran.status, "0003-outside.md: it is a link that leads out of the folder" in ran.out) == (1, True)
    assert titles() == [("Use cron", True), ("Use a café queue", False)]
    assert "1 unchanged" in (await roundtable("import", "adr/0001-cron.md")).out
    assert titles()[0] == ("Use cron", True)


async def test_the_terminal_shows_a_long_record_whole(database):
    Path("0002-queue.md").write_text(QUEUE + "\nJobs get lost.\n" * 200 + "\nThe end.", encoding="utf-8")
    await roundtable("import", "0002-queue.md")

    assert "The end." in (await roundtable("show", sql("SELECT id FROM decisions")[0][0])).out


@on_both
async def test_the_terminal_imports_for_a_channel_that_the_bot_can_read(team):
    await team.start()
    assert (await roundtable("import", folder(), "--channel", "general")).status == 2
    team.workspace.fail("read", "not_member")
    assert (await roundtable("import", "adr", "--channel", team.channel)).status == 1
    assert titles() == []

    assert (await roundtable("import", "adr", "--channel", team.channel)).status == 0
    assert "Use a café queue" in (await team.private("search", "queue")).text
    await roundtable("forget", "--channel", team.channel, "--yes")
    assert "2 new" in (await roundtable("import", "adr", "--channel", team.channel)).out


@on_both
async def test_only_an_admin_imports_attached_records_and_no_card_is_posted(team):
    await team.start(admin(team))
    files = {"0002-queue.md": QUEUE.encode()}

    assert "Only an admin" in (await team.private("import", person="Analyst", files=files)).text
    assert "Attach the decision records" in (await team.private("import")).text
    assert "1 new" in (await team.private("import", files=files)).text
    assert (
        "1 updated"
        in (await team.private("import", files={"0002-queue.md": QUEUE.encode() + b"\nMore."})).text
    )
    assert (titles(), team.workspace.posts(), team.script.asked) == ([("Use a café queue", False)], [], [])


async def test_a_channels_exported_zip_is_imported_in_another_and_stays_advice(team):
    await team.start(admin(team))
    verdict = await team.decide(BRIEF)
    await team.record(verdict, "rejected", instead="We stay on SQLite.", note="Too soon.")
    await team.say("all", verb="export")
    files, other = {"decisions.zip": await team.file(raw=True)}, team.workspace.channel("other")

    assert "1 unchanged" in (await team.private("import", "these, please", files=files)).text
    assert "1 new" in (await team.private("import", files=files, channel=other)).text
    same = "made_by, question, recommendation, reasons, count, band, outcome, team_decision, latest_note"
    assert len(sql(f"SELECT DISTINCT {same} FROM decisions")) == 1
    found = (await team.private("search", "sqlite", channel=other)).text
    assert ("against the advice" in found, id_of(verdict) in found) == (True, False)


async def test_a_zip_that_is_damaged_or_holds_too_much_is_refused(team, monkeypatch):
    monkeypatch.setattr(importing, "MOST_FILES", 2)
    await team.start(admin(team))

    async def answer_to(*texts, cut=None):
        with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for number, text in enumerate(texts):
                archive.writestr(f"{number}.md", text)
        return (await team.private("import", files={"adr.zip": data.getvalue()[:cut]})).text

    assert "adr.zip: it is not a whole zip file" in await answer_to(QUEUE, cut=40)
    assert "up to 2 files and 20 MB" in await answer_to(QUEUE, CRON, CRON)
    assert "0.md: it is larger than the limit of 1 MB" in await answer_to("x" * 2_000_000)
    assert titles() == []


async def test_a_listed_repositorys_folder_is_imported_whole_or_not_at_all(team, github, monkeypatch):
    for name, value in github.env().items():
        monkeypatch.setenv(name, value)
    cron = github.file("acme/billing", "docs/adr/0001-cron.md", CRON.encode())
    github.file("acme/billing", "docs/adr/more/0002-queue.md", QUEUE.encode())
    github.file("acme/billing", "docs/adr/plan.png", b"")
    github.file("acme/salaries", "docs/adr/0001-pay.md", QUEUE.encode())
    link = f"{github.url}/acme/billing/tree/main/docs/adr"
    await team.start(admin(team) + github.toml("acme/billing"))

    assert (
        "not on the admin's list" in (await team.private("import", link.replace("billing", "salaries"))).text
    )
    github.failures["0002-queue.md"] = [error(500, "Down")]
    assert "Nothing was imported" in (await team.private("import", link)).text
    assert titles() == []

    assert "2 new" in (await team.private("import", link)).text
    assert (titles()[0], sql("SELECT url FROM decisions ORDER BY number")[0]) == (("Use cron", True), (cron,))
    assert [path for path in github.paths if "salaries" in path or "png" in path] == []
