"""The lines of the benchmark's report: a rate beside a peer's, or a measurement and its limit."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Row:
    """Our rate and a peer's, in `unit`. `must` and `aim` are ratios; `by_game` holds our rate in each game."""

    work: str
    peer: str
    unit: str
    ours: float
    theirs: float
    must: float
    aim: float
    by_game: dict[str, float] = field(default_factory=dict)

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    @property
    def holds(self) -> bool:
        """Whether the ratio reaches `must`, with no game under half of that."""
        return self.ratio >= self.must and all(rate / self.theirs >= self.must / 2 for rate in self.by_game.values())


@dataclass(frozen=True)
class Bound:
    """A measurement in `unit`, and the most that it may be, if it has a limit."""

    what: str
    value: float
    unit: str
    most: float | None = None

    @property
    def holds(self) -> bool:
        return self.most is None or self.value <= self.most
