"""Claude on Amazon Bedrock, Google Vertex and Microsoft Foundry, and OpenAI's models on Azure.

Each is the vendor's provider with the SDK's client for that cloud. With no key, the cloud's usual sign-in is used.
"""

from collections.abc import Awaitable, Callable

from adapters.models import sign_in
from adapters.models.clients import NO_KEY, client_options, without_sdk_variables
from bot.ports.models import Fault, Listing, Provider, ProviderError, Reply, Request
from bot.settings import ProviderSettings


class CloudProvider:
    """Signs in before each call, so that a failure to do so is told apart from a failed call."""

    def __init__(
        self, vendor: Provider, sign_in: Callable[[], Awaitable[object]] | None, *, has_list: bool = False
    ) -> None:
        self._vendor = vendor
        self._sign_in = sign_in
        self._has_list = has_list

    async def complete(self, request: Request, on_start: Callable[[], None] | None = None) -> Reply:
        if self._sign_in:
            await self._sign_in()
        return await self._vendor.complete(request, on_start)

    async def look_up(self, model: str) -> Listing | None:
        if self._sign_in:
            await self._sign_in()
        if self._has_list:  # It tries the key, but names the models on offer and not the deployments.
            await self._vendor.look_up(model)
        raise ProviderError(Fault.REJECTED, "a cloud has no such list")

    async def close(self) -> None:
        await self._vendor.close()


def bedrock(settings: ProviderSettings, key: str) -> Provider:
    from anthropic import AsyncAnthropicBedrock

    from adapters.models.anthropic import AnthropicProvider

    sign_in.library("botocore", "bedrock")  # The SDK reads a stream with it, whatever the sign-in.
    with without_sdk_variables():
        client = AsyncAnthropicBedrock(
            api_key=key or None, aws_region=settings.region, open_telemetry=False, **client_options(settings)
        )
    return CloudProvider(
        AnthropicProvider(client, settings), None if key else sign_in.aws(settings.region).token
    )


def vertex(settings: ProviderSettings, key: str) -> Provider:
    from anthropic import AsyncAnthropicVertex

    from adapters.models.anthropic import AnthropicProvider

    with without_sdk_variables():
        client = AsyncAnthropicVertex(
            access_token=key or NO_KEY,
            project_id=settings.project,
            region=settings.region,
            open_telemetry=False,
            **client_options(settings),
        )
    if key:
        return CloudProvider(AnthropicProvider(client, settings), None)
    google = sign_in.google()

    async def renew() -> None:
        client.access_token = await google.token()

    return CloudProvider(AnthropicProvider(client, settings), renew)


def foundry(settings: ProviderSettings, key: str) -> Provider:
    from anthropic import AsyncAnthropicFoundry

    from adapters.models.anthropic import AnthropicProvider

    token = None if key else sign_in.entra(sign_in.FOUNDRY_SCOPE).token
    with without_sdk_variables():
        client = AsyncAnthropicFoundry(
            api_key=key or None,
            azure_ad_token_provider=token,
            open_telemetry=False,
            **client_options(settings),
        )
    return CloudProvider(AnthropicProvider(client, settings), token)


def azure(settings: ProviderSettings, key: str) -> Provider:
    from openai import AsyncOpenAI

    from adapters.models.openai import OpenAIProvider

    token = None if key else sign_in.entra(sign_in.AZURE_OPENAI_SCOPE).token
    with without_sdk_variables():
        client = AsyncOpenAI(api_key=token or key, **client_options(settings))
    return CloudProvider(OpenAIProvider(client, settings), token, has_list=True)


CLOUDS = {"bedrock": bedrock, "vertex": vertex, "foundry": foundry, "azure": azure}
