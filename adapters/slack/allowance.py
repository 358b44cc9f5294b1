"""Keeps count of the bot's requests, so that a search uses only what running tables leave of Slack's limits."""

import time
from collections import defaultdict, deque
from enum import Enum

WINDOW_SECONDS = 60

# Slack promises at least this many requests a minute for each method.
_USUAL_LIMIT = 50
_LIMITS = {"users.list": 20, "pins.list": 20}


class Priority(Enum):
    """A request is not sent once this percentage of its method's limit has been used in the last minute.

    The tables' own requests count too, and have no such bound.
    """

    BACKGROUND = 48
    SEARCH = 64
    NEEDED_NOW = 80
    """Checking who may read a channel, and fetching the facts that the chair has picked."""


class Allowance:
    def __init__(self) -> None:
        self._sent: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_USUAL_LIMIT))
        self._limited_until: dict[str, float] = {}

    def note_request(self, method: str) -> None:
        self._sent[method].append(time.monotonic())

    def note_rate_limit(self, method: str, seconds: float) -> None:
        self._limited_until[method] = time.monotonic() + seconds

    def seconds_until_free(self, method: str, priority: Priority) -> float:
        most = _LIMITS.get(method, _USUAL_LIMIT) * priority.value // 100
        sent, now = self._sent[method], time.monotonic()
        room_at = sent[-most] + WINDOW_SECONDS if len(sent) >= most else now
        return max(room_at, self._limited_until.get(method, now), now) - now
