"""A tournament as planned: its entrants, and for each game its line-ups and deals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from arena_engine import Setup
from arena_tournaments.model.deals import Deal, Lineup, seat_order
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.keys import Key
from arena_tournaments.model.settings import TimeLimits


@dataclass(frozen=True)
class Event:
    """One game of a tournament, at one table size and with one set of options. It has one rating table."""

    id: int
    setup: Setup
    key: Key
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

    def deal(self, number: int) -> Deal:
        lineup, nth = divmod(number, self.deals_each)
        seed = self.key.seating_seed(number)
        return Deal(number, seat_order(self.lineups[lineup], self.setup, nth, seed, self.fillers))


@dataclass(frozen=True)
class Plan:
    key: Key
    entrants: Mapping[int, Entrant]
    events: Sequence[Event]
    limits: TimeLimits = field(default_factory=TimeLimits)
    sandboxed: bool = False

    @property
    def matches(self) -> int:
        return sum(event.matches for event in self.events)
