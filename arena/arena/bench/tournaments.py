"""Whole tournaments beside their peers, by wall time."""

from collections.abc import Iterator
from statistics import mean

from arena.bench.engine import Hearts, load_open_spiel, rates
from arena.bench.pipe import pipe_pair
from arena.bench.row import Row
from arena.bench.runs import limited, measure
from arena_tournaments.workers.workers import Workers


def rows(two: Workers, size: float) -> Iterator[Row]:
    """`two` has two workers. Each peer is measured before and after us, so that a drift in the machine cancels."""

    def deals(full: int) -> int:
        return max(1, round(full * size))

    measure(two, ["random", "search:sims=20"], deals=2)  # Both workers load our code.

    before = pipe_pair(3 * size)
    run = measure(two, readers=4, deals=deals(1500))
    theirs = mean([before, pipe_pair(3 * size)])
    yield Row(
        "Four Python bots over gRPC, stored",
        "JSON lines on a pipe",
        "turns/s",
        run.answers / run.seconds,
        theirs,
        3,
        10,
    )

    hearts = {"loop": Hearts(load_open_spiel()).loop}
    for work, games, full, must, aim in (
        ("random house bots, stored, one worker", [], 4000, 1, 3),
        ("random in openspiel:hearts, stored, one worker", ["openspiel:hearts"], 2000, 0.5, 1),
    ):
        before = rates(hearts, 2 * size)["loop"]
        with limited(two, 1) as one:
            run = measure(one, ["random"] * 4, games=games, deals=deals(full))
        theirs = mean([before, rates(hearts, 2 * size)["loop"]])
        yield Row(work, "OpenSpiel from a Python loop", "moves/s", run.moves / run.seconds, theirs, must, aim)

    searchers = ["search" if size >= 0.1 else "search:sims=20"] * 4
    with limited(two, 1) as one:
        alone = measure(one, searchers, deals=deals(4), seed="1")
    together = measure(two, searchers, deals=deals(4), seed="1")
    ours, theirs = together.moves / together.seconds, alone.moves / alone.seconds
    yield Row("search house bots, two workers", "one worker", "moves/s", ours, theirs, 1.7, 1.9)
