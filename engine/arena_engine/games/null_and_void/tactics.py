"""Null and Void: weigh what a card does to the piles of the trick's winner against keeping it for later."""

from math import sqrt
from typing import Final, cast, final

from mypy_extensions import i64

from arena_engine.games.null_and_void.rules import COLOURS, NO_PILE, PLACE, VALUES, NullAndVoid
from arena_engine.state import State
from arena_engine.tactics import Tactics, power

PLACED_PEAK: Final = 6.9  # The value that is best to place: higher ones are needed to win tricks.
PLACED_OVER: Final = 0.73  # The cost of each point that a placed card covers.
OTHERS_DUCK: Final = 0.37  # How much likelier a card is to hold than if the others played at random.
LATER_CARD: Final = -5.2  # What a card still to come in the trick is worth to its winner: others play to spoil.
LATER_WEIGHT: Final = 0.55  # How much that counts.
SPOILING: Final = 0.36  # The worth of a point taken from one opponent.
KEEP_VALUE: Final = 0.46  # The worth of keeping a card, for each point of its value.
KEEP_EXTREME: Final = 0.14  # The same, for each squared point that it lies from the middle.
KEEP_EARLY: Final = 0.21  # How much more that is, for each card in the hand.
SWING_PER_ROUND: Final = 10.0
TRUST: Final = 0.2


@final
class NullAndVoidTactics(Tactics):
    def look_at(self, state: State) -> None:
        game = self.game = cast(NullAndVoid, state)
        self.to_come = game.players - 1 - len(game.trick)
        self.best: i64 = 0
        self.to_beat: i64 = -1
        # The colours in the trick, a bit each, and what its cards would add to our piles.
        self.colours: i64 = 0
        self.gain = 0.0
        piles = game.to_move * COLOURS
        for i in range(len(game.trick) - 1, -1, -1):
            colour, value = game.trick[i] // VALUES, game.trick[i] % VALUES
            if value >= self.to_beat:
                self.best, self.to_beat = i, value
            if not self.colours >> colour & 1:
                self.colours |= 1 << colour
                self.gain += float(value - self._top(piles + colour))
        mean_top = float(game.piles_worth(game.to_move)) / COLOURS
        self.gain += LATER_WEIGHT * float(self.to_come) * (LATER_CARD - mean_top)
        self.patience = 1 + KEEP_EARLY * float(len(game.legal))

    def appeal(self, move: i64) -> float:
        if move >= PLACE:
            return self._appeal_of_placing(move - PLACE)
        colour, value = move // VALUES, move % VALUES
        from_middle = float(value) - 5.5
        keeping = self.patience * (KEEP_VALUE * float(value) + KEEP_EXTREME * from_middle * from_middle)
        if value <= self.to_beat:
            return self._worth_of_losing(colour, value) - keeping
        gain = self.gain
        if not self.colours >> colour & 1:
            gain += float(value - self._top(self.game.to_move * COLOURS + colour))
        height = float(value + 1) / VALUES
        holds = power(height + OTHERS_DUCK * (1 - height), self.to_come)
        if_beaten = SPOILING * (LATER_CARD - float(value)) / 2
        return holds * gain + (1 - holds) * if_beaten - keeping

    def _appeal_of_placing(self, card: i64) -> float:
        covered: i64 = 0
        for placed in self.game.placed[self.game.to_move]:
            if placed // VALUES == card // VALUES:
                covered = placed % VALUES
        return -abs(float(card % VALUES) - PLACED_PEAK) - PLACED_OVER * float(covered)

    def _worth_of_losing(self, colour: i64, value: i64) -> float:
        """By what the card would do to the piles of the seat that is winning the trick."""
        game = self.game
        winner = game.left_of(game.leader, self.best)
        top = self._top(winner * COLOURS + colour)
        for i in range(len(game.trick)):
            if game.trick[i] // VALUES == colour:
                if i < self.best:
                    return 0.0  # That card would cover ours.
                top = game.trick[i] % VALUES
        is_partner = game.teams and winner % 2 == game.to_move % 2
        return float(value - top) * (1.0 if is_partner else -SPOILING)

    def _top(self, pile: i64) -> i64:
        top = self.game.tops[pile]
        return 0 if top == NO_PILE else top

    def trust(self) -> float:
        return TRUST

    def swing(self, state: State) -> float:
        return SWING_PER_ROUND * sqrt(float(max(state.players - state.round, i64(1))))
