"""Bytes to text, for every format that is text on disk."""

import re
from collections.abc import Callable
from dataclasses import replace

from adapters.documents.omissions import unread
from bot.ports.documents import Document, Part, UnreadableError

# The encodings that chardet confirms by a byte order mark or by checking every byte. Any other is a guess.
_CERTAIN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")
# `tput sgr0` writes ESC ( B before its colour code.
_TERMINAL_CODE = r"\x1b(?:\(B\x1b)?\[[\d;?]*[A-Za-z]"
# These are hidden from chardet, which would take the file for binary: terminal colour codes, and the first
# capital of an opening such as "BMI" or "OTTO", which looks like a file signature.
_TAKEN_FOR_BINARY = re.compile(rf"{_TERMINAL_CODE}|\A[A-Z](?=[A-Z])".encode())
_MARKDOWN_PICTURE = re.compile(r"(?<!\w)!\[[^\[\]\n]*\][(\[]|<img\s")


def read_text(text: str, *, markdown: bool) -> Document:
    pictures = len(_MARKDOWN_PICTURE.findall(text)) if markdown else 0
    return Document((Part(text),), markdown=markdown, omissions=unread(pictures, "picture"))


def read_decoded(data: bytes, read: Callable[[str], Document]) -> Document:
    """Hand a file's text to `read`. A guessed encoding is named on the card, and in the labels that seats see."""
    text, encoding = decode(data)
    document = read(text)
    if encoding.lower() in _CERTAIN:
        return document
    label = f"encoding guessed as {encoding}, so letters and signs may be wrong"
    omission = (
        f"it is not UTF-8 and was read as {encoding}, so some letters and signs may be wrong; "
        "save it as UTF-8 (“CSV UTF-8” in Excel)"
    )
    parts = tuple(
        replace(part, label=", ".join(filter(None, [part.label, label]))) for part in document.parts
    )
    return replace(document, parts=parts, omissions=(omission, *document.omissions))


def decode(data: bytes) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    import chardet  # It is slow to load, and most commands read no file.

    plain = _TAKEN_FOR_BINARY.sub(b"", data)
    found = chardet.detect(plain, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1)
    if not (encoding := found["encoding"]):
        raise UnreadableError("it is binary, or full of control characters")
    return without_terminal_codes(data.decode(encoding, errors="replace")), encoding


def without_terminal_codes(text: str) -> str:
    return re.sub(r"\r\n?", "\n", re.sub(rf"\0|{_TERMINAL_CODE}", "", text)).rstrip()
