"""Bytes to text."""

import re

import chardet

from adapters.documents.omissions import unread
from bot.ports.documents import Document, Part, UnreadableError

_NUL_OR_TERMINAL_CODE = re.compile(r"\0|\x1b\[[\d;?]*[A-Za-z]")
_MARKDOWN_PICTURE = re.compile(r"(?<!\w)!\[[^\[\]\n]*\][(\[]|<img\s")
_UNPRINTABLE = re.compile("[\0-\x06\x0e-\x1a\ufffd]")
# A log may hold a stray NUL. Binary data is full of such bytes.
MAX_UNPRINTABLE_SHARE = 0.02


def read_text(data: bytes, *, markdown: bool) -> Document:
    text, omissions = decode_with_omissions(data)
    pictures = len(_MARKDOWN_PICTURE.findall(text)) if markdown else 0
    return Document((Part(text),), markdown=markdown, omissions=omissions + unread(pictures, "picture"))


def decode(data: bytes) -> str:
    return decode_with_omissions(data)[0]


def decode_with_omissions(data: bytes) -> tuple[str, tuple[str, ...]]:
    """The text, and a clause that names the encoding if it is only a guess."""
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1)
    encoding = found["encoding"] or "utf-8"  # chardet names none for a log with terminal colours.
    text = data.decode(encoding, errors="replace")
    opening = text[:100_000]
    if len(_UNPRINTABLE.findall(opening)) > max(1, len(opening) * MAX_UNPRINTABLE_SHARE):
        raise UnreadableError("it is binary")
    text = without_terminal_codes(text)
    # chardet names a byte order only when there is no mark to give it, and one stray NUL can mislead it.
    if encoding.lower().startswith(("utf", "ascii")) and not encoding.lower().endswith(("le", "be")):
        return text, ()
    guess = f"it is not UTF-8 and was read as {encoding}, so some letters and signs may be wrong"
    return text, (f"{guess}; save it as UTF-8 (“CSV UTF-8” in Excel)",)


def without_terminal_codes(text: str) -> str:
    return re.sub(r"\r\n?", "\n", _NUL_OR_TERMINAL_CODE.sub("", text)).rstrip()
