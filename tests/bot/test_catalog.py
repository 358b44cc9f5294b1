"""Each model's price, effort and caps."""

from decimal import Decimal

import pytest

from bot.errors import UsageError
from bot.ports.models import Usage
from bot.settings import Settings, over_shipped
from bot.spending.catalog import Catalog, Model
from bot.spending.traits import traits_of

BEDROCK = {"cloud": "bedrock", "region": "us-east-1"}
VERTEX = {"cloud": "vertex", "project": "ours"}
AZURE = {"cloud": "azure", "base_url": "https://ours.example/openai/v1"}


def model(key, **written):
    return Catalog(Settings(**dict(over_shipped(written))), ()).model(key)


@pytest.mark.parametrize(
    "key",
    [
        "anthropic/claude-haiku-4-5-max-20270101",
        "anthropic/claude-haiku-4-5-20270101-max",
        "anthropic/claude-haiku-4-5-1-2027010",
        "anthropic/claude-sonnet-4-6-pro",
        "gemini/gemini-3.8-flash-ultra-2027-01-01",
        "own/global.anthropic.claude-haiku-4-5-max-20270101-v1:0",
    ],
)
def test_a_similar_id_does_not_get_another_models_price(key):
    with pytest.raises(UsageError, match="no known price"):
        model(key, providers={"own": BEDROCK} if key.startswith("own/") else {})


@pytest.mark.parametrize(
    ("provider", "name", "dollars"),
    [
        ({"prices_from": "anthropic"}, "claude-haiku-4-5-20251001", "1"),
        ({"prices_from": "openai"}, "gpt-4.1-2025-04-14", "2"),
        ({"prices_from": "aws"}, "us.anthropic.claude-sonnet-5-5", "2.2"),
        (BEDROCK, "global.anthropic.claude-sonnet-5-5", "2"),
        (BEDROCK, "global.anthropic.claude-opus-5-6", "4"),
        (BEDROCK, "eu.anthropic.claude-sonnet-5-6", "2.2"),
        (BEDROCK, "us.anthropic.claude-haiku-4-5-20251001-v1:0", "1.1"),
        (VERTEX, "claude-haiku-4-5@20251001", "1"),
        (VERTEX | {"region": "europe-west1"}, "claude-sonnet-5-5", "2.2"),
        (AZURE, "gpt-6.2-sol", "2"),
        (AZURE | {"surcharge": 20}, "gpt-6.2-sol", "2.4"),
    ],
)
def test_the_price_of_a_million_input_tokens(provider, name, dollars):
    price = model(f"own/{name}", providers={"own": provider}).price
    assert price.of(Usage(input=1000)) * 1000 == Decimal(dollars)


@pytest.mark.parametrize(
    ("key", "asked", "sent", "reasoning"),
    [
        ("moonshot/kimi-k3", "medium", "low", 2),
        ("moonshot/kimi-k3", "high", "high", 8),
        ("anthropic/claude-haiku-4-5", "high", None, 1),
        ("anthropic/claude-sonnet-4-6", "medium", "medium", 2),
        ("openrouter/anthropic/claude-opus-5.5", "high", "high", 4),
    ],
)
def test_the_effort_is_one_that_the_model_takes(key, asked, sent, reasoning):
    found = model(key, defaults={"effort": asked})
    assert (found.effort, found.reasoning) == (sent, reasoning)


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("global.anthropic.claude-opus-5-6", 2.5),
        ("claude-opus-4-7", 2.5),
        ("claude-haiku-4-5", 3.3),
        ("gpt-6-luna", 3.3),
    ],
)
def test_newer_claude_models_have_smaller_tokens(name, size):
    assert traits_of(name).bytes_a_token == size


def test_a_stored_plan_keeps_the_caps_that_its_ceiling_was_priced_with():
    stored = Model.model_validate({"key": "moonshot/kimi-k3", "price": {}, "context": 9000, "effort": "high"})
    assert (stored.reasoning, stored.bytes_a_token) == (1, 3.3)


def test_a_provider_that_is_only_named_after_a_cloud_is_left_as_written():
    written = {"base_url": "https://ours.example/v1", "balanced": "ours"}
    assert (
        over_shipped({"providers": {"azure": written}}).providers["azure"].model_dump(exclude_unset=True)
        == written
    )


@pytest.mark.parametrize(
    ("written", "api"),
    [
        ({"balanced": "grok-4.6"}, "openai"),
        ({"base_url": "https://ours.example/v1"}, "compatible"),
        ({"base_url": "https://ours.example/v1", "api": "openai"}, "openai"),
    ],
)
def test_xai_is_on_the_responses_api_unless_its_address_may_lack_that(written, api):
    assert over_shipped({"providers": {"xai": written}}).providers["xai"].api == api


def test_a_mistyped_id_is_told_the_nearest_right_one():
    with pytest.raises(UsageError, match="If you meant claude-sonnet-5-6, correct the id"):
        model("anthropic/claude-sonet-5-6")
