"""Completing a word at either end and correcting a typo, from the words of the searched scopes and no others."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from string import ascii_lowercase

from sqlalchemy import bindparam, func, select, text

from storage.search.rows import scope_key, vocabulary
from storage.transaction import Transaction

MIN_PREFIX = 3
MIN_TYPO = 5
MAX_TYPO = 20
MAX_GUESSES = 6
MAX_COMPOUNDS = 30

# The counts are sent as one JSON object, which is several times quicker than a row for each word.
_LEARN = {
    dialect: text(
        f"INSERT INTO search_words SELECT :shelf, key, CAST(value AS integer) FROM {pairs} WHERE true"
        " ON CONFLICT (shelf, word) DO UPDATE SET uses = search_words.uses + excluded.uses"
    )
    for dialect, pairs in (
        ("sqlite", "json_each(:counts)"),
        ("postgresql", "json_each_text(CAST(:counts AS json))"),
    )
}
_DROP_LAST_USE = text("DELETE FROM search_words WHERE shelf = :key AND word = :word AND uses = 1")
_SUBTRACT_USE = text("UPDATE search_words SET uses = uses - 1 WHERE shelf = :key AND word = :word")
_MOST_USED = (
    select(vocabulary.c.word)
    .where(vocabulary.c.shelf.in_(bindparam("keys")))
    .group_by(vocabulary.c.word)
    .order_by(func.sum(vocabulary.c.uses).desc(), vocabulary.c.word)
    .limit(bindparam("most"))
)
_BETWEEN = _MOST_USED.where(vocabulary.c.word.between(bindparam("first"), bindparam("last")))
_BETWEEN_IN_ONE_SCOPE = text(
    "SELECT word FROM search_words WHERE shelf = :key AND word BETWEEN :first AND :last"
    " ORDER BY uses DESC, word LIMIT :most"
)
_AMONG = _MOST_USED.where(vocabulary.c.word.in_(bindparam("words")))
_ANYWHERE = select(vocabulary.c.word).where(vocabulary.c.shelf == scope_key(None))
_KNOWN_ANYWHERE = _ANYWHERE.where(vocabulary.c.word.in_(bindparam("words")))
_TWO_ANYWHERE = _ANYWHERE.where(vocabulary.c.word.between(bindparam("first"), bindparam("last"))).limit(2)
_ANY_USE = (
    select(vocabulary.c.uses)
    .where(vocabulary.c.shelf.in_(bindparam("keys")), vocabulary.c.word == bindparam("word"))
    .limit(1)
)


def is_guessable(word: str) -> bool:
    """Whether a word may be completed or corrected. Numbers and ids must match exactly."""
    return len(word) >= MIN_PREFIX and word.isalpha()


def learn(db: Transaction, documents: Iterable[tuple[str, Collection[str]]]) -> None:
    """Count the words of some documents, each given as its scope and its words."""
    uses = defaultdict[str, Counter[str]](Counter)
    for scope, words in documents:
        uses[scope_key(scope)].update(words)
    for counts in list(uses.values()):
        uses[scope_key(None)].update(counts)
    entries = [
        {"shelf": key, "counts": json.dumps(counts, ensure_ascii=False, sort_keys=True)}
        for key, counts in uses.items()
    ]
    db.connection().execute(_LEARN[db.get_bind().dialect.name], entries)


def unlearn(db: Transaction, scope: str, words: Collection[str]) -> None:
    if words:
        for statement in (_DROP_LAST_USE, _SUBTRACT_USE):
            db.connection().execute(statement, _entries(scope, words))


def completions(db: Transaction, keys: Sequence[str], prefix: str) -> list[str]:
    """Return the most used words that begin with `prefix`, in the scopes with these `keys`."""
    return _beginning_with(db, keys, prefix, MAX_GUESSES) if is_guessable(prefix) else []


def compounds(db: Transaction, keys: Sequence[str], ending: str) -> list[str]:
    """Return the `words.ending` of the most used compounds whose last part has this `ending`."""
    return _beginning_with(db, keys, ending, MAX_COMPOUNDS) if ending else []


def _beginning_with(db: Transaction, keys: Sequence[str], prefix: str, most: int) -> list[str]:
    connection, between = db.connection(), {"first": prefix, "last": prefix + "\U0010ffff", "most": most}
    if len(keys) == 1:
        return list(connection.scalars(_BETWEEN_IN_ONE_SCOPE, between | {"key": keys[0]}))
    # Most prefixes have one completion in all scopes together. Finding it in one scope is then enough.
    if len(anywhere := connection.scalars(_TWO_ANYWHERE, between).all()) < 2:
        return [word for word in anywhere if connection.scalar(_ANY_USE, {"keys": keys, "word": word})]
    return list(connection.scalars(_BETWEEN, between | {"keys": keys}))


def corrections(db: Transaction, keys: Sequence[str], word: str) -> list[str]:
    if not (MIN_TYPO <= len(word) <= MAX_TYPO and is_guessable(word)):
        return []
    # A word has hundreds of possible typos, so they are narrowed down once before each scope is checked.
    real = db.connection().scalars(_KNOWN_ANYWHERE, {"words": list(_one_edit_from(word))}).all()
    return (
        list(db.connection().scalars(_AMONG, {"keys": keys, "words": real, "most": MAX_GUESSES}))
        if real
        else []
    )


def _entries(scope: str, words: Collection[str]) -> list[dict[str, str]]:
    return [{"key": key, "word": word} for key in (scope_key(scope), scope_key(None)) for word in words]


def _one_edit_from(word: str) -> set[str]:
    """The word with one letter dropped, swapped with the next, added or replaced."""
    letters = {*ascii_lowercase, *word}
    edits = set()
    for cut in range(len(word) + 1):
        head, tail = word[:cut], word[cut:]
        edits |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        edits |= {head + letter + rest for letter in letters for rest in (tail, tail[1:])}
    return edits
