"""The settings for links, in `config`, `setup` and `doctor`."""

import io
import re
import tomllib
from pathlib import Path

import pytest

from adapters.cli import configuration
from adapters.cli.doctor import doctor
from adapters.cli.effective import show
from adapters.cli.setup import setup
from bot.errors import UsageError
from bot.settings import GITHUB_TOKEN, LinkSettings
from tests.harness import configure
from tests.standins.github import error

WIKI = '[links]\nhosts = ["wiki.example"]\n[links.headers_env."Wiki.example"]\nAuthorization = "WIKI_KEY"\n'
UP_TO_LINKS = [""] * 8
"""Enter for the platform, its first token, the provider, its key, the model and the three caps."""


@pytest.fixture
def answer(monkeypatch, capsys):
    async def answer(*lines):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        assert await setup(configuration.load(), {}, guided=True)
        return "".join(capsys.readouterr())

    return answer


@pytest.fixture
def examine(capsys):
    async def examine():
        await doctor(configuration.load())
        return re.sub(" +", " ", capsys.readouterr().out)

    return examine


def test_the_reference_has_every_setting_with_its_default():
    reference = (Path(__file__).parents[2] / "docs" / "configuration.md").read_text(encoding="utf-8")
    rows = reference.partition("| `[links]` | Default")[2].partition("\n\n")[0]
    documented = tomllib.loads("\n".join(map(" = ".join, re.findall(r"(?m)^\| `(\w+)` \| `(.+?)` \|", rows))))

    assert documented == LinkSettings().model_dump(mode="json")


@pytest.mark.parametrize("as_json", [False, True])
async def test_the_token_and_the_headers_are_secrets(monkeypatch, capsys, as_json):
    configure(WIKI)
    monkeypatch.setenv("WIKI_KEY", "Bearer wiki-secret")
    monkeypatch.setenv(GITHUB_TOKEN, "github-secret")

    await show(config := configuration.load(), as_json)

    assert {"wiki-secret", "github-secret"} <= set(config.secrets)
    out = capsys.readouterr().out
    assert ("https://wiki.example" in out, "WIKI_KEY" in out, "-secret" in out) == (True, True, False)


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        (WIKI, "https://wiki.example takes its Authorization header from WIKI_KEY"),
        (WIKI.replace("WIKI_KEY", "Bearer wiki-secret"), "Its value goes in .env"),
        ('[links]\nhosts = ["wiki.example/team"]', "Write a host with no path"),
        ('[links]\nhosts = ["*.example"]', "Write a host with no path"),
        ('[links]\nhosts = ["bücher.example"]', "in its xn-- form"),
        ('[links]\nrepositories = ["*/*"]', 'Write "owner/name"'),
        ('[links]\nrepositories = ["https://git.example/acme/billing"]', 'Write "owner/name"'),
        ('[links]\ngithub_api_url = "api.git.example"', "Write a whole address"),
        ('[links]\ngithub_api_url = "https://git.example:port/api"', "Write a host"),
        ('[links]\nhost = ["wiki.example"]', "links.host is not a setting. Did you mean hosts?"),
        (
            "[links.channels.C1]\nrepos = []",
            "links.channels.C1.repos is not a setting. Did you mean repositories?",
        ),
    ],
)
def test_a_wrong_setting_says_how_to_write_it(toml, words):
    with pytest.raises(UsageError, match=re.escape(words)) as raised:
        configuration.load(toml=toml)
    assert "wiki-secret" not in str(raised.value)


@pytest.mark.parametrize("last", [[], [""], ["n"]])
async def test_setup_allows_no_link_unless_asked_to(answer, last):
    assert "links a table may read? [y/N]" in await answer(*UP_TO_LINKS, *last)
    assert "links" not in configuration.load().written


async def test_setup_checks_and_saves_what_may_be_read_and_keeps_it_when_run_again(answer, github):
    configure(github.toml())
    github.repository("acme/billing").private = True
    repositories, tokens = ["billing", "acme/billing, labs/*"], ["wrong-secret", github.TOKEN]

    out = await answer(
        *UP_TO_LINKS, "y", *repositories, github.url, *tokens, "wiki.example/a", "wiki.example"
    )

    for words in (
        'Write "owner/name"',
        "wrong or has expired",
        "with no path",
        "readable from every channel",
    ):
        assert words in out
    assert not any(token in out for token in tokens)
    written = {
        "github_url": github.url,
        "repositories": ["acme/billing", "labs/*"],
        "hosts": ["wiki.example"],
    }
    assert (configuration.load().written["links"], configuration.load().dotenv) == (written, github.env())

    await answer(*UP_TO_LINKS, "y", "", "", "", "none")
    assert configuration.load().written["links"] == written | {"hosts": []}


async def test_github_is_not_asked_until_a_repository_is_listed(github, monkeypatch, examine):
    configure(github.toml())
    monkeypatch.setenv(GITHUB_TOKEN, github.TOKEN)

    assert await setup(configuration.load(), {}, guided=False)
    await examine()

    assert (configuration.load().dotenv[GITHUB_TOKEN], github.requests) == (github.TOKEN, [])


async def test_doctor_tries_the_token_and_each_repository(github, monkeypatch, examine):
    for name in ("legal", "partly", "public", "old", "busy"):
        github.repository(f"acme/{name}").private = name in ("legal", "partly")
    github.repository("acme/partly").forbidden = {"commits", "pulls"}
    github.rename("acme/old", "acme/new")
    github.failures["/busy"] = [error(503, "Unavailable")]
    listed = github.toml(*(f"acme/{name}" for name in ("partly", "public", "old", "busy", "typo")))
    configure(listed + '[links.channels.C1]\nrepositories = ["acme/legal"]')
    monkeypatch.setenv(GITHUB_TOKEN, github.TOKEN)

    report = await examine()

    for line in (
        f"ok {GITHUB_TOKEN}: accepted",
        "ok acme/public: public",
        "ok acme/legal: private, and readable from the channels that list it",
        f"warning acme/partly: {GITHUB_TOKEN} needs read access to its Contents and Pull requests.",
        "warning acme/busy: It could not be checked",
        "FAILED acme/old: It was renamed: list acme/new too.",
        "FAILED acme/typo: It does not exist, or the bot's token may not see it.",
    ):
        assert line in report


async def test_doctor_names_a_token_that_is_missing_or_refused(github, monkeypatch, examine):
    configure(github.toml(github.repository("acme/billing").name))
    assert f"warning {GITHUB_TOKEN}: Without it only public repositories" in await examine()

    monkeypatch.setenv(GITHUB_TOKEN, "wrong-secret")
    report = await examine()
    assert (f"FAILED {GITHUB_TOKEN}: GitHub refused" in report, "acme/billing" in report) == (True, False)


async def test_doctor_warns_of_a_header_that_is_never_sent_or_is_sent_in_the_clear(monkeypatch, examine):
    monkeypatch.setenv("WIKI_KEY", "wiki-secret")
    configure(WIKI.replace('"wiki.example"', '"http://wiki.example"'))
    assert "warning https://wiki.example: It has links.headers_env, and is not read" in await examine()

    configure(re.sub("(?i)wiki.example", "http://wiki.example", WIKI))
    assert "warning http://wiki.example: Its headers are sent unencrypted" in await examine()
