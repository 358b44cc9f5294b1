"""The three hosted providers, through their real SDKs, against the stand-in."""

import asyncio
import json
import os
import socket
import traceback
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Literal

import pytest
from aiohttp import web
from pydantic import BaseModel, Field

from adapters.models.faults import classify
from adapters.models.providers import provider_for
from bot.ports.documents import Picture
from bot.ports.models import Fault, ProviderError, Rejection, Reply, Request, Usage, WebFinding
from bot.settings import ProviderSettings
from tests.standins.models import KEY, STUDY, Failure, Models
from tests.standins.server import Server, until


class Statement(BaseModel):
    kind: Literal["statement"]
    claims: list[str] = Field(min_length=2, max_length=3)
    headline: str = Field(max_length=80)


class Review(BaseModel):
    kind: Literal["review"]
    vote: Literal["for", "against"]
    confidence: int = Field(ge=1, le=10)


class Turn(BaseModel):
    turn: Statement | Review


REVIEW = {"turn": {"kind": "review", "vote": "for", "confidence": 7}}
EVIDENCE = "The nightly job locks the billing table. " * 200
REQUEST = Request("some-model", "You sit at a table.", EVIDENCE, "Give your review.", 500, Turn)
PROSE = replace(REQUEST, schema=None)

first_party = pytest.mark.parametrize("vendor", ["anthropic", "openai"])
compatible = pytest.mark.parametrize("vendor", ["compatible"])


class Canned(Server):
    """Gives every request the same response, for the forms that a well-behaved vendor never sends."""

    def __init__(self, body, **options):
        self._body = body if isinstance(body, str) else json.dumps(body)
        self._options = {"content_type": "application/json"} | options

    def routes(self):
        async def respond(request):
            return web.Response(text=self._body, **self._options)

        return [web.route("*", "/{path:.*}", respond)]


def connect(vendor, url, key=KEY, **settings):
    base_url = f"{url}/anthropic" if vendor == "anthropic" else f"{url}/{vendor}/v1"
    return closing(provider_for(ProviderSettings(api=vendor, base_url=base_url, **settings), key))


@asynccontextmanager
async def closing(provider):
    try:
        yield provider
    finally:
        await provider.close()


async def canned(vendor, body, on_start=None, **options):
    async with Canned(body, **options) as server, connect(vendor, server.url) as provider:
        return await provider.complete(REQUEST, on_start)


async def failure_of(call):
    with pytest.raises(ProviderError) as caught:
        await call
    return caught.value


@pytest.fixture(params=["anthropic", "openai", "compatible"])
def vendor(request):
    return request.param


@pytest.fixture(params=[None, lambda: None], ids=["whole", "streamed"])
def on_start(request):
    return request.param


@pytest.fixture
async def models():
    async with Models(lambda call: REVIEW) as server:
        yield server
    assert server.violations == []


@pytest.fixture
async def provider(vendor, models):
    async with connect(vendor, models.url) as provider:
        yield provider


async def test_a_reply_carries_its_text_and_what_was_billed(provider, models, on_start):
    reply = await provider.complete(REQUEST, on_start)

    [call] = models.calls
    assert reply == Reply(json.dumps(REVIEW), call.usage)
    assert call.usage.input > 2000
    assert (call.system, call.shared, call.prompt) == (REQUEST.system, EVIDENCE, REQUEST.prompt)
    assert (call.model, call.max_tokens, call.effort) == ("some-model", 500, "low")
    assert len(call.schema["properties"]["turn"]["anyOf"]) == 2
    assert call.body.get("stream", False) == bool(on_start)


async def test_what_is_empty_is_not_sent(provider, models):
    await provider.complete(Request("some-model", "", "", "Hello?", 30_000, effort=None, cache=True))

    [call] = models.calls
    assert [block.content for block in call.blocks] == ["Hello?"]
    assert (call.schema, call.effort, call.cache) == (None, None, False)


@pytest.mark.parametrize(
    ("vendor", "model", "effort", "cache"),
    [
        ("anthropic", "claude-haiku-4-5-20251001", None, True),
        ("anthropic", "us.anthropic.claude-haiku-4-5-20251001-v1:0", None, True),
        ("anthropic", "claude-haiku-5-5", "low", True),
        ("compatible", "anthropic/claude-haiku-4.5", None, False),
        ("compatible", "grok-4-0709", None, False),
        ("compatible", "grok-4.7", "low", False),
        ("openai", "grok-4.7", "low", False),
        ("openai", "gpt-4.1", None, False),
        ("openai", "o3", "low", False),
        ("openai", "gpt-5-mini", "low", False),
        ("openai", "gpt-5.5", "low", False),
        ("openai", "gpt-5.6-sol", "low", True),
        ("openai", "gpt-6-luna", "low", True),
    ],
)
async def test_a_model_is_sent_only_the_settings_that_it_takes(
    provider, models, vendor, model, effort, cache
):
    await provider.complete(replace(REQUEST, model=model, cache=True))

    [call] = models.calls
    assert (call.effort, call.cache) == (effort, cache)
    assert ("prompt_cache_options" in call.body) == (cache and vendor == "openai")


async def test_the_start_is_announced_once_and_before_the_end(provider, models):
    def started():
        ends.append(models.calls[0].finished)
        models.streams_may_end.set()

    ends = []
    models.streams_may_end.clear()
    await provider.complete(REQUEST, started)
    assert ends == [None]


async def test_calls_do_not_queue_for_a_connection(provider, models):
    async def once_all_have_come(call):
        await everyone.wait()
        return "Here."

    everyone, models.answer = asyncio.Barrier(120), once_all_have_come
    replies = await asyncio.gather(*(provider.complete(PROSE) for _ in range(120)))
    assert {reply.text for reply in replies} == {"Here."}


@first_party
async def test_seats_that_wait_for_the_start_read_the_cache(provider, models):
    models.streams_may_end.clear()
    request, started = replace(REQUEST, cache=True), asyncio.Event()
    first = asyncio.create_task(provider.complete(request, started.set))
    await started.wait()
    second = await provider.complete(replace(request, prompt="Another seat's brief."))
    models.streams_may_end.set()

    assert second.usage.cache_read == (await first).usage.cache_write > 2000
    assert second.usage.cache_write == 0
    assert second.usage == models.calls[1].usage


@first_party
async def test_seats_that_start_together_all_write_the_cache(provider, models):
    async def once_both_have_come(call):
        await both.wait()
        return REVIEW

    both, models.answer = asyncio.Barrier(2), once_both_have_come
    replies = await asyncio.gather(*(provider.complete(replace(REQUEST, cache=True)) for _ in range(2)))
    assert all(reply.usage.cache_write > 2000 for reply in replies)


@first_party
@pytest.mark.parametrize(
    "change",
    [{"model": "other"}, {"schema": Review}, {"effort": "high"}, {"system": "Other."}, {"shared": ""}],
)
async def test_a_changed_prefix_misses_the_cache(provider, change):
    await provider.complete(replace(REQUEST, cache=True))
    assert (await provider.complete(replace(REQUEST, cache=True, **change))).usage.cache_read == 0


@first_party
async def test_with_nothing_shared_the_system_text_is_cached(provider):
    reply = await provider.complete(replace(REQUEST, system=EVIDENCE, shared="", cache=True))
    assert reply.usage.cache_write > 2000


async def test_nothing_is_cached_or_stored_unasked(provider, models, vendor):
    await provider.complete(REQUEST)
    usage = (await provider.complete(REQUEST)).usage
    assert (usage.cache_read, usage.cache_write) == (0, 0)
    assert vendor != "openai" or models.calls[0].body["store"] is False


@first_party
async def test_the_worst_case_fills_the_cap_and_never_reads_the_cache(provider, models):
    models.worst_case = True
    await provider.complete(replace(REQUEST, cache=True))
    usage = (await provider.complete(replace(REQUEST, cache=True))).usage
    assert (usage.output, usage.cache_read) == (500, 0)


async def test_a_picture_is_sent(provider, models):
    without = await provider.complete(PROSE)
    reply = await provider.complete(replace(PROSE, picture=Picture(b"\x89PNG", "image/png")))

    assert reply.usage.input - without.usage.input == 1600
    assert "iVBORw==" in json.dumps(models.calls[1].body)


@first_party
async def test_one_search_gives_findings_with_their_addresses(provider, models, on_start):
    models.answer = lambda call: "Restores take an hour."
    reply = await provider.complete(replace(PROSE, search=True), on_start)

    body = models.calls[0].body
    assert reply.findings == (WebFinding("A study", STUDY, "Restores take an hour."),)
    assert reply.usage.searches == 1
    assert body.get("max_tool_calls", body["tools"][0].get("max_uses")) == 1


@compatible
async def test_a_search_is_refused_where_there_is_no_tool(provider, models):
    assert (await failure_of(provider.complete(replace(PROSE, search=True)))).fault is Fault.REJECTED
    assert models.calls == []


@pytest.mark.parametrize(
    "name", ["RATE_LIMIT", "OUTAGE", "DROPPED", "BAD_KEY", "NO_CREDIT", "NO_MODEL", "TOO_LONG", "SCHEMA"]
)
async def test_a_failure_is_named_and_not_retried(provider, models, on_start, name):
    models.answer = lambda call: Failure[name]
    error = await failure_of(provider.complete(REQUEST, on_start))

    [call] = models.calls
    assert error.fault is Fault[name]
    assert error.retry_after == (0.05 if name == "RATE_LIMIT" else None)
    assert (call.usage is not None) == (name == "DROPPED")
    assert KEY not in "".join(traceback.format_exception(error))


@pytest.mark.parametrize(
    ("failure", "stop"), [(Failure.REFUSAL, "refused"), (Failure.CUT_OFF, "cut_off"), (Failure.EMPTY, "done")]
)
async def test_an_unusable_reply_still_reports_its_usage(provider, models, on_start, failure, stop):
    models.answer = lambda call: failure
    reply = await provider.complete(REQUEST, on_start)

    assert (reply.stop, reply.usage) == (stop, models.calls[0].usage)
    assert failure is not Failure.EMPTY or reply.text == ""


async def test_a_malformed_reply_is_handed_over(provider, models, vendor, on_start):
    models.answer = lambda call: Failure.MALFORMED
    reply = await provider.complete(REQUEST, on_start)
    assert reply == Reply(
        "Certainly! {turn: yes", models.calls[0].usage, "malformed" if vendor == "anthropic" else "done"
    )


async def test_a_hung_call_can_be_abandoned_and_is_billed(provider, models, on_start):
    models.answer = lambda call: Failure.HANG
    task = asyncio.create_task(provider.complete(REQUEST, on_start))
    [call] = await until(lambda: models.calls)
    task.cancel()

    await until(lambda: call.finished and task.cancelled())
    assert call.usage.input > 2000


@pytest.mark.parametrize("key", ["sk-wrong", "sk-wrong\n", "sk-wrong…"])
async def test_a_wrong_key_is_in_no_error_or_log(vendor, models, caplog, key):
    caplog.set_level("INFO")
    async with connect(vendor, models.url, key) as provider:
        error = await failure_of(provider.complete(REQUEST))

    # Only one of the SDKs will send a key with a stray character.
    assert error.fault is Fault.BAD_KEY or (error.fault is Fault.REJECTED and key != "sk-wrong")
    assert "sk-wrong" not in "".join(traceback.format_exception(error)) + caplog.text


async def test_nothing_is_taken_from_the_environment(vendor, models, monkeypatch):
    for name in (
        "OPENAI_API_KEY",
        "OPENAI_ADMIN_KEY",
        "OPENAI_ORG_ID",
        "OPENAI_PROJECT_ID",
        "OPENAI_BASE_URL",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "ANTHROPIC_BASE_URL",
    ):
        monkeypatch.setenv(name, "ambient")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "Authorization: Bearer ambient\nX-Team: ambient")
    async with connect(vendor, models.url) as provider:
        await provider.complete(REQUEST)

    assert "ambient" not in " ".join(models.calls[0].headers.values())
    assert os.environ["OPENAI_ORG_ID"] == os.environ["ANTHROPIC_AUTH_TOKEN"] == "ambient"


async def test_a_closed_port_is_unreachable(vendor, on_start):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        async with connect(vendor, f"http://127.0.0.1:{unlistening.getsockname()[1]}") as provider:
            assert (await failure_of(provider.complete(REQUEST, on_start))).fault is Fault.UNREACHABLE


@pytest.mark.parametrize(
    ("body", "content_type"),
    [("<html>Sign in</html>", "text/html"), ('{"id": ', "application/json"), ("[1]", "application/json")],
)
async def test_a_200_of_the_wrong_shape_is_a_lost_answer(vendor, on_start, body, content_type):
    error = await failure_of(canned(vendor, body, on_start, content_type=content_type))
    assert (error.fault in (Fault.DROPPED, Fault.UNREADABLE), error.usage) == (True, None)


@pytest.mark.parametrize(
    "value", [7, "seven", [7], [{"type": []}], {"input_tokens": "x", "prompt_tokens": "x"}]
)
async def test_a_field_of_the_wrong_type_is_an_unreadable_answer(vendor, value):
    body = dict.fromkeys(("content", "output", "choices", "usage"), value)
    assert (await failure_of(canned(vendor, body))).fault is Fault.UNREADABLE


@pytest.mark.parametrize("data", ["7", "[1]", "{", '{"type": "content_block_delta", "choices": 7}'])
async def test_an_event_of_the_wrong_shape_is_a_lost_answer(vendor, data):
    stream = f"event: content_block_delta\ndata: {data}\n\n"
    error = await failure_of(canned(vendor, stream, lambda: None, content_type="text/event-stream"))
    assert (error.fault in (Fault.DROPPED, Fault.UNREADABLE), error.usage) == (True, None)


@pytest.mark.parametrize(("body", "content_type"), [("<html>", "text/html"), ("[1]", "application/json")])
async def test_a_list_of_models_of_the_wrong_shape_is_unreadable(vendor, body, content_type):
    async with Canned(body, content_type=content_type) as server, connect(vendor, server.url) as provider:
        assert (await failure_of(provider.look_up("some-model"))).fault is Fault.UNREADABLE


@pytest.mark.parametrize("bug", [TypeError, AttributeError, KeyError])
async def test_a_bug_of_ours_is_not_taken_for_a_lost_answer(provider, vendor, on_start, monkeypatch, bug):
    def broken(*_):
        raise bug

    monkeypatch.setattr(f"adapters.models.{vendor}._usage", broken)
    with pytest.raises(bug):
        await provider.complete(REQUEST, on_start)
    with pytest.raises(bug):
        await provider.complete(REQUEST, broken)


@pytest.mark.parametrize(
    ("kind", "fault"),
    [
        ("rate_limit_error", Fault.RATE_LIMIT),
        ("insufficient_quota", Fault.NO_CREDIT),
        ("api_error", Fault.DROPPED),
        ("validationException", Fault.REJECTED),
    ],
)
async def test_an_error_event_is_classified(vendor, kind, fault):
    fields = {"code": kind, "message": "No."} if vendor == "openai" else {"error": {"type": kind}}
    stream = f"event: error\ndata: {json.dumps({'type': 'error', **fields})}\n\n"
    error = await failure_of(canned(vendor, stream, lambda: None, content_type="text/event-stream"))
    assert (error.fault, error.detail) == (fault, "error in the answer")


async def test_a_stream_that_closes_cleanly_but_early_is_dropped(vendor):
    event = {
        "anthropic": {"type": "message_start", "message": {"content": [], "usage": {"input_tokens": 9}}},
        "openai": {"type": "response.output_item.added", "output_index": 0},
        "compatible": {
            "type": "chunk",
            "choices": [{"delta": {"content": "{"}}],
            "usage": {"prompt_tokens": 9},
        },
    }[vendor]
    stream = f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"
    error = await failure_of(canned(vendor, stream, lambda: None, content_type="text/event-stream"))
    assert (error.fault, error.detail) == (Fault.DROPPED, "stream ended early")


@pytest.mark.parametrize(
    "wrapped",
    [
        "{}",
        "<think>Hm, {{ maybe.</think>\n{}",
        "```json\n{}\n```",
        'Say {{"headline": "no"}}?\n</think>\n\n{}',
        "Hm.</think>{}",
        "Hm.</think>```json\n{}\n```",
        "<think>\n</think>Here:\n```\n{}\n```\nDone.",
    ],
)
async def test_an_endpoint_that_enforces_no_schema_is_asked_for_json(vendor, models, on_start, wrapped):
    text = json.dumps({"headline": "Keep ```{code}``` and <think>tags</think>"})
    models.answer = lambda call: wrapped.format(text)
    async with connect(
        vendor, models.url, enforces_schema=False, cap_parameter="max_completion_tokens"
    ) as provider:
        reply = await provider.complete(REQUEST, on_start)

    [call] = models.calls
    assert reply.text == text
    assert call.schema is None
    assert call.prompt.startswith(REQUEST.prompt)
    assert '"const":"review"' in call.prompt
    assert vendor != "compatible" or call.body["max_completion_tokens"] == 500


@pytest.mark.parametrize("provisioned", [False, True])
async def test_cache_breakpoints_are_sent_until_a_deployment_refuses_them(on_start, provisioned):
    request = replace(REQUEST, model="gpt-6.2-sol", cache=True)
    async with Models(lambda call: REVIEW) as models:
        models.azure_is_provisioned, models.deployments[request.model] = provisioned, request.model
        settings = ProviderSettings(api="openai", base_url=f"{models.url}/azure/openai/v1")
        async with closing(provider_for(settings, KEY)) as provider:
            replies = [await provider.complete(request, on_start) for _ in range(2)]

    assert [json.loads(reply.text) for reply in replies] == [REVIEW] * 2
    assert [call.cache for call in models.calls] == ([True, False, False] if provisioned else [True, True])


@compatible
@pytest.mark.parametrize("shape", ["chunks", "closing tag"])
@pytest.mark.parametrize("request_", [REQUEST, PROSE], ids=["schema", "prose"])
async def test_thinking_is_no_part_of_the_reply(provider, models, on_start, shape, request_):
    models.thinks_in = shape
    assert json.loads((await provider.complete(request_, on_start)).text) == REVIEW


@compatible
@pytest.mark.parametrize(
    "text", ['{"claim": "It ends in </think> {\\"a\\": 1}"}', "It writes <think> and then </think>\nNo more."]
)
async def test_a_reply_about_thinking_tags_stays_whole(provider, models, text):
    models.answer = lambda call: text
    assert (await provider.complete(REQUEST)).text == text


@pytest.mark.parametrize(
    ("reported", "output"),
    [
        ({"total_tokens": 130, "completion_tokens_details": {"reasoning_tokens": 20}}, 30),
        ({"total_tokens": 150, "completion_tokens_details": {"reasoning_tokens": 20}}, 50),
        ({"total_tokens": 130, "completion_tokens_details": {"reasoning_tokens": 200}}, 230),
        ({"total_tokens": 400}, 300),
    ],
)
async def test_reasoning_is_counted_once_wherever_it_is_reported(reported, output):
    usage = {"prompt_tokens": 100, "completion_tokens": 30, "prompt_tokens_details": {"cached_tokens": 60}}
    reply = await canned("compatible", {"choices": [], "usage": usage | reported})
    assert (reply.text, reply.usage, reply.stop) == (
        "",
        Usage(input=40, output=output, cache_read=60),
        "done",
    )


@pytest.mark.parametrize(
    ("reported", "billed"),
    [
        ({"total_tokens": 130, "output_tokens_details": {"reasoning_tokens": 20}}, Usage(100, 30)),
        ({"total_tokens": 150, "output_tokens_details": {"reasoning_tokens": 20}}, Usage(100, 50)),
        ({"output_tokens_details": {"reasoning_tokens": 200}}, Usage(100, 230)),
        ({"input_tokens_details": {"cached_tokens": 60}}, Usage(40, 30, 60)),
        ({"input_tokens_details": {"cached_tokens": 600}}, Usage(100, 30, 600)),
        ({"total_tokens": 730, "input_tokens_details": {"cached_tokens": 600}}, Usage(100, 30, 600)),
    ],
)
async def test_the_responses_api_is_billed_in_full_whether_or_not_a_count_includes_its_details(
    reported, billed
):
    usage = {"input_tokens": 100, "output_tokens": 30} | reported
    assert (await canned("openai", {"output": [], "usage": usage})).usage == billed


async def test_reasoning_tokens_are_reported(provider, models, on_start):
    models.reasoning = lambda call: 123
    assert (await provider.complete(REQUEST, on_start)).reasoning_tokens == 123


async def test_moonshots_place_for_cached_tokens_is_read():
    usage = {"prompt_tokens": 100, "completion_tokens": 30, "cached_tokens": 60}
    assert (await canned("compatible", {"choices": [], "usage": usage})).usage == Usage(40, 30, 60)


@compatible
async def test_a_tag_is_sent_as_an_enum_of_one(provider, models):
    await provider.complete(REQUEST)
    assert models.calls[0].schema["$defs"]["Review"]["properties"]["kind"]["enum"] == ["review"]


@pytest.mark.parametrize("vendor", ["anthropic"])
async def test_a_model_that_skips_thinking_is_asked_to_think(provider, models):
    for model in ("claude-sonnet-5-5", "claude-sonnet-5-6"):
        await provider.complete(replace(REQUEST, model=model))
    assert [call.system.endswith("before you answer.") for call in models.calls] == [True, False]


async def test_a_gateway_gets_its_own_headers_and_names(vendor, models):
    own = {
        "headers": {"X-Team": "billing"},
        "deployments": {"some-model": "ours"},
        "extra_body": {"stream": False},
    }
    async with connect(vendor, models.url, **own) as provider:
        await provider.complete(REQUEST)

    [call] = models.calls
    assert (call.headers["x-team"], call.model, call.body["stream"]) == ("billing", "ours", False)


async def test_usage_that_was_not_reported_is_not_taken_as_zero():
    assert await canned("compatible", {"choices": [{"message": {"content": "Hi."}}]}) == Reply("Hi.", None)


@pytest.mark.parametrize(
    ("status", "error", "fault"),
    [
        (402, {"type": "billing_error"}, Fault.NO_CREDIT),
        (
            429,
            {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}},
            Fault.NO_CREDIT,
        ),
        (
            429,
            {"message": "You exceeded your current quota.", "status": "RESOURCE_EXHAUSTED"},
            Fault.RATE_LIMIT,
        ),
        (429, {"message": "Request too large for this model", "code": "rate_limit_exceeded"}, Fault.TOO_LONG),
        (400, {"message": "API key not valid. Please pass a valid API key."}, Fault.BAD_KEY),
        (403, {"code": "model_not_found"}, Fault.NO_MODEL),
        (400, {"message": "Unsupported parameter: 'reasoning_effort'."}, Fault.REJECTED),
        (403, {"message": "Key limit exceeded (total limit)."}, Fault.NO_CREDIT),
        (
            403,
            {"message": "m requires moderation on OpenAI.", "metadata": {"flagged_input": "Our spend limit"}},
            Fault.REJECTED,
        ),
        (200, {"message": "Insufficient credits."}, Fault.NO_CREDIT),
        (200, {"code": 429, "message": "Provider returned error"}, Fault.RATE_LIMIT),
        (200, {"code": 402, "message": "This request requires more credits."}, Fault.NO_CREDIT),
        (200, {"code": 502, "message": "Provider returned error"}, Fault.DROPPED),
        (200, {"code": [429]}, Fault.DROPPED),
        (403, "Your newly created team doesn't have any credits or licenses yet.", Fault.NO_CREDIT),
        (429, {"message": "Your prepayment credits are depleted."}, Fault.NO_CREDIT),
        (500, {"type": "server_error", "message": "insufficient balance (1008)"}, Fault.NO_CREDIT),
        (403, {"code": "unsupported_country_region_territory"}, Fault.FORBIDDEN),
        (400, {"message": "anthropic-workspace-id is required"}, Fault.NO_WORKSPACE),
        (400, {"message": "output_config.format: Extra inputs are not permitted"}, Fault.SCHEMA),
    ],
)
async def test_the_body_decides_where_the_status_misleads(status, error, fault):
    assert (await failure_of(canned("compatible", {"error": error}, status=status))).fault is fault


@pytest.mark.parametrize(
    ("error", "seconds"),
    [
        ({"details": [{"retryDelay": "12s"}]}, 12),
        ({"message": "Please retry in 37.5s."}, 37.5),
        ({"message": "Please try again in 1m30s."}, 90),
        ({"message": "Please try again in 250ms."}, 0.25),
        ({"message": "Please try again in 2h1m3s."}, 7263),
        ({"message": "max RPM: 3, please try again after 1 seconds"}, 1),
        ({"message": "Please try again later."}, None),
    ],
)
def test_a_wait_is_read_from_the_body(error, seconds):
    assert classify({"error": error}, 429).retry_after == seconds


@pytest.mark.parametrize(
    ("message", "headers", "limit"),
    [
        (
            "It would exceed the rate limit for your organization (a-1) of 30,000 input tokens per minute.",
            {},
            30_000,
        ),
        ("Request too large on tokens per min (TPM): Limit 30000, Requested 61000.", {}, 30_000),
        ("Quota exceeded for metric: free_tier_input_token_count, limit: 250000", {}, 250_000),
        ("Slow down.", {"x-ratelimit-limit-tokens": "8000"}, 8000),
        (
            "It would exceed your rate limit of 5 requests per minute.",
            {"x-ratelimit-limit-tokens": "-1"},
            None,
        ),
    ],
)
def test_a_limit_on_tokens_is_read(message, headers, limit):
    assert classify({"message": message}, 429, headers).rejection.tokens_a_minute == limit


def test_a_rejection_keeps_only_single_words_as_labels():
    error = {
        "type": "permission_error",
        "param": "our plans",
        "details": {"error_code": "organization_on_hold"},
    }
    said = classify(
        {"type": "error", "error": error | {"message": "On hold."}}, 403, {"request-id": "r1"}
    ).rejection
    assert said == Rejection(403, "permission_error", "organization_on_hold", "", "r1", "On hold.")


@pytest.mark.parametrize("name", ["message", "Message"])
def test_the_message_is_read_as_aws_spells_it_too(name):
    assert classify({name: "Not for you."}, 403).rejection.message == "Not for you."


BEGUN = {"type": "message_start", "message": {"content": [], "usage": {"input_tokens": 9}}}
WRITING = {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}


@pytest.mark.parametrize(
    ("before", "fault", "usage", "starts"),
    [
        ([], Fault.OUTAGE, Usage(), 0),
        ([BEGUN], Fault.OUTAGE, Usage(9), 0),
        ([BEGUN, WRITING], Fault.DROPPED, None, 1),
    ],
)
async def test_an_overload_in_a_stream_costs_only_what_may_have_been_billed(before, fault, usage, starts):
    events, started = [*before, {"type": "error", "error": {"type": "overloaded_error"}}], []
    stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    error = await failure_of(
        canned("anthropic", stream, lambda: started.append(1), content_type="text/event-stream")
    )
    assert (error.fault, error.usage, len(started)) == (fault, usage, starts)


async def test_each_citation_gets_the_passage_that_leads_up_to_it():
    text = "Two things.\nRestores are slow. [a] [b] Locks are brief. [c]"
    spans = {url: text.index(f"[{url}]") for url in "abc"}
    notes = [
        {"type": "url_citation", "url": url, "start_index": at, "end_index": at + 3}
        for url, at in spans.items()
    ]
    message = {"type": "message", "content": [{"type": "output_text", "text": text, "annotations": notes}]}
    reply = await canned("openai", {"status": "completed", "output": [message]})

    passages = {finding.url: finding.text for finding in reply.findings}
    assert passages == {"a": "Restores are slow.", "b": "Restores are slow.", "c": "Locks are brief."}
