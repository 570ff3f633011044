"""Some deals of one event, which are seated only when they are read.

So a block's deals are seated by its worker, and not by the one driver, which all the workers feed.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from arena_tournaments.model.deals import Deal, Fixture
from arena_tournaments.model.plan import Event


class Part(NamedTuple):
    """Some of a fixture's deals."""

    fixture: Fixture
    numbers: Sequence[int]


class DealList(Collection[Deal]):
    def __init__(self, event: Event, parts: Sequence[Part]) -> None:
        self.parts = parts
        self._event = replace(event, lineups=())  # They can be thousands, and a worker needs none.

    def __len__(self) -> int:
        return sum(len(part.numbers) for part in self.parts)

    def __iter__(self) -> Iterator[Deal]:
        return (self._event.deal(fixture, number) for fixture, numbers in self.parts for number in numbers)

    def __contains__(self, deal: object) -> bool:
        return any(deal == each for each in self)

    def bots(self) -> set[int]:
        """Those that have a seat. Fillers take turns, so a few deals may leave one out."""
        lineups = (deal.seats for deal in self) if self._event.fillers else (part.fixture.lineup for part in self.parts)
        return {bot for lineup in lineups for bot in lineup}

    def only(self, wanted: Collection[int]) -> "DealList":
        """The deals with these numbers."""
        parts = (Part(fixture, [each for each in numbers if each in wanted]) for fixture, numbers in self.parts)
        return DealList(self._event, [part for part in parts if part.numbers])

    def halves(self) -> tuple["DealList", "DealList"]:
        numbers, middle = [number for part in self.parts for number in part.numbers], len(self) // 2
        return self.only(set(numbers[:middle])), self.only(set(numbers[middle:]))
