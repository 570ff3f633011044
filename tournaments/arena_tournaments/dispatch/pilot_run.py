"""Timing a planned tournament on its own workers."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Final

from arena_tournaments.dispatch.dispatcher import drive
from arena_tournaments.dispatch.estimate import estimate, with_lineups
from arena_tournaments.dispatch.pace import BLOCK_SECONDS
from arena_tournaments.dispatch.running import remaining_job
from arena_tournaments.model.estimates import Estimate
from arena_tournaments.model.keys import Key
from arena_tournaments.model.plan import Plan
from arena_tournaments.sandbox.sandbox import Sandbox
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.timings import timing_of
from arena_tournaments.workers.workers import Workers, capacity

LONGEST_PILOT: Final = 60.0


def estimate_by_pilot(plan: Plan, workers: Workers, sandbox: Sandbox | None, opening: float) -> Estimate:
    """Plays other deals for a few seconds, into a store that is thrown away. `opening` is the time spent so far."""
    rehearsal = replace(with_lineups(plan), key=Key.new(), schedule="pilot", budget=LONGEST_PILOT, until=None)
    with tempfile.TemporaryDirectory(prefix="arena-pilot-") as folder:
        db = Database(Path(folder), create=True)
        pilot = tournaments.create(db, None, rehearsal)
        job, began, own_time = remaining_job(db, pilot, sandbox), time.monotonic(), time.thread_time()
        waits = [0.0]
        drive(job, workers, lambda: None if job.blocks_kept else waits.append(time.monotonic() - began))
        # This thread cuts and stores every deal.
        deals = sum(event.played for event in tournaments.find(db, None).events)
        storing = (time.thread_time() - own_time) / max(deals, 1000)
        timings = {event.id: timing_of(db, stored.id) for event, stored in zip(plan.events, pilot.events, strict=True)}
        db.connection.close()
    timed = {id: replace(each, per_deal=each.per_deal + storing) for id, each in timings.items() if each}
    # Workers load their code with their first block.
    return estimate(plan, timed, capacity(workers), opening + min(waits[-1], BLOCK_SECONDS))
