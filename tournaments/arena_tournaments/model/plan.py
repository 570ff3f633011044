"""A tournament as planned: its entrants, and for each game its line-ups and deals."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict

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
    # The deals that it is expected to have, if those are not `all_deals`.
    planned: int | None = None

    @property
    def all_deals(self) -> int:
        return len(self.lineups) * self.deals_each

    @property
    def deals(self) -> int:
        return self.all_deals if self.planned is None else self.planned

    @property
    def matches(self) -> int:
        return self.deals * self.setup.players

    def bots_with(self, lineup: Lineup) -> frozenset[int]:
        """The line-up, and those who may fill its empty seats."""
        return frozenset((*lineup, *(self.fillers if len(lineup) < self.setup.players else ())))

    def deal(self, fixture: Fixture, number: int) -> Deal:
        nth = fixture.earlier + number - fixture.first
        return Deal(number, seat_order(fixture.lineup, self.setup, nth, self.key.seating_seed(number), self.fillers))


class Terms(BaseModel):
    """What any schedule has to respect. Bots are given by their ids."""

    model_config = ConfigDict(frozen=True)

    max_lineups: int = 500
    # The most for each event.
    matches: int | None = None
    # Whether a line-up may have more than `deals_each` deals, since a limit will end the tournament.
    is_uncapped: bool = False
    is_extended: bool = False
    challenger: int | None = None
    # Pairs that never sit together, the lower id first.
    apart: frozenset[tuple[int, int]] = frozenset()
    # Bots that are there only to fill empty seats.
    stand_ins: tuple[int, ...] = ()

    def most_deals(self, setup: Setup) -> float:
        return math.inf if self.matches is None else self.matches // setup.players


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
    terms: Terms = field(default_factory=Terms)
    # The seconds of play that it has left, and the time at which it ends, in seconds since 1970.
    budget: float | None = None
    until: float | None = None

    @property
    def has_time_limit(self) -> bool:
        return self.budget is not None or self.until is not None

    def seconds_left(self, now: float) -> float:
        """If play were to begin at `now`."""
        return min(
            math.inf if self.budget is None else self.budget, math.inf if self.until is None else self.until - now
        )

    def event(self, id: int) -> Event:
        return next(event for event in self.events if event.id == id)

    @property
    def matches(self) -> int:
        return sum(event.matches for event in self.events)
