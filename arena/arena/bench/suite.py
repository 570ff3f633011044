"""Runs the benchmarks in turn."""

from collections.abc import Callable

from arena.bench import deadline_rush, engine, load, scale, search, server, tournaments, web
from arena.bench.row import Bound, Row
from arena_tournaments.workers.opening import open_workers


def run_suite(size: float, at_scale: bool, say: Callable[[str], None]) -> tuple[list[Row], list[Bound]]:
    say("Measuring the engine.")
    rows = engine.rows(4 * size) + search.rows(6 * size)
    bounds: list[Bound] = []
    with open_workers(2) as workers:
        say("Measuring whole tournaments.")
        rows += tournaments.rows(workers, size)
        if at_scale:
            say("Measuring large tournaments.")
            bounds += scale.bounds(workers, size)
    if at_scale:
        say("Measuring the pages and a busy server.")
        rows += web.rows(4 * size, max(2000, round(1_000_000 * size)))
        bounds += server.bounds(size)
        bounds += load.bounds(size)
        bounds += deadline_rush.bounds(size)
    return rows, bounds
