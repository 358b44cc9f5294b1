"""A query's filters, as conditions on the documents."""

from sqlalchemy import ColumnElement

from storage.search import words
from storage.search.query import Query
from storage.search.rows import documents


def scope(query: Query) -> list[ColumnElement[bool]]:
    return [] if query.scopes is None else [documents.c.scope.in_(query.scopes)]


def dates(query: Query) -> list[ColumnElement[bool]]:
    since = [documents.c.decided_at >= query.since] if query.since else []
    return since + ([documents.c.decided_at < query.until] if query.until else [])


def labels(query: Query) -> list[ColumnElement[bool]]:
    wanted = {"asker": words.fold(query.asker), "format": query.format, "outcome": query.outcome}
    return [documents.c[name] == value for name, value in wanted.items() if value]
