"""A server's endless tournament: who plays next, and against whom.

Each round is one block, played for one bot, in the game where it has fewest deals. The bot is the one whose owner has
lately had least of the workers' time, weighted by its error, which shrinks as the root of its deals. So new and
uncertain bots go first, and a slow or broken one soon makes way.
"""

import math
import random
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import Final

from arena_tournaments.model.deals import Deal, Fixture, Lineup, Round
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.model.plan import Event, Plan
from arena_tournaments.model.settings import LADDER, TimeLimits
from arena_tournaments.referee.block import Block
from arena_tournaments.schedules.schedule import Schedule, SoFar
from arena_tournaments.store import ladder, tournaments
from arena_tournaments.store.database import Database

# A rating should come from many line-ups, so one gives a bot at most this share of the deals that it needs.
_LINEUP_SHARE: Final = 0.1
_HALF_LIFE_SECONDS: Final = 300.0
# A bot that thinks longer than this in a deal is slow. It is seated only with bots of its own pace, or for itself.
_SLOW_SECONDS: Final = 1.0
_LIKE_PACE: Final = 4
_SLOWNESS_KEPT: Final = 0.5
_USUAL_START_SECONDS: Final = 3.0
# What a block is expected to cost its owner, until its real time is known.
_DEPOSIT_SECONDS: Final = 5.0
_NEEDY_WEIGHT: Final = 4
_SMALL_POOL_SHARE: Final = 0.5
_FILLERS: Final = ("greedy", "random")


class Ladder(Schedule):
    waits_for_results = False
    is_endless = True

    def __init__(
        self,
        db: Database,
        events: Sequence[Event],
        enough: int,
        limits: TimeLimits,
        present: Callable[[], Collection[str]],
    ) -> None:
        """A bot needs `enough` deals of each game. `present` names the remote bots that can take a match."""
        self.tournament = tournaments.find(db, LADDER)
        super().__init__(Plan(tournaments.key_of(db, self.tournament.id), {}, events, limits))
        # While this is set, only dialled-in bots get rounds.
        self.gives_way = False
        self._db = db
        self._enough = enough
        self._present = present
        self._rng = random.Random()
        # By event and bot, the deals played or in play.
        self._deals = {event.id: Counter(ladder.deals_played(db, event.id)) for event in events}
        self._thinking: dict[int, float] = {}
        self._time_had: dict[str, float] = {}
        self._aged = time.monotonic()
        # For each round in play, by its event and first deal: the bot that it is for.
        self._played_for: dict[tuple[int, int], Entrant] = {}
        self.reload()

    def reload(self) -> None:
        """Takes in the versions that have come and gone. Rounds already given out keep the ones they have."""
        entrants = tournaments.entrants(self._db, self.tournament.id)
        hidden = tournaments.hidden_entrants(self._db, self.tournament.id)
        self._pool = [entrant for entrant in entrants.values() if entrant.id not in hidden]
        events = [replace(event, fillers=self._fillers(event)) for event in self.plan.events]
        self.plan = replace(self.plan, entrants=entrants, events=events)

    def next_round(self, so_far: SoFar) -> Round:
        present = self._present()
        here = [bot for bot in self._pool if not bot.is_remote or bot.name in present]
        # Until a bot is known to be quick, its owner gets one worker at a time.
        holding = {
            _sharer(bot) for bot in self._played_for.values() if self._thinking.get(bot.id, math.inf) > _SLOW_SECONDS
        }
        needs = [
            (event, bot)
            for event in self.plan.events
            for bot in here
            if self._needs_deals(event, bot)
            and (bot.is_remote or not self.gives_way)
            and not (bot.owner and _sharer(bot) in holding)
            and so_far.can_start(event, (bot.id,))
        ]
        quick = [(event, bot) for event, bot in needs if not self._is_slow(bot)]
        if quick and 0 < so_far.workers - 1 <= sum(map(self._is_slow, self._played_for.values())):
            needs = quick  # Slow bots leave a worker to the others.
        if not needs:
            return []
        self._age()
        event, bot = min(needs, key=lambda need: self._turn_order(*need))
        free = [other for other in here if not so_far.is_suspended(other.id) and so_far.is_free(event, other.id)]
        lineup, first = self._lineup(event, bot, free), so_far.next_deal(event)
        deals = so_far.block_size(event, lineup)
        if not bot.is_remote:
            deals = min(deals, int(self._enough * _LINEUP_SHARE), self._enough - self._deals[event.id][bot.id])
        fixture = Fixture(event.id, lineup, first, max(1, deals), first)
        self._played_for[event.id, first] = bot
        self._charge(bot, _DEPOSIT_SECONDS)
        for number in fixture.numbers:
            self._deals[event.id].update(set(event.deal(fixture, number).seats))
        return [fixture]

    def observe(self, block: Block, result: BlockResult) -> bool:
        took = {
            id: effort.seconds + max(0.0, effort.longest_start - _USUAL_START_SECONDS)
            for id, effort in result.effort.items()
        }
        for id, seconds in took.items():
            # A slow bot does not pass for quick after one quick block.
            self._thinking[id] = max(seconds / len(block.deals), _SLOWNESS_KEPT * self._thinking.get(id, 0.0))
        slowest = block.entrants[max(took, key=took.__getitem__)]
        for bot in self._release(block):
            self._charge(slowest if self._is_slow(slowest) else bot, result.play_seconds + result.start_seconds)
        return True

    def wants_again(self, block: Block, deals: Iterable[Deal]) -> bool:
        """No: its bots may have left in good faith by now. Those that still need deals get new ones."""
        self._release(block)
        for deal in deals:
            self._deals[block.event].subtract(set(deal.seats))
        return False

    def _fillers(self, event: Event) -> tuple[int, ...]:
        """Where only the loser counts, `random` would take every loss, and leave the others unmeasured."""
        game = event.setup.game.id
        found = [bot.id for name in _FILLERS for bot in self._pool if bot.name == name and bot.plays(game)]
        return tuple(found[:1] if event.setup.game.drops_ties else sorted(found))

    def _release(self, block: Block) -> list[Entrant]:
        """The bots that a block was played for, which get their deposits back."""
        bots = [bot for deal in block.deals if (bot := self._played_for.pop((block.event, deal.number), None))]
        for bot in bots:
            self._charge(bot, -_DEPOSIT_SECONDS)
        return bots

    def _needs_deals(self, event: Event, bot: Entrant) -> bool:
        return bot.plays(event.setup.game.id) and (bot.is_remote or self._deals[event.id][bot.id] < self._enough)

    def _is_slow(self, bot: Entrant) -> bool:
        return self._thinking.get(bot.id, 0.0) > _SLOW_SECONDS

    def _turn_order(self, event: Event, bot: Entrant) -> tuple[float, int]:
        deals = self._deals[event.id][bot.id]
        return (1 + self._time_had.get(_sharer(bot), 0.0)) * math.sqrt(10 + min(deals, self._enough)), deals

    def _lineup(self, event: Event, bot: Entrant, free: list[Entrant]) -> Lineup:
        """Opponents drawn at random from other owners, more often those that need deals themselves.

        A dialled-in bot would slow another's block down, and meets the others in blocks of its own.
        """
        slowest = max(_SLOW_SECONDS, _LIKE_PACE * self._thinking.get(bot.id, 0.0))
        lineup = [bot]
        others = [
            other
            for other in free
            if other.plays(event.setup.game.id)
            and (bot.is_remote or not other.is_remote)
            and self._thinking.get(other.id, 0.0) <= slowest
        ]
        if event.setup.game.drops_ties and event.fillers and len(others) <= 2 * event.setup.players:
            # In so small a pool one weak bot could be in every line-up, and take every loss.
            others = [other for other in others if other != bot]
            others = self._rng.sample(others, math.ceil(_SMALL_POOL_SHARE * len(others)))
        while len(lineup) < event.setup.players:
            last = lineup[-1]
            others = [other for other in others if (other.owner or other.id) != (last.owner or last.id)]
            if not others:
                break
            weights = [_NEEDY_WEIGHT if self._deals[event.id][other.id] < self._enough else 1 for other in others]
            lineup += self._rng.choices(others, weights)
        return tuple(sorted(each.id for each in lineup))

    def _charge(self, bot: Entrant, seconds: float) -> None:
        self._time_had[_sharer(bot)] = max(0.0, self._time_had.get(_sharer(bot), 0.0) + seconds)

    def _age(self) -> None:
        now = time.monotonic()
        kept = 0.5 ** ((now - self._aged) / _HALF_LIFE_SECONDS)
        self._time_had = {sharer: seconds * kept for sharer, seconds in self._time_had.items()}
        self._aged = now


def _sharer(bot: Entrant) -> str:
    """Time is shared out by owner, so more bots bring no more of it. Each house bot stands for itself."""
    return f"{bot.owner}/" if bot.owner else bot.name
