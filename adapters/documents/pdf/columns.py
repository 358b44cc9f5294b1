"""Writes a page's words as lines, and lines that stand in columns as rows, so that an empty cell stays empty."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from adapters.documents.pdf.geometry import Box, Grid
from adapters.documents.pdf.ruled import ruled_grids
from adapters.documents.pdf.words import Word, joined

# Both are in heights of the text.
GAP_BETWEEN_CELLS, GAP_BETWEEN_GRIDS = 0.9, 3
MOST_WRAPPED_LINES = 8
FEWEST_STRAY_NUMBERS = 3

_NUMBER = re.compile(r"\W{0,2}\d[\d.,/ -]*\W{0,2}")
_LIST_MARKER = re.compile(r"\W|o|\(?\w{1,3}[.)]|\d*(\.\d+)+\.?")


@dataclass(frozen=True)
class Phrase:
    """Words that follow each other closely on one line."""

    text: str
    box: Box
    words: Sequence[Word]


Line = list[Phrase]


@dataclass(frozen=True)
class WrittenPage:
    text: str
    grids: list[Grid]
    doubtful: bool
    """Some phrase in a row may have been put in the wrong column."""


def write(words: Sequence[Word], rules: Sequence[Box]) -> WrittenPage:
    with_rules = list(ruled_grids(words, rules))
    grid_of = {word: grid.text for grid in with_rules for word in grid.words}
    grids = [grid.cells for grid in with_rules]
    uprights = [rule for rule in rules if rule.height > rule.width]
    written: list[str] = []
    loose: list[Phrase] = []
    doubtful, grids_written = False, set()
    for ruled, stretch in groupby(words, grid_of.get):
        if ruled:
            written += [] if ruled in grids_written else [f"\n{ruled}\n"]
            grids_written.add(ruled)
            continue
        for block in _blocks([_phrases(line, uprights) for line in _lines(list(stretch))]):
            rows = _rows(block)
            columns = _columns(rows, uprights) if _is_grid(rows) else []
            if len(columns) > 1:
                doubtful |= _is_doubtful(rows, columns) or _cells_run_together(rows)
                grids.append([_cells(row, columns) for row in rows])
                header, *body = (_row_text(row, columns) for row in rows)
                written += ["", header, "|" + " --- |" * len(columns), *body, ""]
            else:
                written += [" ".join(phrase.text for phrase in line) for line in block]
                loose += [phrase for line in block for phrase in line]
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(written)).strip()
    return WrittenPage(text, grids, doubtful or _drawn_by_column(loose))


def _drawn_by_column(phrases: list[Phrase]) -> bool:
    """Whether numbers that came out on lines of their own stand, on the page, beside other text."""
    heights = Counter(round(phrase.box.middle) for phrase in phrases)
    numbers = (phrase for phrase in phrases if _NUMBER.fullmatch(phrase.text))
    return sum(heights[round(number.box.middle)] > 1 for number in numbers) >= FEWEST_STRAY_NUMBERS


def _lines(words: Sequence[Word]) -> list[list[Word]]:
    lines: list[list[Word]] = []
    for word in words:
        if word.gap == "\n" or not lines:
            lines.append([])
        lines[-1].append(word)
    return lines


def _phrases(line: list[Word], uprights: Sequence[Box]) -> Line:
    first = line[0].box
    walls = [rule.left for rule in uprights if rule.bottom < first.middle < rule.top]
    groups = [[line[0]]]
    for word in line[1:]:
        before, box = groups[-1][-1].box, word.box
        gap = -before.overlap(box)
        walled = gap > 0 and any(before.right - 1 <= wall <= box.left + 1 for wall in walls)
        if word.gap and (walled or gap > max(before.height, box.height) * GAP_BETWEEN_CELLS):
            groups.append([])
        groups[-1].append(word)
    # A bullet belongs to its item, and a currency sign that is set flush left to its amount.
    if len(groups) == 2 and _LIST_MARKER.fullmatch(joined(groups[0])):
        groups = [line]
    for index in reversed(range(len(groups) - 1)):
        if joined(groups[index]) in ("$", "£", "¥"):
            groups[index] += groups.pop(index + 1)
    return [Phrase(joined(group), Box.around(word.box for word in group), group) for group in groups]


def _blocks(lines: list[Line]) -> Iterator[list[Line]]:
    """Runs of lines that may be one grid, and every other line by itself."""
    block: list[Line] = []
    for line in lines:
        if block and not _continues(block, line):
            yield from _trimmed(block)
            block = []
        block.append(line)
    yield from _trimmed(block)


def _trimmed(block: list[Line]) -> list[list[Line]]:
    """Sets apart a running header with a caption under it, and the notes below the last row."""
    start, end = 0, len(block)
    if end > 2 and len(block[0]) == 2 and len(block[1]) == 1 and len(block[2]) > 2:
        start = 2
    while (
        end > start + 1
        and len(block[end - 1]) == 1
        and block[end - 1][0].box.left < block[start][0].box.right
    ):
        end -= 1
    return [piece for piece in (block[:start], block[start:end], block[end:]) if piece]


def _continues(block: list[Line], line: Line) -> bool:
    box, last = line[0].box, block[-1][-1].box
    if len(block[0]) == 1:
        return False
    if last.bottom - box.top > box.height * GAP_BETWEEN_GRIDS:
        return False
    if box.bottom - last.top > box.height * MOST_WRAPPED_LINES:
        return False
    if len(line) > 1:
        return True
    recent = [each for each in block[-MOST_WRAPPED_LINES:] if len(each) > 1]
    return bool(recent) and sum(phrase.box.overlap(box) > 0 for phrase in max(recent, key=len)) <= 1


def _rows(block: list[Line]) -> list[Line]:
    """A cell that wraps comes a line at a time, and the next cell starts back at the top of the row."""
    rows: list[Line] = []
    for line in block:
        row, top = list(line), max(phrase.box.top for phrase in line)
        while rows and min(phrase.box.middle for phrase in rows[-1]) < top:
            row = rows.pop() + row
        rows.append(row)
    return rows


def _is_grid(rows: list[Line]) -> bool:
    """Two phrases on a line, with single ones below, are more often a label and its paragraph."""
    if max(map(len, rows)) > 2:
        return len(rows) > 1
    return sum(len(row) > 1 for row in rows) >= max(2, len(rows) / 2)


def _columns(rows: list[Line], uprights: Sequence[Box]) -> list[Box]:
    """The fullest rows set the columns. A phrase that spans several, such as a group's title, changes none."""
    columns: list[Box] = []
    for row in sorted(rows, key=len, reverse=True):
        for phrase in row:
            box = _walled(phrase.box, uprights)
            touched = [index for index, column in enumerate(columns) if column.overlap(box) > 0]
            if not touched:
                columns.append(box)
            elif len(touched) == 1:
                columns[touched[0]] = Box.around((columns[touched[0]], box))
    return sorted(columns)


def _walled(box: Box, uprights: Sequence[Box]) -> Box:
    """The box, widened to its cell if that is ruled at both sides and holds nothing else."""
    walls = [rule.left for rule in uprights if rule.bottom < box.middle < rule.top]
    left = max((wall for wall in walls if wall <= box.left + 1), default=None)
    right = min((wall for wall in walls if wall >= box.right - 1), default=None)
    if left is None or right is None or len({round(wall / 5) for wall in walls}) < 3:
        return box
    return box._replace(left=left + 2, right=right - 2)


def _column_of(phrase: Phrase, columns: list[Box]) -> int:
    return max(range(len(columns)), key=lambda index: columns[index].overlap(phrase.box))


def _is_doubtful(rows: list[Line], columns: list[Box]) -> bool:
    """A phrase lies across columns, or a column has no phrase of the first row above it or none below."""
    if any(sum(column.overlap(phrase.box) > 2 for column in columns) > 1 for row in rows for phrase in row):
        return True
    above, below = (
        {_column_of(each, columns) for row in part for each in row} for part in (rows[:1], rows[1:])
    )
    return bool(above - below and below - above - {0})


def _cells_run_together(rows: list[Line]) -> bool:
    """A spreadsheet prints a number flush right and the next cell flush left, with only a space between."""
    starts = {round(phrase.box.left) for phrase in rows[0][1:]}
    pairs = (pair for row in rows[1:] for phrase in row for pair in pairwise(phrase.words))
    return any(round(word.box.left) in starts and _NUMBER.fullmatch(before.text) for before, word in pairs)


def _cells(row: Line, columns: list[Box]) -> list[Box]:
    around = Box.around(phrase.box for phrase in row)
    return [column._replace(bottom=around.bottom, top=around.top) for column in columns]


def _row_text(row: Line, columns: list[Box]) -> str:
    cells: list[list[str]] = [[] for _ in columns]
    for phrase in row:
        cells[_column_of(phrase, columns)].append(phrase.text.replace("|", "\\|"))
    return "| " + " | ".join("<br>".join(cell) for cell in cells) + " |"
