"""Runs the benchmarks in turn."""

from collections.abc import Callable, Iterator

from arena.bench import deadline_rush, engine, load, scale, search, server, tournaments, web
from arena.bench.row import Bound, Row
from arena_tournaments.workers.opening import open_workers


def run_suite(size: float, at_scale: bool, say: Callable[[str], None]) -> Iterator[Row | Bound]:
    yield from engine.rows(4 * size)
    yield from search.rows(6 * size)
    with open_workers(2) as workers:
        yield from tournaments.rows(workers, size, say)
        if at_scale:
            yield from scale.bounds(workers, size)
    if at_scale:
        yield from web.rows(4 * size, max(2000, round(1_000_000 * size)))
        yield from server.bounds(size)
        yield from load.bounds(size)
        yield from deadline_rush.bounds(size)
