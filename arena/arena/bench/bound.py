"""One line of the scale benchmark."""

from dataclasses import dataclass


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
