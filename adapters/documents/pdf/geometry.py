"""Boxes on a page, in points, with y growing upwards."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, bottoms, rights, tops = zip(*boxes, strict=True)
        return cls(min(lefts), min(bottoms), max(rights), max(tops))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def middle(self) -> float:
        """Half way up."""
        return (self.bottom + self.top) / 2

    def holds(self, other: "Box") -> bool:
        """Whether the other's centre is inside this one."""
        return (
            self.bottom <= other.middle <= self.top
            and self.left <= (other.left + other.right) / 2 <= self.right
        )

    def overlap(self, other: "Box") -> float:
        """How much of their width they share. It is negative if there is a gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def turned(self, quarters: int) -> "Box":
        """The same box on a page that is turned anticlockwise."""
        box = self
        for _ in range(quarters):
            box = Box(-box.top, box.left, -box.bottom, box.right)
        return box


Grid = Sequence[Sequence[Box]]
"""Where a table's cells are, row by row."""
