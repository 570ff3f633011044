"""Tightrope: aim the sticks at zero, allowing for those that the rest of the hand will bring."""

from math import sqrt
from typing import Final, cast, final

from mypy_extensions import i64

from arena_engine.games.tightrope.rules import HAND_SIZE, HIGHEST_CARD, Tightrope
from arena_engine.state import State
from arena_engine.tactics import Tactics, power

STICKS_PER_TILT: Final = 7.9  # The sticks that a card which is sure to be highest will bring, if kept.
DOUBT_PER_CARD: Final = 6.7  # The variance of the final sticks, for each card still to play.
EXTREME_CARD: Final = 4.7  # The worth of being rid of a card at either end of the deck.
OTHERS_DUCK: Final = 0.059  # How much likelier a card is to hold than if the others played at random.
SWING_PER_ROUND: Final = 8.0
TRUST: Final = 0.3


@final
class TightropeTactics(Tactics):
    def look_at(self, state: State) -> None:
        game = cast(Tightrope, state)
        self.step = 1 / float(1 + (HAND_SIZE * game.players if game.tactical else HIGHEST_CARD))
        self.highest: i64 = 0
        self.lowest: i64 = HIGHEST_CARD + 1
        self.to_come = game.players - 1
        if not game.simultaneous:
            self.to_come -= len(game.trick)
            for card in game.trick:
                self.highest = max(self.highest, card)
                self.lowest = min(self.lowest, card)
        self.blue = float(game.stake) if game.blue_paid else 0.0
        self.red = float(game.stake) if game.red_paid else 0.0
        self.outlook = float(game.sticks[game.to_move])
        for card in game.legal:
            self.outlook += STICKS_PER_TILT * self._tilt(card)
        self.doubt = DOUBT_PER_CARD * float(len(game.legal) - 1)

    def appeal(self, move: i64) -> float:
        height = float(move) * self.step
        tilt = self._tilt(move)
        outlook = self.outlook - STICKS_PER_TILT * tilt
        unpaid = cost = self._expected_score(outlook)
        if move > self.highest:
            holds = power(height + OTHERS_DUCK * (1 - height), self.to_come)
            cost += holds * (self._expected_score(outlook + self.blue) - unpaid)
        if move < self.lowest:
            holds = power(1 - height + OTHERS_DUCK * height, self.to_come)
            cost += holds * (self._expected_score(outlook - self.red) - unpaid)
        return EXTREME_CARD * tilt * tilt - cost

    def _tilt(self, card: i64) -> float:
        """From -1 for the lowest card to 1 for the highest."""
        return 2 * float(card) * self.step - 1

    def _expected_score(self, sticks: float) -> float:
        return sqrt(abs(sticks * sticks + self.doubt))

    def trust(self) -> float:
        return TRUST

    def swing(self, state: State) -> float:
        return SWING_PER_ROUND * sqrt(float(state.players - state.round))
