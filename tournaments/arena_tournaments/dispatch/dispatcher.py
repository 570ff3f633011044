"""Keeps the workers busy with the blocks of some jobs, and keeps blocks away from nodes that fail."""

import logging
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import replace
from threading import Event
from typing import Final, NamedTuple

from arena_engine.errors import ArenaError
from arena_tournaments.dispatch.job import Job
from arena_tournaments.dispatch.setbacks import Setbacks
from arena_tournaments.model.faults import HostFailure, last_words
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.referee.block import Block
from arena_tournaments.workers.workers import Lane, Workers

# Blocks that one node plays at once in each of the lanes that hold no worker.
SIDE_BLOCKS: Final = 8
# With the rests between them, this many failures in a row take about half a minute.
MOST_SETBACKS: Final = 8
_STEP_SECONDS: Final = 0.2

log = logging.getLogger("arena")


class CannotGoOn(ArenaError):
    """Failures of ours keep a run from playing. `output` has the last one in full."""

    def __init__(self, setbacks: Setbacks) -> None:
        super().__init__(f"Play cannot go on, through no bot's fault: {setbacks.trouble.removesuffix('.')}.")
        self.output = setbacks.detail if "\n" in setbacks.detail else ""


class _InPlay(NamedTuple):
    job: Job
    block: Block
    node: str
    lane: Lane


class Dispatcher:
    """Use it from one thread. An exception in a job stops that job alone, and is left in its `error`."""

    def __init__(self, workers: Workers) -> None:
        self.jobs: list[Job] = []
        # What keeps every job from playing, if anything does.
        self.trouble = ""
        self._workers = workers
        self._in_play: dict[Future[BlockResult], _InPlay] = {}
        self._setbacks: dict[str, Setbacks] = defaultdict(Setbacks)

    @property
    def is_idle(self) -> bool:
        return not self._in_play

    @property
    def busy_workers(self) -> int:
        return sum(each.lane is Lane.WORKER for each in self._in_play.values())

    def engaged(self) -> set[str]:
        """The remote bots that have matches open."""
        return {bot.name for each in self._in_play.values() for bot in each.block.entrants.values() if bot.is_remote}

    def step(self, idle: Event | None = None) -> None:
        """Gives out blocks, and takes in those that come back within a moment. `idle` cuts an idle wait short."""
        self.drop_stopped()
        self._give_out()
        if not self._in_play:
            if idle or any(not job.is_finished() for job in self.jobs):
                (idle or Event()).wait(_STEP_SECONDS)
            return
        for future in wait(self._in_play, _STEP_SECONDS, FIRST_COMPLETED).done:
            played = self._in_play.pop(future)
            if not played.job.stopped:
                with _stopping_on_error(played.job):
                    self._take_in(played, future)

    def drop_stopped(self) -> None:
        """Frees the workers that play for stopped jobs."""
        self.jobs = [job for job in self.jobs if not job.is_finished()]
        for future in [future for future, played in self._in_play.items() if played.job.stopped]:
            future.cancel()
            del self._in_play[future]

    def _take_in(self, played: _InPlay, future: Future[BlockResult]) -> None:
        job, block, node, _ = played
        setbacks = self._setbacks[node]
        if error := future.exception():
            reason = str(error) if isinstance(error, HostFailure) else "".join(traceback.format_exception(error))
            if reason != setbacks.detail or setbacks.count == 1:
                fate = f"Node {node} is set aside for a while" if setbacks.count else "They will be played again"
                cause = last_words(reason).removesuffix(".")
                log.warning("Deals of %s failed through no bot's fault: %s. %s.", block.setup.game.id, cause, fate)
            setbacks.add(reason)
            job.lost(block, reason)
            return
        if setbacks.trouble:
            log.warning("Node %s works again.", node)
        setbacks.clear()
        job.played(block, future.result())
        self._give_out()
        job.keep(block, future.result())

    def _give_out(self) -> None:
        nodes = self._workers.nodes()
        troubles = [self._setbacks[node].trouble for node in nodes]
        if not nodes:
            self.trouble = self._workers.trouble
        else:
            self.trouble = troubles[0] if all(troubles) else ""
        while (free := self._free_lanes(nodes)) and self._give_out_one(free, sum(nodes.values())):
            pass
        busy = self.busy_workers
        # While every worker is taken, a cluster that can grow is asked for twice as many.
        self._workers.want(max(1, 2 * busy) if self.jobs and Lane.WORKER not in free else busy)

    def _give_out_one(self, free: dict[Lane, str], workers: int) -> bool:
        engaged = self.engaged()
        for job in [job for job in self.jobs if not job.stopped]:
            with _stopping_on_error(job):
                if block := job.next_block(free.keys(), workers, engaged):
                    block = replace(block, live_runs=frozenset(each.run for each in self.jobs))
                    lane = job.lane_for(block.entrants)
                    self._in_play[self._workers.submit(block, free[lane], lane)] = _InPlay(job, block, free[lane], lane)
                    # The jobs take turns.
                    self.jobs.remove(job)
                    self.jobs.append(job)
                    return True
        return False

    def _free_lanes(self, nodes: dict[str, int]) -> dict[Lane, str]:
        """For each lane that has room, the soundest and least busy node. One that has been failing gets one block."""
        taken = Counter((each.node, each.lane) for each in self._in_play.values())
        free = {}
        for lane in Lane:
            choices = []
            for node, workers in nodes.items():
                setbacks, room = self._setbacks[node], workers if lane is Lane.WORKER else SIDE_BLOCKS
                if not setbacks.is_resting() and taken[node, lane] < (1 if setbacks.trouble else room):
                    choices.append((setbacks.count, taken[node, lane] / room, node))
            if choices:
                free[lane] = min(choices)[-1]
        if sum(taken[node, Lane.WORKER] for node in nodes) >= self._workers.limit:
            free.pop(Lane.WORKER, None)
        return free


@contextmanager
def _stopping_on_error(job: Job) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        job.stop(error)


def drive(job: Job, workers: Workers, each_step: Callable[[], None] = lambda: None) -> None:
    """Plays one job to its end. It waits for a cluster that has no workers, but gives up on failure after failure."""
    dispatcher, waiting_for = Dispatcher(workers), ""
    dispatcher.jobs.append(job)
    try:
        while not job.is_finished():
            dispatcher.step()
            each_step()
            if job.setbacks.count >= MOST_SETBACKS and dispatcher.is_idle:
                raise CannotGoOn(job.setbacks)
            if waiting_for != (waiting_for := "" if workers.nodes() else workers.trouble) and waiting_for:
                log.warning("Waiting for workers: %s", waiting_for)
    finally:
        job.stop()
        dispatcher.drop_stopped()
    if job.error:
        raise job.error
