"""OpenAI's models, through the Responses API."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache
from typing import Any

from openai import APIError, AsyncOpenAI, NotFoundError, pydantic_function_tool
from openai.types.responses import (
    Response,
    ResponseInputImageParam,
    ResponseInputTextParam,
    ResponseOutputText,
)
from pydantic import BaseModel

from adapters.models.faults import classified, classify, ended_early
from adapters.models.wire import TIMEOUT, data_url
from bot.ports.documents import Picture
from bot.ports.models import Listing, Reply, Request, Stop, Usage, WebFinding

BASE_URL = "https://api.openai.com/v1"
# Older models refuse a whole request for one of these settings.
NO_CACHE_OPTIONS = re.compile(r"gpt-[34]|gpt-5(\.[0-5])?(-|$)|o\d")
NO_EFFORT = re.compile(r"gpt-[34]")


class OpenAIProvider:
    def __init__(self, api_key: str, base_url: str | None = None) -> None:
        self._client = connect(api_key, base_url or BASE_URL)

    async def complete(self, request: Request, on_start: Callable[[], None] | None = None) -> Reply:
        params = _params(request)
        with classified(APIError):
            if on_start:
                return _reply(await self._stream(params, on_start))
            return _reply(await self._client.responses.create(**params))

    async def look_up(self, model: str) -> Listing | None:
        with classified(APIError):
            try:
                shutdown = (await self._client.models.retrieve(model)).shutdown_date
            except NotFoundError:
                # A proxy that lacks this route answers the same, so the list has the last word.
                listed = await self._client.models.list()
                return Listing() if any(each.id == model for each in listed.data) else None
            return Listing(True, datetime.fromisoformat(shutdown).date()) if shutdown else Listing()

    async def close(self) -> None:
        await self._client.close()

    async def _stream(self, params: dict[str, Any], on_start: Callable[[], None]) -> Response:
        response: Response | None = None
        async with await self._client.responses.create(stream=True, **params) as stream:
            async for event in stream:
                # `response.created` comes before the prompt is read, which is too soon for the cache.
                if event.type == "response.output_item.added" and event.output_index == 0:
                    on_start()
                elif event.type in ("response.completed", "response.incomplete", "response.failed"):
                    response = event.response
                elif event.type == "error":
                    raise classify((event.code, event.message))
        if response is None:
            raise ended_early()
        return response


def connect(api_key: str, base_url: str) -> AsyncOpenAI:
    # The SDK insists on a key, though a server such as Ollama needs none.
    client = AsyncOpenAI(api_key=api_key or "none", base_url=base_url, max_retries=0, timeout=TIMEOUT)
    # The SDK fills these from the environment, and would send them to another vendor's endpoint too.
    client.organization = client.project = client.admin_api_key = None
    client._custom_headers = {}
    return client


@cache
def strict_format(schema: type[BaseModel]) -> dict[str, Any]:
    # The tool helper is the SDK's only public way to its strict form of a schema.
    strict = pydantic_function_tool(schema)["function"]["parameters"]
    return {"name": "reply", "strict": True, "schema": strict}


def _params(request: Request) -> dict[str, Any]:
    explicit = not NO_CACHE_OPTIONS.match(request.model)
    params: dict[str, Any] = {
        "model": request.model,
        "input": _input(request, mark=explicit and request.cache),
        "max_output_tokens": request.max_tokens,
        "store": False,
    }
    if explicit:
        # The implicit mode charges the write premium on each seat's own prompt, which nobody reuses.
        params["prompt_cache_options"] = {"mode": "explicit"}
    if request.effort and not NO_EFFORT.match(request.model):
        params["reasoning"] = {"effort": request.effort}
    if request.schema:
        params["text"] = {"format": {"type": "json_schema", **strict_format(request.schema)}}
    if request.search:
        params |= {"tools": [{"type": "web_search", "search_context_size": "low"}], "max_tool_calls": 1}
    return params


def _input(request: Request, *, mark: bool) -> list[dict[str, Any]]:
    system, shared = _text(request.system), _text(request.shared)
    if mark and (prefix := system + shared):
        prefix[-1]["prompt_cache_breakpoint"] = {"mode": "explicit"}
    turns = {"developer": system, "user": [*shared, *_image(request.picture), *_text(request.prompt)]}
    return [{"role": role, "content": content} for role, content in turns.items() if content]


def _text(text: str) -> list[ResponseInputTextParam]:
    return [{"type": "input_text", "text": text}] if text.strip() else []


def _image(picture: Picture | None) -> list[ResponseInputImageParam]:
    return [{"type": "input_image", "image_url": data_url(picture), "detail": "high"}] if picture else []


def _reply(response: Response) -> Reply:
    if response.error or response.status == "failed":
        raise classify(response.error)
    # Commentary is what a model says on its way to the answer.
    messages = [item for item in response.output if item.type == "message" and item.phase != "commentary"]
    parts = [part for message in messages for part in message.content]
    texts = [part for part in parts if part.type == "output_text"]
    return Reply(
        text="".join(part.text for part in texts),
        usage=_usage(response),
        stop="refused" if any(part.type == "refusal" for part in parts) else _stop(response),
        findings=tuple(dict.fromkeys(finding for part in texts for finding in _findings(part))),
    )


def _stop(response: Response) -> Stop:
    if response.incomplete_details and response.incomplete_details.reason == "content_filter":
        return "refused"
    return "cut_off" if response.status == "incomplete" else "done"


def _usage(response: Response) -> Usage | None:
    if not (usage := response.usage):
        return None
    details = usage.input_tokens_details
    read, written = (details.cached_tokens or 0, details.cache_write_tokens or 0) if details else (0, 0)
    return Usage(
        input=usage.input_tokens - read - written,
        output=int(usage.output_tokens),
        cache_read=read,
        cache_write=written,
        searches=sum(item.type == "web_search_call" for item in response.output),
    )


def _findings(part: ResponseOutputText) -> Iterator[WebFinding]:
    """A citation spans only its own link, so its passage is the line that leads up to it."""
    passage, position = "", 0
    citations = [note for note in part.annotations or () if note.type == "url_citation"]
    for citation in sorted(citations, key=lambda citation: citation.start_index):
        lead = part.text[position : citation.start_index].rstrip().rpartition("\n")[2]
        passage = lead.lstrip(" .,;") or passage or part.text[citation.start_index : citation.end_index]
        position = citation.end_index
        yield WebFinding(citation.title or citation.url, citation.url, passage)
