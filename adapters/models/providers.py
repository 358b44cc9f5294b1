"""Making the provider that a block of settings describes. Its SDK is imported only then."""

from platformdirs import user_cache_path

from adapters.models.clients import anthropic_client, openai_client
from adapters.models.local import DEFAULT_SOURCES, LocalProvider
from bot.ports.models import Provider
from bot.settings import ProviderSettings


def provider_for(settings: ProviderSettings, key: str) -> Provider:
    match settings.api:
        case "anthropic":
            from adapters.models.anthropic import AnthropicProvider

            return AnthropicProvider(anthropic_client(settings, key), settings)
        case "openai":
            from adapters.models.openai import OpenAIProvider

            return OpenAIProvider(openai_client(settings, key), settings)
        case "compatible":
            from adapters.models.compatible import CompatibleProvider

            return CompatibleProvider(openai_client(settings, key), settings)
        case "local":
            return LocalProvider(settings.sources or DEFAULT_SOURCES, user_cache_path("roundtable"))
