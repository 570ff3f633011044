"""The file of new people's links. They are given only once, so it is opened first and never written over."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from arena.contest.spreadsheets import links_csv
from arena.terminal import note
from arena_engine.errors import ArenaError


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
        try:
            Path(scratch).write_bytes(links_csv(added).encode())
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


def _free_name(path: Path) -> Path:
    return next(other for n in count(1) if not (other := path.with_stem(f"{path.stem}.{n}")).exists())
