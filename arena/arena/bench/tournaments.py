"""Whole tournaments beside their peers, by wall time."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import Final

from arena.bench.engine import Hearts, load_open_spiel
from arena.bench.interludes import Interludes
from arena.bench.pipe import PipePair
from arena.bench.row import Row
from arena.bench.runs import Run, limited, measure, workers_cpu
from arena_bots.scaffold import create_bot
from arena_tournaments.bot_files import build_bot, load_bot
from arena_tournaments.workers.workers import Workers

_TRIES: Final = 3


def rows(two: Workers, size: float, say: Callable[[str], None]) -> Iterator[Row]:
    """`two` has two workers."""

    def deals(full: int) -> int:
        return max(1, round(full * size))

    measure(two, ["random", "search:sims=20"], deals=2)  # Both workers load our code.

    def beside_the_pipe(work: str, play: Callable[..., Run], must: float, aim: float) -> Row:
        with closing(PipePair()) as pipe:
            run = play(peer=(peer := Interludes(pipe.exchange, [pipe.bot.pid])))
        return Row(work, "JSON lines on a pipe", "turns/s", run.answers / run.seconds, peer.rate, must, aim)

    python = partial(measure, two, readers=4)
    yield beside_the_pipe("Four Python bots over gRPC, stored", partial(python, deals=deals(1500)), 7, 12)
    small = partial(beside_the_pipe, "The same, at the default 100 deals", partial(python, deals=deals(100)), 3, 6)
    yield _middle(small, size)
    if shutil.which("go"):
        with tempfile.TemporaryDirectory() as folder:
            play = partial(measure, two, [_built_starter(Path(folder, "go"))] * 4, deals=deals(1500))
            yield beside_the_pipe("Four Go bots over gRPC, stored", play, 12, 25)
    else:
        say("There is no `go` on the PATH, so Go bots are not measured.")

    hearts = Hearts(load_open_spiel())
    for work, games, full, must, aim in (
        ("random house bots, stored, one worker", [], 4000, 1, 3),
        ("random in openspiel:hearts, stored, one worker", ["openspiel:hearts"], 2000, 0.5, 1),
    ):
        peer = Interludes(hearts.loop)
        with limited(two, 1) as one:
            run = measure(one, ["random"] * 4, games=games, deals=deals(full), peer=peer)
        yield Row(work, "OpenSpiel from a Python loop", "moves/s", run.moves / run.seconds, peer.rate, must, aim)

    search = partial(measure, bots=["search" if size >= 0.1 else "search:sims=20"] * 4, deals=deals(4), seed="1")
    began = workers_cpu()
    with limited(two, 1) as one:
        alone = search(one)
    between = workers_cpu()
    together = search(two)
    # Both play the same matches, so a difference in their CPU time is put down to the machine.
    slowdown = (workers_cpu() - between) / (between - began)
    ours, theirs = slowdown * together.moves / together.seconds, alone.moves / alone.seconds
    yield Row("search house bots, two workers", "one worker", "moves/s", ours, theirs, 1.7, 1.9)


def _middle(row: Callable[[], Row], size: float) -> Row:
    """A short run depends on how its few blocks fall to the workers, so it is made several times."""
    tries = [row() for _ in range(_TRIES if size >= 0.1 else 1)]
    middle = median_low(each.ratio for each in tries)
    return next(each for each in tries if each.ratio == middle)


def _built_starter(folder: Path) -> str:
    """The starter decodes every view. Its `build` line is then dropped, since building is no part of a run's time."""
    create_bot(folder.name, folder)
    build_bot(load_bot(folder))
    (folder / "bot.toml").write_text('run = "bin/bot"\ninclude = ["bin"]\n')
    return str(folder)
