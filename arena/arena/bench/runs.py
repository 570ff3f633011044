"""Whole tournaments, stored and measured."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Final

import psutil

from arena.bench.interludes import Interludes
from arena_tournaments.bot_files import local_bots
from arena_tournaments.dispatch import running
from arena_tournaments.dispatch.dispatcher import drive
from arena_tournaments.model.matches import reopened, unpack_replay
from arena_tournaments.readers.tournament_file import gather_settings
from arena_tournaments.store import browsing, matches, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.workers.workers import Workers

READER: Final = """\
from arena_bots import run

run(lambda turn: turn.legal[(turn.seed + turn.view.round) % len(turn.legal)])
"""


@dataclass
class Run:
    """Times are from planning to the last stored result, with bots' start-up but not Ray's."""

    matches: int = 0
    moves: int = 0
    answers: int = 0
    seconds: float = 0.0
    first_block_seconds: float = 0.0
    # The time for which workers had bots in play.
    play_seconds: float = 0.0
    # The share of the workers' time that went on starting processes.
    starting: float = 0.0
    driver_cpu_seconds: float = 0.0
    driver_peak_bytes: int = 0
    stored_bytes: int = 0


@contextmanager
def limited(workers: Workers, count: int) -> Iterator[Workers]:
    """Only so many of the workers."""
    workers.limit, limit = count, workers.limit
    try:
        yield workers
    finally:
        workers.limit = limit


def workers_cpu() -> float:
    """The CPU time so far of every process that this one has started, Ray's workers among them."""
    seconds = 0.0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(child.cpu_times()[:4])
    return seconds


def _driver_cpu() -> float:
    """Of this process, and of the child that speaks to Ray for it."""
    children = [child for child in psutil.Process().children() if "ray_driver" in " ".join(child.cmdline())]
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)


def measure(
    workers: Workers, bots: Sequence[str] = (), readers: int = 0, peer: Interludes | None = None, **flags: Any
) -> Run:
    """Plays `bots` and so many Python kit bots that read their view."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"reader{number}.py") for number in range(readers)]
        for file in files:
            file.write_text(READER)
        db, run, driver = Database(Path(folder, "data"), create=True), Run(), psutil.Process()
        began, cpu = time.perf_counter(), _driver_cpu()
        found = [local_bots.find_bot(str(spec)) for spec in (*bots, *files)]
        tournament = running.start(db, running.plan_locally(gather_settings(None, flags), found), None, "bench")

        def watch() -> None:
            if peer:
                peer.hold_if_due()
            run.driver_peak_bytes = max(run.driver_peak_bytes, driver.memory_info().rss)
            if not run.first_block_seconds and tournaments.matches_played(db, tournament.id):
                run.first_block_seconds = time.perf_counter() - began

        drive(running.remaining_job(db, tournament, None), workers, watch)
        run.seconds, run.driver_cpu_seconds = time.perf_counter() - began, _driver_cpu() - cpu
        run.seconds -= peer.seconds if peer else 0.0
        run.matches = tournaments.matches_played(db, tournament.id)
        workload = browsing.workload(db)
        may_end_early = "schedule" in flags
        if (run.matches != tournament.matches_planned and not may_end_early) or workload.faults:
            raise RuntimeError(f"The benchmark's tournament went wrong: {run.matches} matches, {workload}.")
        for event in tournament.events:
            opened = partial(reopened, event.setup) if event.setup.game.is_general else unpack_replay
            run.moves += sum(len(opened(match.replay)[1]) for match in matches.of_event(db, event))
        run.answers, run.stored_bytes = workload.answers, workload.stored_bytes
        run.play_seconds = workload.play_seconds
        run.starting = workload.start_seconds / (workload.start_seconds + workload.play_seconds)
        return run
