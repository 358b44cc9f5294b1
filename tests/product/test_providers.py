"""Each shipped provider's own ways, in a whole table."""

import re
from decimal import Decimal

import pytest

from tests.harness import QUESTION, on_slack, stored
from tests.standins.models import KEY

LONG = {
    "notes.txt": "\n\n".join(["Nobody has rehearsed a restore of the billing shards. " * 9] * 150).encode()
}

pytestmark = on_slack


@pytest.fixture
def start(team, monkeypatch):
    async def start(provider, toml=""):
        monkeypatch.delenv("ANTHROPIC_API_KEY")
        monkeypatch.setenv(f"{provider.upper()}_API_KEY", KEY)
        await team.start(f'[providers.{provider}]\nbase_url = "{team.models.compatible_url}"\n{toml}')

    return start


@pytest.mark.parametrize(("provider", "at_low"), [("minimax", 3500), ("moonshot", 3500), ("xai", 1000)])
async def test_a_model_that_always_reasons_is_told_how_much_and_has_room(team, start, provider, at_low):
    team.models.reasoning = lambda call: (at_low if call.shared else 1000) if call.effort == "low" else 20_000
    await start(provider)
    card = await team.card()
    verdict = await team.confirm(card)

    assert ("stands as typed" in card.text, "4 of 4 seats" in verdict.text, len(team.models.calls)) == (
        False,
        True,
        10,
    )
    assert all("max_completion_tokens" in call.body for call in team.models.calls)


@pytest.mark.parametrize(("effort", "cap"), [("low", 2500), ("medium", 5000), ("high", 10_000)])
async def test_the_caps_grow_with_the_effort_and_the_ceiling_still_holds(team, effort, cap):
    await team.start(f'[defaults]\neffort = "{effort}"')
    team.models.worst_case = True
    verdict = await team.decide()
    framing, seat = team.models.calls[:2]

    assert (framing.effort, framing.max_tokens, seat.effort, seat.max_tokens) == ("low", 1500, effort, cap)
    assert ("⚠️" in verdict.text, stored(verdict).spent <= stored(verdict).ceiling) == (False, True)


@pytest.mark.parametrize("provider", ["anthropic", "openrouter"])
async def test_the_likely_cost_of_a_long_pack_on_claude_is_near_its_bill(team, start, provider):
    team.models.reasoning = lambda call: 700
    if provider == "openrouter":
        await start(provider)
    verdict = await team.decide(files=LONG)
    likely = Decimal(re.search(r"About \$([\d.]+\d)", team.workspace.posts("Seats:")[0].text)[1])

    assert stored(verdict).spent == pytest.approx(likely, rel=Decimal("0.1"))


async def test_openrouter_is_kept_from_hosts_that_store_prompts(team, start):
    await start("openrouter")
    await team.decide(f"{QUESTION} --quick")

    assert {(call.body["provider"]["data_collection"], call.effort) for call in team.models.calls} == {
        ("deny", "low")
    }


async def test_ollama_names_its_own_setting_until_it_can_see_the_evidence(team, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    team.models.listed["llama"] = {}
    ollama = f'[providers.ollama]\nbase_url = "{team.models.url}/ollama/v1"\nbalanced = "llama"\n'
    await team.start(ollama)
    assert "providers.ollama.context and Ollama's own OLLAMA_CONTEXT_LENGTH" in await team.refusal(QUESTION)

    await team.start(ollama + "context = 16000")
    ending = await team.decide(files=LONG)
    assert (ending.text.startswith("No verdict"), "OLLAMA_CONTEXT_LENGTH=16000" in ending.text) == (
        True,
        True,
    )

    team.models.ollama_context = 16000
    assert "4 of 4 seats" in (await team.decide(files=LONG)).text
    assert {call.effort for call in team.models.calls} == {"none"}
