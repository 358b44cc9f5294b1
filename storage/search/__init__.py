"""Finding decisions again. The inverted index is `fts5` on SQLite and `tsvector` on PostgreSQL."""

from storage.search.indexing import index, remove
from storage.search.query import Query
from storage.search.ranking import find
from storage.search.similarity import precedent

__all__ = ["Query", "find", "index", "precedent", "remove"]
