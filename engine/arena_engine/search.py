"""Information-set Monte Carlo search, the same for every game.

Each simulation deals the unseen cards at random, makes one candidate move, and plays on to the end of the round with
every seat following rules of thumb that use only what it may know. All candidates are tried on the same deals, so that
luck cancels between them, and the worse half is dropped after each stage.
"""

from collections.abc import Callable
from typing import Any, Final

from mypy_extensions import i64

from arena_engine.rng import Rng
from arena_engine.state import NOBODY, State, View
from arena_engine.tactics import Tactics

Policy = Callable[[Any, list[int], Rng], int]
"""Given a seat's view and legal moves, returns one of the moves."""

# With fewer simulations than this for each, more candidates would only add noise.
SIMS_PER_CANDIDATE: Final = 48


class Candidate:
    def __init__(self, move: i64, appeal: float) -> None:
        self.move = move
        self.appeal = appeal
        self.reward = 0.0


class Search:
    """One decision for the seat that sees `view`. A `policy` plays the simulations in place of the `tactics`."""

    def __init__(self, view: View, tactics: Tactics, seed: int, policy: Policy | None = None) -> None:
        self.view = view
        self.tactics = tactics
        self.policy = policy
        self.rng = Rng(seed)
        self.simulated_moves: i64 = 0

    def best_move(self, sims: i64) -> int:
        """The best move found in at most `sims` simulations."""
        candidates = self._by_appeal()[: max(2, sims // SIMS_PER_CANDIDATE)]
        while len(candidates) > 1:
            stages_left: i64 = (len(candidates) - 1).bit_length()
            deals = sims // (stages_left * len(candidates))
            for _ in range(deals):
                seed: int = self.rng.word()
                self.try_on(self.view.sample(seed), candidates, seed)
            sims -= deals * len(candidates)
            candidates.sort(key=self._promise, reverse=True)
            candidates = candidates[: (len(candidates) + 1) // 2]
        return candidates[0].move

    def _by_appeal(self) -> list[Candidate]:
        state = self.view.sample(self.rng.word())
        self.tactics.look_at(state)
        candidates = [Candidate(move, self.tactics.appeal(move)) for move in state.legal]
        candidates.sort(key=lambda candidate: candidate.appeal, reverse=True)
        return candidates

    def _promise(self, candidate: Candidate) -> float:
        """The rules of thumb count for a few simulations, so that it takes more than noise to overrule them."""
        return candidate.reward + self.tactics.trust() * candidate.appeal

    def try_on(self, deal: State, candidates: list[Candidate], seed: int) -> None:
        """Adds to each candidate's reward what one simulation from `deal` gives the seat to move."""
        for candidate in candidates:
            state = deal.clone()
            state.play(candidate.move)
            self._play_on(state, deal.round, Rng(seed))
            candidate.reward += self.tactics.reward(state, deal.to_move)

    def _play_on(self, state: State, round: i64, rng: Rng) -> None:
        made: i64 = 1
        horizon = self.tactics.horizon()
        policy = self.policy
        while state.to_move != NOBODY and state.round == round and made < horizon:
            if len(state.legal) == 1:
                state.play(state.legal[0])
            elif policy is None:
                state.play(self.tactics.choose(state, rng))
            else:
                state.apply(policy(state.view(state.to_move), state.legal_moves(), rng))
            made += 1
        self.simulated_moves += made
