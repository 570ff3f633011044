"""A few seconds of each game of a planned tournament, to time it."""

from collections import defaultdict
from itertools import cycle, islice
from typing import Final

from arena_tournaments.model.deals import Fixture, Round
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.model.plan import Event, Plan
from arena_tournaments.referee.block import Block
from arena_tournaments.schedules.lineups import in_even_order
from arena_tournaments.schedules.schedule import Schedule, SoFar

# Of one worker, for each game.
_SECONDS_EACH: Final = 4.0
_BLOCK_SHARE: Final = 0.3
_LINEUPS_AT_ONCE: Final = 4


class Pilot(Schedule):
    """It goes on until every bot has played and every game has had its time, or all its deals."""

    waits_for_results = False

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self._seconds: dict[int, float] = defaultdict(float)
        self._unseen = set(plan.entrants) - set(plan.terms.stand_ins)
        self._lineups = {event.id: cycle(in_even_order(event.lineups)) for event in plan.events}

    def next_round(self, so_far: SoFar) -> Round | None:
        events = [event for event in self.plan.events if self._needs_more(event, so_far)]
        # A game's blocks grow as its pace is learnt, so it has no more in play than it takes to fill the workers.
        if not (ready := [event for event in events if len(events) < so_far.workers or not so_far.unplayed(event)]):
            return None if events else []
        event = min(ready, key=so_far.next_deal)
        first = so_far.next_deal(event)
        deals = max(1, int(_BLOCK_SHARE * so_far.full_block(event)))
        deals = min(deals, event.deals - first) if event.deals else deals
        count, fixtures = min(deals, _LINEUPS_AT_ONCE), []
        for index, lineup in enumerate(islice(self._lineups[event.id], count)):
            fixtures.append(Fixture(event.id, lineup, first, deals // count + (index < deals % count), first))
            first += fixtures[-1].deals
        return fixtures

    def observe(self, block: Block, result: BlockResult) -> bool:
        self._seconds[block.event] += result.play_seconds
        self._unseen -= block.entrants.keys()
        return True

    def _needs_more(self, event: Event, so_far: SoFar) -> bool:
        if 0 < event.deals <= so_far.next_deal(event):
            return False
        unseen = any(bot in self._unseen for lineup in event.lineups for bot in lineup)
        return unseen or self._seconds[event.id] < _SECONDS_EACH


SCHEDULE = Pilot
