"""What the models on offer do with a team's messages, where an operator would not expect it."""

import re
from collections.abc import Collection, Iterator

from bot.ports.actions import Check
from bot.ports.models import ProviderError
from bot.settings import shipped
from bot.spending.catalog import Catalog, id_of, provider_of
from bot.spending.traits import traits_of

# As Anthropic, Bedrock and Vertex word it.
NEEDS_RETENTION = re.compile(r"must have data retention enabled|data retention mode|requires data sharing")


def check_terms(keys: Collection[str]) -> Iterator[Check]:
    """No key shows its tier or its contract, so neither is a failure."""
    for provider in dict.fromkeys(map(provider_of, keys)):
        if terms := shipped()["training"].get(provider):
            detail = f"{terms} access.providers can keep a channel's messages from it."
            yield Check("warning", f"{provider} may train on prompts", detail)
    for key in keys:
        if traits_of(id_of(key)).needs_retention:
            yield Check(
                "ok", f"{key} keeps prompts", "for 30 days, and refuses most accounts that allow less"
            )


def retention_remedy(catalog: Catalog, key: str, error: ProviderError | None) -> str:
    """A sentence to follow the error, if the model refused an account that does not let prompts be kept."""
    if error is None or not NEEDS_RETENTION.search(error.rejection.message):
        return ""
    settings = " and ".join(catalog.settings_naming(key)) or "roundtable.toml"
    return f" Let the provider keep this account's prompts for 30 days, or name another model in {settings}."
