"""Finding and removing stored words by their origin.

An erasure names what is to go with a key, such as "table k3f9". Any stored value that has an `origin` with that key
goes: an item of evidence, a quotation of it, a picture, or the name of a file.
"""

from collections.abc import Iterator
from typing import Any

from bot.engine.evidence import Origin
from bot.frozen import Frozen

UNKNOWN_AUTHORS = "unknown authors"
"""The key of tables that version 0.1.0 stored, without the ids of their messages' authors."""


class Named(Frozen):
    """A name or an id with an origin, so that it is erased together with the words that it came from."""

    name: str
    origin: Origin


def from_table(table_id: str) -> str:
    return f"table {table_id}"


def said_to_table(table_id: str) -> str:
    """A command that was cut off before it became a follow-up. Its whole session goes with the table."""
    return f"said to {table_id}"


def from_channel(channel: str) -> str:
    return f"channel {channel}"


def told_to_the_bot_by(person_id: str) -> str:
    """The key for a person's answers, the points in their follow-ups, and their notes on outcomes."""
    return f"person {person_id}"


def posted_by(person_id: str) -> str:
    """The key for a person's messages, with their files and the pages that they link to."""
    return f"author {person_id}"


def keys_in(stored: Any) -> set[str]:
    """The keys of every origin in a value that has been turned into JSON."""
    parts = stored.values() if isinstance(stored, dict) else stored if isinstance(stored, list) else ()
    return set(_keys_of(stored)).union(*(keys_in(each) for each in parts if isinstance(each, dict | list)))


def without(key: str, stored: Any) -> Any:
    """Copy a JSON value without the parts whose origin has this key.

    Such a part is left out of a list, and becomes None in an object.
    """
    if isinstance(stored, list):
        return [without(key, each) for each in stored if key not in _keys_of(each)]
    if isinstance(stored, dict):
        return {name: None if key in _keys_of(each) else without(key, each) for name, each in stored.items()}
    return stored


def _keys_of(value: Any) -> Iterator[str]:
    if not (isinstance(value, dict) and isinstance(value.get("origin"), dict)):
        return
    origin = Origin.model_validate(value["origin"])
    yield from map(told_to_the_bot_by if origin.kind in ("answer", "decision") else posted_by, origin.people)
    if origin.channel:
        yield from_channel(origin.channel)
    if origin.table:
        yield from_table(origin.table)
