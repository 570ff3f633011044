"""Information-set Monte Carlo search, the same for every game.

Each simulation guesses the unseen cards, makes one candidate move, and plays on to the end of the round with every seat
following rules of thumb that use only what it may know. All candidates are tried on the same deals, so that luck
cancels between them. A move's promise is its mean reward plus a share of how good it looked beforehand. The worse half
is dropped after each stage, and any that is clearly beaten at once.
"""

from collections.abc import Callable
from math import sqrt
from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from arena_engine.rng import Rng
from arena_engine.state import NOBODY, State, View
from arena_engine.tactics import Tactics

Policy = Callable[[Any, list[int], Rng], int]
"""Given a seat's view and legal moves, returns one of the moves."""

# With fewer simulations than this for each, more candidates would only add noise.
SIMS_PER_CANDIDATE: Final = 48
FEWEST_DEALS: Final = 8  # Between two looks at the standings.
MOST_LOOKS: Final = 12  # In one stage, so that a larger budget also waits longer before it drops a move.
HEAD_START: Final = 30  # In deals: what the preferences count for before there are any.
CLEAR_LEAD: Final = 2.0  # In standard errors.
SURPRISE: Final = 0.2  # A difference of this much reward may yet turn up, however alike two moves have done so far.
NEGLIGIBLE: Final = 0.1  # A gain in mean reward below this, over the root of the budget, is not worth finding.


@final
class Candidate:
    def __init__(self, move: i64, preference: float) -> None:
        self.move = move
        self.preference = preference
        self.reward = 0.0
        self.rewards = vec[float]()  # What each deal added to `reward`.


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
        candidates = self._by_preference()[: max(2, sims // SIMS_PER_CANDIDATE)]
        odds = self.tactics.odds(self.view)
        negligible = NEGLIGIBLE / sqrt(float(sims + 1))
        while len(candidates) > 1:
            stages_left: i64 = (len(candidates) - 1).bit_length()
            deals = sims // (stages_left * len(candidates))
            half = (len(candidates) + 1) // 2
            fewest = max(i64(FEWEST_DEALS), deals // MOST_LOOKS)
            while deals > 0 and len(candidates) > half:
                batch = min(deals, max(fewest, i64(len(candidates[0].rewards)) // 3))
                for _deal in range(batch):
                    seed: int = self.rng.word()
                    guess = self.view.sample_by(odds, seed)
                    self.tactics.arrange(guess, self.view.seat)
                    self.try_on(guess, candidates, seed)
                deals -= batch
                sims -= batch * len(candidates)
                candidates.sort(key=self._promise, reverse=True)
                candidates = self._contenders(candidates, negligible)
            candidates = candidates[:half]
        return candidates[0].move

    def _contenders(self, candidates: list[Candidate], negligible: float) -> list[Candidate]:
        """The first, which leads, and those that may yet prove better than it by more than a `negligible` reward."""
        leader = candidates[0]
        deals = float(len(leader.rewards))
        contenders = [leader]
        for rival in candidates[1:]:
            mean = (leader.reward - rival.reward) / deals
            squares = SURPRISE * SURPRISE
            for deal in range(len(leader.rewards)):
                luck = leader.rewards[deal] - rival.rewards[deal] - mean
                squares += luck * luck
            if self._promise(leader) - self._promise(rival) + negligible * deals < CLEAR_LEAD * sqrt(squares):
                contenders.append(rival)
        return contenders

    def _by_preference(self) -> list[Candidate]:
        state = self.view.sample(self.rng.word())
        preferences = self.tactics.preferences(state)
        candidates = [Candidate(state.legal[i], preferences[i]) for i in range(len(state.legal))]
        candidates.sort(key=lambda candidate: candidate.preference, reverse=True)
        return candidates

    def _promise(self, candidate: Candidate) -> float:
        """No number of simulations mends the mistakes of the rules of thumb, so the preferences never stop counting.

        With the caller's own policy they only give a head start.
        """
        deals = HEAD_START + (len(candidate.rewards) if self.policy is None else 0)
        return candidate.reward + self.tactics.trust() * float(deals) * candidate.preference

    def try_on(self, deal: State, candidates: list[Candidate], seed: int) -> None:
        """Adds to each candidate's reward what one simulation from `deal` gives the seat to move. It uses `deal` up."""
        seat, round, left = deal.to_move, deal.round, len(candidates)
        for candidate in candidates:
            left -= 1
            state = deal.clone() if left else deal
            state.one_round = True
            state.play(candidate.move)
            self._play_on(state, round, Rng(seed))
            reward = self.tactics.reward(state, seat)
            candidate.reward += reward
            candidate.rewards = append(candidate.rewards, reward)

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
