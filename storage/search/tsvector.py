"""PostgreSQL's inverted index: which decisions hold a term. It is a generated column, so it updates itself.

`ts_rank` is not used, so that a search has the same results on either database.
"""

from collections.abc import Iterable

from sqlalchemy import BigInteger, ColumnElement, and_, cast, column, literal, or_
from sqlmodel import select

from storage.search import filters
from storage.search.query import Query
from storage.search.rows import documents
from storage.search.terms import Term
from storage.transaction import Transaction


def newest(db: Transaction, query: Query, terms: Iterable[Term], among: range, limit: int) -> list[int]:
    """The numbers of the latest decisions that hold all the terms and have the query's labels and dates."""
    number = documents.c.number
    found = select(number).where(
        *(or_(*map(_holds, (term.stems, *term.guesses))) for term in terms),
        *filters.scope(query),
        *filters.labels(query),
        *filters.dates(query),
        number >= among.start,
        number < literal(among.stop, BigInteger),
    )
    return list(db.exec(found.order_by(number.desc()).limit(limit)))


def _holds(phrase: str) -> ColumnElement[bool]:
    from sqlalchemy.dialects.postgresql import (
        TSQUERY,  # It is slow to load, and SQLite's users never need it.
    )

    stems = phrase.split()  # A stem holds no quote or backslash.
    every = column("lexemes").bool_op("@@")(cast(" & ".join(f"'{stem}'" for stem in stems), TSQUERY))
    # A tsvector keeps only so many positions, so a phrase's order is checked in the text.
    return every if len(stems) == 1 else and_(every, documents.c.stems.contains(f" {phrase} "))
