"""Plain lists, times and the progress bar, as the commands show them."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from rich import box
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

from arena.terminal import err, out
from arena_engine.errors import ArenaError
from arena_tournaments.model.text import printable


def print_list(name: str, columns: Sequence[str], rows: Sequence[Mapping[str, object]], as_json: bool) -> None:
    """JSON has every key of the rows; people are shown `columns`."""
    if as_json:
        print(json.dumps({name: rows}))
        return
    table = Table(
        *(column.replace("_", " ").capitalize() for column in columns),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        show_edge=False,
    )
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*(_cell(row[column]) for column in columns))
    out.print(table)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else ""
    return ", ".join(value) if isinstance(value, list) else printable(str(value))


def save_new(file: Path, content: bytes) -> None:
    try:
        with file.open("xb") as saved:
            saved.write(content)
    except OSError as error:
        raise ArenaError(f"{file} cannot be written: {error.strerror}.") from None


def local_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(" ", "seconds")


@contextmanager
def progress_bar(name: str, total: int | None, done: int) -> Iterator[Callable[[int], None]]:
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
