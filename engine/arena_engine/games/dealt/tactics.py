"""Dealt: leave a hand that takes few turns to play, and keep something strong for when the reserve is gone."""

from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.features import Features
from arena_engine.games.dealt.burdens import BURDENS, TURN
from arena_engine.games.dealt.features import DealtFeatures
from arena_engine.games.dealt.moves import (
    BY_KIND,
    CARD_CODES,
    CARDS_PLAYED,
    DEEDS,
    DRAW,
    INSERT,
    INSERT_ACTION,
    POSITIONS,
    STOP,
    STOP_CARD,
    TAKE,
    VALUES,
)
from arena_engine.games.dealt.rules import Dealt
from arena_engine.rng import Rng
from arena_engine.state import NOBODY, State
from arena_engine.tactics import WORST_APPEAL, Tactics, power

PRESSURE: Final = -0.028  # The worth of each step of a kind played, for each seat that has yet to beat it.
PRESSURE_NO_RESERVE: Final = 0.096  # The same, for a seat that has no reserve.
LEADING: Final = 0.091  # The same, for the seat that leads.
NO_OWN_RESERVE: Final = 0.069  # The same, when we have no reserve ourselves.
PRESSURE_PER_CARD: Final = 0.029  # The same, for each card in our hand above `USUAL_HAND`.
PRESSURE_PER_SEAT_OUT: Final = 0.24  # The same, for each seat that has left the round.
PRESSURE_PER_DRAW: Final = -0.16  # The same, for each `draw` in the trick.
LAST_WORD: Final = 0.72  # The worth of a combination that nobody can answer.
DRAWING: Final = 0.097  # The cost of a combination, for each `draw` in the trick.
DRAW_LED: Final = 2.4  # The cost of `draw` when no combination has been played in the trick.
DRAW_PLAYED: Final = 0.86  # The cost of `draw` at any time.
STOPPING: Final = -0.08  # The cost of `stop`, for each card in our reserve.
STOP_DRAWING: Final = 1.7  # The same, for each `draw` in the trick.
STOP_LED: Final = 1.1  # The same, when there is nothing to beat.
RESERVE_SPENT: Final = 0.8
RESERVE_PER_CARD: Final = -0.12  # More, for each card in our hand above `USUAL_HAND`.
RESERVE_PER_SEAT_OUT: Final = 0.12  # More, for each seat that has left the round.
RESERVE_RELIEF: Final = 0.3  # A reserve card seldom lightens a hand by more than this.
LAST_RESERVE_SPENT: Final = 0.48
GOING_OUT: Final = 10.0
TOKEN_SAFETY: Final = 0.3  # Each token multiplies the odds of being the game's loser by this.
TRUST: Final = 0.004

EDGE: Final = STOP_CARD  # What lies beyond the ends of a hand: a card that combines with nothing.
USUAL_HAND: Final = 6
FIRST_TAKE: Final = (INSERT_ACTION + 1) * POSITIONS
# The last two or three digits of a number in base 16.
TWO_CARDS: Final = CARD_CODES * CARD_CODES - 1
THREE_CARDS: Final = CARD_CODES * CARD_CODES * CARD_CODES - 1


def _in_turns(burden: i64) -> float:
    return float(burden) * (1 / TURN)


@final
class DealtTactics(Tactics):
    """`cards` is the hand with two `EDGE`s at each end, which saves bounds checks. So positions here count from 2."""

    game: Dealt

    def __init__(self) -> None:
        self.cards = vec[i64]([EDGE] * (POSITIONS + 5))
        self.before = vec[i64]([0] * (POSITIONS + 5))  # The least burden of the cards before each position.
        self.after = vec[i64]([0] * (POSITIONS + 5))  # The same for the cards from each position on.
        self.size: i64 = 0
        self.pressure = self.combining = self.drawing = self.reserve_spent = 0.0

    def arrange(self, guess: State, seat: i64) -> None:
        """Whoever took a reserve card put it where it fits best."""
        game = cast(Dealt, guess)
        for other in range(game.players):
            if other != seat:
                for card in game.known[other]:
                    game.remove_from_hand(other, card)
                    self._look_at_hand(game.hands[other])
                    game.insert_in_hand(other, self._best_place(card)[0], card)

    def choose(self, state: State, rng: Rng) -> i64:
        """Finds the best place for a card in one pass, which is much quicker than the `appeal` of each."""
        self.look_at(state)
        game = self.game
        if game.inserting:
            return INSERT_ACTION * POSITIONS + self._best_place(game.drawn)[0]
        best_move: i64 = 0
        best = WORST_APPEAL
        for move in game.legal:
            if move >= FIRST_TAKE:
                break
            appeal = self._appeal_of_playing(move)
            if appeal > best:
                best_move, best = move, appeal
        if game.to_move != game.leader and best < RESERVE_RELIEF - _in_turns(self.after[2]) - self.reserve_spent:
            for card in game.reserves[game.to_move]:
                position, burden = self._best_place(card)
                appeal = -_in_turns(burden) - self.reserve_spent
                if appeal > best:
                    best_move, best = (INSERT_ACTION + card) * POSITIONS + position, appeal
        return best_move

    def look_at(self, state: State) -> None:
        game = self.game = cast(Dealt, state)
        self._look_at_hand(game.hands[game.to_move])
        reserves, size = len(game.reserves[game.to_move]), float(self.size - USUAL_HAND)
        pressure = PRESSURE_PER_CARD * size + (NO_OWN_RESERVE if reserves == 0 else 0.0)
        pressure += LEADING if game.to_move == game.leader else 0.0
        self.drawing = float(game.to_draw) * (1 / 3)
        seats_in: i64 = 0
        for is_in in game.in_round:
            seats_in += is_in
        seats_out = float(game.players - seats_in)
        pressure += PRESSURE_PER_SEAT_OUT * seats_out + PRESSURE_PER_DRAW * self.drawing
        seat = game.next_in_round(game.to_move, 1)
        self.combining = (LAST_WORD if seat == game.leader else 0.0) - DRAWING * self.drawing
        while seat != game.leader:
            pressure += PRESSURE if len(game.reserves[seat]) > 0 else PRESSURE_NO_RESERVE
            seat = game.next_in_round(seat, 1)
        self.pressure = pressure
        self.reserve_spent = RESERVE_SPENT + RESERVE_PER_CARD * size + (LAST_RESERVE_SPENT if reserves == 1 else 0.0)
        self.reserve_spent += RESERVE_PER_SEAT_OUT * seats_out

    def _look_at_hand(self, hand: vec[i64]) -> None:
        cards, before, after, burdens = self.cards, self.before, self.after, BURDENS
        self.size = len(hand)
        # The last three cards, and the least burdens up to each of them.
        window: i64 = EDGE * CARD_CODES + EDGE
        one = two = three = i64(0)
        end: i64 = 2
        for card in hand:
            window = (window * CARD_CODES + card) & THREE_CARDS
            least = min(one + i64(burdens[card]), two + i64(burdens[window & TWO_CARDS]))
            one, two, three = min(least, three + i64(burdens[window])), one, two
            cards[end] = card
            end += 1
            before[end] = one
        cards[end] = cards[end + 1] = EDGE
        after[end] = after[end + 1] = after[end + 2] = one = two = three = 0
        window = EDGE * CARD_CODES + EDGE
        for i in range(end - 1, 1, -1):
            card = cards[i]
            window = (window * CARD_CODES + card) & THREE_CARDS
            least = min(one + i64(burdens[card]), two + i64(burdens[window & TWO_CARDS]))
            one, two, three = min(least, three + i64(burdens[window])), one, two
            after[i] = one

    def appeal(self, move: i64) -> float:
        deed, position = DEEDS[move // POSITIONS], move % POSITIONS + 2
        if deed // BY_KIND == INSERT:
            return -_in_turns(self._burden_with(self.game.drawn, position))
        if deed // BY_KIND == TAKE:
            return -_in_turns(self._burden_with(deed % BY_KIND, position)) - self.reserve_spent
        return self._appeal_of_playing(move)

    def _appeal_of_playing(self, move: i64) -> float:
        action = move // POSITIONS
        deed, position = DEEDS[action], move - action * POSITIONS + 2
        kind = deed // BY_KIND
        count = CARDS_PLAYED[kind]
        if count == self.size:
            return GOING_OUT
        appeal = -_in_turns(self._burden_without(position, position + count))
        if kind < STOP:
            # A combination's strength is its kind, plus its value over 12.
            return appeal + self.pressure * float(action + VALUES + 1) * (1 / VALUES) + self.combining
        game = self.game
        if kind == DRAW:
            return appeal - DRAW_PLAYED - (DRAW_LED if game.to_beat == 0 else 0.0)
        appeal -= STOPPING * float(len(game.reserves[game.to_move])) + STOP_DRAWING * self.drawing
        return appeal - (STOP_LED if game.to_beat == 0 else 0.0)

    def _burden_without(self, start: i64, end: i64) -> i64:
        """The cards that the gap brings together may combine."""
        cards, before, after, burdens = self.cards, self.before, self.after, BURDENS
        pair = cards[start - 1] * CARD_CODES + cards[end]
        left, right = before[start - 1], after[end + 1]
        least = min(before[start] + after[end], left + right + i64(burdens[pair]))
        least = min(least, before[start - 2] + right + i64(burdens[pair * CARD_CODES + cards[start - 2]]))
        return min(least, left + after[end + 2] + i64(burdens[pair * CARD_CODES + cards[end + 1]]))

    def _burden_with(self, card: i64, at: i64) -> i64:
        least = self.before[at] + self.after[at] + i64(BURDENS[card])
        for start, end in ((at - 1, at), (at, at + 1), (at - 1, at + 1), (at - 2, at), (at, at + 2)):
            together = card
            for i in range(start, end):
                together = together * CARD_CODES + self.cards[i]
            least = min(least, self.before[start] + self.after[end] + i64(BURDENS[together]))
        return least

    def _best_place(self, card: i64) -> tuple[i64, i64]:
        """Its position in the hand, from 0, and the burden then: before the one or two cards that it combines with."""
        cards, before, after, burdens = self.cards, self.before, self.after, BURDENS
        # Burden and position in one number, so that `min` finds both.
        best = (after[2] + i64(burdens[card])) * 32
        for at in range(2, self.size + 2):
            pair = card * CARD_CODES + cards[at]
            rest = min(
                i64(burdens[pair]) + after[at + 1], i64(burdens[pair * CARD_CODES + cards[at + 1]]) + after[at + 2]
            )
            best = min(best, (before[at] + rest) * 32 + at - 2)
        return best & 31, best >> 5

    def features(self) -> Features | None:
        return DealtFeatures()

    def trust(self) -> float:
        return TRUST

    def reward(self, state: State, seat: i64) -> float:
        """The chance of not being the game's loser."""
        if state.to_move == NOBODY:
            return float(state.points[seat])
        tokens = cast(Dealt, state).tokens
        odds = 0.0
        for count in tokens:
            odds += power(TOKEN_SAFETY, count)
        return 1 - power(TOKEN_SAFETY, tokens[seat]) / odds
