"""The ids of games, for callers that must not load one."""

import re
from difflib import get_close_matches
from pathlib import PurePosixPath
from typing import Final

from arena_engine.errors import ArenaError
from arena_engine.games import GAMES, find_game

OPEN_SPIEL: Final = "openspiel:"
_ID: Final = re.compile(rf"{OPEN_SPIEL}[a-z0-9_]{{1,54}}|[^\W_](?:[^\W_]|-){{0,63}}")
# A name that is this like one of the five's is taken for a slip of the pen.
_LIKENESS: Final = 0.85


def is_id(name: str) -> bool:
    return bool(_ID.fullmatch(name))


def is_path(name: str) -> bool:
    name = name.strip()
    return name.lower().endswith((".py", ".zip")) or name in (".", "..") or "/" in name or "\\" in name


def game_id(name: str) -> str:
    """The id of the game with this name or path, whether or not this machine has it."""
    plain = name.strip().lower()
    if plain.startswith(OPEN_SPIEL):
        plain = OPEN_SPIEL + plain.removeprefix(OPEN_SPIEL).strip().replace("-", "_")
    else:
        if is_path(plain):
            path = PurePosixPath(plain.replace("\\", "/"))
            plain = path.parent.name if path.name in ("game.py", "__init__.py") else path.name
            plain = plain.removesuffix(".py").removesuffix(".zip")
        plain = "-".join(re.findall(r"[^\s_.-]+", plain))
    try:
        return find_game(name).id
    except ArenaError:
        if not is_id(plain) or (not is_path(name) and get_close_matches(plain, GAMES, 1, _LIKENESS)):
            raise
    return plain
