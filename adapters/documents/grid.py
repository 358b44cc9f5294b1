"""Rows and columns as Markdown, written so that one row can be quoted with the header alone."""

from collections.abc import Sequence
from dataclasses import dataclass

LONGEST_REPEATED = 80  # characters
MOST_TITLE_ROWS = 10


@dataclass(frozen=True, eq=False, slots=True)
class Cell:
    """A merged cell is one object, which stands in every position that it covers."""

    text: str


Row = Sequence[Cell]


def to_markdown(rows: Sequence[Row]) -> str:
    """Titles above the header become paragraphs. Empty rows, and empty columns at the right, are dropped."""
    header = _header_index(rows)
    titles = [" | ".join(_filled(row)) for row in rows[:header]]
    lines = _lines([row for row in rows[header:] if _filled(row)])
    return "\n\n".join(filter(None, [*map(plain_paragraph, titles), "\n".join(lines)]))


def plain_paragraph(text: str) -> str:
    """Text that cannot pass for a heading or a row."""
    lines = (line.strip() for line in text.split("\n"))
    return "\n".join("\\" + line if line[0] in "#|" else line for line in lines if line)


def _filled(row: Row) -> list[str]:
    return [cell.text for cell in dict.fromkeys(row) if cell.text.strip()]


def _header_index(rows: Sequence[Row]) -> int:
    top = rows[: MOST_TITLE_ROWS + 2]
    counts = [len(_filled(row)) for row in top]
    widest = max(counts, default=0)
    # Narrower rows that an empty one sets apart, such as "Exported: | 1 March".
    start = 0
    for index, count in enumerate(counts[: counts.index(widest)] if top else ()):
        if count > 2:
            break
        if count == 0:
            start = index + 1
    # A lone cell further right is no title: it names its column.
    while widest > 1 and counts[start] == 1 and top[start][0].text.strip():
        start += 1
    return start


def _lines(rows: Sequence[Row]) -> list[str]:
    if not rows:
        return []
    seen: set[Cell] = set()
    texts = [_texts(row, seen) for row in rows]
    width = max(map(len, texts))
    header, *body = ("| " + " | ".join(row + [""] * (width - len(row))) + " |" for row in texts)
    return [header, "|" + " --- |" * width, *body]


def _texts(row: Row, seen: set[Cell]) -> list[str]:
    texts = []
    for cell in row[:1] if row[0] is row[-1] else row:  # A cell across the whole row is said once.
        text = "<br>".join(filter(None, map(str.strip, cell.text.splitlines()))).replace("|", "\\|")
        texts.append(_repeated(text) if text and cell in seen else text)
        seen.add(cell)
    while not texts[-1]:
        texts.pop()
    return texts


def _repeated(text: str) -> str:
    """A merged cell in a further position. An amount says so, or it would be counted twice."""
    if len(text) > LONGEST_REPEATED:
        return "(merged)"
    return f"{text} (merged)" if any(map(str.isdigit, text)) else text
