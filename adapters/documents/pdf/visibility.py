"""Which of a page's words a person can see.

A word is visible if the page looks different without it. That one test finds text that is coloured like its
background, covered, clipped, unpainted or off the page.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from ctypes import POINTER, addressof, cast
from functools import cached_property

from PIL import Image, ImageChops
from pypdfium2 import PdfPage, raw

from adapters.documents.appearance import FAINTEST
from adapters.documents.pdf.words import Box, TextLayer, Word

SIDE = 1000  # pixels along the page, which is enough to tell ink from none
SMALLEST_PRINT = 3  # points
WIDEST_GAP = 0.4  # between two letters of a word, in font sizes
LEAST_HEIGHT = 0.45  # of a word that must show. White text on a ruled line shows less.
MOST_GROUPS = 6


class Visibility:
    """Sorts a page's words into `visible`, `hidden` and `tiny`."""

    def __init__(self, page: PdfPage, layer: TextLayer) -> None:
        self._page = page
        self._scale = SIDE / max(page.get_size())
        self._owners = set(objects := _text_objects(page))
        self.visible: list[Word] = []
        self.hidden: list[Word] = []
        self.tiny: list[Word] = []
        smallest = min(SMALLEST_PRINT, max(page.get_size()) / 250)
        words = list(layer.words())
        for word, ink in self._with_ink(words) if words else ():
            for piece, shows in self._pieces(word, ink):
                size = min(piece.style.size, 6 * _length(word) / len(word.letters))
                is_tiny = size < smallest and any(map(str.isalnum, piece.text))
                (self.tiny if is_tiny else self.visible if shows else self.hidden).append(piece)
        unseen = {word.owner for word in (*self.hidden, *self.tiny)} - {word.owner for word in self.visible}
        self.unseen_objects = [at for at, owner in enumerate(objects) if owner in unseen]
        """The positions, among the page's text objects, of those that show no word."""
        # Text that is printed twice in one place, to look bold, is read once.
        self.visible = list({(word.text, *map(round, word.box)): word for word in self.visible}.values())

    @cached_property
    def artwork(self) -> Image.Image:
        """The page without any of its text."""
        return _drawn(self._page, self._owners, self._scale)

    @cached_property
    def _whole(self) -> Image.Image:
        return _drawn(self._page, (), self._scale)

    @cached_property
    def _all_ink(self) -> Image.Image:
        """A mask of the pixels that any text changes."""
        return _changed(self._whole, self.artwork)

    def pixels(self, box: Box) -> tuple[int, int, int, int]:
        """Where a box is in `artwork`. Whatever lies far off the page is brought to just outside it."""
        edges = [math.floor(edge * self._scale) for edge in box]
        if min(edges) < 0 or max(edges) > SIDE:
            edges = [min(max(edge, -2), SIDE + 2) for edge in edges]
        return edges[0], edges[1], edges[2] + 1, edges[3] + 1

    def _with_ink(self, words: list[Word]) -> Iterator[tuple[Word, Image.Image]]:
        """Pair each word with a mask of the pixels that change when its group is taken off the page."""
        groups = self._groups(words)
        wordless, masks = self._owners.difference(*groups), dict[int, Image.Image]()
        for group in groups:
            masks |= dict.fromkeys(
                group,
                _changed(self._whole, _drawn(self._page, group & self._owners | wordless, self._scale))
                if groups[1:]
                else self._all_ink,
            )
        for group in groups[1:]:
            words = self._with_every_letter(words, group)
        return ((word, masks[word.owner]) for word in words)

    def _with_every_letter(self, words: list[Word], group: set[int]) -> list[Word]:
        """PDFium drops a letter that lies on the same letter, as in $700 over $900, so read the group by itself."""
        with _taken_off(self._owners - group):
            alone = list(TextLayer(self._page).words())
        had, has = (Counter(word.owner for word in each for _ in word.letters) for each in (words, alone))
        fuller = {
            owner: [word for word in alone if word.owner == owner] for owner in (has - had).keys() & group
        }
        kept = []
        for word in words:
            kept += fuller.pop(word.owner, []) if has[word.owner] > had[word.owner] else [word]
        return kept

    def _groups(self, words: list[Word]) -> list[set[int]]:
        """Group the text objects so that none overlaps another of its group, whose ink would pass for its own."""
        # For each object and each group: by row of pixels, a bit for each pixel that its words take.
        objects = defaultdict[int, defaultdict[int, int]](lambda: defaultdict(int))
        groups = [(set[int](), defaultdict[int, int](int)) for _ in range(MOST_GROUPS)]
        for word in words:
            left, top, right, bottom = self.pixels(word.box)
            rows, bits = objects[word.owner], (1 << max(right - left - 2, 0)) - 1 << max(left + 1, 0)
            for row in range(top + 1, bottom - 1):  # The outermost pixels may be shared with a neighbour.
                rows[row] |= bits
        for owner, rows in objects.items():
            free = (each for each in groups if not any(each[1][row] & bits for row, bits in rows.items()))
            owners, taken = next(free, groups[-1])
            owners.add(owner)
            for row, bits in rows.items():
                taken[row] |= bits
        return [owners for owners, _ in groups if owners]

    def _pieces(self, word: Word, ink: Image.Image) -> list[tuple[Word, bool]]:
        """A word and whether it shows, or else each of its letters, if there is a gap in its ink.

        Such a word is partly hidden, or runs over several cells.
        """
        left, top, right, bottom = place = self.pixels(word.box)
        across, down = ink.crop(place).getprojection()
        along = bytes(down if word.style.degrees % 180 == 90 else across)
        if self._is_a_sliver(word):
            along = b""
        gap = bytes(max(2, round(word.style.size * WIDEST_GAP * self._scale)))
        on_the_page = min(left, top) >= 0 and right <= ink.width and bottom <= ink.height
        if len(word.letters) > 1 and any(along) and (gap in along or not on_the_page):
            return [piece for each in word.layer.letters_of(word) for piece in self._pieces(each, ink)]
        return [(word, any(along) or (on_the_page and _lacks_its_font(word)))]

    def _is_a_sliver(self, word: Word) -> bool:
        """Whether only a thin strip of a word shows. Any text's ink counts, as a word may be printed in strips."""
        across, down = self._all_ink.crop(self.pixels(word.box)).getprojection()
        upward = bytes(across if word.style.degrees % 180 == 90 else down)
        if len(upward) < 4 or word.style.degrees % 90 or not any(map(str.isalnum, word.text)):
            return False  # Its height cannot be judged.
        return len(upward.strip(b"\0")) < len(upward) * LEAST_HEIGHT


def _changed(one: Image.Image, other: Image.Image) -> Image.Image:
    """A mask of the pixels that visibly differ."""
    red, green, blue = ImageChops.difference(one, other).split()
    change = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    return change.point([0] * FAINTEST + [255] * (256 - FAINTEST))


def draw_without(page: PdfPage, positions: Sequence[int], side: int) -> Image.Image:
    """Draw a page without its `unseen_objects`, as a model may make out text that is too tiny or faint for people."""
    objects = _text_objects(page) if positions else []
    return _drawn(page, [objects[at] for at in positions], side / max(page.get_size()))


def _text_objects(page: PdfPage) -> list[int]:
    return [addressof(each.raw.contents) for each in page.get_objects([raw.FPDF_PAGEOBJ_TEXT])]


def _drawn(page: PdfPage, without: Iterable[int], scale: float) -> Image.Image:
    with _taken_off(without):
        image: Image.Image = page.render(scale=scale, rev_byteorder=True).to_pil()
    return image


@contextmanager
def _taken_off(owners: Iterable[int]) -> Iterator[None]:
    objects = [cast(owner, POINTER(raw.struct_fpdf_pageobject_t__)) for owner in owners]
    for each in objects:
        raw.FPDFPageObj_SetIsActive(each, False)
    yield
    for each in objects:
        raw.FPDFPageObj_SetIsActive(each, True)


def _length(word: Word) -> float:
    return max(word.box.right - word.box.left, word.box.bottom - word.box.top)


def _lacks_its_font(word: Word) -> bool:
    """Whether a word has no ink only because its script, such as Chinese, has no font on this machine."""
    flat = word.box.bottom - word.box.top < word.style.size / 100
    return flat and word.style.dark and not word.text.isascii()
