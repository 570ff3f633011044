"""What the search knows about each game: quick rules of thumb to simulate with, and what an outcome is worth.

A game's module here has the same name as its rules, and is optional. The weights were tuned by self-play at four seats.
"""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from arena_engine.state import View
from arena_engine.tactics.base import Tactics


def tactics_for(view: View) -> Tactics:
    """Fresh tactics for the game of `view`. A game with none of its own is simulated at random."""
    return _tactics_type(type(view).__module__)()


@cache
def _tactics_type(rules_module: str) -> type[Tactics]:
    module = f"{__name__}.{rules_module.rpartition('.')[2]}"
    found: type[Tactics] = import_module(module).TACTICS if find_spec(module) else Tactics
    return found
