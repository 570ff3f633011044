"""Null and Void: weigh what a card does to the piles of the trick's winner against keeping it for later."""

from math import sqrt
from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.cards import from_list
from arena_engine.chance import EVEN_ODDS
from arena_engine.features import Features
from arena_engine.games.null_and_void.features import NullAndVoidFeatures
from arena_engine.games.null_and_void.rules import (
    CARDS,
    COLOURS,
    NO_PILE,
    PLACE,
    VALUES,
    NullAndVoid,
    NullAndVoidView,
)
from arena_engine.state import BY_SEAT, State, View
from arena_engine.tactics import Tactics, odds_from, power

# Below, cards in the hand and values count from `MIDDLE`, and the points that our piles show from `USUAL_POINTS`.
PLACED_PEAK: Final = 9.0  # The value that is best to place: higher ones are needed to win tricks.
PLACED_OVER: Final = 0.77  # The cost of each point that a placed card covers.
OTHERS_DUCK: Final = 0.55  # How much likelier a card is to hold than if the others played at random.
GAIN_PER_CARD: Final = -0.16  # How much more a point on our piles counts, for each card in the hand.
LATER_CARD: Final = -6.3  # What a card still to come in the trick is worth to its winner: others play to spoil.
LATER_PER_POINT: Final = -0.17  # More, for each point that our piles show.
WINNING: Final = -7.1  # The worth of winning a trick, apart from its cards.
WINNING_PER_CARD: Final = -1.0  # More, for each card in the hand.
WINNING_PER_POINT: Final = -0.47  # More, for each point that our piles show.
SPOILING: Final = 0.36  # The worth of a point taken from one opponent.
SPOILING_PER_CARD: Final = -0.047  # More, for each card in the hand.
SPOILING_EARLY: Final = 0.32  # The share of that which is lost for each seat that may yet win the trick instead.
BEATEN: Final = 3.5  # The worth of a card that leads the trick and is then beaten.
BEATEN_PER_VALUE: Final = 0.2  # More, for each point of its value.
KEEP_VALUE: Final = -1.1  # The worth of keeping a card, for each point of its value.
KEEP_VALUE_PER_CARD: Final = 0.031  # More, for each card in the hand.
KEEP_VALUE_PER_POINT: Final = -0.051  # More, for each point that our piles show.
KEEP_VALUE_PER_HEIGHT: Final = -0.26  # More, for each point of the hand's mean value.
KEEP_VALUE_PER_SEAT: Final = 0.11  # More, for each seat to come in the trick.
KEEP_EXTREME: Final = 0.33  # The worth of keeping a card, for each point of its value squared.
KEEP_EXTREME_PER_CARD: Final = -0.031
KEEP_EXTREME_PER_POINT: Final = -0.002
KEEP_CURVE: Final = 0.0071  # The same, cubed.
# How much likelier a seat is to hold a card, as a logarithm. These were fitted to games of `search`.
# A card's tilt is from -1 for the lowest value to 1 for the highest.
EXTREMES_HELD: Final = -0.9  # For its tilt squared, once the placed cards are shown.
EXTREMES_KEPT: Final = 0.19  # More, for each card placed or played.
LIKE_PLAYED: Final = 0.12  # For its tilt cubed and the tilt of each such card: a seat sheds what it has too much of.
HIGHS_PER_POINT: Final = -0.015  # For its tilt cubed and each point that the seat's piles show.
NOT_PLACED: Final = -1.2  # If it would have been better to place than a card that the seat chose.
SWING_PER_ROUND: Final = 14.0
TRUST: Final = 0.005

MIDDLE: Final = 5.5
USUAL_POINTS: Final = 24


def _tilt(card: i64) -> float:
    return float(card % VALUES) / MIDDLE - 1


def _leanings(view: NullAndVoidView, seat: i64) -> vec[float]:
    points = sum([max(top, 0) for top in view.tops[seat * COLOURS : (seat + 1) * COLOURS]])
    squared, cubed = EXTREMES_HELD, HIGHS_PER_POINT * float(points - USUAL_POINTS)
    lowest_placed, colours_placed = i64(VALUES), i64(0)
    for entry in from_list(view.history):
        if entry // BY_SEAT == seat:
            deed = entry % BY_SEAT
            squared += EXTREMES_KEPT
            cubed += LIKE_PLAYED * _tilt(deed)
            if deed >= PLACE:
                lowest_placed = min(lowest_placed, deed % VALUES)
                colours_placed |= 1 << (deed - PLACE) // VALUES
    leanings = vec[float]([0.0] * CARDS)
    for card in range(i64(CARDS)):
        tilt = _tilt(card)
        leanings[card] = (squared + cubed * tilt) * tilt * tilt
        if lowest_placed < card % VALUES <= int(PLACED_PEAK) and not colours_placed >> card // VALUES & 1:
            leanings[card] += NOT_PLACED
    return leanings


@final
class NullAndVoidTactics(Tactics):
    game: NullAndVoid

    def __init__(self) -> None:
        self.gain = self.per_point = self.spoiling = self.keep_value = self.keep_extreme = 0.0
        self.to_come: i64 = 0
        self.to_beat: i64 = 0
        # Sets of colours, a bit each: those in the trick, and those before its best card, which would cover ours.
        self.colours: i64 = 0
        self.covered: i64 = 0
        # For each colour: the top of our pile, and the card that a losing card would go on.
        self.own = vec[i64]([0] * COLOURS)
        self.winners = vec[i64]([0] * COLOURS)

    def odds(self, view: View) -> vec[vec[i64]]:
        seen = cast(NullAndVoidView, view)
        if seen.placing:
            return EVEN_ODDS
        return vec[vec[i64]]([odds_from(_leanings(seen, seat)) for seat in range(seen.players)])

    def look_at(self, state: State) -> None:
        game = self.game = cast(NullAndVoid, state)
        if game.placing:
            return
        best: i64 = 0
        to_beat: i64 = -1
        for i in range(i64(len(game.trick))):
            value = game.trick[i] % VALUES
            if value > to_beat:
                best, to_beat = i, value
        self.to_beat, self.to_come = to_beat, game.players - 1 - len(game.trick)
        winner = game.left_of(game.leader, best)
        points = float(self._look_at_piles(game.tops, game.to_move, winner) - USUAL_POINTS)
        values: i64 = 0
        for card in game.legal:
            values += card % VALUES
        height = float(values) / float(len(game.legal)) - MIDDLE
        cards, to_come = float(len(game.legal)) - MIDDLE, float(self.to_come)
        self.per_point = 1 + GAIN_PER_CARD * cards
        self.gain = self.per_point * float(self._look_at_trick(game.trick, best))
        self.gain += WINNING + WINNING_PER_CARD * cards + WINNING_PER_POINT * points
        self.gain += to_come * (LATER_CARD + LATER_PER_POINT * points)
        is_partner = game.teams and (winner - game.to_move) & 1 == 0
        self.spoiling = 1.0 if is_partner else -SPOILING - SPOILING_PER_CARD * cards
        self.spoiling *= max(1 - SPOILING_EARLY * to_come, 0.0)
        self.keep_value = KEEP_VALUE + KEEP_VALUE_PER_CARD * cards + KEEP_VALUE_PER_POINT * points
        self.keep_value += KEEP_VALUE_PER_HEIGHT * height + KEEP_VALUE_PER_SEAT * to_come
        self.keep_extreme = KEEP_EXTREME + KEEP_EXTREME_PER_CARD * cards + KEEP_EXTREME_PER_POINT * points

    def _look_at_piles(self, tops: vec[i64], seat: i64, winner: i64) -> i64:
        """Gives the points that our piles show."""
        own, winners = self.own, self.winners
        points: i64 = 0
        for colour in range(i64(COLOURS)):
            ours, theirs = tops[seat * COLOURS + colour], tops[winner * COLOURS + colour]
            ours += i64(ours == NO_PILE)
            own[colour], winners[colour] = ours, theirs + i64(theirs == NO_PILE)
            points += ours
        return points

    def _look_at_trick(self, trick: vec[i64], best: i64) -> i64:
        """Gives the points that its cards would add to our piles."""
        colours = covered = points = i64(0)
        for i in range(i64(len(trick)) - 1, -1, -1):
            colour, value = trick[i] // VALUES, trick[i] % VALUES
            covered |= i64(i < best) << colour
            if not colours >> colour & 1:
                colours |= 1 << colour
                points += value - self.own[colour]
                self.winners[colour] = value
        self.colours, self.covered = colours, covered
        return points

    def appeal(self, move: i64) -> float:
        if move >= PLACE:
            return self._appeal_of_placing(move - PLACE)
        colour = move // VALUES
        value = move - colour * VALUES
        off = float(value) - MIDDLE
        keeping = (self.keep_value + (self.keep_extreme + KEEP_CURVE * off) * off) * off
        if value <= self.to_beat:
            return self.spoiling * float((~self.covered >> colour & 1) * (value - self.winners[colour])) - keeping
        gain = self.gain + self.per_point * float((~self.colours >> colour & 1) * (value - self.own[colour]))
        height = float(value + 1) * (1 / VALUES)
        holds = power(height + OTHERS_DUCK * (1 - height), self.to_come)
        return holds * gain + (1 - holds) * (BEATEN + BEATEN_PER_VALUE * off) - keeping

    def _appeal_of_placing(self, card: i64) -> float:
        covered: i64 = 0
        for placed in self.game.placed[self.game.to_move]:
            if placed // VALUES == card // VALUES:
                covered = placed % VALUES
        return -abs(float(card % VALUES) - PLACED_PEAK) - PLACED_OVER * float(covered)

    def features(self) -> Features | None:
        return NullAndVoidFeatures()

    def trust(self) -> float:
        return TRUST

    def swing(self, state: State) -> float:
        return SWING_PER_ROUND * sqrt(float(max(state.players - state.round, i64(1))))
