"""Importing, and importing again."""

import pytest

from bot.ports.actions import Command, Press, Submission
from bot.ports.chat import Actor, Place
from bot.records import storing
from bot.records.files import LARGEST_BYTES
from tests.harness import sql

HERE, ADMIN, MEMBER = Place("slack", "T1", "C1"), Actor("admin", "Ada"), Actor("U1", "Bo")


def record(title, status="Accepted", day="2021-03-04", words="Jobs get lost."):
    return f"# {title}\n\nDate: {day}\n\n## Status\n\n{status}\n\n## Context\n\n{words}\n"


FOLDER = {
    "0001-keep-records.md": record("Keep records", day="2020-01-01"),
    "0002-cron.md": record("Use cron", "Superseded by [3](0003-queue.md)", "2020-06-01"),
    "0003-queue.md": record("Use a queue"),
}


def stored(columns="outcome"):
    return {title: rest for title, *rest in sql(f"SELECT team_decision, {columns} FROM decisions")}


def id_of(title):
    return stored("id")[title][0]


async def test_records_are_stored_with_their_text_and_successor_and_are_found(bot, imported):
    told = await imported(FOLDER | {"README.md": "# Index", "notes.md": "# Lunch\n\nAt noon."})

    assert "3 new, 0 updated, 0 unchanged." in told
    assert "Indexes: README.md\nNot records: notes.md" in told
    assert stored("outcome, written_date, superseded_by, body")["Use cron"] == [
        "",
        "2020-06-01",
        id_of("Use a queue"),
        FOLDER["0002-cron.md"].strip(),
    ]
    assert "Use a queue" in await bot.answer_to(Command(MEMBER, HERE, "e", "search lost jobs"))
    assert "0 new, 0 updated, 3 unchanged." in await imported(FOLDER)


@pytest.mark.parametrize("location", ["/billing/adr", "/another/clone"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("0003-queue.md", record("Use a queue", "Rejected", "2022-01-01")),
        ("0003-queue.md", record("Use one queue", "Rejected")),
        ("0003-renamed.md", record("Use a queue", "Rejected")),
        ("0003-renamed.md", record("Use a queue", "Rejected", day="")),
        ("0003-renamed.md", record("Use one queue", "Rejected")),
    ],
)
async def test_an_edited_renamed_or_moved_record_is_updated(imported, location, name, text):
    await imported(FOLDER)
    queue, others = id_of("Use a queue"), dict(list(FOLDER.items())[:2])

    assert "0 new, 1 updated, 2 unchanged." in await imported(others | {name: text}, location)
    assert sql(f"SELECT outcome, body FROM decisions WHERE id = '{queue}'") == [("rejected", text.strip())]


@pytest.mark.parametrize(
    ("status", "label"), [("Rejected", "The team rejected"), ("Deprecated", "The record's title")]
)
async def test_a_record_that_does_not_stand_is_not_shown_as_decided(bot, imported, status, label):
    await imported({"0001-a.md": record("Adopt GraphQL", status)})
    shown = await bot.answer_to(Command(MEMBER, HERE, "e", f"show {id_of('Adopt GraphQL')}"))
    await bot.answer_to(Command(MEMBER, HERE, "e", f"export {id_of('Adopt GraphQL')}"))

    assert f"{label}: Adopt GraphQL" in shown
    assert f"**{label}:** Adopt GraphQL" in bot.file.data.decode()


async def test_another_teams_records_or_another_channel_overwrite_nothing(imported):
    await imported(FOLDER)
    theirs = {
        "0001-keep-records.md": record("Keep records", day="2023-01-01"),
        "0002-go.md": record("Use Go"),
    }

    assert "2 new" in await imported(theirs, "/search/adr")
    assert "3 new" in await imported(FOLDER, channel="C2")
    assert "3 unchanged" in await imported(FOLDER)


@pytest.mark.parametrize(
    ("first", "second", "location", "is_the_same"),
    [
        (record("Pick one"), record("Pick one", "Rejected"), "/search/adr", True),
        (record("Pick one", day=""), record("Pick one", "Rejected", day=""), "/search/adr", True),
        (record("Pick one"), record("Pick one", day="2023-01-01"), "/billing/adr", True),
        (record("Pick one"), record("Pick one", day="2023-01-01"), "/search/adr", False),
        (record("Pick one"), record("Pick another"), "/search/adr", False),
        (
            record("Pick one", day=""),
            record("Pick one", day="", words="Mongo is cheap."),
            "/search/adr",
            False,
        ),
    ],
)
async def test_a_lone_record_replaces_only_itself(imported, first, second, location, is_the_same):
    await imported({"0001-pick.md": first})
    earlier, told = id_of("Pick one"), await imported({"0001-pick.md": second}, location)

    assert ("0 new, 1 updated" if is_the_same else "1 new, 0 updated") in told
    assert (f"#{earlier} has the same name, and was kept" in told) != is_the_same


@pytest.mark.parametrize(
    ("text", "why"),
    [
        *((blank, "it is empty") for blank in ("", " \n", "\ufeff", "\ufeff\r\n", "\u200b")),
        (
            record("Use a queue", "<<<<<<< HEAD\nAccepted\n=======\nRejected\n>>>>>>> main"),
            "it has a merge conflict",
        ),
    ],
)
async def test_a_damaged_file_leaves_its_record_as_it_was(imported, text, why):
    await imported(FOLDER)

    assert f"0003-queue.md: {why}" in await imported(FOLDER | {"0003-queue.md": text})
    assert stored()["Use a queue"] == ["adopted"]


async def test_a_record_may_quote_a_merge_conflict(imported):
    example = "```\n<<<<<<< HEAD\n=======\n>>>>>>> main\n```"
    assert "1 new" in await imported({"0001-rebase.md": record("Rebase", words=example)})


async def test_a_successor_may_come_in_a_later_import_and_be_taken_back(imported):
    await imported(FOLDER)
    await imported({"0004-bus.md": record("Use a bus", "Accepted\n\nSupersedes [3](0003-queue.md)")})
    await imported(FOLDER)
    assert stored("superseded_by")["Use a queue"] == [id_of("Use a bus")]

    await imported({"0002-cron.md": record("Use cron", "Accepted", "2020-06-01")})
    assert stored("outcome, superseded_by")["Use cron"] == ["adopted", ""]


async def test_a_successor_that_is_missing_is_reported(imported):
    told = await imported({"0002-cron.md": FOLDER["0002-cron.md"]})

    assert "0002-cron.md: its successor was not found" in told
    assert stored("outcome, written_status") == {"Use cron": ["", "Superseded by 3"]}


async def test_what_people_recorded_since_is_kept(bot, imported):
    await imported(FOLDER)
    change = {"outcome": "deferred", "note": "Next year."}
    await bot.answer_to(Submission(MEMBER, HERE, "outcome", id_of("Use a queue"), change))
    assert stored()["Use a queue"] == ["adopted"]
    await bot.answer_to(Submission(ADMIN, HERE, "outcome", id_of("Use a queue"), change))

    await imported(FOLDER | {"0003-queue.md": record("Use a queue", words="Zebras.")})

    found = await bot.answer_to(Command(MEMBER, HERE, "e", "search zebras --outcome=deferred"))
    assert ("Use a queue" in found, sql("SELECT note FROM outcomes")) == (True, [("Next year.",)])


async def test_an_erased_record_stays_out_unless_it_is_imported_by_itself(bot, imported):
    await imported(FOLDER)
    await bot.answer_to(Press(ADMIN, HERE, "e", "forget", id_of("Use a queue")))

    assert "Left out, as they were erased\n0003-queue.md" in await imported(FOLDER, "/another/clone")
    assert stored("superseded_by") == {"Keep records": [""], "Use cron": [""]}
    assert "queue" not in str(sql("SELECT * FROM imports"))
    assert "1 new" in await imported({"0003-queue.md": FOLDER["0003-queue.md"]})


async def test_a_secret_that_markdown_escapes_is_masked_and_other_escapes_stay(imported):
    await imported({"0001-a.md": record("Rotate", "Accepted", words="a\\_b ghp\\_" + "a1B2" * 9)})

    assert sql("SELECT body FROM decisions")[0][0].count("a\\_b [secret]") == 1


async def test_secrets_are_masked(imported):
    key = "ghp_" + "a1B2" * 9
    told = await imported({"0001-a.md": record(f"Rotate {key}", f"Unsure {key}", words=key)})

    assert "Masked 3 secrets." in told
    assert key not in told + str(sql("SELECT * FROM decisions")) + str(sql("SELECT * FROM search_documents"))


async def test_a_record_that_is_too_large_or_empty_is_refused_by_name(imported):
    told = await imported(FOLDER | {"0004-big.md": "x" * (LARGEST_BYTES + 1), "0005-empty.md": "\n"})

    assert "0004-big.md: it is larger than the limit of 1 MB" in told
    assert ("0005-empty.md: it is empty" in told, len(stored())) == (True, 3)


async def test_an_import_that_fails_at_its_last_step_leaves_nothing(imported, monkeypatch):
    monkeypatch.setattr(storing._Storing, "_supersede_earlier_imports", lambda *_: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        await imported(FOLDER)

    assert [sql(f"SELECT * FROM {each}") for each in ("decisions", "imports", "search_words")] == [[]] * 3
