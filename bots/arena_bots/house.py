"""The house bots: `random`, `greedy` and `search`. They run inside the referee and get a view, like any other bot."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Final

from arena_bots.turn import Move, Turn
from arena_engine import Game, View
from arena_engine.errors import ArenaError, quoted, suggest
from arena_engine.games import find_game
from arena_engine.rng import Rng
from arena_engine.search import Policy, Search
from arena_engine.tactics import Tactics

__all__ = ["DEFAULT_SIMS", "HOUSE_NAMES", "HouseBot", "Policy", "house_bot", "search"]

HOUSE_NAMES: Final = ("random", "greedy", "search")
DEFAULT_SIMS: Final = 1000
MAX_SIMS: Final = 100_000


@dataclass(frozen=True)
class HouseBot:
    """One of `HOUSE_NAMES`. `sims` is the budget of `search` for each move, and `blunders` the
    chance that `greedy` plays a random move.
    """

    name: str
    sims: int = DEFAULT_SIMS
    blunders: float = 0.0

    def policy(self, game_id: str | Game) -> Policy:
        """How it chooses in a game. The same view, moves and generator always give the same move."""
        if self.name == "random":
            return _choose_at_random
        game = find_game(game_id) if isinstance(game_id, str) else game_id
        if obstacle := game.obstacle_for(self.name):
            raise ArenaError(obstacle)
        if self.name == "search":
            if own_search := game.extras.search:
                return lambda view, legal, rng: own_search(view, self.sims, rng.word())
            return partial(_choose_by_search, game.extras.tactics, self.sims)
        assert game.extras.greedy
        return partial(_blunder, game.extras.greedy, self.blunders) if self.blunders else game.extras.greedy


def house_bot(spec: str) -> HouseBot:
    """The bot named `random`, `greedy`, `search` or, with a setting, `search:sims=2000` or `greedy:blunders=0.1`."""
    name, colon, setting = (part.strip() for part in spec.lower().partition(":"))
    if name not in HOUSE_NAMES:
        raise ArenaError(f"{quoted(spec)} is not a house bot. {suggest(name[:40], HOUSE_NAMES)}")
    if not colon:
        return HouseBot(name)
    if name == "greedy":
        chance = re.fullmatch(r"blunders\s*=\s*([0-9]+\.?[0-9]*|\.[0-9]+)", setting)
        if chance is None or float(chance[1]) > 1:
            raise ArenaError(f"{quoted(spec)}: greedy takes blunders=P, from 0 to 1, as in greedy:blunders=0.1.")
        return HouseBot(name, blunders=float(chance[1]))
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
    tactics = find_game(turn.game).extras.tactics
    best = Search(turn.view, tactics(), turn.rng.getrandbits(32), policy).best_move(sims)
    return next(move for move in turn.legal if move == best)


def _choose_by_search(tactics: Callable[[], Tactics], sims: int, view: View, legal: list[int], rng: Rng) -> int:
    return Search(view, tactics(), rng.word()).best_move(sims)


def _blunder(policy: Policy, chance: float, view: View, legal: list[int], rng: Rng) -> int:
    return (_choose_at_random if rng.word() < int(chance * 2**32) else policy)(view, legal, rng)


def _choose_at_random(view: View, legal: list[int], rng: Rng) -> int:
    return legal[rng.below(len(legal))]
