"""The house's search beside OpenSpiel's C++ ISMCTSBot on Hearts: simulated moves per CPU second, from mid-game.

Ours simulates with rules of thumb and theirs at random, which costs less for each move. Theirs also keeps a tree.
"""

import itertools
from statistics import geometric_mean
from typing import Any, Final

from arena.bench.engine import POSITIONS, SEATS, Hearts, Ours, rates
from arena.bench.row import Row
from arena_bots.house import DEFAULT_SIMS
from arena_engine.games import GAMES
from arena_engine.search import Search

PEER: Final = "ISMCTSBot"
EXPLORATION: Final = 1.4


def rows(seconds: float) -> list[Row]:
    """The search's row, measured for about `seconds`. It needs OpenSpiel, as the engine's rows do."""
    import pyspiel

    works = {name: OurSearch(Ours(game.setup(SEATS))).decide for name, game in GAMES.items()}
    by_game = rates({**works, PEER: TheirSearch(pyspiel).decide}, seconds)
    theirs = by_game.pop(PEER)
    ours = geometric_mean(by_game.values())
    return [Row("search, simulated moves", PEER, "moves/s", ours, theirs, 2.5, 4.0, by_game)]


class OurSearch:
    def __init__(self, game: Ours) -> None:
        states = [state for state in game.states[:POSITIONS] if len(state.legal_moves()) > 1]
        self.views = itertools.cycle([state.view(state.seat()) for state in states])
        self.tactics = game.setup.game.extras.tactics
        self.seeds = itertools.count()

    def decide(self) -> int:
        view = next(self.views)
        search = Search(view, self.tactics(), next(self.seeds))
        search.best_move(DEFAULT_SIMS)
        return search.simulated_moves


class TheirSearch:
    def __init__(self, pyspiel: Any) -> None:
        evaluator = pyspiel.RandomRolloutEvaluator(1, 0)
        by_visits = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
        self.bot = pyspiel.ISMCTSBot(0, evaluator, EXPLORATION, DEFAULT_SIMS, -1, by_visits, False, False)
        states = [state for state in Hearts(pyspiel).states[:POSITIONS] if len(state.legal_actions()) > 1]
        self.positions = itertools.cycle([(state, _moves_left(state.clone())) for state in states])

    def decide(self) -> int:
        """Each of its simulations runs to the end of the deal, which is a fixed number of moves away."""
        state, moves_left = next(self.positions)
        self.bot.step(state)
        return DEFAULT_SIMS * moves_left


def _moves_left(state: Any) -> int:
    moves = 0
    while not state.is_terminal():
        state.apply_action(state.legal_actions()[0])
        moves += 1
    return moves
