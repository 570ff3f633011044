"""Plays this checkout's `search` against another release's, at equal CPU time, and prints the gap in Elo.

    python tests/release/search_strength.py OTHER_PYTHON SIMS DEALS [GAME ...]

`OTHER_PYTHON` has the other release installed, and its `search` gets `SIMS`. Ours gets whatever budget takes as long.
Each side has two of four seats, and every deal is played again with the sides changed over.
"""

import contextlib
import math
import pickle
import subprocess
import sys
import time
from statistics import fmean, stdev

from arena_bots.house import house_bot
from arena_engine import new_game
from arena_engine.games import GAMES
from arena_engine.rng import Rng

OUR_SEATS = ([(0, 1), (2, 3)], [(0, 2), (1, 3)], [(0, 3), (1, 2)])


def choose(game, sims, turns):
    """A move for each turn, and the CPU time that they took."""
    policy, view_type = house_bot(f"search:sims={sims}").policy(game), type(new_game(game).view(0))
    asked = [(view_type(**fields), legal, Rng(seed)) for fields, legal, seed in turns]
    start = time.thread_time()
    return [policy(*each) for each in asked], time.thread_time() - start


def serve():
    with contextlib.suppress(EOFError):
        while True:
            pickle.dump(choose(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.flush()


class Duel:
    def __init__(self, other, game, their_sims):
        self.other, self.game, self.their_sims = other, game, their_sims
        self.our_time = self.their_time = 0.0
        self.our_moves = self.their_moves = self.sims_given = 0
        self.rng = Rng(0)

    def time_ratio(self):
        return (self.our_time / self.our_moves) / (self.their_time / self.their_moves)

    def our_sims(self):
        """The mean budget so far, pushed towards equal time."""
        if not self.our_moves or not self.their_moves:
            return 2 * self.their_sims
        return max(1, round(self.sims_given / self.our_moves * min(2, max(0.5, self.time_ratio() ** -3))))

    def play(self, matches):
        """Plays them side by side, so that the other process is asked for many moves at once."""
        while playing := [(state, seats) for state, seats in matches if not state.is_over()]:
            ours, theirs = [], []
            for state, seats in playing:
                if len(state.legal_moves()) == 1:
                    state.apply(state.legal_moves()[0])
                else:
                    (ours if state.seat() in seats else theirs).append(state)
            sims = self.our_sims()
            our_moves, our_time = choose(self.game, sims, self._turns(ours))
            pickle.dump((self.game, self.their_sims, self._turns(theirs)), self.other.stdin)
            self.other.stdin.flush()
            their_moves, their_time = pickle.load(self.other.stdout)
            for state, move in zip(ours + theirs, our_moves + their_moves, strict=True):
                state.apply(move)
            self.our_time += our_time
            self.their_time += their_time
            self.our_moves += len(ours)
            self.their_moves += len(theirs)
            self.sims_given += sims * len(ours)

    def _turns(self, states):
        return [(state.view(state.seat()).fields(), state.legal_moves(), self.rng.below(2**31)) for state in states]


def wins_and_pairs(matches, drops_ties):
    """Of the pairs of one seat of ours and one of theirs, counted as the ratings count them."""
    leads = [
        state.ranks()[other] - state.ranks()[seat]
        for state, seats in matches
        for seat in seats
        for other in set(range(4)) - set(seats)
    ]
    points = [0.5 if lead == 0 else float(lead > 0) for lead in leads if lead or not drops_ties]
    return sum(points), len(points)


def gap_in_elo(deals, drops_ties):
    """With its 95% error, for which each deal is one observation."""
    counts = [wins_and_pairs(matches, drops_ties) for matches in deals]
    pairs = fmean(count for _, count in counts)
    share = fmean(wins for wins, _ in counts) / pairs
    error = stdev(wins - share * count for wins, count in counts) / pairs / math.sqrt(len(deals))
    per_logit = 400 / math.log(10)
    return per_logit * math.log(share / (1 - share)), 1.96 * per_logit * error / (share * (1 - share))


def main(python, sims, count, *games):
    gaps = []
    with subprocess.Popen([python, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        for game in games or GAMES:
            deals = [[(new_game(game, seed=n), seats) for seats in OUR_SEATS[n % 3]] for n in range(int(count))]
            duel = Duel(other, game, int(sims))
            duel.play([match for matches in deals for match in matches])
            gaps.append(gap_in_elo(deals, GAMES[game].drops_ties))
            budget = f"{duel.sims_given // duel.our_moves} sims took {duel.time_ratio():.2f} of their time"
            print(f"{game}: {gaps[-1][0]:+.0f} ± {gaps[-1][1]:.0f}; {budget}", flush=True)
    error = math.hypot(*(error for _, error in gaps)) / len(gaps)
    print(f"mean: {fmean(gap for gap, _ in gaps):+.0f} ± {error:.0f}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else serve()
