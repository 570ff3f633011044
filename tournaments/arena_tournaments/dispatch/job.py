"""One tournament in play: it asks its schedule for rounds, cuts them into blocks, and tries again what was lost."""

import secrets
from collections import Counter, deque
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Final

from arena_tournaments.dispatch.backlog import Backlog, Cut
from arena_tournaments.dispatch.pace import BLOCK_SECONDS, Pace
from arena_tournaments.dispatch.setbacks import Setbacks
from arena_tournaments.dispatch.suspensions import Suspensions
from arena_tournaments.model.deals import Deal, Lineup, Round
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.model.plan import Event
from arena_tournaments.referee.blame import runtimes_here
from arena_tournaments.referee.block import Block
from arena_tournaments.sandbox.sandbox import Sandbox
from arena_tournaments.schedules.schedule import Schedule
from arena_tournaments.store.recorder import Recorder
from arena_tournaments.workers.workers import Lane

if TYPE_CHECKING:
    from arena_tournaments.model.results import Results

MAX_BLOCK_DEALS: Final = 1024
MAX_OPEN_DIALLED_IN: Final = 16
# Deals that are lost more often than this may be the cause themselves.
_PROMPT_RETRIES: Final = 2


class Job:
    """It is its schedule's `SoFar`. With a `recorder` it carries on from what is stored, and stores the rest."""

    def __init__(self, schedule: Schedule, sandbox: Sandbox | None = None, recorder: Recorder | None = None) -> None:
        self.schedule = schedule
        self.rounds: list[Round] = []
        self.workers = 1
        self.stopped = False
        # What stopped it, if anything did.
        self.error: Exception | None = None
        self.blocks_kept = 0
        self.setbacks = Setbacks()
        self.suspensions = Suspensions(forfeits=not schedule.is_endless)
        self.pace = Pace()
        self._sandbox = sandbox
        self._recorder = recorder
        self._run = secrets.token_hex(8)
        self._backlog = Backlog(self.pace)
        self._put_last: deque[Cut] = deque()
        self._next_deals: Counter[int] = Counter()
        self._in_play = 0
        self._is_exhausted = False
        self._engaged: Collection[str] = ()
        self._lanes: Collection[Lane] = ()
        for fixtures in recorder.rounds() if recorder else ():
            self._queue(fixtures)

    def results(self, event: Event) -> "Results":
        assert self._recorder, "a schedule that reads results needs a store"
        return self._recorder.results(event)

    def next_deal(self, event: Event) -> int:
        return self._recorder.next_deal(event.id) if self._recorder else self._next_deals[event.id]

    def is_free(self, event: Event, entrant: int) -> bool:
        return self._limit_for(event, entrant) > 0

    def can_start(self, event: Event, lineup: Lineup) -> bool:
        return self._most_deals(event, lineup) > 0

    def is_suspended(self, entrant: int) -> bool:
        return entrant in self.suspensions

    def block_size(self, event: Event, lineup: Lineup) -> int:
        bots = event.bots_with(lineup)
        return max(1, min(self._most_deals(event, bots), int(BLOCK_SECONDS / self.pace.seconds(event.id, bots))))

    def is_finished(self) -> bool:
        return self.stopped or (self._is_exhausted and not self._has_unplayed_deals())

    def stop(self, error: Exception | None = None) -> None:
        """Gives out nothing more, and has the blocks in play dropped."""
        self.stopped, self.error = True, self.error or error

    def lane_for(self, bots: Iterable[int]) -> Lane:
        if self.schedule.is_urgent:
            return Lane.URGENT
        return Lane.REMOTE if any(self.schedule.plan.entrants[id].is_remote for id in bots) else Lane.WORKER

    def next_block(self, lanes: Collection[Lane], workers: int, engaged: Collection[str]) -> Block | None:
        """A block for one of the free `lanes`. `engaged` names the remote bots that are playing in other blocks."""
        self._lanes, self.workers, self._engaged = lanes, workers, engaged
        if self.setbacks.is_resting() or (self.schedule.is_urgent and Lane.URGENT not in lanes):
            return None
        if not (cut := self._take()) and (self._add_round() or self._bring_back()):
            cut = self._take()
        if not cut:
            return None
        event, deals, attempt = cut
        plan = self.schedule.plan
        entrants = {id: plan.entrants[id] for deal in deals for id in deal.seats}
        forfeiting, tried = self.suspensions.begin(event.id, entrants, len(deals))
        self._in_play += 1
        return Block(
            self._run, event.id, event.key, event.setup, entrants, deals, plan.limits, self._sandbox,
            attempt, forfeiting, tried, runtimes_here() if self.schedule.is_urgent else None,
        )  # fmt: skip

    def played(self, block: Block, result: BlockResult) -> None:
        """Learns from a result, which goes to `keep` next. Meanwhile its worker can have the next block."""
        self.suspensions.learn(block, result)
        self.pace.learn(block, result)
        if result.matches:
            self.setbacks.clear()
        if result.spoiled:
            self.setbacks.add(next(iter(result.spoiled.values())))
            self._try_again(block, [deal for deal in block.deals if deal.number in result.spoiled], suspect=True)
        if result.put_off:
            self._try_again(block, [deal for deal in block.deals if deal.number in result.put_off], suspect=False)

    def keep(self, block: Block, result: BlockResult) -> None:
        if self._recorder:
            self._recorder.keep(block.event, result)
        self._in_play -= 1
        self.blocks_kept += 1
        if not self.schedule.observe(block, result):
            self.stop()

    def lost(self, block: Block, reason: str) -> None:
        """A failure of ours. It is charged to no bot, and its deals stay to be played."""
        self._in_play -= 1
        self.suspensions.learn(block, None)
        self.setbacks.add(reason)
        self._try_again(block, block.deals, suspect=block.attempt >= _PROMPT_RETRIES)

    def _has_unplayed_deals(self) -> bool:
        return bool(self._in_play or self._backlog or self._put_last)

    def _take(self) -> Cut | None:
        # The rounds of these two kinds are blocks already.
        whole = self.schedule.is_endless or self.schedule.is_urgent
        return self._backlog.take(self.schedule.plan, 1 if whole else self.workers, self._most_deals)

    def _add_round(self) -> bool:
        schedule = self.schedule
        busy = self._has_unplayed_deals() if schedule.waits_for_results else self._backlog and not schedule.is_endless
        if busy or self._is_exhausted:
            return False
        if not (fixtures := schedule.next_round(self)):
            self._is_exhausted = not schedule.is_endless
            return False
        if self._recorder:
            self._recorder.add_round(fixtures)
        self._queue(fixtures)
        return True

    def _queue(self, fixtures: Round) -> None:
        if not self.schedule.is_endless:
            self.rounds.append(fixtures)
        for fixture in fixtures:
            unplayed = self._recorder.unplayed(fixture) if self._recorder else fixture.numbers
            self._backlog.add(self.schedule.plan.event(fixture.event), fixture, unplayed)
            self._next_deals[fixture.event] = max(self._next_deals[fixture.event], fixture.numbers.stop)

    def _try_again(self, block: Block, deals: Sequence[Deal], suspect: bool) -> None:
        """Suspect deals wait until all others are played, and are halved, so that one bad deal holds up no more."""
        if not self.schedule.wants_again(block, deals):
            return
        event, middle = self.schedule.plan.event(block.event), len(deals) // 2
        if suspect:
            halves = (deals[:middle], deals[middle:])
            self._put_last.extend(Cut(event, list(half), block.attempt + 1) for half in halves if half)
        else:
            self._backlog.put_back(Cut(event, list(deals), block.attempt + 1))

    def _bring_back(self) -> bool:
        if self._backlog or not self._put_last:
            return False
        self._backlog.put_back(self._put_last.popleft())
        return True

    def _most_deals(self, event: Event, bots: Collection[int]) -> int:
        return min(self._limit_for(event, id) for id in bots) if self.lane_for(bots) in self._lanes else 0

    def _limit_for(self, event: Event, entrant: int) -> int:
        bot, most = self.schedule.plan.entrants[entrant], MAX_BLOCK_DEALS
        if bot.is_remote:
            most = 0 if bot.name in self._engaged else MAX_OPEN_DIALLED_IN // event.setup.players
        return int(min(most, self.suspensions.most_deals(entrant, event.id)))
