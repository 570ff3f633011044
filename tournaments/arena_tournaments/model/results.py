"""What the ratings are computed from: who sat where, and how each seat finished."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


@dataclass(frozen=True)
class Results:
    """Matches as arrays with a row per match and, `deal` aside, a column per seat."""

    names: list[str]
    deal: Ints
    """Equal for matches on the same cards."""
    bots: Ints
    """Indices into `names`; -1 where a match has fewer seats than the widest."""
    sides: Ints
    """Equal for the seats of one team."""
    ranks: Ints
    """Lower is better."""
    scores: Ints | Floats | None = None
    faulted: Bools | None = None

    def only(self, matches: Bools) -> "Results":
        scores = None if self.scores is None else self.scores[matches]
        faulted = None if self.faulted is None else self.faulted[matches]
        columns = (self.deal, self.bots, self.sides, self.ranks)
        deal, bots, sides, ranks = (column[matches] for column in columns)
        return Results(self.names, deal, bots, sides, ranks, scores, faulted)

    def tidied(self) -> "Results":
        """The same matches with the names sorted, and without the names that never played."""
        played = sorted(np.unique(self.bots[self.bots >= 0]).tolist(), key=self.names.__getitem__)
        # The spare last entry is the one that -1 picks.
        index = np.full(len(self.names) + 1, -1, np.int32)
        index[played] = np.arange(len(played))
        return replace(self, names=[self.names[bot] for bot in played], bots=index[self.bots])


@dataclass(frozen=True)
class BotDetails:
    """What a table says about a bot that its results do not."""

    bot: str
    version: int | None = None
    hidden: bool = False
    """A hidden bot counts in the fit and has no row."""
    seconds_per_move: float | None = None
    faults: Mapping[str, int] = field(default_factory=dict)
    """How many of each kind."""
    first_fault: str | None = None
