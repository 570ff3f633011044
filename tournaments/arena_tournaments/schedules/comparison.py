"""Is a new bot better than an old one? Deals are played until the sequential test can say."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Final

from arena_engine import Setup
from arena_engine.errors import ArenaError
from arena_tournaments.model.deals import Fixture, Round
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.faults import Fault
from arena_tournaments.model.keys import Key
from arena_tournaments.model.matches import BlockResult, PlayedMatch
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.ratings.lead import Lead
from arena_tournaments.ratings.sequential import SequentialTest
from arena_tournaments.referee.block import Block
from arena_tournaments.schedules.planning import plan_one_against_copies
from arena_tournaments.schedules.schedule import Schedule, SoFar

_NEW, _OLD = 1, 2
# Short blocks, since whatever is played past the verdict is wasted.
_BLOCK_SHARE: Final = 0.1


@dataclass
class Contender:
    """One of the two bots, with its faults in the deals that count."""

    entrant: Entrant
    faults: Counter[str] = field(default_factory=Counter)
    first_fault: tuple[PlayedMatch, Fault] | None = None

    def charge(self, match: PlayedMatch, fault: Fault) -> None:
        self.faults[fault.kind] += 1
        self.first_fault = self.first_fault or (match, fault)


class AgainstCopies(Schedule):
    """One bot against copies of another. `lead` takes the deals by their numbers, whatever order they finish in."""

    def __init__(
        self, new: Entrant, old: Entrant, setup: Setup, lead: Lead, deals: int, limits: TimeLimits, key: Key
    ) -> None:
        self.setup = setup
        self.lead = lead
        self.new, self.old = Contender(replace(new, id=_NEW)), Contender(replace(old, id=_OLD))
        for bot in (new, old):
            self._check_plays(bot.name, bot.games)
        super().__init__(plan_one_against_copies(self.new.entrant, self.old.entrant, [setup], deals, limits, key))
        # The matches of deals that came back ahead of their turn.
        self._early: dict[int, list[PlayedMatch]] = {}

    @property
    def has_enough(self) -> bool:
        return False

    def next_round(self, so_far: SoFar) -> Round:
        return self._up_to(self.plan.events[0].deals, so_far)

    def observe(self, block: Block, result: BlockResult) -> bool:
        for id, games in result.claims.items():
            self._check_plays(block.entrants[id].name, games)
        for deal, matches in groupby(result.matches, lambda match: match.deal):
            self._early[deal] = list(matches)
        while self.lead.deals in self._early and not self.has_enough:
            self._count(self._early.pop(self.lead.deals))
        return not self.has_enough

    def _up_to(self, deals: int, so_far: SoFar) -> Round:
        (event,) = self.plan.events
        first, end = so_far.next_deal(event), min(deals, event.deals)
        return [Fixture(event.id, (_NEW,), first, end - first, first)] if first < end else []

    def _count(self, matches: list[PlayedMatch]) -> None:
        self.lead.add_deal((match.seats.index(_NEW), match.ranks) for match in matches)
        for match in matches:
            for fault in match.faults:
                (self.new if match.seats[fault.seat] == _NEW else self.old).charge(match, fault)

    def _check_plays(self, name: str, games: tuple[str, ...]) -> None:
        if games and self.setup.game.id not in games:
            raise ArenaError(f"{name} does not play {self.setup.game.id}. It plays {', '.join(games)}.")


class Comparison(AgainstCopies):
    waits_for_results = False

    def __init__(
        self, new: Entrant, old: Entrant, setup: Setup, test: SequentialTest, deals: int, limits: TimeLimits, key: Key
    ) -> None:
        super().__init__(new, old, setup, test, deals, limits, key)
        self.test = test
        self.plan = replace(self.plan, schedule="comparison")

    @property
    def has_enough(self) -> bool:
        return self.test.decided

    def next_round(self, so_far: SoFar) -> Round:
        (event,) = self.plan.events
        deals = max(1, int(_BLOCK_SHARE * so_far.block_size(event, (_NEW,))))
        return self._up_to(so_far.next_deal(event) + deals, so_far)


class Resumed(Schedule):
    """A stored comparison that was killed. Its test is gone, so it ends with the deals that it had begun."""

    def next_round(self, so_far: SoFar) -> Round:
        return []


SCHEDULE: Final = Resumed
