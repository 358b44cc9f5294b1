"""One loopback server that answers and bills as Anthropic, OpenAI, their clouds and compatible endpoints do."""

import asyncio
import inspect
import json
import time
from functools import partial

from aiohttp import web

from bot.settings import over_shipped
from tests.standins.models_billing import Bill, tokens
from tests.standins.models_calls import Answer, Call, Failure
from tests.standins.models_clouds import Azure, Bedrock, Foundry, Vertex
from tests.standins.models_rules import violations
from tests.standins.models_wire import STUDY, XAI, Anthropic, Compatible, Ollama, OpenAI
from tests.standins.server import Server

__all__ = ["KEY", "STUDY", "Call", "Failure", "Models", "tokens"]

KEY = "sk-standin-0123456789abcdef"
SHIPPED = [
    model
    for provider in over_shipped({}).providers.values()
    for model in (provider.cheap, provider.balanced, provider.premium, *provider.others)
    if model
]
TEXTS = {
    Failure.HANG: "",
    Failure.EMPTY: "",
    Failure.REFUSAL: "I can't help with that.",
    Failure.DROPPED: '{"turn": {"kind": "',
    Failure.CUT_OFF: '{"turn": {"kind": "',
    Failure.MALFORMED: "Certainly! {turn: yes",
}


class Models(Server):
    """`answer` maps a `Call` to a dict, a string or a `Failure`, and may be a coroutine function.

    A request that the real vendor would refuse gets a 400, and its reasons join `violations`.
    """

    KEY = KEY

    def __init__(self, answer=lambda call: "Noted.", *, latency=0.0, worst_case=False):
        self.answer = answer
        self.latency = latency
        self.worst_case = worst_case
        self.calls = []
        self.violations = []
        self.listed = {
            model: {} for model in SHIPPED
        }  # each model on offer, with further fields of its entry
        self.listing_status = 200  # what the routes that describe models answer; None never answers
        self.workspace = None  # the Anthropic workspace that a key which spans several must name
        self.retains = True  # whether the account lets prompts be kept for 30 days
        self.deployments = {}  # the model behind each name of a deployment
        self.gate = lambda call: None  # may give a response that refuses a call; see models_limits
        self.reasoning = lambda call: 0  # the tokens that a call reasons for, out of its cap
        self.azure_is_provisioned = False
        self.vertex_allows = set()  # the features that Google's policy lets through; by default, none
        self.thinks_in = (
            None  # "chunks" or "closing tag": how a compatible endpoint shows its model's thinking
        )
        self.ollama_context = 4096
        self.ollama_says_context = True  # Older versions do not.
        self.streams_may_end = (
            asyncio.Event()
        )  # While it is clear, a streamed answer stops once it has begun.
        self.streams_may_end.set()
        self._bill = Bill()

    def routes(self):
        routes = [
            web.post(wire.path, partial(self._serve, wire)) for wire in (Bedrock(), Vertex(), Foundry())
        ]
        routes += [web.get("/ollama/api/ps", self._loaded)]
        for wire in (Anthropic(), OpenAI(), XAI(), Compatible(self), Azure(), Ollama(self)):
            listing, describe = wire.path.partition("/v1/")[0] + "/v1/models", partial(self._describe, wire)
            routes += [web.post(wire.path, partial(self._serve, wire))]
            routes += [web.get(listing, describe), web.get(listing + "/{id:.+}", describe)]
        return routes

    def env(self, *vendors):
        urls = {"anthropic": f"{self.url}/anthropic", "openai": f"{self.url}/openai/v1"}
        return {
            f"{vendor.upper()}_{name}": value
            for vendor in vendors
            for name, value in (("API_KEY", KEY), ("BASE_URL", urls[vendor]))
        }

    @property
    def compatible_url(self):
        return f"{self.url}/compatible/v1"

    def lacks_retention_for(self, call):
        return call is not None and "claude-opus-5-6" in call.model and not self.retains

    async def _loaded(self, request):
        names = {f"{call.model}:latest" for call in self.calls}
        context = {"context_length": self.ollama_context} if self.ollama_says_context else {}
        return web.json_response({"models": [{"name": name, **context} for name in names]})

    async def _describe(self, wire, request):
        if self.listing_status is None:
            await asyncio.Event().wait()
        if self.listing_status != 200:
            return web.Response(status=self.listing_status)
        if (refused := wire.refusal(request, None, self)) is not None:
            return refused
        entries = {id: {"id": id, "lifecycle": "active", **more} for id, more in self.listed.items()}
        if "id" not in request.match_info:
            return web.json_response({"data": list(entries.values()), "has_more": False})
        entry = entries.get(request.match_info["id"])
        return web.json_response(entry) if entry else wire.failed(Failure.NO_MODEL)

    async def _serve(self, wire, request):
        call = wire.read(wire.body(request, await request.json()), request.headers)
        self.calls.append(call)
        try:
            return await self._respond(wire, request, call)
        finally:
            call.finished = time.monotonic()

    async def _respond(self, wire, request, call):
        if (refused := wire.refusal(request, call, self)) is not None or (
            refused := self.gate(call)
        ) is not None:
            return refused
        if broken := violations(call, self.deployments.get(call.model, call.model)):
            self.violations += broken
            return web.json_response(wire.error("invalid_request_error", broken[0]), status=400)
        # The input is billed first, since the client may hang up while a slow `answer` is thinking.
        call.usage = self._bill.charge(call, worst_case=self.worst_case)
        said = self.answer(call)
        said = await said if inspect.isawaitable(said) else said
        if isinstance(said, Failure) and said in wire.errors:
            call.usage = None
            return wire.failed(said, KEY)
        answer = _answer(call, said, self.reasoning(call))
        call.usage = self._bill.with_output(call, answer)
        if answer.failure is Failure.HANG:
            await asyncio.Event().wait()
        await asyncio.sleep(self.latency / 10)
        self._bill.begin(call)
        return await (self._stream if call.body.get("stream") else self._whole)(wire, request, call, answer)

    async def _whole(self, wire, request, call, answer):
        body = json.dumps(wire.whole(call, answer)).encode()
        await asyncio.sleep(self.latency * 0.9)
        if answer.failure is not Failure.DROPPED:
            return web.Response(body=body, content_type="application/json")
        response = web.StreamResponse(headers={"content-type": "application/json"})
        response.content_length = len(body)
        await response.prepare(request)
        await response.write(body[: len(body) // 2])
        request.transport.close()
        return response

    async def _stream(self, wire, request, call, answer):
        opening, rest = wire.events(call, answer)
        response = web.StreamResponse(headers={"content-type": wire.stream_type})
        await response.prepare(request)
        await response.write(wire.encoded(opening))
        await asyncio.sleep(self.latency * 0.9)
        await self.streams_may_end.wait()
        if answer.failure is Failure.DROPPED:
            request.transport.close()
        else:
            await response.write(wire.encoded(rest))
        return response


def _answer(call, said, reasoning):
    if isinstance(said, Failure):
        return Answer(TEXTS[said], said)
    text = said if isinstance(said, str) else json.dumps(said, ensure_ascii=False)
    room = max(call.max_tokens - reasoning, 0)
    if tokens(text) > room:
        return Answer(text[: len(text) * room // tokens(text)], Failure.CUT_OFF)
    return Answer(text, reasoning=reasoning)
