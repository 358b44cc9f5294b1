"""Searching a folder, as the terminal opens it."""

import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from adapters.cli import configuration
from adapters.cli.wiring import open_services
from adapters.terminal import files, folder
from bot.errors import RoundtableError, UsageError
from bot.evidence.queries import queries_from
from bot.ports.chat import TERMINAL
from tests import samples

FACT = "Spending is frozen until March."
FILLER = "Lunch was served in the garden, and everyone came. " * 17
QUERIES = queries_from(["frozen spending", "budget"])


@pytest.fixture
async def folder_at(database):
    async with open_services(configuration.load(), {TERMINAL: None}, models=False) as services:
        yield services.folder_at


@pytest.fixture
def search(folder_at):
    return lambda path="team": folder_at(path).search(QUERIES, 600)


@pytest.fixture
def again(folder_at):
    async def again(hit_id):
        return [(hit.name, hit.text) for hit in await folder_at("team").read_again(hit_id)]

    return again


def save(name, data=FACT):
    path = Path("team", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else data.encode())


def git(*arguments):
    variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    subprocess.run(["git", "-C", "team", *arguments], env=variables, check=True, capture_output=True)


def track(*names):
    git("init")
    git("add", "--force", *names)


def files_of(found):
    return sorted(hit.name.partition(",")[0] for hit in found.hits)


@pytest.mark.parametrize("chats", [{}, {"slack": None}, {"discord": None}])
async def test_only_the_terminal_can_open_a_folder(database, chats):
    async with open_services(configuration.load(), chats, models=False) as services:
        assert services.folder_at is None


@pytest.mark.parametrize("path", ["nowhere", "team/notes.md", "", "a\0b"])
async def test_what_is_no_folder_is_refused(folder_at, path):
    save("notes.md")

    with pytest.raises(UsageError, match="There is no folder at"):
        folder_at(path)


async def test_a_passage_is_found_with_its_line_and_comes_with_the_files_opening(folder_at, search, again):
    save("adr/7.md", f"# Costs\nStatus: superseded\n\n## Lunch\n{FILLER}\n\n## Money\n{FACT}\n")
    save("main.py", "print('hello')")
    save("empty.py", "")

    found = await search()

    assert (folder_at("team").name, found.coverage) == ("the folder team", "3 visible files")
    assert "frozen" not in found.hits[0].id
    assert await again(found.hits[0].id) == [
        ("adr/7.md, line 7, Money", f"## Money\n{FACT}"),
        ("adr/7.md, line 1, Costs", "# Costs\nStatus: superseded"),
    ]


async def test_a_hit_shows_its_match_early_and_is_read_again_whole(search, again):
    save("notes.txt", FILLER + FACT)

    [hit] = (await search()).hits

    assert (hit.text, await again(hit.id)) == (FACT, [("notes.txt, line 1", FILLER + FACT)])


async def test_a_row_comes_with_its_tables_header(search, again):
    save("plan.md", "| Team | State |\n|---|---|\n" + "| Sales | open |\n" * 200 + "| Ops | frozen |\n")

    assert "| Team | State |" in [text for _, text in await again((await search()).hits[0].id)]


async def test_a_hit_is_read_as_it_is_now(search, again):
    save("notes.txt")
    [hit] = (await search()).hits

    save("notes.txt", f"{FILLER}{FILLER[:50]}\n\n{FACT}")
    assert await again(hit.id) == [("notes.txt, line 3", FACT)]
    save("notes.txt", "Spending is open again.")
    assert await again(hit.id) == [("notes.txt, line 1", "Spending is open again.")]
    Path("team/notes.txt").unlink()
    assert await again(hit.id) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
async def test_text_is_read_however_it_was_saved(search, again, encoding):
    text = "The café’s budget is frozen at €400.\nRenée said so – twice."
    save("Q3 #1, 100%.txt", text.replace("\n", "\r\n").encode(encoding))

    [(name, read)] = await again((await search()).hits[0].id)

    assert (read, "encoding guessed" in name) == (text, encoding == "cp1252")


async def test_documents_are_converted_and_those_that_cannot_be_are_counted(search, again):
    save("plan.pdf", samples.pdf(["Lunch is at noon.", FACT]))
    save("memo.DOCX", samples.docx(FACT))
    save("broken.pdf", FACT)
    save("logo.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)))

    found = await search()

    assert found.coverage == "2 of 4 visible files, leaving out 2 with no readable text"
    assert sorted([(await again(hit.id))[0] for hit in found.hits]) == [
        ("memo.DOCX", FACT),
        ("plan.pdf, p. 2", FACT),
    ]


async def test_in_a_repository_only_tracked_files_are_read(search, again, monkeypatch):
    for name in ("docs/a.md", "docs/draft.md", ".github/b.md", ".env"):
        save(name)
    track("docs/a.md", ".github/b.md", ".env")
    monkeypatch.setenv("GIT_INDEX_FILE", "elsewhere")  # As inside a hook of another repository.

    found = await search()

    assert files_of(found) == [".github/b.md", "docs/a.md"]
    assert found.coverage == "2 of 3 tracked files, leaving out 1 named like secrets"
    assert files_of(await search("team/docs")) == ["a.md"]
    assert [await again(f"{name}#0#0") for name in ("docs/draft.md", "docs/*", ".git/config")] == [[]] * 3


async def test_a_repositorys_config_runs_no_program(search, tmp_path):
    save("a.md")
    track("a.md")
    git("config", "core.fsmonitor", f"touch '{tmp_path}/ran' #")

    assert (files_of(await search()), Path("ran").exists()) == (["a.md"], False)
    git("ls-files")
    assert Path("ran").exists()


async def test_a_repository_that_git_cannot_list_is_not_read_as_a_plain_folder(search):
    save("a.md")
    track("a.md")
    save(".git/index", "damaged")

    with pytest.raises(RoundtableError, match="git did not list its files"):
        await search()


@pytest.mark.parametrize("in_git", [False, True])
async def test_nothing_leads_outside_the_folder_or_to_a_secret(search, again, tmp_path, in_git):
    for name in ("a.md", "../outside/b.md", "prod.env", ".hidden/c.md"):
        save(name)
    for name, target in {"b.md": "../outside/b.md", "in": "../outside", "d.md": "prod.env", "e": "e"}.items():
        Path("team", name).symlink_to(target)
    if in_git:
        track("a.md", "prod.env", "b.md", "in", "d.md", "e")

    assert files_of(await search()) == ["a.md"]
    assert await again("a.md#0#0") == [("a.md, line 1", FACT)]
    outside = ["../outside/b.md", "%2E%2E/outside/b.md", tmp_path / "outside/b.md", "b.md", "in/b.md"]
    for name in [*outside, "d.md", "prod.env", ".hidden/c.md", "a.md%00", ""]:
        assert await again(f"{name}#0#0") == []


@pytest.mark.parametrize(
    "name",
    [
        *(".env", "app/.env.production", "PROD.ENV", "tls/server.key", "cert.pem", "id_ed25519", ".npmrc"),
        *("secrets.yaml", "secrets.prod.yml", "client_secret_12.json", "credentials", "secrets/db.txt"),
        *("prod.tfvars", "terraform.tfstate.backup", "Team passwords.xlsx", ".aws/config"),
    ],
)
def test_a_name_can_mark_a_secret(name):
    assert files.is_secret(name)


@pytest.mark.parametrize("name", ["docs/secrets.md", "credentials.py", "keyboard.txt", "environment.yml"])
def test_writing_about_secrets_is_no_secret(name):
    assert not files.is_secret(name)


async def test_a_private_key_is_not_cut_into_pieces_that_no_longer_look_like_one(search, again):
    body = f"{'Qk3v' * 16}\n" * 50
    save("deploy.txt", f"-----BEGIN PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----\n{FACT}")

    assert await again((await search()).hits[0].id) == [("deploy.txt", f"[secret]\n{FACT}")]


async def test_a_huge_file_and_a_pipe_are_never_opened(search):
    save("a.md")
    for name in ("dump.sql", "scans.pdf"):
        save(name)
        os.truncate(f"team/{name}", 2**31)
    os.mkfifo("team/pipe")

    assert (await search()).coverage == (
        "1 of 4 visible files, leaving out 2 too large and 1 with no readable text"
    )


@pytest.mark.parametrize("likeliest", ["docs/deep/z.md", "src/deep/budget.py"])
async def test_when_time_runs_out_the_likeliest_file_has_been_read(search, monkeypatch, likeliest):
    for name in ("a.py", "b.py", likeliest):
        save(name)
    clock, add = SimpleNamespace(monotonic=folder.time.monotonic), folder._Search.add

    def add_slowly(*arguments):
        add(*arguments)
        clock.monotonic = lambda: float("inf")

    monkeypatch.setattr(folder, "time", clock)
    monkeypatch.setattr(folder._Search, "add", add_slowly)

    found = await search()

    assert files_of(found) == [likeliest]
    assert found.coverage == "1 of 3 visible files, leaving out 2 for lack of time"


async def test_a_folder_too_large_to_list_says_so(search, monkeypatch):
    monkeypatch.setattr(files, "MOST_FILES", 2)
    for name in "abc":
        save(name)

    assert (await search()).coverage == "2 of at least 2 visible files"


async def test_an_early_hit_outlasts_a_later_file_with_many_matches(search, monkeypatch):
    monkeypatch.setattr(folder, "RANKED_AT_ONCE", 40)
    monkeypatch.setattr(folder, "KEPT", 20)
    save("a.md", FILLER + FACT)
    save("b.lock", f"{'frozen spending budget ' * 39}\n\n" * 200)

    assert "a.md" in files_of(await search())
