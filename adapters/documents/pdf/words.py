"""The words in a page's text layer, with their places. Some of them may not be visible."""

import math
import re
from collections.abc import Iterator
from ctypes import addressof, c_double, c_uint, create_string_buffer
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from pypdfium2 import PdfPage, raw

from adapters.documents import symbols

HYPHEN_AT_LINE_END = "\ufffe"  # PDFium puts this in place of the hyphen and the line break.

_WORD = re.compile(rf"[^\s{HYPHEN_AT_LINE_END}]+{HYPHEN_AT_LINE_END}?|{HYPHEN_AT_LINE_END}")


class Box(NamedTuple):
    """In points, from the top left corner of the page as it is shown."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, slots=True)
class Style:
    size: float
    colour: tuple[int, ...]
    dark: bool
    """Whether it would show on white paper."""
    font: str
    degrees: int
    """How far the text is turned from upright."""


@dataclass(frozen=True, slots=True)
class Word:
    """A word, or as much of one as belongs to one of the page's text objects. `owner` is that object's address."""

    text: str
    box: Box
    baseline: float
    style: Style
    owner: int
    layer: "TextLayer"
    letters: range
    """Its positions in the layer."""
    after_space: bool


class TextLayer:
    def __init__(self, page: PdfPage) -> None:
        self._textpage = page.get_textpage()
        self._raw, count = self._textpage.raw, self._textpage.count_chars()
        self._text: str = self._textpage.get_text_range()
        # If the text leaves out some letters, or joins two, its indexes are off.
        if len(self._text) != count:
            codes = (raw.FPDFText_GetUnicode(self._raw, index) for index in range(count))
            self._text = "".join(
                HYPHEN_AT_LINE_END if code == 2 else chr(min(code, 0x10FFFF)) for code in codes
            )
        self._edges, self._rotation = page.get_bbox(), page.get_rotation()
        self._styles: dict[int, Style] = {}
        self._numbers = [c_double() for _ in range(4)]

    def __len__(self) -> int:
        return len(self._text)

    def usual_degrees(self) -> int:
        """How far most of the text is turned from upright."""
        count = len(self._text)
        turns = sorted(map(self._degrees, range(0, count, count // 15 + 1)))
        return turns[len(turns) // 2] if turns else 0

    def words(self) -> Iterator[Word]:
        for found in _WORD.finditer(self._text):
            letters = range(*found.span())
            if (owner := self._owner(letters[0])) == self._owner(letters[-1]):
                yield self._word(letters, owner)
            else:
                for owner, group in groupby(letters, self._owner):
                    run = list(group)
                    yield self._word(range(run[0], run[-1] + 1), owner)

    def letters_of(self, word: Word) -> list[Word]:
        return [self._word(range(index, index + 1), word.owner) for index in word.letters]

    def shown(self, left: float, bottom: float, right: float, top: float) -> Box:
        """Convert a rectangle from the file's coordinates."""
        x0, y0, x1, y1 = self._edges
        match self._rotation:
            case 90:
                return Box(bottom - y0, left - x0, top - y0, right - x0)
            case 180:
                return Box(x1 - right, bottom - y0, x1 - left, top - y0)
            case 270:
                return Box(y1 - top, x1 - right, y1 - bottom, x1 - left)
        return Box(left - x0, y1 - top, right - x0, y1 - bottom)

    def _word(self, letters: range, owner: int) -> Word:
        first, last = self._ink(letters[0]), self._ink(letters[-1])
        box = self.shown(*map(min, first[:2], last[:2]), *map(max, first[2:], last[2:]))
        x, y, *_ = self._numbers
        raw.FPDFText_GetCharOrigin(self._raw, letters[0], x, y)
        baseline = self.shown(x.value, y.value, x.value, y.value).top
        style = self._styles.get(owner) or self._styles.setdefault(owner, self._style(letters[0], box))
        text = _spelled(self._text[letters.start : letters.stop], style.font)
        before = self._text[max(0, letters.start - 3) : letters.start].removesuffix("\r\n")
        return Word(text, box, baseline, style, owner, self, letters, before.endswith(" "))

    def _ink(self, index: int) -> tuple[float, ...]:
        left, right, bottom, top = self._numbers
        raw.FPDFText_GetCharBox(self._raw, index, left, right, bottom, top)
        return left.value, bottom.value, right.value, top.value

    def _owner(self, index: int) -> int:
        found = raw.FPDFText_GetTextObject(self._raw, index)
        return addressof(found.contents) if found else 0

    def _style(self, index: int, box: Box) -> Style:
        raw.FPDFText_GetMatrix(self._raw, index, matrix := raw.FS_MATRIX())
        size = abs(raw.FPDFText_GetFontSize(self._raw, index)) * math.hypot(matrix.c, matrix.d)
        channels = [c_uint() for _ in range(4)]
        raw.FPDFText_GetFillColor(self._raw, index, *channels)
        raw.FPDFText_GetFontInfo(self._raw, index, font := create_string_buffer(200), len(font), None)
        red, green, blue, opacity = (channel.value for channel in channels)
        mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(self._raw, index))
        return Style(
            max(size, min(box.bottom - box.top, box.right - box.left)),  # A bitmap font states no true size.
            (red, green, blue),
            min(red, green, blue) < 200 and opacity > 50 and mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE,
            font.value.decode(errors="replace"),
            self._degrees(index),
        )

    def _degrees(self, index: int) -> int:
        raw.FPDFText_GetMatrix(self._raw, index, matrix := raw.FS_MATRIX())
        sign = math.copysign(1, raw.FPDFText_GetFontSize(self._raw, index))
        turn = math.degrees(math.atan2(sign * matrix.b, sign * matrix.a))
        return round((int(self._rotation) - turn) / 10) * 10 % 360


def _spelled(text: str, font: str) -> str:
    """The characters that the font draws. One that is not known becomes U+FFFD."""
    if "`" in text and "rupee" in font.lower():  # Fonts from before ₹ had a code draw it for this key.
        text = text.replace("`", "₹")
    if text.isprintable():
        return text
    text = re.sub("[\uf000-\uf0ff]", lambda found: symbols.as_drawn(found[0], font), text)
    text = re.sub("[\0-\x1f\ue000-\uf8ff]", "\ufffd", re.sub(f"[{HYPHEN_AT_LINE_END}\u00ad]", "-", text))
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
