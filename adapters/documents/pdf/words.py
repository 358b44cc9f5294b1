"""A page's words and their places, in PDFium's order, with superscripts and symbols spelled out."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from ctypes import c_double, c_uint, create_string_buffer
from dataclasses import dataclass
from itertools import groupby

from pypdfium2 import PdfPage, raw

from adapters.documents import marks, symbols
from adapters.documents.colours import on_white
from adapters.documents.pdf.geometry import Box

HYPHEN_AT_LINE_END = "\ufffe"  # PDFium puts this in place of the hyphen and the line break.

_WORD = re.compile(rf"[^\s{HYPHEN_AT_LINE_END}]+{HYPHEN_AT_LINE_END}?|{HYPHEN_AT_LINE_END}")
_BOLD_FONT = re.compile("bold|black|heavy|demi|-medi$|cmbx", re.IGNORECASE)


@dataclass(slots=True, eq=False)
class Word:
    text: str
    box: Box
    gap: str
    """What comes before it: a space, a line break or nothing."""
    letters: range
    struck: bool = False


class WordIndex:
    """Finds the words at a place, without looking at every word on the page."""

    def __init__(self, words: Sequence[Word]) -> None:
        self._words = sorted(words, key=lambda word: word.box.middle)
        self._middles = [word.box.middle for word in self._words]

    def between(self, bottom: float, top: float) -> list[Word]:
        return self._words[bisect_left(self._middles, bottom) : bisect_right(self._middles, top)]

    def within(self, box: Box) -> list[Word]:
        return [word for word in self.between(box.bottom, box.top) if box.holds(word.box)]


def joined(words: Iterable[Word]) -> str:
    runs = (
        (struck, "".join(word.gap + word.text for word in run))
        for struck, run in groupby(words, lambda word: word.struck)
    )
    return "".join(marks.struck(text) if struck else text for struck, text in runs).strip()


class Letters:
    """A page's letters. Their boxes are those of the page once it is turned so that most text is upright."""

    def __init__(self, page: PdfPage) -> None:
        self._owner = page.get_textpage()
        self._page = self._owner.raw
        count = self._owner.count_chars()
        self.text: str = self._owner.get_text_range()
        if len(self.text) != count:  # The text leaves out some letters, or joins two, so its indexes are off.
            codes = (raw.FPDFText_GetUnicode(self._page, index) for index in range(count))
            self.text = "".join(
                HYPHEN_AT_LINE_END if code == 2 else chr(min(code, 0x10FFFF)) for code in codes
            )
        turns = sorted(map(self._quarters_of, range(0, count, count // 15 + 1)))
        self.quarters = turns[len(turns) // 2] if turns else 0
        self._rectangle = raw.FS_RECTF()

    def words(self) -> list[Word]:
        words: list[Word] = []
        end = 0
        for found in _WORD.finditer(self.text):
            between, end = self.text[end : found.start()], found.end()
            letters = range(*found.span())
            first, last = self.box(letters[0]), self.box(letters[-1])
            gap = "\n" if "\n" in between else " " if between else ""
            word = Word(self.spell(letters), Box.around((first, last)), gap, letters)
            before = words[-1] if words else None
            # PDFium may break the line at a superscript, and again after it.
            if before and gap == "\n" and _beside(before.box, first):
                word.gap = " " if first.left - before.box.right > first.height / 8 else ""
            touches = (
                before is not None and word.gap != "\n" and first.left - before.box.right < first.height / 8
            )
            neighbour = before.letters[-1] if before and touches else None
            if not found[0].isalpha() or abs(first.height - last.height) > 0.5 or neighbour is not None:
                word.text = self._with_superscripts(letters, neighbour)
            words.append(word)
        return words

    def box(self, index: int) -> Box:
        found = self._rectangle
        raw.FPDFText_GetLooseCharBox(self._page, index, found)
        return Box(found.left, found.bottom, found.right, found.top).turned(self.quarters)

    def spell(self, letters: range) -> str:
        text = self.text[letters.start : letters.stop]
        if text.isprintable():
            return text
        text = "".join(map(self._unprintable, letters))
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")

    def colour(self, word: Word) -> str:
        channels = [c_uint() for _ in range(4)]
        raw.FPDFText_GetFillColor(self._page, word.letters.stop - len(word.letters) // 2 - 1, *channels)
        return on_white(*(channel.value for channel in channels[:3]))

    def is_bold(self, word: Word) -> bool:
        return bool(_BOLD_FONT.search(self._font(word.letters.start)))

    def _font(self, index: int) -> str:
        raw.FPDFText_GetFontInfo(self._page, index, name := create_string_buffer(200), len(name), None)
        return name.value.decode(errors="replace")

    def _unprintable(self, index: int) -> str:
        letter = self.text[index]
        if letter in (HYPHEN_AT_LINE_END, "\u00ad"):
            return "-"
        if "\uf000" <= letter <= "\uf0ff":
            letter = symbols.as_drawn(letter, self._font(index))
        return "\ufffd" if letter < " " or "\ue000" <= letter <= "\uf8ff" else letter

    def _with_superscripts(self, letters: range, neighbour: int | None) -> str:
        """`neighbour` is the last letter of the word before, if the two touch."""
        indexes = [*letters] if neighbour is None else [neighbour, *letters]
        boxes = [self.box(index) for index in indexes]
        if max(box.top for box in boxes) - min(box.top for box in boxes) < 0.5:
            return self.spell(letters)
        if self._quarters_of(letters[0]) != self.quarters:  # Sideways text climbs with every letter.
            return self.spell(letters)
        places = {index: self._size_and_baseline(index) for index in indexes}
        size, baseline = max(places.values(), key=lambda place: round(place[0]))

        def level(index: int) -> int:
            shift = (places[index][1] - baseline) / (size or 1)
            smaller = places[index][0] < size * 0.9
            if (0.15 if smaller else 0.25) < shift < 0.8:
                return 1
            return -1 if smaller and -0.5 < shift < -0.08 else 0

        spelled = []
        for height, group in groupby(letters, level):
            run = list(group)
            text = self.spell(range(run[0], run[-1] + 1))
            spelled.append(marks.raised(text) if height > 0 else marks.lowered(text) if height < 0 else text)
        return "".join(spelled)

    def _quarters_of(self, index: int) -> int:
        angle: float = raw.FPDFText_GetCharAngle(self._page, index)
        return round(angle / (math.pi / 2)) % 4

    def _size_and_baseline(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetMatrix(self._page, index, matrix := raw.FS_MATRIX())
        raw.FPDFText_GetCharOrigin(self._page, index, x := c_double(), y := c_double())
        size = raw.FPDFText_GetFontSize(self._page, index) * math.hypot(matrix.c, matrix.d)
        return abs(size), Box(x.value, y.value, x.value, y.value).turned(self.quarters).bottom


def _beside(before: Box, after: Box) -> bool:
    """Whether the second follows the first on the same line."""
    shared = min(before.top, after.top) - max(before.bottom, after.bottom)
    return shared > min(before.height, after.height) * 0.4 and after.left > before.right - after.height / 2
