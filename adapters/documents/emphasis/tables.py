"""Tells a table's house style, such as a header row or bands, from a look that sets some of its cells apart."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from adapters.documents.colours import as_shade, hue, is_pale, is_white, status
from adapters.documents.emphasis.looks import Cell, Row

MAX_TITLE_ROWS = 4  # Above the header.

_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)\W{0,3}\d[\d.,' \u00a0]*+[kKmM]?\W{0,3}")  # A year is not one.
_TOTAL = re.compile(r"\b(sub-?)?totals?\b", re.IGNORECASE)


def labels_and_body(rows: Iterable[Row]) -> tuple[list[Row], list[Row]]:
    """The labels are the titles, the header, the subheadings and the totals."""
    used = [row for row in rows if any(cell.spans or as_shade(cell.shade) for cell in row)]
    filled = [sum(bool(cell.spans) for cell in row) for row in used[: MAX_TITLE_ROWS + 1]]
    header = next((number for number, count in enumerate(filled) if count > 1), 0)
    labels: list[Row] = []
    body: list[Row] = []
    header_shades, header_statuses = set[str](), set[str]()
    for number, row in enumerate(used):
        shades = {as_shade(cell.shade) for cell in row if cell.spans}
        if number <= header and not _is_data(row):
            labels.append(row)
            header_shades, header_statuses = shades - {""}, header_statuses | _statuses(row)
        elif shades and shades == header_shades and not _has_amounts(row) and not _is_data(row):
            labels.append(row)  # The header goes on, or is repeated.
        else:
            (labels if _sums_up(row) and _statuses(row) <= header_statuses else body).append(row)
    return labels, body


def has_an_odd_label(row: Row) -> bool:
    """As when the header of the plan that is recommended is green. The corner often has a look of its own."""
    cells = [cell for cell in row if cell.spans]
    cells = cells if _statuses(cells[:1]) else [cell for cell in row[1:] if cell.spans]
    shades = {hue(cell.shade) for cell in cells}
    inks = {hue(cell.spans[0].colour) for cell in cells}
    return len(shades) > 1 or len(inks) > 1


def is_evenly_shaded(body: Sequence[Row]) -> bool:
    """All alike, or in pale bands. The first column may have a shade of its own, if it holds labels."""
    if not any(as_shade(cell.shade) for row in body for cell in row):
        return True
    start = 0 if _is_data([row[0] for row in body]) else 1
    if any(len(set(map(_shade, row[start:]))) > 1 for row in body):
        return False
    shades = [set(map(_shade, row)) for row in body]
    if all(each == shades[0] for each in shades):
        return True
    # One shaded row is no pattern, and two that are red may be so by chance.
    fewest = 3 if any(map(status, shades[0] | shades[1])) else 2
    return (
        sum(map(any, shades)) >= fewest
        and all(each == shades[number % 2] for number, each in enumerate(shades))
        and all(map(is_pale, shades[0] | shades[1]))
    )


def has_odd_bold_cells(body: Sequence[Row]) -> bool:
    """Bold cells in columns that are mostly plain. Where several rows have all their amounts so, those are sums."""
    counts = Counter((at, cell.bold) for row in body for at, cell in enumerate(row) if cell.spans)
    odd = [
        [cell.bold for cell in row if _has_amounts([cell])]
        for row in body
        if any(
            cell.spans and cell.bold and counts[at, False] >= counts[at, True] for at, cell in enumerate(row)
        )
    ]
    return len(odd) == 1 or any(len(set(amounts)) > 1 for amounts in odd)


def _is_data(cells: Sequence[Cell]) -> bool:
    """Whether a first row or column has two of three signs that it holds no labels."""
    spans = [span for cell in cells for span in cell.spans]
    plain_type = not any(span.bold or is_white(span.colour) for span in spans)
    return _has_amounts(cells) + plain_type + bool(_statuses(cells)) >= 2


def _has_amounts(cells: Sequence[Cell]) -> bool:
    return any(_AMOUNT.fullmatch(cell.text) for cell in cells)


def _shade(cell: Cell) -> str:
    """Grey behind bold words marks a label, wherever it stands."""
    return hue(cell.shade) if cell.spans and cell.bold and not _has_amounts([cell]) else as_shade(cell.shade)


def _sums_up(row: Row) -> bool:
    """A total, or a subheading: bold words with no amounts."""
    cells = [cell for cell in row if cell.spans]
    return bool(cells) and (
        bool(_TOTAL.search(cells[0].text))
        or all(cell.bold and any(map(str.isalpha, cell.text)) for cell in cells)
    )


def _statuses(cells: Sequence[Cell]) -> set[str]:
    colours = (colour for cell in cells for colour in (cell.shade, *(span.colour for span in cell.spans)))
    return set(filter(None, map(status, colours)))
