"""A tournament as planned: its entrants, and for each game its line-ups and deals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from arena_engine import Setup
from arena_tournaments.model.deals import Deal, Fixture, Lineup, seat_order
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.keys import Key
from arena_tournaments.model.settings import TimeLimits


@dataclass(frozen=True)
class Event:
    """One game of a tournament, with one number of players and one set of options. It has one rating table."""

    id: int
    setup: Setup
    key: Key
    # Set only by a schedule that knows its line-ups before play.
    lineups: Sequence[Lineup] = ()
    deals_each: int = 0
    # Entrants that take the seats which a line-up leaves empty. With none, its own bots are copied.
    fillers: tuple[int, ...] = ()

    @property
    def deals(self) -> int:
        return len(self.lineups) * self.deals_each

    @property
    def matches(self) -> int:
        return self.deals * self.setup.players

    def bots_with(self, lineup: Lineup) -> frozenset[int]:
        """The line-up, and those who may fill its empty seats."""
        return frozenset((*lineup, *(self.fillers if len(lineup) < self.setup.players else ())))

    def deal(self, fixture: Fixture, number: int) -> Deal:
        nth = fixture.earlier + number - fixture.first
        return Deal(number, seat_order(fixture.lineup, self.setup, nth, self.key.seating_seed(number), self.fillers))


@dataclass(frozen=True)
class Plan:
    key: Key
    entrants: Mapping[int, Entrant]
    events: Sequence[Event]
    limits: TimeLimits = field(default_factory=TimeLimits)
    sandboxed: bool = False
    # The name of a module in `schedules`, and whatever that schedule needs to be made again, as JSON values.
    schedule: str = "round-robin"
    schedule_settings: Mapping[str, Any] = field(default_factory=dict)

    def event(self, id: int) -> Event:
        return next(event for event in self.events if event.id == id)

    @property
    def matches(self) -> int:
        return sum(event.matches for event in self.events)
