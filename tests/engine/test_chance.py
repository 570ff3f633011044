from collections import Counter
from itertools import permutations

import pytest

from arena_engine import ArenaError, new_game
from arena_engine.cards import from_list
from arena_engine.games import GAMES
from arena_engine.rng import Rng


def test_the_generator_is_xoshiro128_star_star():
    rng = Rng(0)
    rng.a, rng.b, rng.c, rng.d = 1, 2, 3, 4
    assert [rng.word() for _ in range(6)] == [11520, 0, 5927040, 70819200, 2031721883, 1637235492]


@pytest.mark.parametrize(
    ("game", "seed", "top_cards"),
    [
        ("tightrope", 0, "16 41 40 35 14 2 6 36"),
        ("null-and-void", 1, "r8 g8 b9 p0 p9 g0 r4 g3"),
        ("dealt", 2**64, "7 8 8 3 1 11 9 4"),
        ("take-that", 2**128 - 1, "75 21 79 23 66 45 17 53"),
        ("thirteen", 2**130, "arrow + 4d 1d 1 1+ 4 +"),
    ],
)
def test_a_seed_gives_the_same_shuffle_in_every_release(game, seed, top_cards):
    assert GAMES[game].notation.name_cards(new_game(game, seed=seed).shuffles()[0][:8]) == top_cards


def test_every_bit_of_a_long_seed_counts():
    seeds = [0, *(1 << bit for bit in range(200))]
    assert len({tuple(new_game("take-that", seed=seed).shuffles()[0]) for seed in seeds}) == len(seeds)


def test_a_negative_seed_is_refused():
    with pytest.raises(ArenaError, match="from 0 up, not -1"):
        new_game("dealt", seed=-1)


@pytest.mark.parametrize("make", [Rng, lambda number: Rng(5, number)], ids=["seeds", "streams"])
def test_neighbouring_generators_shuffle_evenly(make):
    counts = Counter(tuple(make(number).shuffled(from_list([0, 1, 2, 3]))) for number in range(12_000))
    chi_square = sum((counts[order] - 500) ** 2 / 500 for order in permutations(range(4)))
    assert chi_square < 49.7  # Exceeded one time in a thousand, with 23 degrees of freedom.


def test_large_bounds_have_no_bias():
    # Scaling 32 bits to this bound without redrawing would give remainder 2 only a quarter of the time.
    rng = Rng(1)
    counts = Counter(rng.below(3 << 29) % 3 for _ in range(9000))
    assert all(2800 < count < 3200 for count in counts.values())


@pytest.mark.parametrize("game", ["tightrope", "null-and-void", "dealt", "take-that"])
def test_samples_deal_each_unseen_card_equally_often(game):
    view = new_game(game).view(0)
    counts = Counter(card for seed in range(1500) for card in view.sample(seed).view(2).hand)
    for card, copies in Counter(view.unseen).items():
        expected = 1500 * copies * view.hand_sizes[2] / len(view.unseen)
        assert abs(counts[card] - expected) < 4 * expected**0.5
