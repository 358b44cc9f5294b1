"""Emphasis on a PDF's page. It has no styles, so a heading is known by its size and a link by its annotation."""

from collections.abc import Sequence
from statistics import median

from adapters.documents.colours import is_unsigned_number
from adapters.documents.emphasis.judge import HIGHLIGHTING, TEXT_COLOURS, UNDERLINING, is_address
from adapters.documents.pdf.artwork import THICKEST_LINE, Artwork
from adapters.documents.pdf.geometry import Box
from adapters.documents.pdf.state import WordIndex
from adapters.documents.pdf.words import Word


def emphasis_on_page(words: Sequence[Word], index: WordIndex, artwork: Artwork) -> list[str]:
    size = median(word.box.height for word in words) if words else 0
    body = {
        word for word in words if 0.85 < word.box.height / (size or 1) < 1.1 and not is_address(word.text)
    }
    body -= {word for link in artwork.links for word in index.within(link)}
    # A red number has a clause of its own.
    body -= {word for box in artwork.red_text for word in index.within(box) if is_unsigned_number(word.text)}
    coloured = body & {word for box in artwork.coloured_text for word in index.within(box)}
    bands = (box for box in artwork.coloured_boxes if box.height < size * 1.6)
    above_rules = (
        line._replace(top=line.top + size * 0.7, bottom=line.top + size * 0.2)
        for line in artwork.lines
        if line.height <= THICKEST_LINE < line.width
    )
    noticed = {
        HIGHLIGHTING: artwork.highlighted or any(_fits_words(box, index, body) for box in bands),
        UNDERLINING: artwork.underlined or any(_fits_words(box, index, body) for box in above_rules),
        TEXT_COLOURS: 0 < len(coloured) < len(body),
    }
    return [clause for clause, seen in noticed.items() if seen]


def _fits_words(box: Box, index: WordIndex, body: set[Word]) -> bool:
    """A highlight or an underline starts and ends with its words. A cell's shade or border runs on."""
    words = index.within(box)
    if not words or not body.issuperset(words):
        return False
    if sum(word.box.width for word in words if word.text.strip("_")) < box.width * 0.7:
        return False  # A row of cells, or a blank to fill in.
    around = Box.around(word.box for word in words)
    return abs(around.left - box.left) < 1.5 and abs(around.right - box.right) < around.height / 2
