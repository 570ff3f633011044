"""How time, memory and storage grow with a tournament."""

from collections.abc import Iterator

from arena.bench.ratings import rate_many
from arena.bench.row import Bound
from arena.bench.runs import measure
from arena_engine.games import GAMES
from arena_tournaments.workers.workers import Workers, capacity

MIB = 1 << 20


def bounds(workers: Workers, size: float) -> Iterator[Bound]:
    deals = max(1, round(100_000 * size / len(GAMES) / 4))
    measure(workers, ["random"] * 4, deals=max(1, deals // 10))  # Warms the workers and the driver.
    small, large = (measure(workers, ["random"] * 4, deals=count) for count in (deals, 10 * deals))
    sizes = f"{large.matches:,} matches against {small.matches:,}"
    yield Bound(f"Time, {sizes}", large.seconds / small.seconds, "times", 11)
    yield Bound(f"The driver's peak memory, {sizes}", large.driver_peak_bytes / small.driver_peak_bytes, "times", 1.15)
    yield Bound("A stored match, with its replay", large.stored_bytes / large.matches, "bytes", 1000)
    yield Bound("The driver's CPU time for a match", 1e6 * large.driver_cpu_seconds / large.matches, "µs", 13)
    yield Bound("Matches of random house bots", large.matches / large.seconds, "a second")

    crowd = measure(workers, ["random"] * 200, games=["dealt"], deals=1)
    yield Bound("200 bots, until the first result", crowd.first_block_seconds, "s", 5)

    bots = max(4, round(30 * min(1, 2 * size)))
    field = measure(workers, readers=bots, games=["tightrope"], deals=max(1, round(100 * size)))
    yield Bound(
        f"{bots} Python bots, {field.matches:,} matches: starting processes", 100 * field.starting, "% of the run", 20
    )

    # With its fixed costs, a move takes over 100 times as long at the largest of these budgets as at the smallest.
    searchers = [f"search:sims={round(2 * 1250 ** (place / 39))}" for place in range(40)]
    race = measure(workers, searchers, games=["thirteen"], schedule="race", matches=max(40, round(2400 * size)))
    idle = 1 - race.play_seconds / (capacity(workers) * race.seconds)
    yield Bound("A race of 40 bots of 2 to 2,500 simulations: workers not playing", 100 * idle, "% of the run", 15)

    rated, pool = round(1_000_000 * size), max(10, round(1000 * size))
    seconds, peak = rate_many(rated, pool)
    yield Bound(f"Rating {rated:,} matches among {pool:,} bots: memory", peak / MIB, "MiB", 2048)
    yield Bound(f"Rating {rated:,} matches among {pool:,} bots: time", seconds, "s")
