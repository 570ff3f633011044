"""The file of new people's links. They are given only once, so it is opened first and never written over."""

import csv
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from arena.terminal import note
from arena_engine.errors import ArenaError
from arena_tournaments.ratings.report import spreadsheet_cell


@contextmanager
def links_file(path: Path) -> Iterator[Callable[[Iterable[Any]], None]]:
    """Gives a function that writes people's credentials. Only its owner can read the file."""
    if path.exists() and not path.is_file():
        raise ArenaError(f"--links {path} is not a plain file.")
    try:
        descriptor, scratch = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.")
    except OSError as error:
        raise ArenaError(f"--links {path} cannot be written: {error.strerror}.") from None
    os.close(descriptor)

    def write(added: Iterable[Any]) -> None:
        rows = [
            (each.person.id, each.person.team, each.token, each.link, each.person.name, each.person.email)
            for each in added
        ]
        # A spreadsheet takes a file for UTF-8 only if it starts with a byte order mark.
        encoding = "utf-8" if all(cell.isascii() for row in rows for cell in row) else "utf-8-sig"
        try:
            with open(scratch, "w", encoding=encoding, newline="") as file:
                writer = csv.writer(file, lineterminator="\n")
                writer.writerow(("id", "team", "token", "link", "name", "email"))
                writer.writerows(map(_cell, row) for row in rows)
            if path.exists():
                note(f"The earlier {path} is kept as {path.rename(_free_name(path))}.")
            os.replace(scratch, path)
        except OSError as error:
            remedy = "The people are added; `arena roster link` gives each a link."
            raise ArenaError(f"--links {path} cannot be written: {error.strerror}. {remedy}") from None

    try:
        yield write
    finally:
        Path(scratch).unlink(missing_ok=True)


def _cell(text: str) -> str:
    """A plain number, as most ids are, comes through a spreadsheet unchanged, and scripts want it bare."""
    return text if re.fullmatch(r"[1-9][0-9]{0,14}", text) else str(spreadsheet_cell(text))


def _free_name(path: Path) -> Path:
    return next(other for n in count(1) if not (other := path.with_stem(f"{path.stem}.{n}")).exists())
