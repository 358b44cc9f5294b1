"""SQLite's inverted index: which decisions hold a term.

Each token begins with its scope's key, so a search never reads another scope's entries. FTS5's own ranking
is not used: its statistics span every scope, and it visits every decision that holds a common word.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import delete, select, text

from storage.search import words
from storage.search.query import Query
from storage.search.rows import documents, scope_key, vocabulary
from storage.search.terms import Term
from storage.transaction import Transaction

_ADD = text("INSERT INTO search_index (rowid, tokens) VALUES (:number, :tokens)")
_REMOVE = text("INSERT INTO search_index (search_index, rowid, tokens) VALUES ('delete', :number, :tokens)")
_CLEAR = text("INSERT INTO search_index (search_index) VALUES ('delete-all')")
# One array crosses into Python several times faster than a row for each number.
_NEWEST = text(
    "SELECT json_group_array(rowid) FROM (SELECT rowid FROM search_index WHERE search_index MATCH :match"
    " AND rowid >= :start AND rowid < :stop ORDER BY rowid DESC LIMIT :limit)"
)


def in_use(db: Transaction) -> bool:
    return db.get_bind().dialect.name == "sqlite"


def add(db: Transaction, document: Mapping[Any, Any]) -> None:
    db.connection().execute(_ADD, _entry(document))


def remove(db: Transaction, document: Mapping[Any, Any]) -> None:
    db.connection().execute(_REMOVE, _entry(document))


def scrub(db: Transaction) -> None:
    """Write the whole index afresh, so that `secure_delete` zeroes every page that it had.

    A row that once moved between pages can leave a copy in the old page's free space, which deleting the
    row does not reach. FTS5's 'optimize' leaves such copies too, and on SQLite 3.40 it adds levels to the
    index each time, until after about a thousand calls the index is reported as corrupt.
    """
    connection = db.connection()
    for table in (documents, vocabulary):
        connection.execute(text(f"CREATE TEMP TABLE kept AS SELECT * FROM {table.name}"))
        connection.execute(delete(table))
        connection.execute(text(f"INSERT INTO {table.name} SELECT * FROM kept"))
        connection.execute(text("DROP TABLE kept"))
    connection.execute(_CLEAR)
    for batch in connection.execute(select(documents)).mappings().partitions(1000):
        connection.execute(_ADD, [_entry(document) for document in batch])


def newest(db: Transaction, query: Query, terms: Iterable[Term], among: range, limit: int) -> list[int]:
    """The numbers of the latest decisions that hold all the terms and have the query's labels."""
    key = scope_key(query.scope)
    labels = _labels(words.fold(query.asker), query.format, query.outcome)
    needs = [(term.stems, *term.guesses) for term in terms] + [(label,) for label in labels]
    match = " AND ".join(
        "(" + " OR ".join(f'"{_tokens(key, form)}"' for form in need) + ")" for need in needs
    )
    values = {"match": match, "start": among.start, "stop": among.stop, "limit": limit}
    return list(json.loads(db.connection().execute(_NEWEST, values).scalar_one()))


def _entry(document: Mapping[Any, Any]) -> dict[str, object]:
    labels = _labels(document["asker"], document["format"], document["outcome"])
    # The mark between fields is a token too, so that no phrase runs from one into the next.
    stems = " ".join([document["stems"].replace("\n", " # "), *labels])
    tokens = " ".join(_tokens(scope_key(scope), stems) for scope in (document["scope"], None))
    return {"number": document["number"], "tokens": tokens}


def _labels(*values: str) -> list[str]:
    """Filters as tokens that no word can equal, which spares a join for every entry read."""
    return [f"#{place}{value.encode().hex()}" for place, value in enumerate(values) if value]


def _tokens(key: str, stems: str) -> str:
    return key + f" {key}".join(stems.split())
