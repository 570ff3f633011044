import math

import numpy as np
import pytest

from arena_engine.errors import ArenaError
from arena_tournaments.ratings.fit import ELO_PER_UNIT
from arena_tournaments.ratings.sequential import SequentialTest
from support import FULL

SEATS = range(4)


def simulated_deals(rng, elo, one_loser):
    """Endless deals of a bot `elo` ahead of three others. In half of them the luck stays with the seat."""
    while True:
        luck = np.where(rng.random((64, 1, 1)) < 0.5, rng.gumbel(size=(64, 1, 4)), rng.gumbel(size=(64, 4, 4)))
        edge = np.eye(4) * elo / ELO_PER_UNIT
        if one_loser:
            ranks = np.where(luck - edge == (luck - edge).max(axis=2, keepdims=True), 4, 1)
        else:
            ranks = (-(luck + edge)).argsort(axis=2).argsort(axis=2) + 1
        yield from (list(enumerate(deal)) for deal in ranks.tolist())


def run(deals, test):
    for deal in deals:
        test.add_deal(deal)
        if test.decided:
            break
    return test


@pytest.mark.parametrize("one_loser", [False, True])
@pytest.mark.parametrize(("truly_better", "wrong"), [(False, "better"), (True, "not better")])
def test_the_verdict_is_wrong_at_most_about_6_percent_of_the_time(truly_better, wrong, one_loser):
    runs = 2000 if FULL else 200
    deals = simulated_deals(np.random.default_rng(5), 20 * truly_better, one_loser)
    verdicts = [run(deals, SequentialTest(SEATS, one_loser)).verdict for _ in range(runs)]
    noise = 2 * math.sqrt(0.05 * 0.95 / runs)
    assert 0.01 < verdicts.count(wrong) / runs <= 0.05 + noise


@pytest.mark.parametrize(
    ("drop_ties", "ranks", "verdict"),
    [
        (False, [1, 2, 3, 4], "better"),
        (False, [4, 1, 2, 3], "not better"),
        (False, [1, 1, 1, 1], "not better"),
        (True, [1, 1, 1, 4], "better"),
        (True, [4, 1, 1, 1], "not better"),
        (True, [1, 1, 1, 1], "not better"),
    ],
)
def test_it_stops_when_every_deal_ends_the_same_way(drop_ties, ranks, verdict):
    test = run([[(0, ranks)]] * 150, SequentialTest(SEATS, drop_ties))
    assert test.verdict == verdict
    assert math.isfinite(test.elo)
    assert 0 < test.error < math.inf


def test_for_wins_and_losses_the_ratio_is_the_binomial_one():
    test = run([[(0, [1, 2])]] * 30 + [[(0, [2, 1])]] * 20, SequentialTest([0, 1], False))
    win = 1 / (1 + 10 ** (-20 / 400))
    assert test.llr == pytest.approx(30 * math.log(win / 0.5) + 20 * math.log((1 - win) / 0.5), abs=1e-5)
    assert (test.verdict, test.deals, test.score) == ("undecided", 50, 0.6)


@pytest.mark.parametrize(
    ("sides", "drop_ties", "ranks", "score"),
    [(SEATS, False, [2, 1, 2, 4], 0.5), (SEATS, True, [3, 1, 1, 3], 0.5), ([0, 1, 0, 1], False, [1, 3, 1, 3], 1)],
)
def test_a_match_scores_by_the_other_sides(sides, drop_ties, ranks, score):
    assert run([[(0, ranks)]], SequentialTest(sides, drop_ties)).score == score


@pytest.mark.parametrize("one_loser", [False, True])
def test_the_elo_difference_is_the_true_one_within_its_error(one_loser):
    deals = simulated_deals(np.random.default_rng(6), 100, one_loser)
    test = run((next(deals) for _ in range(2000)), SequentialTest(SEATS, one_loser, 99.9, 100.1))
    assert abs(test.elo - 100) < test.error < 15


def test_deals_after_the_verdict_change_nothing():
    test = run([[(0, [1, 2])]] * 100, SequentialTest([0, 1], False))
    deals = test.deals
    test.add_deal([(0, [2, 1])])
    assert (test.verdict, test.deals) == ("better", deals)


def test_bounds_in_the_wrong_order_are_refused():
    with pytest.raises(ArenaError, match="must be below"):
        SequentialTest(SEATS, False, 20, 0)


def test_each_error_rate_is_its_own():
    def verdicts(elo):
        deals = simulated_deals(np.random.default_rng(7), elo, False)
        return [run(deals, SequentialTest(SEATS, False, 0, 50, alpha=0.01, beta=0.3)).verdict for _ in range(400)]

    assert verdicts(0).count("better") / 400 <= 0.02
    # The test stops past its bounds, so it errs less than it may, but far more than at the default of 0.05.
    assert 0.1 < verdicts(50).count("not better") / 400 <= 0.3
