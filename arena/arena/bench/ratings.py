"""The time and memory that rating a large pool takes."""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Final

SEATS: Final = 4


def rate_many(matches: int, bots: int) -> tuple[float, int]:
    """Rates made-up matches of four seats, with error bars. Returns the CPU seconds and the peak bytes.

    It runs in a process of its own, so that the peak belongs to the rating alone.
    """
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, matches, bots).result()


def _measure(matches: int, bots: int) -> tuple[float, int]:
    import numpy as np

    from arena_tournaments.model.results import Results
    from arena_tournaments.ratings.build import build_table

    rng = np.random.default_rng(0)
    deal = np.arange(matches) // SEATS
    line_ups = rng.integers(bots, size=(deal[-1] + 1, SEATS), dtype=np.int32)
    seated = line_ups[deal[:, None], (np.arange(matches)[:, None] + np.arange(SEATS)) % SEATS]
    scores = rng.normal(size=bots)[seated] + rng.gumbel(size=seated.shape)
    ranks = (-scores).argsort(axis=1).argsort(axis=1).astype(np.int8) + 1
    sides = np.broadcast_to(np.arange(SEATS), seated.shape)
    results = Results([f"bot{number}" for number in range(bots)], deal, seated, sides, ranks, scores)

    start = time.process_time()
    build_table(results, game="made-up", players=SEATS, options={}, drop_ties=False)
    seconds = time.process_time() - start
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
