"""A few unrated deals between two bots, whose copies fill the other seats."""

from dataclasses import replace
from typing import Final

from arena_engine import Setup
from arena_tournaments.model.deals import Fixture, Round
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.keys import Key
from arena_tournaments.model.matches import BlockResult, PlayedMatch
from arena_tournaments.model.plan import Event, Plan
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.referee.block import Block
from arena_tournaments.schedules.schedule import Schedule, SoFar
from arena_tournaments.store.recorder import capped_log

CHALLENGER: Final = 1
RIVAL: Final = 2
# No block is begun after this much play, so that two slow bots do not hold up other teams' challenges.
MOST_SECONDS: Final = 120.0


class Challenge(Schedule):
    """When its job is finished, `matches` has the results and `output` what the challenger printed."""

    def __init__(self, challenger: Entrant, rival: Entrant, setup: Setup, deals: int, limits: TimeLimits) -> None:
        self.matches: list[PlayedMatch] = []
        self.output = ""
        self._seconds = 0.0
        key = Key.new()
        entrants = {CHALLENGER: replace(challenger, id=CHALLENGER), RIVAL: replace(rival, id=RIVAL)}
        event = Event(1, setup, key.for_game(setup.game.id), [(CHALLENGER, RIVAL)], deals)
        super().__init__(Plan(key, entrants, [event], limits))

    def next_round(self, so_far: SoFar) -> Round:
        """One block at a time, so that the ladder and any tournament have a turn between two."""
        (event,) = self.plan.events
        first, lineup = so_far.next_deal(event), event.lineups[0]
        deals = min(event.deals - first, so_far.block_size(event, lineup))
        return [Fixture(event.id, lineup, first, deals, first)] if deals else []

    def observe(self, block: Block, result: BlockResult) -> bool:
        self.matches += result.matches
        self.output = capped_log(self.output + result.output.get(CHALLENGER, ""))
        self._seconds += result.start_seconds + result.play_seconds
        return self._seconds < MOST_SECONDS
