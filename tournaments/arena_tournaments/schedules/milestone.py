"""One bot against copies of a milestone's opponent. Given one key, every bot gets the same cards, seats and seeds."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Final

from arena_tournaments.model.deals import Fixture, Round
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.keys import Key
from arena_tournaments.model.matches import BlockResult, PlayedMatch
from arena_tournaments.referee.block import Block
from arena_tournaments.schedules.planning import plan_one_against_copies
from arena_tournaments.schedules.schedule import Schedule, SoFar
from arena_tournaments.store.milestones import Milestone
from arena_tournaments.store.rounds import runs_of

BOT: Final = 1
OPPONENT: Final = 2

# Stores some whole deals, and what the bot printed in them.
Keep = Callable[[Sequence[PlayedMatch], str], None]


class MilestoneDeals(Schedule):
    def __init__(
        self, milestone: Milestone, key: Key, bot: Entrant, opponent: Entrant, played: Collection[int], keep: Keep
    ) -> None:
        """`played` has the numbers of the deals that were stored before a restart."""
        seated = replace(bot, id=BOT), replace(opponent, id=OPPONENT)
        super().__init__(plan_one_against_copies(*seated, [milestone.setup], milestone.deals, milestone.limits, key))
        self._missing = [number for number in range(milestone.deals) if number not in played]
        self._keep = keep

    def next_round(self, so_far: SoFar) -> Round:
        (event,) = self.plan.events
        missing, self._missing = self._missing, []
        return [Fixture(event.id, (BOT,), first, deals, first) for first, deals in runs_of(missing)]

    def observe(self, block: Block, result: BlockResult) -> bool:
        self._keep(result.matches, result.output.get(BOT, ""))
        return True
