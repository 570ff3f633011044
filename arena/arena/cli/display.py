"""Plain lists, times and the progress bar, as the commands show them."""

import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Final

from rich import box
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

from arena.terminal import err, note, out
from arena_engine.errors import ArenaError, quoted
from arena_tournaments.model.text import printable

_FIRST_LINE_SECONDS: Final = 10.0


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
    if value is None or isinstance(value, bool):
        return "yes" if value else ""
    return ", ".join(value) if isinstance(value, list) else printable(str(value))


def save_new(file: Path, content: bytes) -> None:
    try:
        with file.open("xb") as saved:
            saved.write(content)
    except OSError as error:
        raise ArenaError(f"{file} cannot be written: {error.strerror}.") from None


def parse_time(text: str) -> float | None:
    """A date with a time, which is local unless it has a zone; `now`; or `none`."""
    plain = text.strip().upper()
    try:
        # A date alone could mean the day's start or its end.
        return datetime.fromisoformat(plain).timestamp() if ":" in plain else {"NOW": time.time(), "NONE": None}[plain]
    except (KeyError, ValueError, OverflowError):
        raise ArenaError(f"{quoted(text)} is not a date and a time. Write 2027-03-01 17:00, now or none.") from None


def with_local_times(row: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: local_time(value) if key in keys and value is not None else value for key, value in row.items()}


def local_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(" ", "seconds")


@contextmanager
def progress_bar(name: str, total: int | None, done: int) -> Iterator[Callable[[int], None]]:
    """Gives a function that takes the number of matches played."""
    if not err.is_terminal:
        yield _progress_lines(name, total)
        return
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("matches,"),
        TimeRemainingColumn(),
        TextColumn("left"),
    )
    with Progress(*columns, console=err, transient=True, refresh_per_second=2) as bar:
        task = bar.add_task(name, total=total, completed=done)
        yield lambda played: bar.update(task, completed=played)


def _progress_lines(name: str, total: int | None) -> Callable[[int], None]:
    """For a log, which cannot be redrawn. The lines grow rarer, so that a night has under a hundred."""
    began = time.monotonic()
    due = _FIRST_LINE_SECONDS

    def show(played: int) -> None:
        nonlocal due
        if (took := time.monotonic() - began) >= due:
            # A run-off can take it past the total.
            note(f"{name}: played {played:,}" + (f" of {total:,}." if total and played <= total else "."))
            due = took + max(_FIRST_LINE_SECONDS, took / 10)

    return show
