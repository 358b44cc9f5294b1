"""How far a count of right answers can be trusted."""

from math import comb, sqrt
from statistics import NormalDist

SIGNIFICANT = 0.05
Z = NormalDist().inv_cdf(1 - SIGNIFICANT / 2)


def wilson(right: int, count: int) -> tuple[float, float]:
    """The 95% Wilson score interval, which holds up with few cases and at 0 or 100%."""
    centre = (right + Z**2 / 2) / (count + Z**2)
    margin = Z * sqrt(right * (count - right) / count + Z**2 / 4) / (count + Z**2)
    return max(0, centre - margin), min(1, centre + margin)


def mcnemar(wins: int, losses: int) -> float:
    """McNemar's exact two-sided p, from the cases that only one of two rows got right.

    If the rows were equally good, each such case would fall to either as a fair coin does.
    """
    differing = wins + losses
    as_uneven = 2 * sum(comb(differing, fewer) for fewer in range(min(wins, losses) + 1))
    return min(1.0, as_uneven / (1 << differing))
