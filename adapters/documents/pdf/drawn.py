"""The page as it is drawn. Only this tells whether a word or a line can really be seen."""

from functools import cached_property
from typing import TYPE_CHECKING

from pypdfium2 import PdfObject, PdfPage, raw

from adapters.documents.colours import FAINTEST_CONTRAST
from adapters.documents.pdf.geometry import Box

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SIDE = 1700  # pixels
VISIBLE_CONTRAST = 30  # of 255


class DrawnPage:
    """It is drawn when first asked about, which most pages never are. Boxes are turned as the letters' are."""

    def __init__(self, page: PdfPage, quarters: int) -> None:
        self._page, self._quarters = page, quarters
        self.edges = Box(*page.get_bbox()).turned(quarters)
        self._scale = min(2, MAX_SIDE / max(self.edges.width, self.edges.height, 1))

    def is_blank(self, word: Box) -> bool:
        inset = word.height / 4
        shades = self._crop(
            Box(word.left + 0.5, word.bottom + inset, word.right - 0.5, word.top - inset)
        ).tobytes()
        return max(shades) - min(shades) < 4

    def shows(self, line: Box, word: Box) -> bool:
        """Whether a row of pixels along the line stands out all the way, as a row through letters does not."""
        around = self._crop(word).histogram()
        background = around.index(max(around))
        strip = self._crop(
            Box(max(line.left, word.left), line.bottom - 0.5, min(line.right, word.right), line.top + 0.5)
        )
        shades = strip.tobytes()
        rows = (shades[start : start + strip.width] for start in range(0, len(shades), strip.width))
        return any(
            sum(abs(shade - background) > VISIBLE_CONTRAST for shade in row) >= 0.9 * len(row) for row in rows
        )

    def without(self, items: list[PdfObject]) -> "DrawnPage":
        """The page as it would be if these were not on it."""
        other = DrawnPage(self._page, self._quarters)
        for item in items:
            raw.FPDFPageObj_SetIsActive(item, False)
        other._image = other._render()
        for item in items:
            raw.FPDFPageObj_SetIsActive(item, True)
        return other

    def looks_like(self, other: "DrawnPage", word: Box) -> bool:
        inset = word.height / 4
        core = word._replace(bottom=word.bottom + inset, top=word.top - inset)
        pixels = zip(self._crop(core).tobytes(), other._crop(core).tobytes(), strict=True)
        return all(abs(one - another) < FAINTEST_CONTRAST for one, another in pixels)

    def _crop(self, box: Box) -> "Image":
        left, right = (round((x - self.edges.left) * self._scale) for x in (box.left, box.right))
        top, bottom = (round((self.edges.top - y) * self._scale) for y in (box.top, box.bottom))
        return self._image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))

    @cached_property
    def _image(self) -> "Image":
        return self._render()

    def _render(self) -> "Image":
        rotation = (-90 * self._quarters - self._page.get_rotation()) % 360
        image: Image = self._page.render(scale=self._scale, rotation=rotation, grayscale=True).to_pil()
        return image.convert("L")
