"""Plain lists, as a table or as JSON."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime

from rich import box
from rich.table import Table

from arena.cli.terminal import out


def print_list(name: str, columns: Sequence[str], rows: Sequence[Mapping[str, object]], as_json: bool) -> None:
    """JSON has every key of the rows; the table has `columns`."""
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
    return ", ".join(value) if isinstance(value, list) else safe(str(value))


def safe(text: str) -> str:
    """A bot's output with nothing in it that a terminal would act on."""
    return "".join(char if char.isprintable() or char in "\n\t" else "\ufffd" for char in text.replace("\r\n", "\n"))


def local_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(" ", "seconds")
