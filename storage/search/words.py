"""Text to words, the same way for a decision and for a query."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from Stemmer import Stemmer  # type: ignore[import-not-found]

MAX_LETTERS = 40
MIN_COMPOUND = 8  # letters

_HIRAGANA = "\u3041-\u309f"
_UNSPACED = f"{_HIRAGANA}\u3005\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af"
_CHARACTER = re.compile(f"[{_UNSPACED}]")
_WORD = re.compile(
    rf"""
    ([{_UNSPACED}]+)
    | (
        (?: [^\W_{_UNSPACED}]++ | [\u0900-\u0963\u0970-\u0dff] )++  # To `re`, Indic vowels are not letters.
        (?: (?: \+\+ | (?<![a-z0-9].)\# ) (?![a-z]) )?  # C++ and C#, but not issue#12.
    )
    """,
    re.VERBOSE,
)
_CONTRACTION = re.compile(r"['’](?<=\w['’])(?:s|t|d|m|re|ve|ll)\b")
# Accents, Arabic's optional marks, and the surrogates that stand for a terminal's undecodable bytes.
# The mark of "й" stays, because the Russian stemmer needs it.
_IGNORED = re.compile(r"[\u0300-\u036f\u0640\u064b-\u065f\u0670\ud800-\udfff](?<!и\u0306)")
_CYRILLIC, _ARABIC = re.compile(r"[\u0400-\u04ff]"), re.compile(r"[\u0621-\u064a]")
# Normalising is quadratic in a run of combining marks, so text is folded in pieces that end at a space if they can.
_PIECE = re.compile(r".{1,1000}(?:\s|\Z)|.{1,1000}", re.DOTALL)
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})

_EVERYDAY_WORDS = """
    a about after again all also am an and any are aren as at be because been before being both but by can
    could did didn do does doesn doing don each for from had has have he her here him his how i if in instead
    into is isn it its just let me more most much must my no nor not now of off on once only onto or other
    our ours out over own rather really same shall she should shouldn so some still such than that the their
    them then there these they thing things this those through to too until up us versus very vs was we were
    what when where whether which while who whom why will with would yes yet you your
"""
_EVERYDAY = frozenset(_EVERYDAY_WORDS.split())
# Japanese writes its grammar in hiragana.
_EVERYDAY_UNSPACED = re.compile(
    f"[{_HIRAGANA}]+|我[们們]|是否|[应應][该該]|要不要|需要|可以|[还還]是|什[么麼]|[这這][个個]|[的了吗嗎呢把私]"
)


def fold(text: str) -> str:
    """Return the text without case, accents or full-width forms."""
    return text.lower() if text.isascii() else "".join(map(_fold_piece, _PIECE.findall(text)))


def _fold_piece(text: str) -> str:
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def split(text: str) -> list[str]:
    """The words in order. A script without spaces gives each pair of neighbouring characters."""
    found = []
    for run, word in _WORD.findall(_CONTRACTION.sub("", fold(text))):
        if word:
            found.append(word[:MAX_LETTERS])
        else:
            found += (run[i : i + 2] for i in range(max(len(run) - 1, 1)))
    return found


def characters(text: str) -> list[str]:
    """The characters of scripts without spaces, any of which may be a word by itself."""
    return [] if text.isascii() else _CHARACTER.findall(fold(text))


def keywords(text: str) -> list[str]:
    """The words that say what a text is about."""
    return [word for word in split(_EVERYDAY_UNSPACED.sub(" ", fold(text))) if word not in _EVERYDAY]


def stems(words: Iterable[str]) -> list[str]:
    return list(map(_stem, words))


@lru_cache(30_000)
def _stem(word: str) -> str:
    # A stemmer is cheap to make, and cannot be shared between threads.
    english: str = Stemmer("english", 0).stemWord(word)
    return english if english.isascii() else stem_by_script(english)


def stem_by_script(word: str) -> str:
    """Stem a Cyrillic word as Russian and an Arabic one as Arabic. Any other word is returned as it is."""
    if _CYRILLIC.match(word):
        return str(Stemmer("russian", 0).stemWord(word))
    # This stemmer removes only one prefix, and may take a word's own first letter for one. So a word and
    # the same word with an article agree only when nothing more can be removed.
    while _ARABIC.match(word) and 0 < len(stem := Stemmer("arabic", 0).stemWord(word)) < len(word):
        word = stem
    return word


def compounds(text: str) -> list[str]:
    """The long words that are not in lower case, as German nouns are not. They are also found by their ends."""
    chunks = " ".join(chunk for chunk in text.split() if len(chunk) >= MIN_COMPOUND and not chunk.islower())
    return [word for word in split(chunks) if len(word) >= MIN_COMPOUND and word.isalpha()] if chunks else []


def ending(word: str) -> str:
    """Return a word's German stem backwards, so that a compound's ending begins with that of its last part.

    The "+" in front keeps it apart from real words. The result is empty if the word is too short to tell by.
    """
    # The stemmer removes less from a short word, so every word is stemmed as the last part of a compound.
    stem = Stemmer("german", 0).stemWord(f"haupt{word}")[len("haupt") :]
    return f"+{stem[::-1]}" if word.isalpha() and len(stem) >= (3 if len(word) > 4 else 4) else ""
