"""The geometry of error bars and of the history chart, in per cent of the drawing, so that they fit any width."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Final, Self

from arena_tournaments.ratings.table import Row
from arena_tournaments.store.browsing import Snapshot

_MOST_TICKS: Final = 5
_MARGIN: Final = 0.06


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @classmethod
    def around(cls, intervals: Iterable[tuple[float, float]]) -> Self:
        """Wide enough for each (middle, half width)."""
        ends = [middle + sign * half for middle, half in intervals for sign in (-1, 1)] or [0.0]
        margin = max((max(ends) - min(ends)) * _MARGIN, 1)
        return cls(min(ends) - margin, max(ends) + margin)

    def at(self, value: float) -> float:
        """A value beyond an end is drawn at that end."""
        return round(min(max(100 * (value - self.low) / (self.high - self.low), 0), 100), 1)

    @property
    def ticks(self) -> range:
        """Round numbers along it."""
        least = max((self.high - self.low) / _MOST_TICKS, 1)
        power = 10 ** math.floor(math.log10(least))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
        return range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step)


def rating_axis(rows: Sequence[Row]) -> Axis:
    """A newcomer's huge error bar is left to run off the ends, or it would squeeze all the others into dots."""
    settled = any(not row.provisional for row in rows)
    return Axis.around((row.elo, 0 if settled and row.provisional else row.error or 0) for row in rows)


@dataclass(frozen=True)
class HistoryChart:
    points: Sequence[Snapshot]
    deals: Axis
    elo: Axis

    @classmethod
    def of(cls, points: Sequence[Snapshot]) -> Self:
        # The first few errors dwarf the rest, so the scale is set by the later half of them.
        widest = points[len(points) // 2].error * 2
        elo = Axis.around((point.elo, min(point.error, widest)) for point in points)
        return cls(points, Axis(0, points[-1].deals * (1 + _MARGIN)), elo)

    def y(self, elo: float) -> float:
        return round(100 - self.elo.at(elo), 1)

    @property
    def line(self) -> str:
        return " ".join(self._edge(0))

    @property
    def band(self) -> str:
        return " ".join(self._edge(1) + self._edge(-1)[::-1])

    def _edge(self, sign: int) -> list[str]:
        return [f"{self.deals.at(point.deals)},{self.y(point.elo + sign * point.error)}" for point in self.points]
