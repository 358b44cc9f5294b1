"""What is billed, from the token counts of OpenAI's two formats as other vendors also fill them in."""

from adapters.models.answers import Count, Shape
from bot.ports.models import Usage


class CacheCounts(Shape):
    cached_tokens: Count = 0
    cache_write_tokens: Count = 0


class OutputCounts(Shape):
    reasoning_tokens: Count = 0


def billed(*, sent: int, cache: CacheCounts, output: int, reasoning: int, total: int) -> Usage:
    """OpenAI counts cached tokens within `sent`, and reasoning within `output`. Grok and Gemini may not.

    A part that was left out shows by being larger than its whole, or in the `total`.
    """
    cached = cache.cached_tokens + cache.cache_write_tokens
    if cached > sent:
        sent += cached
    if reasoning > output:
        output += reasoning
    return Usage(sent - cached, max(output, total - sent), cache.cached_tokens, cache.cache_write_tokens)
