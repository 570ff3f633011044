"""Is a new bot better than an old one? Deals are played until the sequential test can say."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Final

from arena_engine import Setup
from arena_engine.errors import ArenaError
from arena_tournaments.dispatch.planned import PlannedJob
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.faults import Fault
from arena_tournaments.model.keys import Key
from arena_tournaments.model.matches import BlockResult, PlayedMatch
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.ratings.sequential import SequentialTest
from arena_tournaments.referee.block import Block
from arena_tournaments.schedules.planning import plan_one_against_copies

_NEW, _OLD = 1, 2
# Short blocks, since whatever is played past the verdict is wasted.
_BLOCK_SECONDS: Final = 0.5
_MOST_VOIDS_IN_A_ROW: Final = 10


@dataclass
class Contender:
    """One of the two bots, with its faults in the deals that count."""

    entrant: Entrant
    faults: Counter[str] = field(default_factory=Counter)
    first_fault: tuple[PlayedMatch, Fault] | None = None

    def charge(self, match: PlayedMatch, fault: Fault) -> None:
        self.faults[fault.kind] += 1
        self.first_fault = self.first_fault or (match, fault)


class Comparison:
    """Give `job` to a dispatcher. `test` takes the deals in scheduled order, whatever order they finish in."""

    def __init__(
        self, new: Entrant, old: Entrant, setup: Setup, test: SequentialTest, deals: int, limits: TimeLimits, key: Key
    ) -> None:
        self.setup = setup
        self.test = test
        self.new, self.old = Contender(replace(new, id=_NEW)), Contender(replace(old, id=_OLD))
        # Why each of the deals that were skipped is void.
        self.voids: list[str] = []
        for bot in (new, old):
            self._check_plays(bot.name, bot.games)
        self.plan = plan_one_against_copies(self.new.entrant, self.old.entrant, [setup], deals, limits, key)
        self.job = PlannedJob(self.plan, self, block_seconds=_BLOCK_SECONDS)
        # Deals that came back ahead of their turn: their matches, or why they are void.
        self._early: dict[int, list[PlayedMatch] | str] = {}
        self._next = 0
        self._voids_in_a_row = 0

    def keep(self, block: Block, result: BlockResult) -> None:
        for id, games in result.claims.items():
            self._check_plays(block.entrants[id].name, games)
        for deal, matches in groupby(result.matches, lambda match: match.deal):
            self._early[deal] = list(matches)
        self._catch_up()

    def void(self, event: int, deal: int, reason: str) -> None:
        self._early[deal] = reason
        self._catch_up()

    def _catch_up(self) -> None:
        while self._next in self._early and not self.job.stopped:
            outcome = self._early.pop(self._next)
            self._next += 1
            if isinstance(outcome, str):
                self.voids.append(outcome)
                self._voids_in_a_row += 1
            else:
                self._count(outcome)
                self._voids_in_a_row = 0
            if self.test.decided or self._voids_in_a_row == _MOST_VOIDS_IN_A_ROW:
                self.job.stop()

    def _count(self, matches: list[PlayedMatch]) -> None:
        self.test.add_deal((match.seats.index(_NEW), match.ranks) for match in matches)
        for match in matches:
            for fault in match.faults:
                (self.new if match.seats[fault.seat] == _NEW else self.old).charge(match, fault)

    def _check_plays(self, name: str, games: tuple[str, ...]) -> None:
        if games and self.setup.game.id not in games:
            raise ArenaError(f"{name} does not play {self.setup.game.id}. It plays {', '.join(games)}.")
