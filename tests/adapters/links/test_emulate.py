"""Links against someone else's GitHub: `emulate`, which has no diffs, access rules or limits."""

import asyncio
import base64

import aiohttp
import pytest

from tests.standins.emulate import emulating

TOKEN, REPO = "dummy-token", "lead/billing"
SEED = {
    "tokens": {TOKEN: {"login": "lead", "scopes": ["repo"]}},
    "github": {
        "users": [{"login": "lead"}],
        "repos": [{"owner": "lead", "name": "billing", "auto_init": True}],
    },
}


@pytest.fixture
def emulator(tmp_path):
    with emulating("github", SEED, tmp_path) as started:
        yield started


@pytest.fixture
async def call(emulator):
    """Call the API about the repository, as its owner."""
    process, url = emulator

    async def call(method, path, /, **body):
        async with session.request(method, f"{url}/repos/{REPO}{path}", json=body or None) as response:
            return await response.json()

    async with aiohttp.ClientSession(
        headers={"Authorization": f"Bearer {TOKEN}"}, raise_for_status=True
    ) as session:
        while process.poll() is None:
            try:
                await call("GET", "")
            except aiohttp.ClientConnectionError:
                await asyncio.sleep(0.1)
            else:
                yield call
                return
    pytest.fail("emulate did not start: it needs Node 24")


async def test_an_issue_a_pull_request_and_a_file(allow, emulator, call):
    url = emulator[1]
    links = allow({"ROUNDTABLE_GITHUB_TOKEN": TOKEN}, github_url=url, github_api_url=url, repositories=[REPO])

    issue = await call("POST", "/issues", title="Retries", body="Charges fail.")
    for number in range(105):
        await call("POST", f"/issues/{issue['number']}/comments", body=str(number))
    document = (await links.fetch(f"{url}/{REPO}/issues/{issue['number']}")).document
    assert [part.text for part in document.parts[1:]] == ["Charges fail.", *map(str, range(105))]

    main = await call("GET", "/git/ref/heads/main")
    await call("POST", "/git/refs", ref="refs/heads/fix/retry", sha=main["object"]["sha"])
    content = base64.b64encode(b"one\ntwo\n").decode()
    await call("PUT", "/contents/docs/a b.md", message="Add", content=content, branch="fix/retry")
    assert (await links.fetch(f"{url}/{REPO}/blob/fix/retry/docs/a%20b.md#L2")).data == b"two\n"
    assert "a folder" in await links.unread(f"{url}/{REPO}/blob/fix/retry/docs")
    assert "does not exist" in await links.unread(f"{url}/{REPO}/issues/999")

    pull = await call("POST", "/pulls", title="Retry", body="Five times.", head="fix/retry", base="main")
    await call("POST", f"/pulls/{pull['number']}/reviews", body="Why five?", event="COMMENT")
    on_code = {"path": "docs/a b.md", "line": 2, "commit_id": pull["head"]["sha"]}
    await call("POST", f"/pulls/{pull['number']}/comments", body="A typo.", **on_code)
    document = (await links.fetch(f"{url}/{REPO}/pull/{pull['number']}")).document
    assert document.omissions == ()
    assert {part.label.partition(",")[0]: part.text for part in document.parts[1:]} == {
        "description by lead": "Five times.",
        "review by lead": "Why five?",
        "comment on docs/a b.md line 2 by lead": "A typo.",
    }
