"""Coding agents, through the MCP SDK's own client."""

import asyncio
import json
import os
import socket
import sys
from contextlib import asynccontextmanager
from unittest.mock import patch

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult

from adapters.cli import agents, configuration
from adapters.cli.checks.agents import check_agents
from adapters.cli.wiring import open_services
from adapters.mcp.agent import Agent
from adapters.mcp.server import build_server
from bot.session.runner import LocalRunner
from storage.rows import MadeBy
from tests import forked, shortcuts
from tests.bot.offline import claim
from tests.harness import BRIEF, configure, environment, roundtable, sql
from tests.standins.server import until
from tests.storage.rows import decide

NEW, OLD = "2026-07-28", "legacy"
TOKENS = {"ENG_TOKEN": "e" * 32, "LEGAL_TOKEN": "l" * 32}
SETTINGS = """
[agents.legal]
token_env = "LEGAL_TOKEN"
channels = ["C2"]
may_spend = true
[agents.eng]
token_env = "ENG_TOKEN"
channels = ["C1", "D1"]
"""
SPENDING = SETTINGS + "may_spend = true\n"
HIDDEN = ("l2aa", "p3aa", "d4aa")


@pytest.fixture(autouse=True)
def _set_up(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        monkeypatch.setenv("ROUNDTABLE_MCP_PORT", str(free.getsockname()[1]))
    for name, token in TOKENS.items():
        monkeypatch.setenv(name, token)
    monkeypatch.setattr("adapters.mcp.agent.POLL_SECONDS", 0.02)
    shortcuts.convert_simple_files_here(monkeypatch)


@pytest.fixture
async def log(database):
    """A decision in C1, and one each in C2, in a private thread of C1 and in direct messages."""

    def fill(db):
        for name, words, place in (
            ("e1aa", "the modules exist", {"scope": "slack:T1:C1"}),
            ("l2aa", "zyxsecret", {"scope": "slack:T1:C2", "channel": "C2"}),
            ("p3aa", "zyxsecret", {"scope": "slack:T1:9", "thread": "9", "private": True}),
            ("d4aa", "zyxsecret", {"scope": "slack:direct:D1", "channel": "D1", "private": True}),
        ):
            decide(db, name, made_by=MadeBy.TEAM, team_decision="We use Terraform", reasons=words, **place)

    await database.run(fill)


class Person:
    def __init__(self, action="accept", start=True):
        self.shown, self._answer = [], ElicitResult(action=action, content={"start": start})

    async def __call__(self, context, request):
        self.shown.append(request.message)
        return self._answer


@asynccontextmanager
async def connected(toml=SPENDING, person=None, name="eng"):
    """A client in memory, as one of the agents that `serve` would have."""
    configure(toml)
    config = agents.for_http(configuration.load())
    async with open_services(config, agents.agents_chat(config)) as services:
        runner = LocalRunner(services)
        agent = Agent(services, runner, agents.place_of_agent(name), config.settings.agents[name])
        async with Client(build_server(lambda: agent), elicitation_callback=person) as client:
            yield client
        await runner.drain(0)


@asynccontextmanager
async def over_http(token, mode, person=None):
    async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKENS[token]}"}, timeout=60) as http:
        transport = streamable_http_client(address(), http_client=http)
        async with Client(transport, mode=mode, elicitation_callback=person) as client:
            yield client


def address():
    return f"http://127.0.0.1:{os.environ['ROUNDTABLE_MCP_PORT']}/mcp"


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def planned(client, **more):
    return (await call(client, "plan_table", question=BRIEF, **more))["id"]


async def found(client, words=""):
    return [each["id"] for each in (await call(client, "search_decisions", words=words))["decisions"]]


async def test_an_agent_learns_nothing_of_other_channels_or_of_private_places(models, log):
    models.answer.on("framing", "*", {"stakes": "history"}).picks("Terraform")
    models.answer.on("recall", "*", {"answer": [claim("They existed.", "the modules exist")]})
    async with connected() as client:
        assert (await found(client), await found(client, "zyxsecret")) == (["e1aa"], [])
        assert len({await refusal(client, "get_decision", decision_id=each) for each in (*HIDDEN, "z9")}) == 1
        decision = await call(client, "get_decision", decision_id="#E1AA")
        why = await call(client, "ask_why", question="Why Terraform?")

    assert (decision["team"]["reasons"], decision["ai_advice"]) == ("the modules exist", None)
    assert [(each["ai_summary"], each["decision_id"]) for each in why["claims"]] == [
        ("They existed.", "e1aa")
    ]
    sent = repr([each.prompt for each in models.answer.asked])
    assert [each for each in (*HIDDEN, "zyxsecret") if each in json.dumps([decision, why]) + sent] == []


async def test_a_channel_where_the_bot_is_off_is_not_read_and_a_reading_token_spends_nothing(models, log):
    async with connected(SETTINGS + '[access]\ndeny_channels = ["C1"]') as client:
        assert await found(client) == []
        for tool in ("ask_why", "plan_table"):
            assert "may not spend" in await refusal(client, tool, question=BRIEF)

    assert not models.calls


@pytest.mark.parametrize("person", [Person("decline"), Person(start=False)])
async def test_a_table_that_is_declined_never_starts(models, person):
    async with connected(SPENDING + "limit = 5\n[caps]\nauto_confirm = 5", person) as client:
        name = await planned(client)
        tables = [await call(client, "start_table", table_id=name) for _ in range(2)]

    assert ([each["status"] for each in tables], len(person.shown)) == (["stopped"] * 2, 1)
    assert [each.kind for each in models.answer.asked] == ["framing"]


@pytest.mark.parametrize(("limit", "starts"), [("", False), ("limit = 0.01", False), ("limit = 5", True)])
async def test_a_client_that_cannot_ask_is_held_to_its_limit(models, limit, starts):
    async with connected(SPENDING + limit) as client:
        result = await client.call_tool("start_table", {"table_id": await planned(client)})

    assert ("may not start unasked" in result.content[0].text) != starts
    assert (sql("SELECT status FROM sessions") == [("planned",)]) != starts


@pytest.mark.parametrize(
    ("toml", "flag", "told"),
    [
        ("[caps]\nperson_day = 0.01", "", "a person a day"),
        ('[access.providers]\nC1 = ["ollama"]', "", "No model is available here"),
        ("", "--ask-team", "sits in no chat"),
    ],
)
async def test_the_caps_and_the_rules_of_its_channels_apply(models, toml, flag, told):
    async with connected(SPENDING + toml) as client:
        assert told in await refusal(client, "plan_table", question=f"{BRIEF} {flag}")

    assert not models.calls


async def test_a_card_expires_and_a_call_that_takes_too_long_is_given_up(models, monkeypatch):
    async def silent(_):
        await release.wait()
        return "{}"

    person, release = Person(), asyncio.Event()
    async with connected(person=person) as client:
        name = await planned(client)
        sql("UPDATE sessions SET expires_at = '2020-01-01 00:00:00'")
        assert ((await call(client, "start_table", table_id=name))["status"], person.shown) == ("stopped", [])
        models.answer = silent
        monkeypatch.setattr("adapters.mcp.server.CALL_SECONDS", 0.05)
        assert "was given up" in await refusal(client, "plan_table", question=BRIEF)
        release.set()


async def test_evidence_is_masked_text_and_never_a_path_or_a_link(models, site):
    evidence = f"<table><!-- kept --> roundtable.toml {site.url}/page {TOKENS['LEGAL_TOKEN']}"
    async with connected() as client:
        await call(client, "plan_table", question=f"Is {site.url}/page right?", evidence=evidence)

    stored = repr(sql("SELECT body FROM plans"))
    assert f"<table><!-- kept --> roundtable.toml {site.url}/page [secret]" in stored
    assert ("token_env" in stored, site.requests) == (False, [])


def test_local_agents_share_their_tables_only_if_they_read_the_same_channels():
    places = [agents.place_of_local_agent(each) for each in (["C1", "C2"], ["C2", "C1"], ["C1"], [])]
    assert (places[0] == places[1], len({each.channel for each in places})) == (True, 3)


async def test_by_http_a_token_is_needed_and_a_table_is_bought_once_across_a_restart(team, log, capfd):
    await team.start(SPENDING)
    async with httpx2.AsyncClient() as http:
        for headers in ({}, {"Authorization": "Bearer " + "e" * 31}, {"Authorization": b"Bearer \xe9"}):
            assert (await http.post(address(), headers=headers, json={})).status_code == 401

    person, release = Person(), team.hold("ruling")
    async with over_http("ENG_TOKEN", OLD, person) as eng, over_http("LEGAL_TOKEN", NEW, person) as legal:
        assert (await found(eng, "terraform"), await found(legal, "terraform")) == (["e1aa"], ["l2aa"])
        table = await call(eng, "plan_table", question=BRIEF)
        name = table["id"]
        for tool in ("start_table", "get_result"):
            assert await refusal(legal, tool, table_id=name) == await refusal(legal, tool, table_id="z9zz")
        await asyncio.gather(*(call(eng, "start_table", table_id=name) for _ in range(2)))
        await until(lambda: team.script.count("ruling"))
        with patch("adapters.mcp.agent.WAIT_SECONDS", 0):
            assert (await call(eng, "get_result", table_id=name))["status"] == "running"
    await team.stop()
    release.set()
    await team.start()
    async with over_http("ENG_TOKEN", NEW, person) as eng, over_http("LEGAL_TOKEN", OLD) as legal:
        await call(eng, "start_table", table_id=name)
        result = await call(eng, "get_result", table_id=name)
        assert await found(legal) == ["l2aa"]

    assert set(person.shown) == {table["card"]}
    assert f"Never more than ${table['ceiling_dollars']:.2f}" in table["card"]
    assert (result["status"], result["decision"]["team"]) == ("verdict", None)
    assert result["decision"]["ai_advice"]["recommendation"]
    assert team.script.count("statement") == 4
    assert TOKENS["ENG_TOKEN"] not in capfd.readouterr().err

    assert (await roundtable("list", "--json")).json["total"] == 0
    assert "An agent started" in (await roundtable("again", name, "--yes")).err
    await roundtable("outcome", name, "adopted", "--owner", "Ops")
    assert (await roundtable("list", "--json")).json["total"] == 1
    await team.stop()
    assert (await roundtable("forget", name, "--yes")).status == 0
    async with connected() as client:
        assert "no table" in await refusal(client, "get_result", table_id=name)


@pytest.mark.skipif(not forked.AVAILABLE, reason="needs forks and named pipes")
@pytest.mark.forks
async def test_by_stdio_a_table_goes_on_after_its_server_is_killed(models, log):
    os.mkfifo("in")
    os.mkfifo("out")
    server = await forked.start(["mcp", "--channel", "C1"], environment(), prepare=forked.use_named_pipes)
    relay = StdioServerParameters(command="sh", args=["-c", "cat out & exec cat > in"])
    async with Client(relay, elicitation_callback=Person()) as client:
        assert await found(client, "terraform") == ["e1aa"]
        assert (await call(client, "start_table", table_id=await planned(client)))["status"] == "running"
        server.kill()

    await server.communicate()
    await until(lambda: sql("SELECT status, closed FROM sessions") == [("verdict", True)], 90)


@pytest.mark.parametrize(
    ("variables", "toml", "state", "told"),
    [
        ({}, SETTINGS, "ok", "2 tokens"),
        ({}, "", "failed", "no agent has a token"),
        ({"ENG_TOKEN": ""}, SETTINGS, "failed", "Set ENG_TOKEN"),
        ({"ENG_TOKEN": "short"}, SETTINGS, "failed", "at least 32"),
        ({"ENG_TOKEN": TOKENS["LEGAL_TOKEN"]}, SETTINGS, "failed", "the same token"),
        ({"ROUNDTABLE_MCP_HOST": "192.0.2.1"}, SETTINGS, "warning", "unencrypted"),
        ({}, SETTINGS + '[access.providers]\nC2 = ["ollama"]', "warning", "No provider"),
        ({}, SETTINGS + '[access]\ndeny_channels = ["C2"]', "warning", "cannot read C2"),
        ({"ROUNDTABLE_MCP_PORT": ""}, SETTINGS, "warning", "do nothing"),
    ],
)
def test_doctor_checks_the_tokens(monkeypatch, variables, toml, state, told):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    *_, check = check_agents(configuration.load(toml=toml))

    assert (check.state, told in check.detail) == (state, True)


async def test_a_wrong_limit_or_a_missing_extra_is_explained(monkeypatch):
    assert "--limit takes" in (await roundtable("mcp", "--limit", "nan")).err
    monkeypatch.setitem(sys.modules, "mcp", None)
    ran = await roundtable("mcp")

    assert (ran.status, ran.err) == (2, agents.NO_EXTRA + "\n")
