"""One tournament in play: it asks its schedule for rounds, cuts them into blocks, and tries again what was lost."""

import logging
import math
import secrets
import time
from collections import Counter, deque
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Final

from arena_tournaments.dispatch.backlog import Backlog, Cut
from arena_tournaments.dispatch.holdback import Holdback
from arena_tournaments.dispatch.pace import BLOCK_SECONDS, QUICK_FACTOR, Pace
from arena_tournaments.dispatch.setbacks import Setbacks
from arena_tournaments.dispatch.suspensions import Suspensions
from arena_tournaments.model.deal_list import DealList
from arena_tournaments.model.deals import Lineup, Round
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.model.plan import Event
from arena_tournaments.model.text import printable
from arena_tournaments.ratings.findings import Findings
from arena_tournaments.referee.blame import runtimes_here
from arena_tournaments.referee.block import Block
from arena_tournaments.sandbox.sandbox import Sandbox
from arena_tournaments.schedules.schedule import Schedule
from arena_tournaments.store.recorder import Recorder
from arena_tournaments.workers.workers import Lane

if TYPE_CHECKING:
    from arena_tournaments.model.results import Results

MAX_BLOCK_DEALS: Final = 2048
MAX_OPEN_DIALLED_IN: Final = 16
# Deals that are lost more often than this may be the cause themselves.
_PROMPT_RETRIES: Final = 2
_FAILURES_REMEMBERED: Final = 100
# A block that is still in play when the time is up is lost, so it is given this share of the time that is left.
_LAST_BLOCKS_SHARE: Final = 0.25


class Job:
    """It is its schedule's `SoFar`. With a `recorder` it carries on from what is stored, and stores the rest."""

    def __init__(self, schedule: Schedule, sandbox: Sandbox | None = None, recorder: Recorder | None = None) -> None:
        self.schedule = schedule
        self.run = secrets.token_hex(8)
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
        self._backlog = Backlog(self.pace)
        self._holdback = Holdback()
        self._put_last: deque[Cut] = deque()
        self._game_failures: deque[str] = deque(maxlen=_FAILURES_REMEMBERED)
        self._next_deals: Counter[int] = Counter()
        self._unplayed: Counter[int] = Counter()
        self._scheduled = self._latest_round = 0
        self._in_play = 0
        self._began = time.time()
        self._ends = self._began + schedule.plan.seconds_left(self._began)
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

    @property
    def findings(self) -> Findings:
        return self._recorder.findings() if self._recorder else Findings()

    @property
    def keeps_results(self) -> bool:
        return self._recorder is not None

    def unplayed(self, event: Event) -> int:
        return self._unplayed[event.id]

    def full_block(self, event: Event) -> int:
        if (slowest := self.pace.slowest(event.id)) is None:
            return 0
        # A round has a block of each game, and should be in before the time is up.
        in_time = _LAST_BLOCKS_SHARE * (self._ends - time.time()) / (QUICK_FACTOR * len(self.schedule.plan.events))
        return max(1, min(MAX_BLOCK_DEALS, int(min(BLOCK_SECONDS, in_time * self.workers) / slowest)))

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
        if time.time() >= self._ends:
            self._run_out_of_time()
            return None
        self._store_released()
        if self.setbacks.is_resting() or (self.schedule.is_urgent and Lane.URGENT not in lanes):
            return None
        if not (cut := self._take()) and (self._add_rounds() or self._bring_back()):
            cut = self._take()
        if not cut:
            return None
        event, deals, attempt = cut
        plan = self.schedule.plan
        entrants = {id: plan.entrants[id] for id in sorted(deals.bots())}
        forfeiting, tried = self.suspensions.begin(event.id, entrants, len(deals))
        self._in_play += 1
        return Block(
            self.run, event.id, event.key, event.setup, entrants, deals, plan.limits, self._sandbox,
            attempt, forfeiting, tried, runtimes_here() if self.schedule.is_urgent else None,
        )  # fmt: skip

    def played(self, block: Block, result: BlockResult) -> None:
        """Learns from a result, which goes to `keep` next. Meanwhile its worker can have the next block."""
        self.suspensions.learn(block, result)
        self.pace.learn(block, result)
        if result.matches:
            self.setbacks.clear()
        if result.game_failure and result.game_failure not in self._game_failures:
            # A ladder plays on with other deals, so this is all that its organiser would learn of a rare failure.
            self._game_failures.append(result.game_failure)
            logging.getLogger("arena").warning("%s That deal counts for nobody.", printable(result.game_failure))
        if result.spoiled:
            self.setbacks.add(next(iter(result.spoiled.values())), by_game=bool(result.game_failure))
            self._try_again(block, result.spoiled, suspect=True)
        if result.put_off:
            self._try_again(block, result.put_off, suspect=False)

    def keep(self, block: Block, result: BlockResult) -> None:
        self._holdback.add(block, result)
        self._store_released()
        self._in_play -= 1
        self.blocks_kept += 1
        if not self.schedule.observe(block, result):
            self.stop()

    def lost(self, block: Block, reason: str) -> None:
        """A failure of ours. It is charged to no bot, and its deals stay to be played."""
        self._in_play -= 1
        self.suspensions.learn(block, None)
        self.setbacks.add(reason)
        self._try_again(block, {deal.number for deal in block.deals}, suspect=block.attempt >= _PROMPT_RETRIES)

    def _store_released(self) -> None:
        if not (blocks := self._holdback.release()):
            return
        if self._recorder:
            self._recorder.keep_together([(b.event, result) for b, result in blocks], self.workers, self._budget_left())
        for block, result in blocks:
            self._unplayed[block.event] -= len(result.matches) // block.setup.players

    def _has_unplayed_deals(self) -> bool:
        return bool(self._in_play or self._backlog or self._put_last)

    def _budget_left(self) -> float | None:
        budget = self.schedule.plan.budget
        return None if budget is None else budget - (time.time() - self._began)

    def _run_out_of_time(self) -> None:
        self.schedule.sum_up(self)
        if self._recorder:
            self._recorder.conclude(self.schedule.findings, self._budget_left())
        self.stop()

    def _take(self) -> Cut | None:
        return self._backlog.take(self.schedule.plan, self._share(), self._most_deals)

    def _share(self) -> float:
        """The deals that a block may take, and leave enough for the other workers."""
        schedule = self.schedule
        if schedule.is_endless or schedule.is_urgent or self.workers <= 1:
            return math.inf  # The rounds of these two kinds are blocks already.
        left: float = len(self._backlog)
        if not schedule.waits_for_results:
            plan = schedule.plan
            to_come = sum(event.deals for event in plan.events) - self._scheduled
            left += math.inf if plan.terms.is_uncapped and not plan.terms.matches else max(0, to_come)
        # Blocks shrink towards the end, so that the workers finish together. Two rounds may be all that is in play.
        return min(left / (self.workers + 1), 2 * self._latest_round / self.workers)

    def _add_rounds(self) -> bool:
        """A round can turn out to be stored already, if a release that kept no rounds played it."""
        while (added := self._add_round()) and not self._backlog:
            pass
        return added

    def _add_round(self) -> bool:
        schedule = self.schedule
        busy = self._has_unplayed_deals() if schedule.waits_for_results else self._backlog and not schedule.is_endless
        if busy or self._is_exhausted or (fixtures := schedule.next_round(self)) is None:
            return False
        if not fixtures:
            if self._recorder and not schedule.is_endless:
                self._recorder.conclude(schedule.findings, self._budget_left())
            self._is_exhausted = not schedule.is_endless
            return False
        if self._recorder:
            self._recorder.add_round(fixtures, schedule.findings)
        self._queue(fixtures)
        return True

    def _queue(self, fixtures: Round) -> None:
        if not self.schedule.is_endless:
            self.rounds.append(fixtures)
        self._latest_round = sum(fixture.deals for fixture in fixtures)
        self._scheduled += self._latest_round
        stored: Counter[int] = Counter()
        for fixture in fixtures:
            unplayed = self._recorder.unplayed(fixture) if self._recorder else fixture.numbers
            self._backlog.add(self.schedule.plan.event(fixture.event), fixture, unplayed)
            self._unplayed[fixture.event] += len(unplayed)
            self._next_deals[fixture.event] = max(self._next_deals[fixture.event], fixture.numbers.stop)
            stored[fixture.event] += fixture.deals - len(unplayed)
        if self._recorder and self.schedule.stays_even:
            self._holdback.expect(fixtures, +stored)

    def _try_again(self, block: Block, numbers: Collection[int], suspect: bool) -> None:
        """Suspect deals wait until all others are played, and are halved, so that one bad deal holds up no more."""
        assert isinstance(block.deals, DealList)
        if not self.schedule.wants_again(block, deals := block.deals.only(numbers)):
            return
        event = self.schedule.plan.event(block.event)
        if suspect:
            self._put_last.extend(Cut(event, half, block.attempt + 1) for half in deals.halves() if half)
        else:
            self._backlog.put_back(Cut(event, deals, block.attempt + 1))

    def _bring_back(self) -> bool:
        if self._backlog or not self._put_last:
            return False
        self._backlog.put_back(self._put_last.popleft())
        return True

    def _most_deals(self, event: Event, bots: Collection[int]) -> int:
        if self.lane_for(bots) not in self._lanes:
            return 0
        in_time = _LAST_BLOCKS_SHARE * (self._ends - time.time()) / self.pace.seconds(event.id, bots)
        return int(min(max(1, in_time), *(self._limit_for(event, id) for id in bots)))

    def _limit_for(self, event: Event, entrant: int) -> int:
        bot, most = self.schedule.plan.entrants[entrant], MAX_BLOCK_DEALS
        if bot.is_remote:
            most = 0 if bot.name in self._engaged else MAX_OPEN_DIALLED_IN // event.setup.players
        return int(min(most, self.suspensions.most_deals(entrant, event.id)))
