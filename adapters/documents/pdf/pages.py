"""Reads a PDF's pages one by one, and tells the pages of plain prose from those that have to be seen."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from PIL.Image import Image
from pypdfium2 import PdfDocument, PdfPage, raw

from adapters.documents.appearance import FAINTEST
from adapters.documents.pdf import lines
from adapters.documents.pdf.lines import Phrase
from adapters.documents.pdf.visibility import Visibility, draw_without
from adapters.documents.pdf.words import Box, TextLayer, Word
from adapters.documents.pictures import MAX_SIDE

MARGIN = 0.12  # of the page's height, where headers and footers are
STAMP = 200  # characters that may be stamped on a scan, such as a page number or the scanner's name
MAX_UNKNOWN_SHARE = 0.2  # A font may not say which letters it draws. With more of them, its text is useless.
WITH_WORDS = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP)  # kinds of annotation
OTHER_COLOUR = 60  # the difference in a colour channel, out of 255, at which text stands out


@dataclass(frozen=True)
class Page:
    text: str
    """The lines of a plain page, or else the words in their places."""
    layer: str
    """The visible words, in the file's order."""
    every_word: str
    """If `layer` lacks some of the page's words, all of them."""
    plain: bool
    recognised: bool
    """Whether `text` is what a scanner recognised, which lies unseen on the scan."""
    hides_text: bool
    has_comments: bool


class Pages:
    def __init__(self, data: bytes) -> None:
        self.pdf = PdfDocument(data)
        self.pdf.init_forms()
        self._letterheads = set[int]()
        self._unseen_objects: dict[int, list[int]] = {}

    def read(self, index: int) -> Page:
        annotations = list(_annotations(self.pdf[index]))
        page, layer = self._opened(index, flatten=any(kind in WITH_WORDS for kind, *_ in annotations))
        seen = Visibility(page, layer)
        self._unseen_objects[index] = seen.unseen_objects
        scanned = _recognised_in_a_scan(seen) if _is_mostly_picture(page) else []
        as_printed = lines.phrases_of(seen.visible)
        phrases = list(lines.untangled(as_printed))
        rows = lines.rows_of(lines.phrases_of(scanned) + phrases)
        links = [layer.shown(*edges) for kind, edges, _ in annotations if kind == raw.FPDF_ANNOT_LINK]
        in_doubt = scanned or any(phrase.out_of_order for phrase in as_printed)
        plain = not in_doubt and _is_prose(rows, links, page.get_height()) and self._is_bare(seen, links)
        text = lines.as_prose(rows) if plain else lines.in_position(rows)
        in_order = lines.in_file_order(phrases)
        if in_order.count("\ufffd") > len(in_order) * MAX_UNKNOWN_SHARE:
            text = in_order = ""
        unread = "".join(word.text for word in (*seen.tiny, *(() if scanned else seen.hidden)))
        every_word = " ".join(word.text for word in layer.words()) if unread or not text else ""
        page.close()
        return Page(
            text,
            in_order,
            every_word,
            plain,
            recognised=bool(scanned),
            hides_text=any(map(str.isalnum, unread)),
            has_comments=any(is_comment for *_, is_comment in annotations),
        )

    def draw(self, index: int) -> Image:
        """Draw a page that has been read."""
        picture = draw_without(page := self.pdf[index], self._unseen_objects[index], MAX_SIDE)
        page.close()
        return picture

    def _opened(self, index: int, *, flatten: bool) -> tuple[PdfPage, TextLayer]:
        """The page, turned so that most of its text is upright.

        Flattening makes filled-in fields and notes a part of the page, so that their words are in its text layer.
        """
        page = self.pdf[index]
        if flatten:
            page.render(scale=10 / max(page.get_size()))  # This gives a look to the marks that have none.
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
            page.close()
            page = self.pdf[index]
        layer = TextLayer(page)
        degrees = layer.usual_degrees()
        if degrees in (90, 180, 270) and (
            len(layer) > STAMP or not any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
        ):
            page.set_rotation((page.get_rotation() - degrees) % 360)
            layer = TextLayer(page)
        return page, layer

    def _is_bare(self, seen: Visibility, links: Sequence[Box]) -> bool:
        """Whether the page shows nothing but text, the underlining of links, and an earlier page's letterhead."""
        artwork = seen.artwork.copy()
        width, height = artwork.size
        paper = artwork.getpixel((width // 2, height // 2)) or 0
        for link in links:
            if link.bottom - link.top < 30:  # A taller link is a picture.
                artwork.paste(paper, seen.pixels(link._replace(bottom=link.bottom + 1)))
        if _contrast(artwork) < FAINTEST:
            return True
        if (
            _contrast(artwork.crop((0, round(height * MARGIN), width, round(height * (1 - MARGIN)))))
            >= FAINTEST
        ):
            return False
        is_known = (letterhead := hash(artwork.tobytes())) in self._letterheads
        self._letterheads.add(letterhead)
        return is_known


def _annotations(page: PdfPage) -> Iterator[tuple[int, tuple[float, float, float, float], bool]]:
    """Each annotation's kind and edges, and whether it holds a comment that the page does not show."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind, flags = raw.FPDFAnnot_GetSubtype(annotation), raw.FPDFAnnot_GetFlags(annotation)
        if flags & raw.FPDF_ANNOT_FLAG_NOVIEW:  # Flattening would show it.
            raw.FPDFAnnot_SetFlags(annotation, flags | raw.FPDF_ANNOT_FLAG_HIDDEN)
        raw.FPDFAnnot_GetRect(annotation, edges := raw.FS_RECTF())
        has_words = raw.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0) > 2
        raw.FPDFPage_CloseAnnot(annotation)
        (left, right), (bottom, top) = sorted((edges.left, edges.right)), sorted((edges.bottom, edges.top))
        yield kind, (left, bottom, right, top), has_words and kind not in (raw.FPDF_ANNOT_LINK, *WITH_WORDS)
    page.close()


def _is_mostly_picture(page: PdfPage) -> bool:
    boxes = (each.get_bounds() for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area: float = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return area > math.prod(page.get_size()) / 2


def _recognised_in_a_scan(seen: Visibility) -> list[Word]:
    """The hidden words that lie on a picture's ink, if they are most of the page's words."""
    if len(seen.hidden) <= len(seen.visible):
        return []
    on_ink = [
        word for word in seen.hidden if _contrast(seen.artwork.crop(seen.pixels(word.box))) > OTHER_COLOUR
    ]
    return on_ink if len(on_ink) > max(len(seen.visible), len(seen.hidden) / 2) else []


def _is_prose(rows: Sequence[Sequence[Phrase]], links: Sequence[Box], height: float) -> bool:
    """Whether the text is one upright column in one colour, apart from headings, links, a header and a footer."""
    if len(rows) > 4:
        top, bottom = (rows[at][0].main.baseline / height for at in (0, -1))
        turned = rows[-1][0].main.style.degrees
        rows = rows[top < MARGIN : len(rows) - (bottom > 1 - MARGIN and not turned)]
    words = [word for row in rows for phrase in row for word in phrase.words]
    if any(len(row) > 1 for row in rows) or any(
        word.style.degrees or "\ufffd" in word.text for word in words
    ):
        return False
    usual = median([word.style.size for word in words] or [0])
    colours = {
        word.style.colour
        for word in words
        if word.style.size < usual * 1.1 and not any(_overlap(word.box, link) for link in links)
    }
    return all(max(channel) - min(channel) < OTHER_COLOUR for channel in zip(*colours, strict=True))


def _overlap(one: Box, other: Box) -> bool:
    return (
        one.left < other.right
        and other.left < one.right
        and one.top < other.bottom
        and other.top < one.bottom
    )


def _contrast(image: Image) -> float:
    bands = (band.getextrema() for band in image.split())
    return max(high - low for low, high in bands)  # type: ignore[operator]
