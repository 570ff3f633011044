"""What the search knows about each game: quick rules of thumb to simulate with, and what an outcome is worth.

A game's module here has the same name as its rules, and is optional. The weights were tuned by self-play at four seats.
"""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from arena_engine.state import View
from arena_engine.tactics.base import Tactics


@cache
def tactics_type(view_type: type[View]) -> type[Tactics]:
    """The tactics for the game that has these views. A game with none of its own is simulated at random."""
    module = f"{__name__}.{view_type.__module__.rpartition('.')[2]}"
    found: type[Tactics] = import_module(module).TACTICS if find_spec(module) else Tactics
    return found
