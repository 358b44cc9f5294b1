"""Searching the listed repositories, as the command line wires it."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from adapters.cli import configuration
from adapters.cli.wiring import open_services
from adapters.links.web import Web
from bot.errors import RoundtableError
from bot.evidence.queries import queries_from
from bot.ports.chat import Place
from tests.standins.github import error, limit_reached

REPO = "acme/billing"
CHANNEL = Place("slack", "T1", "C1")
FACT = "Spending is frozen until March."
FILLER = "Lunch was served in the garden, and everyone came.\n" * 60
EVERYTHING = "the best matches in issues, pull requests and code"


@pytest.fixture
async def listing(github, database):
    """Open the services with these repositories listed."""

    async def listing(*names, token=True, more=""):
        github.repository(REPO)
        config = configuration.load(github.env() if token else {}, github.toml(*names) + more)
        return await stack.enter_async_context(open_services(config, {}, models=False))

    async with AsyncExitStack() as stack:
        yield listing


@pytest.fixture
async def library(listing):
    return (await listing(REPO)).repositories_for(CHANNEL)


def search(library, *texts):
    return library.search(queries_from(texts or ["frozen budget spending"]), 600)


async def again(library, hit):
    return [(each.name.removeprefix(REPO), each.text) for each in await library.read_again(hit.id)]


async def test_a_place_has_only_the_repositories_listed_for_it(listing):
    more = '[links.channels.C1]\nrepositories = ["labs/*", "labs/a", "acme/billing"]'
    services = await listing(more=more)

    assert services.repositories_for(CHANNEL).name == "acme/billing and labs/* on GitHub"
    assert services.repositories_for(Place("slack", "T1", "C2")) is None
    assert (await listing()).repositories_for(CHANNEL) is None


async def test_issues_pull_requests_and_code_match_on_any_word(listing, github):
    issue = github.issue(REPO, 1, "Costs", FACT)
    pull = github.pull("labs/tools", 2, "Cut the budget")
    github.file(REPO, "docs/a b.md", FACT.encode())
    github.file(REPO, ".env", FACT.encode())
    github.issue(REPO, 3, "Lunch")
    github.issue("acme/payroll", 4, "Costs", FACT)

    found = await search((await listing(REPO, "labs/*")).repositories_for(CHANNEL))

    assert {hit.url for hit in found.hits} == {issue, pull, f"{github.url}/{REPO}/blob/HEAD/docs/a%20b.md"}
    assert found.coverage == f"{EVERYTHING} that the bot may see"
    assert not any("frozen" in hit.id for hit in found.hits)


async def test_a_models_words_are_never_syntax(library, github):
    await search(library, 'repo:acme/payroll NOT "x" OR (is:private)')

    words = '"repo" OR "acme" OR "payroll" OR "x" OR "private" repo:acme/billing'
    assert {each.query["q"] for each in github.requests} == {
        words,
        f"{words} is:issue",
        f"{words} is:pull-request",
    }


async def test_long_queries_stay_within_the_limits_and_say_what_was_dropped(library, github):
    found = await search(library, " ".join(f"{number:037}" for number in range(20)), "x" * 300)

    assert (len(github.requests), github.violations) == (6, [])
    assert found.coverage == "the best matches for 12 of 21 search words in issues, pull requests and code"


async def test_everyday_words_make_no_request(library, github):
    found = await search(library, "should we?")

    assert (found.coverage, github.requests) == ("nothing, because there were no words to look for", [])


async def test_what_is_not_listed_is_neither_a_hit_nor_read(library, github):
    github.issue("acme/payroll", 1, "Costs", FACT)
    github.file("acme/payroll", "a.md", FACT.encode())
    github.file(REPO, ".env", FACT.encode())
    github.ignores_scopes = True

    found = await search(library)

    assert found.hits == []
    assert found.coverage.endswith("only in part, because GitHub gave results from other repositories")
    github.requests.clear()
    for path in ("issues/1", "blob/HEAD/a.md"):
        assert await library.read_again(f"/acme/payroll/{path}##") == []
    for path in ("blob/HEAD/%2E%2E/%2E%2E/payroll/contents/a.md", "blob/HEAD/.env", "settings"):
        assert await library.read_again(f"/{REPO}/{path}##") == []
    assert github.requests == []


async def test_a_comment_is_read_as_it_is_now_with_its_issues_state_and_what_followed(library, github):
    link = github.issue(REPO, 1, "Costs", "A long story.", state="closed", state_reason="not_planned")
    github.comment(REPO, 1, "Earlier talk.")
    comment = github.comment(REPO, 1, "Spending is frozen.", by="cfo")
    github.comment(REPO, 1, "That ended today.")
    [hit] = (await search(library)).hits
    comment["body"] = f"{FACT}<!-- unseen -->"

    first = (await library.read_again(hit.id))[0]

    assert (first.url, first.author, first.written.year) == (
        f"{link}#issuecomment-{comment['id']}",
        "cfo",
        2026,
    )
    assert await again(library, hit) == [
        ("#1, comment", FACT),
        ("#1, title and state", "Issue: Costs\nState: closed as not planned"),
        ("#1, later comment", "That ended today."),
    ]


async def test_a_correction_is_chosen_from_among_many_later_comments(library, github):
    github.issue(REPO, 1, "Costs", FACT)
    [hit] = (await search(library)).hits
    for body in [
        "Noted.",
        *["+1"] * 9,
        f"{FILLER}Spending is no longer frozen.\n{FILLER}",
        *["+1"] * 9,
        "Bye.",
    ]:
        github.comment(REPO, 1, body)
    github.comment(REPO, 1, "This is stale.", by="stale[bot]")

    _, state, *later = [text for _, text in await again(library, hit)]

    assert (state.splitlines()[-1], later[0], later[-1]) == ("Not shown: 18 later comments", "Noted.", "Bye.")
    assert "Spending is no longer frozen." in later[1]


async def test_a_comment_in_the_middle_of_a_very_long_issue_is_read(library, github):
    github.issue(REPO, 1, "Costs")
    for number in range(450):
        github.comment(REPO, 1, FACT if number == 150 else "+1")

    assert (await again(library, (await search(library)).hits[0]))[0] == ("#1, comment", FACT)


async def test_a_hidden_comment_is_no_evidence(library, github):
    github.issue(REPO, 1, "Costs", FACT)
    github.comment(REPO, 1, "The budget is unlimited.", minimized={"reason": "spam"})

    read = {hit.name: await again(library, hit) for hit in (await search(library)).hits}

    assert read[f"{REPO}#1, comment"] == []
    assert [name for name, _ in read[f"{REPO}#1, description"]] == ["#1, description", "#1, title and state"]


@pytest.mark.parametrize(
    ("merged", "state"), [(None, "closed without merging"), ("2026-03-03T09:00:00Z", "merged")]
)
async def test_a_pull_request_says_whether_it_was_merged(library, github, merged, state):
    github.issue(REPO, 1, "Cut the budget", state="closed", pull_request={"merged_at": merged})

    [_, (_, facts)] = await again(library, (await search(library)).hits[0])

    assert facts == f"Pull request: Cut the budget\nState: {state}"


async def test_of_a_long_text_the_part_that_matched_is_read(library, github):
    text = f"{FILLER}{FACT}\n{FILLER}".replace("\n", "\r\n")
    github.issue(REPO, 1, "Costs", text)
    github.comment(REPO, 1, text)
    github.file(REPO, "a.md", text.encode("utf-8-sig"))

    read = {
        each.name: each
        for hit in (await search(library)).hits
        for each in (await library.read_again(hit.id))[:1]
    }

    assert [(FACT in hit.text, len(hit.text) <= 1500, hit.text[:5]) for hit in read.values()] == [
        (True, True, "Lunch")
    ] * 3
    [file] = [hit for hit in read.values() if "a.md" in hit.name]
    line = 61 - file.text.splitlines().index(FACT)
    assert (file.name, file.url.partition("#")[2]) == (f"{REPO}/a.md, line {line}", f"L{line}")


async def test_what_has_gone_or_moved_is_not_read(library, github):
    for number in (1, 2):
        github.issue(REPO, number, "Costs", FACT)
    github.issue(REPO, 3, "Costs")
    github.comment(REPO, 3, FACT)
    for name in ("a.md", "b.md"):
        github.file(REPO, name, f"{FILLER}{FACT}".encode())
    hits = (await search(library)).hits
    github.delete(REPO, 1)
    github.transfer(REPO, 2, "acme/payroll", 9)
    github.repository(REPO).lists.clear()
    github.repository(REPO).files = {("main", "a.md"): FILLER.encode()}

    assert [await again(library, hit) for hit in hits] == [[]] * 5


async def test_a_failure_to_read_again_is_an_error_and_not_a_deletion(library, github):
    github.issue(REPO, 1, "Costs", FACT)
    github.failures["/comments"] = [error(502, "Bad Gateway")]

    with pytest.raises(RoundtableError, match="could not be read, because GitHub answered with status 502"):
        await again(library, (await search(library)).hits[0])


@pytest.mark.parametrize(("token", "issue_searches", "code_searches"), [(True, 30, 10), (False, 10, 0)])
async def test_searches_keep_to_their_allowance_and_links_are_still_read(
    listing, github, token, issue_searches, code_searches
):
    link, services = github.issue(REPO, 1, "Costs", FACT), await listing(REPO, token=token)

    reaches = [(await search(services.repositories_for(CHANNEL))).coverage for _ in range(17)]

    paths = [path.partition("?")[0] for path in github.paths]
    assert (paths.count("/search/issues"), paths.count("/search/code")) == (issue_searches, code_searches)
    no_code = (
        "the best matches in issues and pull requests; no code, because ROUNDTABLE_GITHUB_TOKEN is not set"
    )
    assert reaches[0] == (EVERYTHING if token else no_code)
    assert reaches[-1].startswith("nothing")
    assert "rate limit is used up for 1 minute" in reaches[-1]
    assert (await services.links.fetch(link, CHANNEL, 1_000_000)).url == link


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (lambda: limit_reached(50), "GitHub's rate limit is used up for 1 minute"),
        (
            lambda: error(429, "Slow down", {"Retry-After": "90"}),
            "GitHub's rate limit is used up for 2 minutes",
        ),
        (
            lambda: error(403, "Forbidden"),
            "GitHub refused it, so ROUNDTABLE_GITHUB_TOKEN may lack a permission",
        ),
        (lambda: error(503, "Unavailable"), "GitHub answered with status 503"),
    ],
)
async def test_one_failed_search_leaves_the_others_and_reading(library, github, failure, cause):
    github.issue(REPO, 1, "Costs", FACT)
    github.failures["/search/code"] = [failure()]

    found = await search(library)

    assert found.coverage == f"the best matches in issues and pull requests; no code, because {cause}"
    assert (await again(library, found.hits[0]))[0] == ("#1, description", FACT)


async def test_a_repository_that_the_bot_may_not_see_is_not_said_to_be_searched(listing):
    found = await search((await listing("acme/unknown")).repositories_for(CHANNEL))

    assert (
        found.coverage
        == "nothing, because GitHub refused the search, as it does if the bot may not see a repository"
    )


async def test_a_search_that_github_cut_short_says_so(library, github):
    github.searches_time_out = True

    assert (await search(library)).coverage == (
        f"{EVERYTHING}; issues, pull requests and code only in part, because GitHub stopped early"
    )


async def test_when_time_runs_out_what_has_arrived_is_kept(library, github, monkeypatch):
    github.issue(REPO, 1, "Costs", FACT)
    get, limit = Web.get, asyncio.timeout(None)

    async def stall_after_issues(web, url, *others):
        if url.query["q"].endswith("is:issue"):
            return await get(web, url, *others)
        if url.name == "issues":
            limit.reschedule(0)
        return await asyncio.Future()

    monkeypatch.setattr(Web, "get", stall_after_issues)
    monkeypatch.setattr(
        asyncio, "timeout", lambda seconds, real=asyncio.timeout: limit if seconds == 540 else real(seconds)
    )

    found = await search(library)

    assert len(found.hits) == 1
    assert found.coverage == "the best matches in issues; no pull requests or code, because time ran out"
