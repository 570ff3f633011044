"""Where the order of cards comes from: a game's shuffles, and the guesses that fill in a view."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from arena_engine.cards import from_list, in_order
from arena_engine.rng import Rng

GUESSING_STREAM: Final = 0x80000000
# Odds say, for each seat and card code, how likely the seat is to hold the card: from 1 to `FULL_ODDS`.
FULL_ODDS: Final = 256
EVEN_ODDS: Final = vec[vec[i64]]()


@mypyc_attr(allow_interpreted_subclasses=True)
class Shuffler:
    """Shuffles from a seed. Each shuffle depends on the seed and its number alone, never on the play before it."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def shuffle(self, cards: vec[i64], number: i64) -> vec[i64]:
        """The game's shuffle `number`, counted from 0: `cards` in a new order, top card first."""
        return Rng(self.seed, number + 1).shuffled(cards)


@final
@mypyc_attr(acyclic=True)
class Guess:
    """Hands out a view's unseen cards at random."""

    def __init__(self, unseen: list[int], seed: int) -> None:
        self.rng = Rng(seed, GUESSING_STREAM)
        self.cards = from_list(unseen)
        self.taken: i64 = 0

    def card(self) -> i64:
        cards, top = self.cards, self.taken
        pick = top + self.rng.below(len(cards) - top)
        cards[top], cards[pick] = cards[pick], cards[top]
        self.taken = top + 1
        return cards[top]

    def take(self, count: i64) -> vec[i64]:
        for _card in range(count):
            self.card()
        return self.cards[self.taken - count : self.taken]

    def take_by(self, odds: vec[i64], count: i64) -> vec[i64]:
        """As `take`, but each card comes in proportion to its odds."""
        end = self.taken + count
        while self.taken < end:
            card = self.card()
            self.taken -= i64(self.rng.word() & (FULL_ODDS - 1) >= odds[card])
        return self.cards[end - count : end]

    def rest(self) -> vec[i64]:
        return self.take(len(self.cards) - self.taken)

    def put_back(self, count: i64) -> None:
        """Returns the `count` cards taken last."""
        self.taken -= count

    def sorted_hands(
        self, seat: i64, hand: list[int], hand_sizes: list[int], odds: vec[vec[i64]] = EVEN_ODDS
    ) -> vec[vec[i64]]:
        """`hand` for `seat`, and a guess for every other seat."""
        hands = vec[vec[i64]](capacity=len(hand_sizes))
        for other in range(i64(len(hand_sizes))):
            if other == seat:
                hands = append(hands, from_list(hand))
            elif len(odds) == 0:
                hands = append(hands, in_order(self.take(hand_sizes[other])))
            else:
                hands = append(hands, in_order(self.take_by(odds[other], hand_sizes[other])))
        return hands


def as_odds(weights: vec[float]) -> vec[i64]:
    """One seat's odds, in proportion to a weight for each card code."""
    most = 0.0
    for weight in weights:
        most = max(most, weight)
    return vec[i64]([max(1, int(FULL_ODDS * weight / most)) for weight in weights])
