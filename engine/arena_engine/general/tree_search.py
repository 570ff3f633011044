"""The house's search for a general game: a Monte Carlo tree of moves, walked on a new guess each time.

A move's worth is weighed against the times that it was on offer, since other guesses give the seats other moves.
"""

from collections.abc import Hashable
from math import log, sqrt
from typing import Final

from arena_engine.general.state import GeneralState
from arena_engine.rng import Rng
from arena_engine.state import View

_EXPLORATION: Final = 0.7
# A simulation that is still going after so many moves counts as a draw.
_HORIZON: Final = 500


class _Node:
    def __init__(self, seat: int) -> None:
        self.seat = seat
        self.children: dict[tuple[int, Hashable], _Node] = {}
        self.visits = 0
        self.offers = 1
        self.reward = 0.0

    def promise(self) -> float:
        return self.reward / self.visits + _EXPLORATION * sqrt(log(self.offers) / self.visits)


def best_move(view: View, sims: int, seed: int) -> int:
    rng, root = Rng(seed), _Node(-1)
    for _ in range(sims):
        state = _guess(view, rng)
        path = _descend(root, state, rng)
        rewards = _play_out(state, rng)
        for node in path:
            node.visits += 1
            node.reward += rewards[node.seat]
    state = _guess(view, rng)
    nodes = [root.children.get((state.to_move, key), root) for key in state.move_keys()]
    return state.legal[max(range(len(nodes)), key=lambda place: (nodes[place].visits, nodes[place].reward))]


def _guess(view: View, rng: Rng) -> GeneralState:
    state = view.sample(rng.word())
    assert isinstance(state, GeneralState)
    return state


def _descend(node: _Node, state: GeneralState, rng: Rng) -> list[_Node]:
    """Follows the most promising moves, until it comes to one that has not been tried."""
    path: list[_Node] = []
    while not state.is_over() and (not path or node.visits):
        keys = [(state.to_move, key) for key in state.move_keys()]
        children, untried = node.children, []
        for place, key in enumerate(keys):
            if key in children:
                children[key].offers += 1
            else:
                untried.append(place)
        if untried:
            chosen = untried[rng.below(len(untried))]
            children[keys[chosen]] = _Node(state.to_move)
        else:
            promises = [children[key].promise() for key in keys]
            chosen = promises.index(max(promises))
        path.append(node := children[keys[chosen]])
        state.play(state.legal[chosen])
    return path


def _play_out(state: GeneralState, rng: Rng) -> list[float]:
    """For each seat, the share of the others that it beats in a random game from here, with a tie as a half."""
    for _ in range(_HORIZON):
        if state.is_over():
            break
        state.play(state.legal[rng.below(len(state.legal))])
    merits = state.merits()
    return [(sum((own > other) + (own >= other) for other in merits) - 1) / (2 * len(merits) - 2) for own in merits]
