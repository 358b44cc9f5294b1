"""Grids with a rule around each cell. Their words are placed by the rules, in whatever order they were drawn."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from adapters.documents import grid
from adapters.documents.pdf.geometry import Box, Grid
from adapters.documents.pdf.words import Word, joined

SLACK = 3  # Rules this many points apart are one rule.
MAX_CELLS = 5000

Position = tuple[int, int]


@dataclass(frozen=True)
class RuledGrid:
    text: str
    words: list[Word]
    cells: Grid


def ruled_grids(words: Sequence[Word], lines: Sequence[Box]) -> Iterator[RuledGrid]:
    uprights = _joined_rules(line for line in lines if line.height > line.width)
    if len(uprights) < 2:
        return
    flats = [
        line.turned(3) for line in _joined_rules(each.turned(1) for each in lines if each.width > each.height)
    ]
    for group in _connected(uprights, flats):
        frame = Box.around([*group[0], *group[1]])
        inside = [word for word in words if frame.holds(word.box)]
        if inside and (found := _read(inside, frame, *group)):
            yield found
            words = [word for word in words if not frame.holds(word.box)]


def _joined_rules(uprights: Iterable[Box]) -> list[Box]:
    """A rule is often drawn a cell at a time."""
    rules: list[Box] = []
    pieces = list(uprights)
    places = _places(piece.left for piece in pieces)
    for place, bottom, top in sorted(
        (places[bisect_right(places, p.left) - 1], p.bottom, p.top) for p in pieces
    ):
        if rules and rules[-1].left == place and bottom <= rules[-1].top + SLACK:
            rules[-1] = rules[-1]._replace(top=max(top, rules[-1].top))
        else:
            rules.append(Box(place, bottom, place, top))
    return [rule for rule in rules if rule.height > 2 * SLACK]


def _places(coordinates: Iterable[float]) -> list[float]:
    places: list[float] = []
    for coordinate in sorted(coordinates):
        if not places or coordinate - places[-1] > SLACK:
            places.append(coordinate)
    return places


def _meet(upright: Box, flat: Box) -> bool:
    reach = 1.5 * SLACK
    return (
        flat.left - reach <= upright.left <= flat.right + reach
        and upright.bottom - reach <= flat.top <= upright.top + reach
    )


def _connected(uprights: list[Box], flats: list[Box]) -> list[tuple[list[Box], list[Box]]]:
    """The upright and flat rules of each group that crosses one another."""
    groups: list[tuple[list[Box], list[Box]]] = [([upright], []) for upright in uprights]
    for flat in flats:
        met = [any(_meet(upright, flat) for upright in group[0]) for group in groups]
        touched = [group for group, meets in zip(groups, met, strict=True) if meets]
        groups = [group for group, meets in zip(groups, met, strict=True) if not meets]
        if touched:
            groups.append(
                (
                    [u for group in touched for u in group[0]],
                    [flat, *(f for group in touched for f in group[1])],
                )
            )
    return [group for group in groups if group[1]]


def _read(words: list[Word], frame: Box, uprights: list[Box], flats: list[Box]) -> RuledGrid | None:
    """Nothing, unless the rules part both the rows and the columns."""
    xs = _places([frame.left, frame.right, *(rule.left for rule in uprights)])
    ys = _places([frame.bottom, frame.top, *(rule.top for rule in flats)])
    if len(xs) < 3 or len(ys) < 4 or len(xs) * len(ys) > MAX_CELLS:
        return None
    origins = _origins(xs, ys, uprights, flats)
    contents: dict[Position, list[Word]] = {}
    for word in words:
        position = _slot(ys, word.box.middle), _slot(xs, (word.box.left + word.box.right) / 2)
        contents.setdefault(origins[position], []).append(word)
    lines = {origin: _lines(held) for origin, held in contents.items()}
    if any(map(_holds_several_cells, lines.values())):
        return None
    if sum(count > 1 for count in Counter(y for y, _ in contents).values()) < 2:
        return None
    cells = {origin: grid.Cell(" ".join(map(joined, lines.get(origin, ())))) for origin in origins.values()}
    columns = sorted({x for _, x in contents})  # Padding is often drawn as a narrow column.
    downwards = range(len(ys) - 1)[::-1]
    return RuledGrid(
        grid.to_markdown([[cells[origins[y, x]] for x in columns] for y in downwards]),
        words,
        [[Box(xs[x], ys[y], xs[x + 1], ys[y + 1]) for x in columns] for y in downwards],
    )


def _slot(places: list[float], coordinate: float) -> int:
    return min(max(bisect_right(places, coordinate) - 1, 0), len(places) - 2)


def _origins(
    xs: list[float], ys: list[float], uprights: list[Box], flats: list[Box]
) -> dict[Position, Position]:
    """Each position's cell, named by its top left position. Where a rule is missing, the cell is merged."""
    walls = {
        (_slot([*xs, 1e9], rule.left), y) for rule in uprights for y in _spanned(ys, rule.bottom, rule.top)
    }
    floors = {(_slot([*ys, 1e9], rule.top), x) for rule in flats for x in _spanned(xs, rule.left, rule.right)}
    origins: dict[Position, Position] = {}
    for y in reversed(range(len(ys) - 1)):
        for x in range(len(xs) - 1):
            if x > 0 and (x, y) not in walls:
                origins[y, x] = origins[y, x - 1]
            elif (y + 1, x) in origins and (y + 1, x) not in floors:
                origins[y, x] = origins[y + 1, x]
            else:
                origins[y, x] = y, x
    return origins


def _spanned(places: list[float], start: float, end: float) -> Iterator[int]:
    return (index for index, (low, high) in enumerate(pairwise(places)) if start < (low + high) / 2 < end)


def _lines(words: list[Word]) -> list[list[Word]]:
    lines = [[words[0]]]
    for before, word in pairwise(words):
        if word.box.bottom < before.box.middle < word.box.top:
            lines[-1].append(replace(word, gap=word.gap and " "))
        else:
            lines.append([word])
    return lines


def _holds_several_cells(lines: list[list[Word]]) -> bool:
    """Numbers one above another, or words far apart, are rows or columns with no rule between them."""
    numbers = [
        text for text in map(joined, lines) if re.fullmatch(r"[\W\d]*", text) and re.search(r"\d", text)
    ]
    return len(numbers) > 1 or any(
        after.box.left - before.box.right > 3 * after.box.height and len(before.text) > 1
        for line in lines
        for before, after in pairwise(line)
    )
