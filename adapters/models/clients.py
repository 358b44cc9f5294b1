"""The SDKs' clients, made from our settings and from nothing else."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from adapters.models.wire import TIMEOUT
from bot.settings import ProviderSettings

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic
    from openai import AsyncOpenAI

NO_KEY = "none"  # The SDKs insist on a key, though a server such as Ollama needs none.


def anthropic_client(settings: ProviderSettings, key: str) -> "AsyncAnthropic":
    from anthropic import AsyncAnthropic

    with without_sdk_variables():
        return AsyncAnthropic(api_key=key or NO_KEY, open_telemetry=False, **client_options(settings))


def openai_client(settings: ProviderSettings, key: str) -> "AsyncOpenAI":
    from openai import AsyncOpenAI

    with without_sdk_variables():
        return AsyncOpenAI(api_key=key or NO_KEY, **client_options(settings))


def client_options(settings: ProviderSettings) -> dict[str, Any]:
    """Retries are off, since each attempt has to be reserved and journalled. A cloud works out its own address."""
    return {
        "base_url": settings.base_url or None,
        "default_headers": settings.headers,
        "max_retries": 0,
        "timeout": TIMEOUT,
    }


@contextmanager
def without_sdk_variables() -> Iterator[None]:
    """Hide the SDKs' own variables while a client is made.

    A new client takes keys, an organisation and headers from them, and would send those to any vendor's
    endpoint. No argument turns that off.
    """
    names = [
        name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_", "AWS_BEARER_TOKEN_BEDROCK"))
    ]
    hidden = {name: os.environ.pop(name) for name in names}
    try:
        yield
    finally:
        os.environ.update(hidden)
