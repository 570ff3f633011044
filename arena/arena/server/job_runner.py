"""The server's one playing thread: it gives trials, tournaments and the ladder to the workers.

The store says what there is to play, and calls only write to the store and wake this thread. So after a restart
or a full disk, it recovers by reading the store again.
"""

import asyncio
import logging
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from typing import Final, NamedTuple

from arena.contest import versions
from arena.server.config import Config
from arena.server.dialled_in import DialledInBots
from arena_tournaments.dispatch import running
from arena_tournaments.dispatch.dispatcher import Dispatcher
from arena_tournaments.dispatch.job import Job
from arena_tournaments.dispatch.ladder import LadderJob
from arena_tournaments.dispatch.trial import Trial
from arena_tournaments.model.plan import Event
from arena_tournaments.referee.seats import Call, Outcome
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database, StoreError
from arena_tournaments.store.tournaments import State
from arena_tournaments.store.versions import Version
from arena_tournaments.workers.workers import open_workers

_RETRY_SECONDS: Final = 5.0
log = logging.getLogger("arena")


class _Playing(NamedTuple):
    job: Job
    claim: ExitStack


class JobRunner:
    def __init__(self, db: Database, config: Config, ladder: Sequence[Event], dialled_in: DialledInBots) -> None:
        self.started: Future[None] = Future()
        # What keeps it from playing, if anything does.
        self.trouble = ""
        self._db = db
        self._config = config
        self._ladder_events = ladder
        self._dialled_in = dialled_in
        self._loop = asyncio.get_running_loop()
        self._woken = threading.Event()
        self._stopping = threading.Event()
        self._trials: dict[str, tuple[Version, Trial]] = {}
        self._tournaments: dict[str, _Playing] = {}
        self._thread = threading.Thread(target=self._work, name="job-runner", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        """The store has something new."""
        self._woken.set()

    def stop(self) -> None:
        self._stopping.set()
        self._woken.set()
        self._thread.join()

    def _work(self) -> None:
        try:
            with open_workers(self._config.workers, self._config.ray, self._answer) as workers:
                self.started.set_result(None)
                dispatcher = Dispatcher(workers)
                while not self._stopping.is_set():
                    self._play_until_error(dispatcher)
        except Exception as error:
            if self.started.done():
                raise
            self.started.set_exception(error)

    def _answer(self, call: Call) -> Future[Outcome]:
        return asyncio.run_coroutine_threadsafe(self._dialled_in.ask(call), self._loop)

    def _play_until_error(self, dispatcher: Dispatcher) -> None:
        try:
            self._play(dispatcher)
        except Exception as error:
            if self.trouble != str(error):
                log.error("Play is paused: %s", error, exc_info=not isinstance(error, StoreError))
            self.trouble = str(error)
        for job in dispatcher.jobs:
            job.stop()
        for playing in self._tournaments.values():
            playing.claim.close()
        self._trials, self._tournaments = {}, {}
        self._stopping.wait(_RETRY_SECONDS)

    def _play(self, dispatcher: Dispatcher) -> None:
        config = self._config
        ladder = LadderJob(
            self._db,
            self._ladder_events,
            config.enough_deals,
            config.limits,
            config.sandbox,
            self._dialled_in.available,
        )
        dispatcher.jobs.append(ladder)
        look_again = 0.0
        while not self._stopping.is_set():
            # `arena resume` changes the store from another process, and cannot wake this thread.
            if self._woken.is_set() or time.monotonic() > look_again:
                self._woken.clear()
                look_again = time.monotonic() + _RETRY_SECONDS
                ladder.reload()
                dispatcher.jobs += self._new_trials() + self._new_tournaments()
            for bot in self._dialled_in.leaving() - dispatcher.engaged():
                self._loop.call_soon_threadsafe(self._dialled_in.hang_up, bot)
            if dispatcher.step(idle=self._woken) and self.trouble:
                log.info("Play has resumed.")
                self.trouble = ""
            self._end_trials()
            self._end_tournaments()

    def _new_trials(self) -> list[Job]:
        """An owner's versions are tried one at a time, so that many uploads take no more of the workers than one."""
        waiting = versions.on_trial(self._db)
        wanted = {(version.bot, version.number) for version in waiting}
        for owner, (version, trial) in list(self._trials.items()):
            if (version.bot, version.number) not in wanted:
                trial.job.stop()
                del self._trials[owner]
        jobs: list[Job] = []
        for version in waiting:
            if version.owner not in self._trials:
                trial = Trial(version.entrant(self._db), self._config.setups, self._config.limits, self._config.sandbox)
                self._trials[version.owner] = version, trial
                jobs.append(trial.job)
        return jobs

    def _end_trials(self) -> None:
        for owner, (version, trial) in list(self._trials.items()):
            if trial.job.is_finished():
                reason = trial.reason()
                versions.end_trial(self._db, version, trial.games, reason, trial.output)
                log.info(
                    "%s %s.",
                    version.label,
                    f"is rejected: {reason.removesuffix('.')}" if reason else "passed its trial",
                )
                del self._trials[owner]
                self.wake()

    def _new_tournaments(self) -> list[Job]:
        wanted = tournaments.running_on_server(self._db)
        for name in self._tournaments.keys() - wanted:
            self._tournaments[name].job.stop()
        jobs: list[Job] = []
        for name in (name for name in wanted if name not in self._tournaments):
            with ExitStack() as claim:
                claim.enter_context(running.claim(self._db, tournaments.find(self._db, name)))
                job = running.remaining_job(self._db, tournaments.find(self._db, name), self._config.sandbox)
                self._tournaments[name] = _Playing(job, claim.pop_all())
                jobs.append(job)
        return jobs

    def _end_tournaments(self) -> None:
        for name, (job, claim) in list(self._tournaments.items()):
            if job.is_finished():
                tournament = tournaments.find(self._db, name)
                if tournament.state is State.RUNNING:
                    tournaments.set_state(self._db, tournament.id, State.FINISHED)
                    log.info("%s is finished.", name)
                claim.close()
                del self._tournaments[name]
