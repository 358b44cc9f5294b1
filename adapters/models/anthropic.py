"""Claude, through the Messages API."""

from collections.abc import Callable
from functools import cache
from typing import Any

from anthropic import APIError, AsyncAnthropic, NotFoundError, transform_schema
from anthropic.types import (
    ImageBlockParam,
    Message,
    OutputConfigParam,
    TextBlockParam,
    WebSearchTool20260318Param,
)
from pydantic import BaseModel

from adapters.models.faults import classified, ended_early
from adapters.models.wire import TIMEOUT, base64
from bot.ports.documents import Picture
from bot.ports.models import Listing, Reply, Request, Stop, Usage, WebFinding

BASE_URL = "https://api.anthropic.com"
NO_EFFORT = "claude-haiku-4-5"  # It refuses a request that sets one.
# Left to itself, the tool runs inside code execution, whose rounds no cap bounds.
SEARCH: WebSearchTool20260318Param = {
    "type": "web_search_20260318",
    "name": "web_search",
    "max_uses": 1,
    "allowed_callers": ["direct"],
}
STOPS: dict[str | None, Stop] = {
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "pause_turn": "cut_off",
    "refusal": "refused",
    "schema_enforcement_failed": "malformed",
}


class AnthropicProvider:
    def __init__(self, api_key: str, base_url: str | None = None) -> None:
        self._client = AsyncAnthropic(
            api_key=api_key,
            base_url=base_url or BASE_URL,
            max_retries=0,
            timeout=TIMEOUT,
            open_telemetry=False,
        )
        # No argument stops the SDK from adding the headers named in ANTHROPIC_CUSTOM_HEADERS.
        self._client._custom_headers = {}

    async def complete(self, request: Request, on_start: Callable[[], None] | None = None) -> Reply:
        params = _params(request)
        with classified(APIError):
            if on_start:
                return _reply(await self._stream(params, on_start))
            return _reply(await self._client.messages.create(**params))

    async def look_up(self, model: str) -> Listing | None:
        with classified(APIError):
            try:
                found = await self._client.models.retrieve(model)
            except NotFoundError:
                # A proxy that lacks this route answers the same, so the list has the last word.
                listed = await self._client.models.list(limit=1000)
                return Listing() if any(each.id == model for each in listed.data) else None
            if found.lifecycle == "retired":
                return None
            return Listing(
                found.lifecycle == "deprecated", found.retires_at.date() if found.retires_at else None
            )

    async def close(self) -> None:
        await self._client.close()

    async def _stream(self, params: dict[str, Any], on_start: Callable[[], None]) -> Message:
        message = None
        async with self._client.messages.stream(**params) as stream:
            async for event in stream:
                if event.type == "message_start":
                    on_start()
                elif event.type == "message_stop":
                    message = event.message
        if message is None:
            raise ended_early()
        return message


def _params(request: Request) -> dict[str, Any]:
    system, shared = _text(request.system), _text(request.shared)
    if request.cache and (prefix := system + shared):
        prefix[-1]["cache_control"] = {"type": "ephemeral"}
    content = [*shared, *_image(request.picture), *_text(request.prompt)]
    optional = {"system": system, "output_config": _output(request), "tools": request.search and [SEARCH]}
    return {
        "model": request.model,
        "max_tokens": request.max_tokens,
        "messages": [{"role": "user", "content": content}],
        **{name: value for name, value in optional.items() if value},
    }


def _text(text: str) -> list[TextBlockParam]:
    return [{"type": "text", "text": text}] if text.strip() else []


def _image(picture: Picture | None) -> list[ImageBlockParam]:
    if picture is None:
        return []
    source: Any = {"type": "base64", "media_type": picture.media_type, "data": base64(picture)}
    return [{"type": "image", "source": source}]


def _output(request: Request) -> OutputConfigParam:
    config: OutputConfigParam = {}
    if request.effort and not request.model.startswith(NO_EFFORT):
        config["effort"] = request.effort
    if request.schema:
        config["format"] = {"type": "json_schema", "schema": _strict(request.schema)}
    return config


@cache
def _strict(schema: type[BaseModel]) -> dict[str, Any]:
    return transform_schema(schema)


def _reply(message: Message) -> Reply:
    blocks = [block for block in message.content if block.type == "text"]
    findings = (
        WebFinding(citation.title or citation.url, citation.url, block.text.strip())
        for block in blocks
        for citation in block.citations or ()
        if citation.type == "web_search_result_location"
    )
    return Reply(
        text="".join(block.text for block in blocks),
        usage=_usage(message),
        stop=STOPS.get(message.stop_reason, "done"),
        findings=tuple(dict.fromkeys(findings)),
    )


def _usage(message: Message) -> Usage | None:
    if not (usage := message.usage):
        return None
    return Usage(
        input=int(usage.input_tokens),
        output=int(usage.output_tokens),
        cache_read=usage.cache_read_input_tokens or 0,
        cache_write=usage.cache_creation_input_tokens or 0,
        searches=usage.server_tool_use.web_search_requests if usage.server_tool_use else 0,
    )
