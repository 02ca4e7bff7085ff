"""The geometry of small charts, which templates draw as SVG."""

from collections.abc import Sequence
from typing import NamedTuple

WIDTH = 300
HEIGHT = 80
_MARGIN = 4


class Point(NamedTuple):
    x: float
    y: float
    at: int
    value: int


class Chart(NamedTuple):
    points: list[Point]
    lowest: int
    highest: int
    step: float
    width: int = WIDTH
    height: int = HEIGHT


def chart(series: Sequence[tuple[int, int]], bars: bool = False) -> Chart:
    """Places pairs of a time and a value. Bars stand on zero, and a line uses the whole height."""
    values = [value for _, value in series]
    lowest, highest = 0 if bars else min(values), max(values)
    step = WIDTH / (len(series) if bars else max(len(series) - 1, 1))
    floor = HEIGHT if bars else HEIGHT - _MARGIN

    def height(value: int) -> float:
        if highest == lowest:
            return 0 if bars or not value else HEIGHT / 2
        return (value - lowest) / (highest - lowest) * (floor - _MARGIN)

    points = [
        Point(round(i * step, 2), round(floor - height(value), 2), at, value)
        for i, (at, value) in enumerate(series)
    ]
    return Chart(points, lowest, highest, round(step, 2))
