"""OpenAI's Responses API, which xAI serves too, and the helpers that chat completions share with it."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from openai import APIError, AsyncOpenAI, BadRequestError, NotFoundError
from openai.types.responses import ResponseInputImageParam, ResponseInputTextParam

from adapters.models.answers import Count, ModelList, Several, Shape, Text, checked, checked_events
from adapters.models.exchange import Progress, as_provider_errors, ended_early
from adapters.models.faults import classify
from adapters.models.schemas import is_enforced, strict_format, unwrapped, with_schema_in_prompt
from bot.ports.documents import Picture
from bot.ports.models import Fault, ModelAvailability, ProviderError, Reply, Request, Stop, Usage, WebFinding
from bot.settings import ProviderSettings
from bot.spending.traits import traits_of


class CacheCounts(Shape):
    cached_tokens: Count = 0
    cache_write_tokens: Count = 0


class OutputCounts(Shape):
    reasoning_tokens: Count = 0


def billed(*, sent: int, cache: CacheCounts, output: int, reasoning: int, total: int) -> Usage:
    """Work out the billed tokens from counts in either of OpenAI's formats, which other vendors also use.

    OpenAI includes cached tokens in `sent`, and reasoning tokens in `output`. Grok and Gemini may not. That
    is detected when the part is larger than the count that should include it, or from the `total`.
    """
    cached = cache.cached_tokens + cache.cache_write_tokens
    if cached > sent:
        sent += cached
    if reasoning > output:
        output += reasoning
    return Usage(sent - cached, max(output, total - sent), cache.cached_tokens, cache.cache_write_tokens)


class _Annotation(Shape):
    type: str
    url: Text = ""
    title: Text = ""
    start_index: int = 0
    end_index: int = 0


class _Part(Shape):
    type: str
    text: Text = ""
    annotations: Several[_Annotation] = ()


class _Item(Shape):
    type: str
    phase: str | None = None
    content: Several[_Part] = ()


class _Usage(Shape):
    input_tokens: int
    output_tokens: int
    total_tokens: Count = 0
    input_tokens_details: CacheCounts | None = None
    output_tokens_details: OutputCounts | None = None

    @property
    def reasoning(self) -> int:
        return self.output_tokens_details.reasoning_tokens if self.output_tokens_details else 0


class _Incomplete(Shape):
    reason: str | None = None


class _Failure(Shape):
    code: Any = None
    message: Any = None


class _Response(Shape):
    status: str | None = None
    error: _Failure | None = None
    incomplete_details: _Incomplete | None = None
    output: list[_Item] | None = None
    usage: _Usage | None = None


class _Event(_Failure):
    type: str
    response: Any = None
    output_index: int | None = None


class _Model(Shape):
    id: str
    shutdown_date: datetime | None = None


class OpenAIProvider:
    def __init__(self, client: AsyncOpenAI, settings: ProviderSettings) -> None:
        self._client = client
        self._settings = settings
        self._refuse_cache_options: set[str] = set()
        """The models whose deployments have refused them. Azure's provisioned ones cache in their own way."""

    async def complete(self, request: Request, on_start: Callable[[], None] | None = None) -> Reply:
        enforced, progress = is_enforced(request, self._settings), Progress(on_start)
        with as_provider_errors(APIError, progress):
            sent = request if enforced else with_schema_in_prompt(request)
            response = await self._send(sent, progress if on_start else None)
            reply = _reply(checked(_Response, response))
        return reply if enforced else unwrapped(reply, request)

    async def look_up(self, model: str) -> ModelAvailability | None:
        model = self._settings.deployed(model)
        with as_provider_errors(APIError):
            try:
                shutdown = checked(_Model, await self._client.models.retrieve(model)).shutdown_date
            except NotFoundError:
                # A proxy without this route also answers 404, so check the list of models.
                return ModelAvailability() if model in await listed_models(self._client) else None
        return ModelAvailability(True, shutdown.date()) if shutdown else ModelAvailability()

    async def close(self) -> None:
        await self._client.close()

    async def _send(self, request: Request, progress: Progress | None) -> object:
        """Send a request, and stream its answer if there is a `progress` to tell."""
        model = request.model
        cache_options = traits_of(model).cache_options and model not in self._refuse_cache_options
        params = _params(request, self._settings, cache_options=cache_options)
        try:
            return await (
                self._stream(params, progress) if progress else self._client.responses.create(**params)
            )
        except BadRequestError as error:
            if not cache_options or not re.search(r"(?i)prompt.cach|breakpoint", str(error.body)):
                raise
        self._refuse_cache_options.add(model)
        return await self._send(request, progress)

    async def _stream(self, params: dict[str, Any], progress: Progress) -> object:
        response = None
        async with await self._client.responses.create(stream=True, **params) as stream:
            async for event in checked_events(_Event, stream):
                # Wait for the first output. `response.created` comes before the prompt has been cached.
                if event.type == "response.output_item.added" and event.output_index == 0:
                    progress.begin()
                elif event.type in ("response.completed", "response.incomplete", "response.failed"):
                    response = event.response
                elif event.type == "error":
                    raise classify({"code": event.code, "message": event.message})
        if response is None:
            raise ended_early()
        return response


async def listed_models(client: AsyncOpenAI) -> list[str]:
    return [each.id for each in checked(ModelList, await client.get("/models", cast_to=object)).data]


def _params(request: Request, settings: ProviderSettings, *, cache_options: bool) -> dict[str, Any]:
    params: dict[str, Any] = {
        "model": settings.deployed(request.model),
        "input": _input(request, mark=cache_options and request.cache),
        "max_output_tokens": request.max_tokens,
        "store": False,
        "extra_body": settings.extra_body,
    }
    if cache_options:
        # The implicit mode would charge for caching each seat's own prompt, which no other call reuses.
        params["prompt_cache_options"] = {"mode": "explicit"}
    if effort := traits_of(request.model).effort(request.effort):
        params["reasoning"] = {"effort": effort}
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


def data_url(picture: Picture) -> str:
    return f"data:{picture.media_type};base64,{b64encode(picture.data).decode()}"


def _image(picture: Picture | None) -> list[ResponseInputImageParam]:
    return [{"type": "input_image", "image_url": data_url(picture), "detail": "high"}] if picture else []


def _reply(response: _Response) -> Reply:
    if response.error or response.status == "failed":
        raise classify(response.error and response.error.model_dump())
    if response.output is None:
        raise ProviderError(Fault.UNREADABLE)
    # Commentary is what a model says on its way to the answer.
    messages = [item for item in response.output if item.type == "message" and item.phase != "commentary"]
    parts = [part for message in messages for part in message.content]
    texts = [part for part in parts if part.type == "output_text"]
    return Reply(
        text="".join(part.text for part in texts),
        usage=_usage(response),
        stop="refused" if any(part.type == "refusal" for part in parts) else _stop(response),
        findings=tuple(dict.fromkeys(finding for part in texts for finding in _findings(part))),
        reasoning_tokens=response.usage.reasoning if response.usage else 0,
    )


def _stop(response: _Response) -> Stop:
    if response.incomplete_details and response.incomplete_details.reason == "content_filter":
        return "refused"
    return "cut_off" if response.status == "incomplete" else "done"


def _usage(response: _Response) -> Usage | None:
    if not (usage := response.usage):
        return None
    tokens = billed(
        sent=usage.input_tokens,
        cache=usage.input_tokens_details or CacheCounts(),
        output=usage.output_tokens,
        reasoning=usage.reasoning,
        total=usage.total_tokens,
    )
    return replace(tokens, searches=sum(item.type == "web_search_call" for item in response.output or ()))


def _findings(part: _Part) -> Iterator[WebFinding]:
    """Yield a finding for each citation.

    A citation marks only its link, so the passage is the line before it.
    """
    passage, position = "", 0
    citations = [note for note in part.annotations if note.type == "url_citation"]
    for citation in sorted(citations, key=lambda citation: citation.start_index):
        lead = part.text[position : citation.start_index].rstrip().rpartition("\n")[2]
        passage = lead.lstrip(" .,;") or passage or part.text[citation.start_index : citation.end_index]
        position = citation.end_index
        yield WebFinding(citation.title or citation.url, citation.url, passage)
