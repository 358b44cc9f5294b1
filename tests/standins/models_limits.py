"""A provider that is busy, each way as its vendor words it, and a clock on which waiting takes no time.

Each is a `gate` for `Models`: it gives the response that refuses a call, or None.
"""

import asyncio
import math
import time

from aiohttp import web

from bot.durable.caller import Caller
from tests.standins.models_billing import size_of

LONGEST_ATTEMPT_SECONDS = 3  # One that takes longer is taken to be hanging on purpose.


class Clock:
    """Real time, plus every wait that the product has skipped.

    It skips only between attempts at a call. Otherwise one that is slow on a busy machine would time out.
    """

    def __init__(self, monkeypatch):
        self.skipped = 0.0
        self._attempts = 0
        monkeypatch.setattr(Caller, "_attempt", self._counted(Caller._attempt))
        monkeypatch.setattr("bot.waiting.monotonic", self.now)
        monkeypatch.setattr("bot.waiting.sleep", self.sleep)

    def now(self):
        return time.monotonic() + self.skipped

    async def sleep(self, seconds):
        wakes = self.now() + seconds
        await asyncio.sleep(min(seconds, 0.03))
        latest = time.monotonic() + LONGEST_ATTEMPT_SECONDS
        while self._attempts and self.now() < wakes and time.monotonic() < latest:
            await asyncio.sleep(0.01)
        self.skipped += max(wakes - self.now(), 0)

    def _counted(self, attempt):
        async def counted(*arguments):
            self._attempts += 1
            try:
                return await attempt(*arguments)
            finally:
                self._attempts -= 1

        return counted


class Overload:
    """Anthropic's 529, with no Retry-After, for so many seconds from the first call."""

    def __init__(self, clock, seconds):
        self._clock, self._seconds, self._began = clock, seconds, None

    def __call__(self, call):
        self._began = self._began or self._clock.now()
        if self._clock.now() >= self._began + self._seconds:
            return None
        error = {"type": "overloaded_error", "message": "Overloaded"}
        return web.json_response({"type": "error", "error": error}, status=529)


class MinuteLimit:
    """Counts what was let through in the last minute, against `limit`."""

    def __init__(self, clock, limit):
        self._clock, self.limit, self._taken = clock, limit, []

    def __call__(self, call):
        now, size = self._clock.now(), self.size(call)
        self._taken = [(at, each) for at, each in self._taken if at > now - 60]
        if sum(each for _, each in self._taken) + size > self.limit:
            return self.refusal(self._taken[0][0] + 60 - now if self._taken else 60)
        self._taken.append((now, size))
        return None


class RequestLimit(MinuteLimit):
    """Gemini's, which gives the wait only in the body."""

    def size(self, call):
        return 1

    def refusal(self, wait):
        retry = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{math.floor(wait)}s"}
        error = {"code": 429, "message": "You exceeded your current quota.", "status": "RESOURCE_EXHAUSTED"}
        return web.json_response([{"error": error | {"details": [retry]}}], status=429)


class TokenLimit(MinuteLimit):
    """Anthropic's, at its harshest: cached tokens count too, and nothing comes back until the minute is up."""

    def size(self, call):
        return size_of(call)

    def refusal(self, wait):
        message = f"This request would exceed your organization's rate limit of {self.limit:,} input tokens per minute."
        body = {"type": "error", "error": {"type": "rate_limit_error", "message": message}}
        return web.json_response(body, status=429, headers={"retry-after": str(math.ceil(wait))})
