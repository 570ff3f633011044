"""What a move cost, as `search` sees it from the seat that made it."""

import math
import re
from statistics import fmean, stdev
from typing import Final, NamedTuple

from arena_bots.house import HouseBot
from arena_engine import Game, State, View
from arena_engine.rng import Rng
from arena_engine.search import Candidate, Search

# A general game's simulation that is still going after so many moves counts as it stands.
_HORIZON: Final = 500


class Valued(NamedTuple):
    """A move for which `search` had another. The places are those that each is expected to lead to, from 1."""

    kind: str
    played: str
    better: str
    played_place: float
    better_place: float
    error: float

    @property
    def cost(self) -> float:
        return self.played_place - self.better_place


def value_move(game: Game, state: State, move: int, sims: int, rng: Rng) -> Valued | None:
    """None if `search` agrees. The two are compared on new guesses, since those that chose its move flatter it."""
    seat = state.seat()
    view = state.view(seat)
    better = HouseBot("search", sims).policy(game)(view, state.legal_moves(), rng)
    if better == move:
        return None
    simulate = _at_random if game.is_general else _by_tactics
    pairs = [simulate(game, view, (move, better), rng.word()) for _ in range(max(2, sims // 2))]
    players: int = state.players
    played, best = ([(players + 1 - pair[at] * (players - 1)) / 2 for pair in pairs] for at in (0, 1))
    error = 1.96 * stdev(a - b for a, b in zip(played, best, strict=True)) / math.sqrt(len(pairs))
    kind = _kind(game, state, move, better)
    return Valued(kind, state.move_name(move), state.move_name(better), fmean(played), fmean(best), error)


def _by_tactics(game: Game, view: View, moves: tuple[int, int], seed: int) -> list[float]:
    """For each move on one guess: the share of the other seats that it beats, less the share that beat it."""
    candidates = [Candidate(move, 0.0) for move in moves]
    Search(view, game.extras.tactics(), seed).try_on(view.sample(seed), candidates, seed)
    return [candidate.reward for candidate in candidates]


def _at_random(game: Game, view: View, moves: tuple[int, int], seed: int) -> list[float]:
    guess, rewards = view.sample(seed), []
    for move in moves:
        state, rng = guess.clone(), Rng(seed)
        state.apply(move)
        for _ in range(_HORIZON):
            if state.is_over():
                break
            legal = state.legal_moves()
            state.apply(legal[rng.below(len(legal))])
        ranks = state.ranks()
        own = ranks[guess.seat()]
        rewards.append(sum((own < other) - (own > other) for other in ranks) / (len(ranks) - 1))
    return rewards


def _kind(game: Game, state: State, played: int, better: int) -> str:
    """Such as "take instead of lay" or "play too high"."""
    texts = [state.move_name(move) for move in (played, better)]
    if game.is_general:
        kinds = [word[0] if (word := re.search(r"[^\W\d]+", text)) else "move" for text in texts]
    else:
        kinds = [str(game.move_parts(move)["kind"]) for move in (played, better)]
    if kinds[0] != kinds[1]:
        return f"{kinds[0]} instead of {kinds[1]}"
    has_size = game.is_general or {"card", "value"} & game.move_parts(played).keys()
    ours, theirs = (re.search(r"\d+", text) for text in texts)
    if has_size and ours and theirs and int(ours[0]) != int(theirs[0]):
        return f"{kinds[0]} too {'high' if int(ours[0]) > int(theirs[0]) else 'low'}"
    return f"{kinds[0]}, but the wrong one"
