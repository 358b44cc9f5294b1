"""Emphasis on a PDF's page. It has no styles, so a heading is known by its size and a link by its annotation."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import median

from adapters.documents.colours import as_shade, hue
from adapters.documents.emphasis import clauses
from adapters.documents.emphasis.judge import Emphasis
from adapters.documents.emphasis.looks import BODY, EXEMPT, Cell, Span
from adapters.documents.pdf.artwork import THICKEST_LINE, Artwork
from adapters.documents.pdf.geometry import Box, Grid
from adapters.documents.pdf.words import Letters, Word, WordIndex


def emphasis_on_page(
    words: Sequence[Word], letters: Letters, artwork: Artwork, grids: Sequence[Grid]
) -> tuple[str, ...]:
    if not words:
        return ()
    emphasis, index = Emphasis(), WordIndex(words)
    size = median(word.box.height for word in words) or 1
    linked = {word for link in artwork.links for word in index.within(link)}
    roles = {word: EXEMPT if word in linked else _role(word.box.height, size) for word in words}
    bands = [box for box, shade in artwork.fills if hue(shade) and box.height < size * 1.6]
    highlighted = {word for word in _fitted(bands, index) if roles[word] == BODY}
    underlined = _fitted(_above_rules(artwork.lines, size), index)

    def span(word: Word, *, in_a_cell: bool = False) -> Span:
        return Span(
            word.text,
            letters.colour(word) if artwork.has_coloured_text else "",
            underlined=word in underlined,
            highlighted=word in highlighted,
            bold=in_a_cell and letters.is_bold(word),
            # A table is often set smaller than the prose around it.
            role=BODY if in_a_cell and word not in linked else roles[word],
        )

    in_cell = {box: index.within(box) for grid in grids for row in grid for box in row}
    shades = _shades([*in_cell, *(word.box for word in words if word not in highlighted)], artwork)

    def cell(box: Box) -> Cell:
        # Where no rule bounds a cell, its box is a guess, and the shade may be only behind its words.
        behind = (shades.get(each, "") for each in (box, *(word.box for word in in_cell[box])))
        return Cell(max(behind, key=as_shade), [span(word, in_a_cell=True) for word in in_cell[box]])

    for grid in grids:
        emphasis.see_table(([*map(cell, row)] for row in grid), bold_is_read=False)
    tabled = {word for held in in_cell.values() for word in held}
    prose = [word for word in words if word not in tabled]
    emphasis.see_text(map(span, prose))
    plain = (word for word in prose if roles[word] != EXEMPT and word not in highlighted)
    emphasis.see_backdrops(shades.get(word.box, "") for word in plain)
    emphasis.notice(clauses.HIGHLIGHTING, artwork.highlight_annotation)
    emphasis.notice(clauses.UNDERLINING, artwork.underline_annotation)
    return emphasis.clauses()


def _role(height: float, usual: float) -> str:
    return EXEMPT if height <= usual * 0.85 else BODY if height < usual * 1.1 else f"size {height:.0f}"


def _shades(boxes: list[Box], artwork: Artwork) -> dict[Box, str]:
    """The colour that was last painted at each box's centre."""
    boxes = sorted(boxes, key=lambda box: box.middle) if artwork.fills else []
    middles = [box.middle for box in boxes]
    return {
        box: shade
        for fill, shade in artwork.fills
        for box in boxes[bisect_left(middles, fill.bottom) : bisect_right(middles, fill.top)]
        if fill.holds(box)
    }


def _above_rules(lines: Sequence[Box], size: float) -> list[Box]:
    flat = (line for line in lines if line.height <= THICKEST_LINE < line.width)
    return [line._replace(top=line.top + size * 0.7, bottom=line.top + size * 0.2) for line in flat]


def _fitted(boxes: Sequence[Box], index: WordIndex) -> set[Word]:
    """The words that a box starts and ends with, as a highlight does. A cell's shade or border runs on."""
    fitted = set[Word]()
    for box in boxes:
        words = index.within(box)
        # Less of it is covered in a row of cells, or a blank to fill in.
        if words and sum(word.box.width for word in words if word.text.strip("_")) >= box.width * 0.7:
            around = Box.around(word.box for word in words)
            if abs(around.left - box.left) < 1.5 and abs(around.right - box.right) < around.height / 2:
                fitted.update(words)
    return fitted
