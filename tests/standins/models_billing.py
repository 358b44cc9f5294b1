"""The stand-in's own bill, by each vendor's documented caching rules."""

import json
import math
import re
import string
import time
from dataclasses import replace
from functools import lru_cache

from bot.ports.models import Usage
from tests.standins.models_calls import Failure

PICTURE_TOKENS = 1600
SEARCH_RESULT_TOKENS = 4000
MESSAGE_TOKENS = 4
CACHE_SECONDS = {"anthropic": 300, "openai": 1800, "compatible": 300}

WORDS = (string.ascii_letters + " ").encode()
CJK = re.compile("[\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef]")
EMOJI = re.compile("[\u2600-\u27bf\U00010000-\U0010ffff]")


@lru_cache(maxsize=256)
def tokens(text, letters_a_token=3.3):
    plain = text.encode("ascii", "ignore")
    words = len(plain) - len(plain.translate(None, WORDS))
    cjk, emoji = (0, 0) if text.isascii() else (len(CJK.findall(text)), len(EMOJI.findall(text)))
    return math.ceil(
        words / letters_a_token + (len(text) - words - cjk - emoji) * 0.6 + cjk * 1.5 + emoji * 3
    )


class Bill:
    def __init__(self):
        self._expiries = {}

    def charge(self, call, *, worst_case):
        """Bill the input by what the cache holds at this moment."""
        total, prefixes = _measure(call)
        held = [size for key, size in prefixes if self._expiries.get(key, 0) > time.monotonic()]
        read = 0 if worst_case else max(held, default=0)
        cached = max((size for _, size in prefixes), default=0)
        return Usage(
            input=total - cached + SEARCH_RESULT_TOKENS * call.search,
            output=call.max_tokens if worst_case else 0,
            cache_read=read,
            cache_write=cached - read,
            searches=int(call.search),
        )

    def with_output(self, call, answer):
        output = (
            call.max_tokens if answer.failure is Failure.CUT_OFF else tokens(answer.text) + answer.reasoning
        )
        return replace(call.usage, output=min(max(output, call.usage.output), call.max_tokens))

    def begin(self, call):
        """The response has started, so later calls can read what this one wrote."""
        for key, _ in _measure(call)[1]:
            self._expiries[key] = time.monotonic() + CACHE_SECONDS[call.vendor]


def size_of(call):
    return _measure(call)[0]


def _measure(call):
    """The size of the whole input, and the key and size of each prefix that can be cached."""
    schema = json.dumps(call.schema, separators=(",", ":")) if call.schema else ""
    key = hash((call.vendor, call.model, schema, call.effort, call.search))
    size = tokens(schema) + MESSAGE_TOKENS
    implicit = call.vendor == "openai" and call.body.get("prompt_cache_options", {}).get("mode") != "explicit"
    prefixes, letters_a_token = [], 2.5 if re.search("claude-[a-z]+-5", call.model) else 3.3
    for block in call.blocks:
        key = hash((key, block.role, block.content))
        size += PICTURE_TOKENS if block.picture else tokens(block.content, letters_a_token)
        if (block.breakpoint or (implicit and block is call.blocks[-1])) and size >= _minimum(call):
            prefixes.append((key, size))
    return size, prefixes


def _minimum(call):
    if call.vendor == "openai":
        return 1024
    return 4096 if call.model.startswith("claude-haiku-4-5") else 512
