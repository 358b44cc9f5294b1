"""The pause after a fault, and the words for one that lasts."""

import random

import pytest

from bot.durable.attempts import Step
from bot.durable.causes import cause_of
from bot.ports.models import Fault, ProviderError
from bot.settings import ProviderSettings


def pauses(step, retry_after=None):
    random.seed(1)
    return {step.pause(ProviderError(Fault.RATE_LIMIT, retry_after=retry_after)) for _ in range(20)}


def test_pauses_differ_grow_to_a_limit_and_are_never_shorter_than_the_provider_asked():
    assert len(pauses(Step())) == 20
    assert max(pauses(Step())) < 1 < 4 <= min(pauses(Step(busy=5000))) < max(pauses(Step(busy=5000))) <= 12
    assert 30 <= min(pauses(Step(), 30)) < max(pauses(Step(), 30)) < 31


@pytest.mark.parametrize("fault", Fault)
def test_every_fault_has_words_that_end_with_its_detail(fault):
    assert cause_of(ProviderError(fault, "HTTP 418"), "own", ProviderSettings(), "{m}").endswith(
        " (HTTP 418)"
    )


def test_a_region_that_cannot_be_reached_is_named():
    settings = ProviderSettings(cloud="bedrock", region="us-north-9")
    assert "providers.own.region" in cause_of(ProviderError(Fault.UNREACHABLE), "own", settings, "m")


def test_a_model_that_ollama_lacks_comes_with_the_command_that_fetches_it():
    cause = cause_of(ProviderError(Fault.NO_MODEL), "ollama", ProviderSettings(api="ollama"), "qwen3:8b")
    assert "`ollama pull qwen3:8b`" in cause
