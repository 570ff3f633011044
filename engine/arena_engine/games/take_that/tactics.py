"""Take That: twist, keep a hand that can follow any card, and leave the next seat little to lay."""

from math import sqrt
from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.bits import count_bits
from arena_engine.cards import from_list
from arena_engine.chance import as_odds
from arena_engine.features import Features
from arena_engine.games.take_that.features import TakeThatFeatures
from arena_engine.games.take_that.guesses import likelihoods
from arena_engine.games.take_that.moves import COPIES, DECK, MIRROR, REACH, TAKE, TWIST, cost
from arena_engine.games.take_that.rules import TakeThat, TakeThatView
from arena_engine.rng import Rng
from arena_engine.state import State, View
from arena_engine.tactics import Tactics, power

TWISTING: Final = 7.9
TAKING: Final = -1.8
TAKING_COST: Final = 1.0  # For each point that the row costs.
TOAD: Final = 0.77
MIRROR_HELD: Final = -0.28  # For laying a card whose mirror image we hold.
MIRROR_UNSEEN: Final = -1.7  # For laying one that somebody else may twist away.
FOLLOWER: Final = -6.4  # For the share of the unseen cards that could be laid next.
NEXT_STUCK: Final = 0.28  # For each point that the next seat will probably have to take.
NEXT_STUCK_BASE: Final = 4.2  # For making it take the row at all.
HOLE: Final = -0.17  # For each number that the hand can then no longer follow.
OWN_FOLLOWER: Final = 0.28  # For each card of ours that could be laid next.
LONG_ROW: Final = 3
SWING_PER_ROUND: Final = 12.0
TRUST: Final = 0.008
HORIZON: Final = 12  # A round is long, and what happens later than this is mostly noise.

# A set of cards takes two integers, which overlap so that all the cards in reach of any one are in the same integer.
HIGH_FROM: Final = 40
LOW_BIT: Final = vec[i64]([int(COPIES[card]) << card if card < HIGH_FROM + 2 * REACH else 0 for card in range(100)])
HIGH_BIT: Final = vec[i64]([int(COPIES[card]) << (card - HIGH_FROM) if card >= HIGH_FROM else 0 for card in range(100)])
ALL_LOW: Final[i64] = sum(list(LOW_BIT))
ALL_HIGH: Final[i64] = sum(list(HIGH_BIT))
IN_REACH: Final = (1 << (2 * REACH + 1)) - 1
BELOW_ALL: Final[i64] = DECK[0] - REACH - 1
ABOVE_ALL: Final[i64] = DECK[-1] + REACH + 1


def _in_reach(low: i64, high: i64, card: i64) -> i64:
    """Those of a set of cards that could be laid next to `card`, as bits."""
    return (low >> (card - REACH) if card < HIGH_FROM + REACH else high >> (card - REACH - HIGH_FROM)) & IN_REACH


def _hole(below: i64, above: i64) -> i64:
    """How many numbers between two cards are out of the reach of both."""
    return max(above - below - 2 * REACH - 1, i64(0))


@final
class TakeThatTactics(Tactics):
    def __init__(self) -> None:
        self.game: TakeThat | None = None
        self.hand = vec[i64]()
        self.row_cost = self.per_unseen = 0.0
        # The cards that nobody has played, as of so many entries of the history of that round of `game`.
        self.low: i64 = 0
        self.high: i64 = 0
        self.round: i64 = 0
        self.entries: i64 = 0
        # The cards in `hand`.
        self.own_low: i64 = 0
        self.own_high: i64 = 0

    def odds(self, view: View) -> vec[vec[i64]]:
        history, sizes = from_list(view.history), cast(TakeThatView, view).hand_sizes
        return vec[vec[i64]]([as_odds(likelihoods(history, seat, size)) for seat, size in enumerate(sizes)])

    def choose(self, state: State, rng: Rng) -> i64:
        """A twist needs no thought, and nor does the only card that saves taking a long row."""
        last_card = state.legal[len(state.legal) - 2]
        if last_card > TWIST or (len(state.legal) == 2 and len(cast(TakeThat, state).row) >= LONG_ROW):
            return last_card
        return super().choose(state, rng)

    def look_at(self, state: State) -> None:
        game = cast(TakeThat, state)
        if game is not self.game or game.round != self.round:
            self.game, self.round, self.entries = game, game.round, 0
            self.low, self.high = ALL_LOW, ALL_HIGH
        history, low, high = game.history, self.low, self.high
        for i in range(self.entries, i64(len(history))):
            card = history[i] % TWIST
            low &= ~LOW_BIT[card]
            high &= ~HIGH_BIT[card]
        self.entries, self.low, self.high = len(history), low, high
        self.hand = game.hands[game.to_move]
        low = high = 0
        for card in self.hand:
            low |= LOW_BIT[card]
            high |= HIGH_BIT[card]
        self.own_low, self.own_high = low, high
        self.row_cost = float(cost(game.row))
        self.per_unseen = 1 / float(game.pile_size() + (game.players - 1) * len(self.hand) + game.players)  # Roughly.

    def appeal(self, move: i64) -> float:
        if move == TAKE:
            return TAKING - TAKING_COST * self.row_cost
        if move > TWIST:
            return TWISTING
        hand = self.hand
        own = _in_reach(self.own_low, self.own_high, move)
        share = float(count_bits(_in_reach(self.low, self.high, move) - own)) * self.per_unseen
        appeal = FOLLOWER * share + OWN_FOLLOWER * float(count_bits(own) - 1)
        appeal += power(1 - share, len(hand)) * (NEXT_STUCK_BASE + NEXT_STUCK * self.row_cost)
        place: i64 = 0
        for card in hand:
            place += i64(card < move)
        below = hand[place - 1] if place > 0 else BELOW_ALL
        above = hand[place + 1] if place + 1 < len(hand) else ABOVE_ALL
        appeal += HOLE * float(_hole(below, above) - _hole(below, move) - _hole(move, above))
        mirror = MIRROR[move]
        if mirror == move:
            return appeal + TOAD
        low, high = LOW_BIT[mirror], HIGH_BIT[mirror]
        held = i64(self.own_low & low | self.own_high & high != 0)
        unplayed = i64(self.low & low | self.high & high != 0)
        return appeal + MIRROR_HELD * float(held) + MIRROR_UNSEEN * float(unplayed - held)

    def features(self) -> Features | None:
        return TakeThatFeatures()

    def trust(self) -> float:
        return TRUST

    def horizon(self) -> i64:
        return HORIZON

    def swing(self, state: State) -> float:
        game = cast(TakeThat, state)
        rest_of_round = float(game.pile_size() + 4) / 50
        return SWING_PER_ROUND * sqrt(float(game.rounds - game.round - 1) + rest_of_round)
