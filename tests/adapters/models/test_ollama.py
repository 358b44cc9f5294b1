import pytest

from adapters.models.providers import provider_for
from bot.ports.models import Fault, ProviderError, Request
from bot.settings import ProviderSettings
from tests.standins.models import Models


async def ask(evidence, task, *, says_context=True):
    async with Models() as models:
        models.ollama_says_context = says_context
        settings = ProviderSettings(api="ollama", base_url=f"{models.url}/ollama/v1", context=16_000)
        provider = provider_for(settings, "")
        try:
            return await provider.complete(Request("llama", "Sit.", evidence, task, 100, effort=None))
        finally:
            await provider.close()


@pytest.mark.parametrize(
    "evidence", ["The job locks the table. " * 800, "数据库迁移风险很高" * 400], ids=["words", "cjk"]
)
async def test_long_evidence_that_was_dropped_shows_in_the_count(evidence):
    with pytest.raises(ProviderError) as caught:
        await ask(evidence, "Vote.", says_context=False)
    assert caught.value.fault is Fault.PROMPT_CUT


async def test_short_evidence_that_a_long_task_pushed_out_shows_in_the_servers_context():
    with pytest.raises(ProviderError) as caught:
        await ask("The job locks the table. " * 40, "Review these positions. " * 540)
    assert caught.value.fault is Fault.PROMPT_CUT


@pytest.mark.parametrize("says_context", [True, False])
async def test_a_prompt_that_fits_is_answered_even_by_a_smaller_server_than_the_setting(says_context):
    assert (await ask("The job locks the table. " * 40, "Vote.", says_context=says_context)).text == "Noted."
