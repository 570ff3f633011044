"""A Python function as a bot. It is pickled into a bot's folder, so that it plays in processes of its own."""

import hashlib
import inspect
import json
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Final

import cloudpickle

from arena_engine.errors import ArenaError
from arena_tournaments.model.settings import MAX_NAME

_PROGRAM: Final = """\
import pickle
import sys

from arena_bots import run

# The function may use modules that lay beside its notebook or script.
sys.path += {paths!r}
with open("function.pickle", "rb") as file:
    run(pickle.load(file))
"""


def name_of(function: Callable[..., Any]) -> str:
    if isinstance(function, partial):
        return name_of(function.func)
    name = getattr(function, "__name__", type(function).__name__)
    return "".join(char for char in name if char.isalnum() or char in "_-")[: MAX_NAME - 8] or "function"


def folder_for(function: Callable[..., Any], name: str, data: Path) -> Path:
    """It holds the function and the values that it uses, as they are now. It stays, so that a run can be resumed."""
    try:
        inspect.signature(function).bind("turn")
    except (TypeError, ValueError):
        raise ArenaError(f"{name} cannot be a bot: it has to take one argument, the turn.") from None
    try:
        pickled = cloudpickle.dumps(function)
    except Exception as error:
        raise ArenaError(
            f"{name} cannot be copied to a process of its own: {error}. Make that inside the function, or use a file."
        ) from error
    files = {
        "function.pickle": pickled,
        "bot.py": _PROGRAM.format(paths=[os.path.abspath(path) for path in sys.path]).encode(),
        "bot.toml": f'name = {json.dumps(name, ensure_ascii=False)}\nrun = "python bot.py"\n'.encode(),
    }
    folder = data.absolute() / "functions" / f"{name}-{hashlib.sha256(b''.join(files.values())).hexdigest()[:12]}"
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
        for file, content in files.items():
            # Another run may be reading the same folder.
            if not (path := folder / file).exists() or path.read_bytes() != content:
                path.write_bytes(content)
    except OSError as error:
        raise ArenaError(f"{folder} cannot be written: {error.strerror}. Name another data folder.") from None
    return folder
