"""The ladder's job: who plays next, and against whom.

Each block is played for one bot, in the game where it has fewest deals. The bot is the one whose owner has lately
had least of the workers' time, weighted by its error, which shrinks as the root of its deals. So new and uncertain
bots go first, and a slow or broken one soon makes way.
"""

import math
import random
import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Final

from arena_tournaments.dispatch.job import ATTEMPTS, Job, Offer
from arena_tournaments.dispatch.pace import BLOCK_SECONDS
from arena_tournaments.model.deals import Deal, Lineup, seat_order
from arena_tournaments.model.entrants import Entrant, Kind
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.model.plan import Event
from arena_tournaments.model.settings import LADDER, TimeLimits
from arena_tournaments.referee.block import Block
from arena_tournaments.sandbox.sandbox import Sandbox
from arena_tournaments.store import ladder, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.recorder import Recorder

# A rating should come from many line-ups, so one gives a bot at most this share of the deals that it needs.
_LINEUP_SHARE: Final = 0.1
_HALF_LIFE_SECONDS: Final = 300.0
# A bot that thinks longer than this in a deal is slow. It is seated only with bots of its own pace, or for itself.
_SLOW_SECONDS: Final = 1.0
_LIKE_PACE: Final = 4
_SLOWNESS_KEPT: Final = 0.5
_USUAL_START_SECONDS: Final = 3.0
# After a void deal. Whatever spoiled it may well spoil the next.
_REST_SECONDS: Final = 5.0
_NEEDY_WEIGHT: Final = 4
_FILLERS: Final = ("greedy", "random")


class LadderJob(Job):
    def __init__(
        self,
        db: Database,
        events: Sequence[Event],
        enough: int,
        limits: TimeLimits,
        sandbox: Sandbox | None,
        present: Callable[[], Collection[str]],
    ) -> None:
        """`present` gives the names of the dialled-in bots that can take a match."""
        self._db = db
        self._id = tournaments.find(db, LADDER).id
        super().__init__({}, limits, sandbox, Recorder(db, self._id))
        self._ladder_events = events
        self._enough = enough
        self._present = present
        self._rng = random.Random()
        # Deals played or in play.
        self._deals = {event.id: Counter(ladder.deals_played(db, event.id)) for event in events}
        self._thinking: dict[int, float] = {}
        self._time_had: dict[str, float] = {}
        self._aged = time.monotonic()
        self._resting_until = 0.0
        # For each block in play, by its event and first deal: the bot that it is for.
        self._played_for: dict[tuple[int, int], Entrant] = {}
        self._pool: list[Entrant] = []
        self.reload()

    def reload(self) -> None:
        """Takes in the versions that have come and gone. Blocks already given out keep the ones they have."""
        self.entrants = tournaments.entrants(self._db, self._id)
        hidden = tournaments.hidden_entrants(self._db, self._id)
        self._pool = [entrant for entrant in self.entrants.values() if entrant.id not in hidden]

    def has_fresh_deals(self) -> bool:
        return True

    def fresh_deals(self, offer: Offer) -> tuple[Event, list[Deal]] | None:
        if time.monotonic() < self._resting_until:
            return None
        present = self._present()
        free = [bot for bot in self._pool if self._is_free(bot, present, offer)]
        needs = [(event, bot) for event in self._ladder_events for bot in free if self._needs_deals(event, bot)]
        # Until a bot is known to be quick, its owner gets one worker at a time.
        holding = {
            _sharer(bot) for bot in self._played_for.values() if self._thinking.get(bot.id, math.inf) > _SLOW_SECONDS
        }
        needs = [(event, bot) for event, bot in needs if not (bot.owner and _sharer(bot) in holding)]
        quick = [(event, bot) for event, bot in needs if not self._is_slow(bot)]
        if quick and 0 < offer.workers - 1 <= sum(map(self._is_slow, self._played_for.values())):
            needs = quick  # Slow bots leave a worker to the others.
        if not needs:
            return None
        self._age()
        event, bot = min(needs, key=lambda need: self._turn_order(*need))
        deals = self._deals_for(event, bot, self._lineup(event, bot, free))
        self._played_for[event.id, deals[0].number] = bot
        self._charge(bot, BLOCK_SECONDS)
        for deal in deals:
            self._deals[event.id].update(set(deal.seats))
        return event, deals

    def played(self, block: Block, result: BlockResult) -> None:
        took = {
            id: effort.seconds + max(0.0, effort.longest_start - _USUAL_START_SECONDS)
            for id, effort in result.effort.items()
        }
        for id, seconds in took.items():
            # A slow bot does not pass for quick after one quick block.
            self._thinking[id] = max(seconds / len(block.deals), _SLOWNESS_KEPT * self._thinking.get(id, 0.0))
        if bot := self._played_for.pop((block.event, block.deals[0].number), None):
            self._charge(bot, -BLOCK_SECONDS)
            slowest = block.entrants[max(took, key=took.__getitem__)]
            self._charge(slowest if self._is_slow(slowest) else bot, result.play_seconds + result.start_seconds)
        super().played(block, result)

    def lost(self, block: Block, reason: str) -> None:
        self._played_for.pop((block.event, block.deals[0].number), None)
        super().lost(block, reason)

    def try_again(self, block: Block, deals: list[Deal], reason: str) -> None:
        """Deals with a dialled-in bot are dropped instead, since it may have left in good faith by now."""
        dialled_in = any(entrant.kind is Kind.DIAL_IN for entrant in block.entrants.values())
        if dialled_in or block.attempt + 1 == ATTEMPTS:
            self._resting_until = time.monotonic() + _REST_SECONDS
            for deal in deals:
                self._deals[block.event].subtract(set(deal.seats))
        super().try_again(replace(block, attempt=ATTEMPTS - 1) if dialled_in else block, deals, reason)

    def _is_free(self, bot: Entrant, present: Collection[str], offer: Offer) -> bool:
        if bot.kind is Kind.DIAL_IN and bot.name not in present:
            return False
        # Here a suspended bot just sits out until its next chance.
        return not self.must_wait([bot.id], offer) and (
            bot.id not in self.suspensions or self.suspensions.is_due(bot.id)
        )

    def _needs_deals(self, event: Event, bot: Entrant) -> bool:
        return bot.plays(event.setup.game.id) and (
            bot.kind is Kind.DIAL_IN or self._deals[event.id][bot.id] < self._enough
        )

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
            and other.id not in self.suspensions
            and (other.kind is not Kind.DIAL_IN or bot.kind is Kind.DIAL_IN)
            and self._thinking.get(other.id, 0.0) <= slowest
        ]
        while len(lineup) < event.setup.players:
            last = lineup[-1]
            others = [other for other in others if (other.owner or other.id) != (last.owner or last.id)]
            if not others:
                break
            weights = [_NEEDY_WEIGHT if self._deals[event.id][other.id] < self._enough else 1 for other in others]
            lineup += self._rng.choices(others, weights)
        return tuple(sorted(each.id for each in lineup))

    def _deals_for(self, event: Event, bot: Entrant, lineup: Lineup) -> list[Deal]:
        table = Deal(0, lineup)
        count = min(self.most_deals(event, table), BLOCK_SECONDS / self.pace.seconds(event.id, table))
        if bot.kind is not Kind.DIAL_IN:
            count = min(count, self._enough * _LINEUP_SHARE, self._enough - self._deals[event.id][bot.id])
        fillers = [each.id for each in self._pool if each.name in _FILLERS]
        return [
            Deal(number, seat_order(lineup, event.setup, number, event.key.seating_seed(number), fillers))
            for number in ladder.reserve_deals(self._db, event.id, max(1, int(count)))
        ]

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
