"""The progress bar of a tournament."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from arena.cli.terminal import err


@contextmanager
def progress_bar(name: str, total: int, done: int) -> Iterator[Callable[[int], None]]:
    """Gives a function that takes the number of matches played."""
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("matches,"),
        TimeRemainingColumn(),
        TextColumn("left"),
    )
    with Progress(*columns, console=err, transient=True, refresh_per_second=2, disable=not err.is_terminal) as bar:
        task = bar.add_task(name, total=total, completed=done)
        yield lambda played: bar.update(task, completed=played)
