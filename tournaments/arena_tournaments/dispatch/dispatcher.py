"""Keeps the workers busy with the blocks of some jobs."""

import traceback
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from threading import Event
from typing import Final

from arena_tournaments.dispatch.job import Job, Offer
from arena_tournaments.model.entrants import Kind
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.referee.block import Block
from arena_tournaments.workers.workers import Workers

_STEP_SECONDS: Final = 0.2


class Dispatcher:
    """Use it from one thread."""

    def __init__(self, workers: Workers) -> None:
        self.jobs: list[Job] = []
        self._workers = workers
        self._in_play: dict[Future[BlockResult], tuple[Job, Block]] = {}

    def engaged(self) -> set[str]:
        """The dialled-in bots that have matches open."""
        entrants = (entrant for _, block in self._in_play.values() for entrant in block.entrants.values())
        return {entrant.name for entrant in entrants if entrant.kind is Kind.DIAL_IN}

    def step(self, idle: Event | None = None) -> bool:
        """Gives free workers a block each; true if one comes back within a moment. `idle` cuts an idle wait short."""
        self._give_out()
        if not self._in_play:
            if idle or self.jobs:
                (idle or Event()).wait(_STEP_SECONDS)
            return False
        done, _ = wait(self._in_play, _STEP_SECONDS, FIRST_COMPLETED)
        for future in done:
            job, block = self._in_play.pop(future)
            if job.stopped:
                continue
            if error := future.exception():
                job.lost(block, "".join(traceback.format_exception(error)))
                continue
            job.played(block, future.result())
            if job.runs_ahead:
                self._give_out()
            job.keep(block, future.result())
        return bool(done)

    def _give_out(self) -> None:
        self.jobs = [job for job in self.jobs if not job.is_finished()]
        capacity = self._workers.capacity()
        while len(self._in_play) < capacity:
            offer = Offer(capacity, self.engaged())
            urgent_first = sum(job.urgent for job, _ in self._in_play.values()) < capacity - 1
            for job in sorted(self.jobs, key=lambda job: not (job.urgent and urgent_first)):
                if block := job.next_block(offer):
                    self._in_play[self._workers.submit(block)] = job, block
                    self.jobs.remove(job)
                    self.jobs.append(job)
                    break
            else:
                return


def drive(job: Job, workers: Workers, each_step: Callable[[], None] = lambda: None) -> None:
    """Plays one job to its end."""
    dispatcher = Dispatcher(workers)
    dispatcher.jobs.append(job)
    while not job.is_finished():
        dispatcher.step()
        each_step()
