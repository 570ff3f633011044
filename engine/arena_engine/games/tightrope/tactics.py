"""Tightrope: aim the sticks at zero, allowing for those that the rest of the hand will bring."""

from math import sqrt
from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.features import Features
from arena_engine.games.tightrope.features import TightropeFeatures
from arena_engine.games.tightrope.rules import BLUE_ZERO, HAND_SIZE, HIGHEST_CARD, Tightrope, TightropeView
from arena_engine.state import BY_SEAT, State, View
from arena_engine.tactics import Tactics, odds_from, power

STICKS_PER_TILT: Final = 7.5  # The sticks that a card which is sure to be highest will bring, if kept.
STICKS_PER_STAKE: Final = 2.0  # More, for each point that the mean stake to come lies above 5.
TILT_CURVE: Final = 0.64  # How much of that only the very highest cards bring.
DOUBT_PER_CARD: Final = 2.6  # The variance of the final sticks, for each card still to play.
EXACT_ZERO: Final = 12.0  # The worth of having no sticks, over the number of cards still to play.
OTHERS_DUCK: Final = 0.7  # How much likelier a card is to hold than if the others played at random.
DUCK_PER_TRICK: Final = -0.074  # More, for each trick played.
TAKING_LEAD: Final = 2.8  # The cost of having to lead the next trick.
# How much likelier a seat is to hold a card, as a logarithm. These were fitted to games of `search`.
BALANCING: Final = -0.21  # For its tilt cubed and each stick, over the root of the cards left.
LIKE_PLAYED: Final = 0.17  # For its tilt and that of each card played: a seat sheds what it has too much of.
HIGHS_KEPT: Final = 0.05  # For its tilt and each card played.
EXTREMES_KEPT: Final = -0.08  # For its tilt squared and each card played.
SWING_PER_ROUND: Final = 8.0
TRUST: Final = 0.007

ALL_STAKES: Final = 45


def _step(tactical: bool, players: i64) -> float:
    """From one card's height to the next, where the heights run from 0 to 1."""
    return 1 / float(1 + (HAND_SIZE * players if tactical else i64(HIGHEST_CARD)))


def _leanings(view: TightropeView, seat: i64, tilts: vec[float]) -> vec[float]:
    linear = squared = 0.0
    for entry in view.history:
        if entry // BY_SEAT == seat:
            linear += HIGHS_KEPT + LIKE_PLAYED * tilts[entry % BY_SEAT]
            squared += EXTREMES_KEPT
    cubed = BALANCING * float(view.sticks[seat]) / sqrt(float(max(view.hand_sizes[seat], 1)))
    return vec[float]([(linear + (squared + cubed * tilt) * tilt) * tilt for tilt in tilts])


@final
class TightropeTactics(Tactics):
    def __init__(self) -> None:
        self.step = self.outlook = self.doubt = self.per_tilt = self.duck = 0.0
        # For the highest card and for the lowest: the sticks, and what else it costs to take them.
        self.blue = self.red = self.blue_cost = self.red_cost = 0.0
        self.highest: i64 = 0
        self.lowest: i64 = 0
        self.to_come: i64 = 0

    def odds(self, view: View) -> vec[vec[i64]]:
        seen = cast(TightropeView, view)
        step = _step(seen.tactical, seen.players)
        tilts = vec[float]([2 * float(card) * step - 1 for card in range(i64(HIGHEST_CARD + 1))])
        return vec[vec[i64]]([odds_from(_leanings(seen, seat, tilts)) for seat in range(seen.players)])

    def look_at(self, state: State) -> None:
        game = cast(Tightrope, state)
        self.step = _step(game.tactical, game.players)
        self._look_at_hand(game)
        highest: i64 = 0
        lowest: i64 = HIGHEST_CARD + 1
        self.to_come = game.players - 1
        if not game.simultaneous:
            self.to_come -= len(game.trick)
            for card in game.trick:
                highest, lowest = max(highest, card), min(lowest, card)
        self.highest, self.lowest = highest, lowest
        blue, red = game.stake * i64(game.blue_paid), game.stake * i64(game.red_paid)
        self.blue, self.red = float(blue), float(red)
        later, sticks = float(len(game.legal) - 1), game.sticks[game.to_move]
        self.duck = OTHERS_DUCK + DUCK_PER_TRICK * (HAND_SIZE - 1 - later)
        zero = EXACT_ZERO / max(later, 1.0)
        self.blue_cost = zero * float(i64(sticks == 0) - i64(sticks + blue == 0)) + TAKING_LEAD
        self.red_cost = zero * float(i64(sticks == 0) - i64(sticks - red == 0))

    def _look_at_hand(self, game: Tightrope) -> None:
        hand = game.legal
        later: i64 = len(hand) - 1
        stakes: i64 = ALL_STAKES
        for i in range(game.turned):
            card = game.score_cards[i]
            stakes -= card * i64(card < BLUE_ZERO)
        self.per_tilt = STICKS_PER_TILT + STICKS_PER_STAKE * (float(stakes) / float(max(later, i64(1))) - 5)
        self.doubt = DOUBT_PER_CARD * float(later)
        outlook = float(game.sticks[game.to_move])
        for card in hand:
            outlook += self._sticks_from(2 * float(card) * self.step - 1)
        self.outlook = outlook

    def appeal(self, move: i64) -> float:
        height = float(move) * self.step
        outlook = self.outlook - self._sticks_from(2 * height - 1)
        unpaid = cost = self._expected_score(outlook)
        if move > self.highest:
            holds = power(height + self.duck * (1 - height), self.to_come)
            cost += holds * (self._expected_score(outlook + self.blue) - unpaid + self.blue_cost)
        if move < self.lowest:
            holds = power(1 - height + self.duck * height, self.to_come)
            cost += holds * (self._expected_score(outlook - self.red) - unpaid + self.red_cost)
        return -cost

    def _sticks_from(self, tilt: float) -> float:
        """What keeping a card will bring. Its `tilt` is from -1 for the lowest card to 1 for the highest."""
        return self.per_tilt * tilt * (1 - TILT_CURVE + TILT_CURVE * tilt * tilt)

    def _expected_score(self, sticks: float) -> float:
        return sqrt(abs(sticks * sticks + self.doubt))

    def features(self) -> Features | None:
        return TightropeFeatures()

    def trust(self) -> float:
        return TRUST

    def swing(self, state: State) -> float:
        return SWING_PER_ROUND * sqrt(float(state.players - state.round))
