"""The server's one playing thread: it gives trials, tournaments and the ladder to the workers.

The store says what there is to play, and calls only write to the store and wake this thread. So there is one way to
recover from a restart, a full disk or a bug: drop the job, and make it again from the store.
"""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import partial
from itertools import islice
from typing import Final, NamedTuple

from arena.contest import challenges, marking, versions
from arena.contest.context import Workload
from arena.server.builder import Builder
from arena.server.config import Config
from arena.server.dialled_in import DialledInBots
from arena_engine.errors import ArenaError
from arena_tournaments.dispatch import running
from arena_tournaments.dispatch.dispatcher import Dispatcher
from arena_tournaments.dispatch.job import Job
from arena_tournaments.model.plan import Event
from arena_tournaments.model.settings import LADDER
from arena_tournaments.referee.seats import Call, Outcome
from arena_tournaments.schedules.ladder import Ladder
from arena_tournaments.schedules.trial import Trial
from arena_tournaments.store import disqualifications, tournaments
from arena_tournaments.store import versions as stored_versions
from arena_tournaments.store.challenges import Challenge
from arena_tournaments.store.database import Database, StoreError
from arena_tournaments.store.milestones import Attempt
from arena_tournaments.store.recorder import Recorder
from arena_tournaments.store.versions import Version
from arena_tournaments.workers.opening import open_workers

_RETRY_SECONDS: Final = 5.0
_TRIAL_START_SECONDS: Final = 8.0
log = logging.getLogger("arena")


class _Playing(NamedTuple):
    job: Job
    # What to do when the job has played to its end.
    conclude: Callable[[], None] = lambda: None
    # What to let go of however it ends.
    release: Callable[[], None] = lambda: None


class _Failed(NamedTuple):
    trouble: str
    retry_at: float


class JobRunner:
    """A job is known by its tournament's name, or by a name with a slash in it."""

    def __init__(self, db: Database, config: Config, ladder: Sequence[Event], dialled_in: DialledInBots) -> None:
        self.started: Future[None] = Future()
        # What keeps the server as a whole from playing, if anything does.
        self.trouble = ""
        self._db = db
        self._config = config
        self._ladder_events = ladder
        self._dialled_in = dialled_in
        self._loop = asyncio.get_running_loop()
        self._woken = threading.Event()
        self._stopping = threading.Event()
        self._playing: dict[str, _Playing] = {}
        self._failed: dict[str, _Failed] = {}
        self._reported: dict[str, str] = {}
        self._look_again = 0.0
        self._trials_began: dict[str, float] = {}
        self._workload = Workload()
        self._disqualified = disqualifications.reasons(db).keys()
        self._builder = Builder(db, config.sandbox, self.wake)
        self._thread = threading.Thread(target=self._work, name="job-runner", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        """The store has something new."""
        self._woken.set()

    def workload(self) -> Workload:
        """Any thread may ask."""
        return self._workload._replace(trouble=self.trouble)

    def stop(self) -> None:
        self._stopping.set()
        self._woken.set()
        self._thread.join()
        self._builder.stop()

    def _work(self) -> None:
        try:
            with open_workers(self._config.workers, self._config.ray, self._answer) as workers:
                self.started.set_result(None)
                dispatcher = Dispatcher(workers)
                while not self._stopping.is_set():
                    try:
                        self._step(dispatcher)
                        self._workload = Workload("", workers.nodes(), dispatcher.busy_workers)
                    except Exception as error:
                        self._report(_described(error), error)
                        self._stopping.wait(_RETRY_SECONDS)
        except Exception as error:
            if self.started.done():
                raise
            self.started.set_exception(error)

    def _answer(self, call: Call) -> Future[Outcome]:
        return asyncio.run_coroutine_threadsafe(self._dialled_in.ask(call), self._loop)

    def _step(self, dispatcher: Dispatcher) -> None:
        # `arena resume` changes the store from another process, and cannot wake this thread.
        if self._woken.is_set() or time.monotonic() > self._look_again:
            self._woken.clear()
            dispatcher.jobs += self._follow_the_store(dispatcher)
            self._look_again = time.monotonic() + _RETRY_SECONDS
        for bot in self._dialled_in.leaving() - dispatcher.engaged():
            self._loop.call_soon_threadsafe(self._dialled_in.hang_up, bot)
        dispatcher.step(idle=self._woken)
        for name, playing in list(self._playing.items()):
            if playing.job.is_finished():
                self._end(name)
            elif playing.job.blocks_kept:
                self._failed.pop(name, None)
        troubles = {name: playing.job.setbacks.trouble for name, playing in self._playing.items()}
        troubles |= {name: failed.trouble for name, failed in self._failed.items()}
        self._report(self._db.trouble() or dispatcher.trouble or troubles.get(LADDER, ""))
        self._store_troubles({name: trouble or dispatcher.trouble for name, trouble in troubles.items()})

    def _follow_the_store(self, dispatcher: Dispatcher) -> list[Job]:
        """Stops the jobs that are no longer wanted, and gives those that are new."""
        wanted: dict[str, Callable[[], _Playing]] = {LADDER: self._begin_ladder}
        wanted |= {name: partial(self._begin_tournament, name) for name in tournaments.running_on_server(self._db)}
        # An owner's versions are tried one at a time, so that many uploads take no more of the machine than one.
        oldest = {version.owner: version for version in reversed(self._builder.ready_for_trial())}
        on_trial = self._paced(oldest.values())
        wanted |= {version.label: partial(self._begin_trial, version) for version in on_trial}
        wanted |= {
            f"/challenge {each.id}": partial(self._begin_challenge, each) for each in challenges.next_up(self._db)
        }
        marking.drop_old_practice(self._db)
        wanted |= {
            f"/{attempt}": partial(self._begin_attempt, attempt, place)
            for attempt, place in islice(marking.waiting(self._db).items(), marking.AT_ONCE)
        }
        # The ladder counts each bot's deals as it begins, and has to make up for those that stop counting.
        is_outdated = self._disqualified != (disqualified := disqualifications.reasons(self._db).keys())
        self._disqualified = disqualified
        for name in self._playing.keys() - (wanted.keys() - ({LADDER} if is_outdated else set())):
            self._playing[name].job.stop()
            self._playing.pop(name).release()
        self._failed = {name: failed for name, failed in self._failed.items() if name in wanted}
        if (ladder := self._playing.get(LADDER)) and isinstance(ladder.job.schedule, Ladder):
            ladder.job.schedule.reload()
            # People are waiting for those trials, and a block of new bots starts many more processes than one does.
            ladder.job.schedule.gives_way = len(on_trial) < len(oldest)
            if dispatcher.is_idle and not ladder.job.setbacks.is_resting():
                self._failed.pop(LADDER, None)  # It has nothing to play, so nothing fails.
        begun = []
        for name, begin in wanted.items():
            if name not in self._playing and (
                name not in self._failed or time.monotonic() > self._failed[name].retry_at
            ):
                try:
                    self._playing[name] = begin()
                    begun.append(self._playing[name].job)
                except Exception as error:
                    self._fail(name, error)
        return begun

    def _paced(self, ready: Iterable[Version]) -> list[Version]:
        """Those of them that may be on trial now.

        A trial starts a process for each seat, and a class that all start at once would starve the pages and
        the referee. A trial that is still going after a while is waiting for its bot, and holds up no other.
        """
        now, ready = time.monotonic(), sorted(ready, key=lambda version: version.renewed)
        began = {each.label: self._trials_began[each.label] for each in ready if each.label in self._trials_began}
        room = max(1, sum(self._workload.nodes.values()) // 2) - sum(
            now - at < _TRIAL_START_SECONDS for at in began.values()
        )
        new = [each.label for each in ready if each.label not in began][: max(0, room)]
        self._trials_began = began | dict.fromkeys(new, now)
        return [each for each in ready if each.label in self._trials_began]

    def _begin_ladder(self) -> _Playing:
        config = self._config
        ladder = Ladder(self._db, self._ladder_events, config.enough_deals, config.limits, self._dialled_in.available)
        return _Playing(Job(ladder, config.sandbox, Recorder(self._db, ladder.tournament)))

    def _begin_tournament(self, name: str) -> _Playing:
        tournament = tournaments.find(self._db, name)

        def conclude() -> None:
            if tournaments.finish(self._db, tournament.id):
                log.info("%s is finished.", name)

        with ExitStack() as claim:
            claim.enter_context(running.claim(self._db, tournament))
            job = running.remaining_job(self._db, tournament, self._config.sandbox)
            return _Playing(job, conclude, claim.pop_all().close)

    def _begin_trial(self, version: Version) -> _Playing:
        trial = Trial(version.entrant(self._db), self._config.setups, self._config.limits)

        def conclude() -> None:
            reason = trial.reason()
            versions.end_trial(self._db, version, trial.proven_games(), reason, trial.output, trial.reports.values())
            log.info(
                "%s %s.", version.label, f"is rejected: {reason.removesuffix('.')}" if reason else "passed its trial"
            )

        return _Playing(Job(trial, self._config.sandbox), conclude)

    def _begin_challenge(self, challenge: Challenge) -> _Playing:
        schedule = challenges.schedule_for(self._db, challenge, self._config.limits)
        return _Playing(Job(schedule, self._config.sandbox), partial(challenges.finish, self._db, challenge, schedule))

    def _begin_attempt(self, attempt: Attempt, place: marking.Place) -> _Playing:
        job = Job(marking.schedule_for(self._db, attempt, place), self._config.sandbox)
        return _Playing(job, partial(marking.finish, self._db, attempt, place.milestone))

    def _end(self, name: str) -> None:
        job, conclude, release = self._playing.pop(name)
        try:
            if job.error:
                raise job.error
            conclude()
            self._failed.pop(name, None)
            self.wake()
        except Exception as error:
            self._fail(name, error)
        finally:
            release()

    def _fail(self, name: str, error: Exception) -> None:
        trouble = _described(error)
        if name not in self._failed or self._failed[name].trouble != trouble:
            log.error("%s waits, and will be tried again: %s", name, error, exc_info=_traceback_of(error))
        self._failed[name] = _Failed(trouble, time.monotonic() + _RETRY_SECONDS / 2)

    def _report(self, trouble: str, error: Exception | None = None) -> None:
        if trouble and self._for_anyone(trouble) != self.trouble:
            log.error("Play is paused: %s", trouble, exc_info=_traceback_of(error))
        elif self.trouble and not trouble:
            log.info("Play has resumed.")
        self.trouble = self._for_anyone(trouble)

    def _for_anyone(self, trouble: str) -> str:
        """A node's trouble can name the bot that it met it with."""
        with suppress(StoreError):
            for version in stored_versions.listed(self._db) if "/" in trouble else ():
                if version.is_hidden:
                    trouble = trouble.replace(version.bot, "a bot")
        return trouble

    def _store_troubles(self, troubles: dict[str, str]) -> None:
        """Pages and commands read them from the store. If it cannot be written, they find that out for themselves."""
        with suppress(StoreError):
            for name, trouble in troubles.items():
                if "/" not in name and self._reported.get(name) != trouble:
                    tournaments.set_trouble(self._db, name, self._for_anyone(trouble))
                    self._reported[name] = trouble


def _described(error: Exception) -> str:
    if isinstance(error, StoreError):
        return str(error).rpartition("arena.sqlite: ")[2]
    return str(error) if isinstance(error, ArenaError) else f"{type(error).__name__}: {error}"


def _traceback_of(error: Exception | None) -> Exception | None:
    """Only a bug of ours is worth one."""
    return None if isinstance(error, ArenaError) else error
