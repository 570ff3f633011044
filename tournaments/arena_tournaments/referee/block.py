"""What a worker is given to play: a block of whole deals of one event."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from arena_engine import Setup
from arena_tournaments.model.deals import Deal
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.faults import Failure
from arena_tournaments.model.keys import Key
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.sandbox.sandbox import Sandbox


@dataclass(frozen=True)
class Block:
    # Blocks of one run share bot processes. A run gives out each deal once per attempt.
    run: str
    event: int
    key: Key
    setup: Setup
    entrants: Mapping[int, Entrant]
    deals: Collection[Deal]
    limits: TimeLimits
    sandbox: Sandbox | None = None
    attempt: int = 0
    # Entrants that forfeit, each with the failure that suspended it, and those that get one more chance.
    suspended: Mapping[int, Failure] = field(default_factory=dict)
    on_probation: frozenset[int] = frozenset()
    # In a trial, the runtimes that bots may count on. Otherwise None: every bot's command has been seen to work.
    promised: frozenset[str] | None = None
    # The runs that the driver still has in play, if it knows. The idle processes of any other are of no more use.
    live_runs: frozenset[str] | None = None
    # Blocks of one run that a referee plays side by side cannot share processes, so it gives each a track of its own.
    track: int = 0

    def outlives(self, run: str) -> bool:
        return self.live_runs is not None and run not in self.live_runs
