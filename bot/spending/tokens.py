"""Token counts without a tokenizer. Asking a provider to count would show it the evidence before consent."""

import json
from functools import cache
from string import ascii_lowercase

from pydantic import BaseModel

from bot.ports.models import Request

BYTES_A_TOKEN = 3.3
WRAPPING = 500  # what a provider adds around a prompt
PICTURE = 5000
SEARCH_RESULTS = 60_000  # Providers don't state a limit, so this is far above what one search returns.

_SMALL_LETTERS = bytes.maketrans(ascii_lowercase.encode(), b"a" * 26)


def likely(text: str, bytes_a_token: float = BYTES_A_TOKEN) -> int:
    return round(len(text.encode()) / bytes_a_token)


def least(text: str) -> int:
    """A lower bound: a token for each word or, in a script without spaces, for every eight bytes."""
    return max(len(text.split()), (len(text.encode()) - len(text.encode("ascii", "ignore"))) // 8)


def most(text: str) -> int:
    """An upper bound: a token for each byte, except that two small letters, with a space before them, are one."""
    shape = text.encode().translate(_SMALL_LETTERS)
    return len(shape) - shape.count(b"aa") - shape.count(b" aa")


@cache
def schema_text(schema: type[BaseModel] | None) -> str:
    return json.dumps(schema.model_json_schema()) if schema else ""


@cache
def _most_for(schema: type[BaseModel] | None) -> int:
    return most(schema_text(schema))


def most_after_prefix(request: Request) -> int:
    """An upper bound on a request's input, apart from `system` and `shared`."""
    extras = (PICTURE if request.picture else 0) + (SEARCH_RESULTS if request.search else 0)
    return most(request.prompt) + _most_for(request.schema) + WRAPPING + extras
