"""Any endpoint that speaks OpenAI's chat completions: Gemini, Grok, Kimi, OpenRouter, Ollama and the like."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from openai import APIError, AsyncOpenAI

from adapters.models.answers import CacheCounts, Count, Several, Shape, Text, checked, checked_events
from adapters.models.faults import classified, classify, ended_early
from adapters.models.openai import listed_models, strict_format
from adapters.models.wire import data_url
from bot.ports.models import Fault, Listing, ProviderError, Reply, Request, Stop, Usage
from bot.settings import ProviderSettings

ASK_FOR_JSON = "\n\nReply with one JSON object and nothing else. It must match this JSON Schema:\n"
THINKING = re.compile(r"\A\s*<(think|thinking|thought)>.*?(</\1>|\Z)", re.DOTALL)
# A fence inside a JSON string never starts a line, since JSON escapes its newlines.
FENCED = re.compile(r"^```(?:json)?\s*(\{.*\})\s*```", re.DOTALL | re.MULTILINE | re.IGNORECASE)
STOPS: dict[str | None, Stop] = {"length": "cut_off", "content_filter": "refused", "error": "malformed"}


class _Said(Shape):
    content: Text = ""
    refusal: Text = ""


class _Choice(Shape):
    message: _Said
    finish_reason: str | None = None


class _OutputCounts(Shape):
    reasoning_tokens: Count = 0


class _Usage(Shape):
    prompt_tokens: Count = 0
    completion_tokens: Count = 0
    total_tokens: Count = 0
    prompt_tokens_details: CacheCounts | None = None
    completion_tokens_details: _OutputCounts | None = None


class _Completion(Shape):
    choices: Several[_Choice] = ()
    usage: _Usage | None = None
    error: Any = None


class _Delta(Shape):
    delta: _Said | None = None
    finish_reason: str | None = None


class _Chunk(Shape):
    choices: Several[_Delta] = ()
    usage: _Usage | None = None


class CompatibleProvider:
    def __init__(self, client: AsyncOpenAI, settings: ProviderSettings) -> None:
        self._client = client
        self._settings = settings

    async def complete(self, request: Request, on_start: Callable[[], None] | None = None) -> Reply:
        if request.search:
            raise ProviderError(Fault.REJECTED, "no web search")
        params = self._params(request)
        with classified(APIError):
            if on_start:
                reply = await self._stream(params, on_start)
            else:
                reply = _reply(await self._client.chat.completions.create(**params))
            return replace(reply, text=_unwrapped(reply.text, is_json=request.schema is not None))

    async def look_up(self, model: str) -> Listing | None:
        with classified(APIError):
            listed = set(map(_bare, await listed_models(self._client)))
        if _bare(model) in listed:
            return Listing()
        if len(listed) == 1:  # llama-server answers to any name, and lists only its file's.
            raise ProviderError(Fault.REJECTED, "it lists one model, under another name")
        return None

    async def close(self) -> None:
        await self._client.close()

    def _params(self, request: Request) -> dict[str, Any]:
        params: dict[str, Any] = {"model": request.model, self._settings.cap_parameter: request.max_tokens}
        if request.effort:
            params["reasoning_effort"] = request.effort
        if request.schema and self._settings.enforces_schema:
            params["response_format"] = {"type": "json_schema", "json_schema": strict_format(request.schema)}
        elif request.schema:
            schema = json.dumps(strict_format(request.schema)["schema"], separators=(",", ":"))
            request = replace(request, prompt=request.prompt + ASK_FOR_JSON + schema)
        return params | {"messages": _messages(request)}

    async def _stream(self, params: dict[str, Any], on_start: Callable[[], None]) -> Reply:
        text, usage, finish, refused, started = "", None, None, False, False
        async with await self._client.chat.completions.create(
            stream=True, stream_options={"include_usage": True}, **params
        ) as stream:
            async for chunk in checked_events(_Chunk, stream):
                if not started:
                    started = True
                    on_start()
                usage = chunk.usage or usage
                for choice in chunk.choices:
                    finish = choice.finish_reason or finish
                    if choice.delta:
                        text += choice.delta.content
                        refused |= bool(choice.delta.refusal)
        # Some endpoints put usage on every chunk, so it proves an end only when nothing was said.
        if finish is None and (text or usage is None):
            raise ended_early()
        return Reply(text, _usage(usage), "refused" if refused else STOPS.get(finish, "done"))


def _bare(model: str) -> str:
    """Gemini lists `models/name`, Ollama adds `:latest`, and OpenRouter takes suffixes that it does not list."""
    return model.removeprefix("models/").partition(":")[0].casefold()


def _messages(request: Request) -> list[dict[str, Any]]:
    content: list[dict[str, Any]] = []
    if request.shared:
        content.append({"type": "text", "text": request.shared})
    if request.picture:
        content.append({"type": "image_url", "image_url": {"url": data_url(request.picture)}})
    content.append({"type": "text", "text": request.prompt})
    turns = {"system": request.system, "user": content}
    return [{"role": role, "content": content} for role, content in turns.items() if content]


def _reply(answer: object) -> Reply:
    completion = checked(_Completion, answer)
    # OpenRouter reports an upstream failure under status 200.
    if completion.error:
        raise classify(completion.error)
    usage = _usage(completion.usage)
    if not completion.choices:
        return Reply("", usage)
    choice = completion.choices[0]
    stop = "refused" if choice.message.refusal else STOPS.get(choice.finish_reason, "done")
    return Reply(choice.message.content, usage, stop)


def _usage(usage: _Usage | None) -> Usage | None:
    if not usage or not usage.prompt_tokens:
        return None
    cached = usage.prompt_tokens_details or CacheCounts()
    read, written = cached.cached_tokens, cached.cache_write_tokens
    output = usage.completion_tokens
    reasoning = usage.completion_tokens_details.reasoning_tokens if usage.completion_tokens_details else 0
    # Grok and Gemini bill reasoning outside `completion_tokens`. It shows by its size, or in the total.
    if reasoning > output:
        output += reasoning
    output = max(output, usage.total_tokens - usage.prompt_tokens)
    return Usage(max(usage.prompt_tokens - read - written, 0), output, read, written)


def _unwrapped(text: str, *, is_json: bool) -> str:
    text = THINKING.sub("", text).strip()
    fenced = FENCED.search(text) if is_json else None
    return fenced[1] if fenced else text
