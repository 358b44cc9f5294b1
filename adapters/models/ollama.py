"""Ollama, which speaks chat completions, and drops whatever does not fit its context without saying so.

It makes a message of each part of a prompt, and removes whole messages from the front. So the evidence and the
question go first, and the model answers the task without them.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from openai import APIError

from adapters.models.answers import Several, Shape, checked
from adapters.models.compatible import CompatibleProvider
from adapters.models.exchange import classified
from bot.ports.models import Fault, ProviderError, Reply, Request
from bot.spending import tokens


class _Loaded(Shape):
    name: str
    context_length: int | None = None


class _Running(Shape):
    models: Several[_Loaded] = ()


class OllamaProvider(CompatibleProvider):
    async def complete(self, request: Request, on_start: Callable[[], None] | None = None) -> Reply:
        reply = await super().complete(request, on_start)
        if reply.usage and await self._was_cut(request, reply.usage.input + reply.usage.cache_read):
            raise ProviderError(Fault.PROMPT_CUT)
        return reply

    def _params(self, request: Request) -> dict[str, Any]:
        # A model that can think does so unless told not to, and one that cannot refuses any other level.
        return {"reasoning_effort": "none"} | super()._params(request)

    async def _was_cut(self, request: Request, tokens_read: int) -> bool:
        """Long evidence that was dropped shows in the count. For short evidence, the server's context tells."""
        if tokens_read < tokens.least(request.system + request.shared + request.prompt):
            return True
        held = await self._context(request.model)
        return held < self._settings.context and tokens_read + tokens.most(request.shared) >= held

    async def _context(self, model: str) -> int:
        """What the server gave the loaded model. If it will not say, the setting is believed."""
        address = str(self._client.base_url.join("../api/ps"))
        with suppress(ProviderError), classified(APIError):
            for loaded in checked(_Running, await self._client.get(address, cast_to=object)).models:
                if loaded.name.casefold() in (model.casefold(), f"{model.casefold()}:latest"):
                    return loaded.context_length or self._settings.context
        return self._settings.context
