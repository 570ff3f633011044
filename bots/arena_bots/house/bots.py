"""House bots by name, and the search for a kit bot's own use."""

import re
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Final

from arena_bots.turn import Move, Turn
from arena_engine import View
from arena_engine.errors import ArenaError, quoted, suggest
from arena_engine.rng import Rng
from arena_engine.search import Policy, Search
from arena_engine.tactics import tactics_for

HOUSE_NAMES: Final = ("random", "greedy", "search")
DEFAULT_SIMS: Final = 1000
MAX_SIMS: Final = 100_000


@dataclass(frozen=True)
class HouseBot:
    """One of `HOUSE_NAMES`. `sims` is the budget of `search` for each move."""

    name: str
    sims: int = DEFAULT_SIMS

    def policy(self, game_id: str) -> Policy:
        """How it chooses in a game. The same view, moves and generator always give the same move."""
        if self.name == "random":
            return _choose_at_random
        if self.name == "search":
            return self._choose_by_search
        module = f"{__package__}.greedy.{game_id.replace('-', '_')}"
        if find_spec(module) is None:
            raise ArenaError(f"greedy cannot play {game_id}: there is no module {module}.")
        greedy: Policy = import_module(module).choose
        return greedy

    def _choose_by_search(self, view: View, legal: list[int], rng: Rng) -> int:
        return _best_move(view, self.sims, rng.word(), None)


def house_bot(spec: str) -> HouseBot:
    """The bot named `random`, `greedy`, `search` or, with a budget, `search:sims=2000`."""
    name, colon, setting = (part.strip() for part in spec.lower().partition(":"))
    if name not in HOUSE_NAMES:
        raise ArenaError(f"{quoted(spec)} is not a house bot. {suggest(name[:40], HOUSE_NAMES)}")
    if not colon:
        return HouseBot(name)
    if name != "search":
        raise ArenaError(f"{quoted(spec)}: {name} has no settings.")
    budget = re.fullmatch(r"sims\s*=\s*([0-9]{1,9})", setting)
    if budget is None or not 1 <= int(budget[1]) <= MAX_SIMS:
        raise ArenaError(f"{quoted(spec)}: search takes sims=N, from 1 to {MAX_SIMS}, as in search:sims=2000.")
    return HouseBot(name, int(budget[1]))


def search(turn: Turn, sims: int = DEFAULT_SIMS, policy: Policy | None = None) -> Move:
    """The move that the house's search finds for a kit bot's turn in `sims` simulations.

    A `policy(view, legal, rng)` plays every seat in the simulations, in place of the built-in rules of thumb.
    """
    best = _best_move(turn.view, sims, turn.rng.getrandbits(32), policy)
    return next(move for move in turn.legal if move == best)


def _best_move(view: View, sims: int, seed: int, policy: Policy | None) -> int:
    return Search(view, tactics_for(view), seed, policy).best_move(sims)


def _choose_at_random(view: View, legal: list[int], rng: Rng) -> int:
    return legal[rng.below(len(legal))]
