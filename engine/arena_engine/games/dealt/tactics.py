"""Dealt: leave a hand that takes few turns to play, and keep something strong for when the reserve is gone."""

from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.games.dealt.moves import (
    BY_KIND,
    CARD_CODES,
    CARDS_PLAYED,
    DEEDS,
    DRAW,
    INSERT,
    JOKER,
    POSITIONS,
    STOP,
    STOP_CARD,
    TAKE,
    VALUES,
)
from arena_engine.games.dealt.plays import STANDS_FOR, combinations
from arena_engine.games.dealt.rules import NO_CARD, Dealt
from arena_engine.state import NOBODY, State
from arena_engine.tactics import Tactics, power

# A hand's burden is about the number of turns that it takes to play. A stronger combination is less of one.
KIND_RELIEF: Final = 0.11  # For each step of its kind.
VALUE_RELIEF: Final = 0.0089
JOKER_BURDEN: Final = 0.35
STOP_BURDEN: Final = 0.081
DRAW_BURDEN: Final = 0.12
PRESSURE: Final = 0.0078  # The worth of each step of a kind played, for each seat that has yet to beat it.
PRESSURE_NO_RESERVE: Final = 0.3  # The same, for a seat that has no reserve.
DRAWING: Final = 0.23  # The cost of a combination, for each `draw` in the trick.
DRAW_LED: Final = 0.32  # The cost of `draw` when no combination has been played in the trick.
RESERVE_SPENT: Final = 0.99
LAST_RESERVE_SPENT: Final = 0.23
GOING_OUT: Final = 10.0
TOKEN_SAFETY: Final = 0.3  # Each token multiplies the odds of being the game's loser by this.
TRUST: Final = 0.5

EDGE: Final = STOP_CARD  # What lies beyond the ends of a hand: a card that combines with nothing.
IMPOSSIBLE: Final = 100.0


def _work_out_burden(first: i64, second: i64, third: i64) -> float:
    """The burden of playing these cards in one turn. The third, or the last two, may be `NO_CARD`."""
    if second == NO_CARD and third == NO_CARD and first >= JOKER:
        return JOKER_BURDEN if first == JOKER else STOP_BURDEN if first == STOP_CARD else DRAW_BURDEN
    actions = combinations(STANDS_FOR[first], STANDS_FOR[second], STANDS_FOR[third])
    deed: i64 = DEEDS[int(actions).bit_length() - 1] if actions else 0
    if CARDS_PLAYED[deed // BY_KIND] != 1 + i64(second != NO_CARD) + i64(third != NO_CARD):
        return IMPOSSIBLE
    return 1 - KIND_RELIEF * float(deed // BY_KIND - 1) - VALUE_RELIEF * float(deed % BY_KIND)


BURDENS: Final = vec[float](
    [_work_out_burden(a, b, c) for a in range(CARD_CODES) for b in range(CARD_CODES) for c in range(CARD_CODES)]
)


def _burden_of(first: i64, second: i64, third: i64) -> float:
    return BURDENS[(first * CARD_CODES + second) * CARD_CODES + third]


@final
class DealtTactics(Tactics):
    """`cards` is the hand with two `EDGE`s at each end, which saves bounds checks. So positions here count from 2."""

    def __init__(self) -> None:
        self.cards = vec[i64]([EDGE] * (POSITIONS + 5))
        self.before = vec[float]([0.0] * (POSITIONS + 5))  # The least burden of the cards before each position.
        self.after = vec[float]([0.0] * (POSITIONS + 5))  # The same for the cards from each position on.

    def look_at(self, state: State) -> None:
        game = self.game = cast(Dealt, state)
        hand = game.hands[game.to_move]
        cards, before, after = self.cards, self.before, self.after
        end: i64 = len(hand) + 2
        self.size: i64 = len(hand)
        for i in range(len(hand)):
            cards[i + 2] = hand[i]
        cards[end] = cards[end + 1] = EDGE
        after[end] = after[end + 1] = after[end + 2] = 0.0
        for i in range(2, end):
            least = before[i] + _burden_of(cards[i], NO_CARD, NO_CARD)
            least = min(least, before[i - 1] + _burden_of(cards[i], cards[i - 1], NO_CARD))
            before[i + 1] = min(least, before[i - 2] + _burden_of(cards[i], cards[i - 1], cards[i - 2]))
        for i in range(end - 1, 1, -1):
            least = after[i + 1] + _burden_of(cards[i], NO_CARD, NO_CARD)
            least = min(least, after[i + 2] + _burden_of(cards[i], cards[i + 1], NO_CARD))
            after[i] = min(least, after[i + 3] + _burden_of(cards[i], cards[i + 1], cards[i + 2]))
        self.pressure = 0.0
        seat = game.next_in_round(game.to_move, 1)
        while seat != game.leader:
            self.pressure += PRESSURE if len(game.reserves[seat]) > 0 else PRESSURE_NO_RESERVE
            seat = game.next_in_round(seat, 1)

    def appeal(self, move: i64) -> float:
        game = self.game
        deed, position = DEEDS[move // POSITIONS], move % POSITIONS + 2
        kind = deed // BY_KIND
        if kind == INSERT:
            return -self._burden_with(game.drawn, position)
        if kind == TAKE:
            spent = RESERVE_SPENT + (LAST_RESERVE_SPENT if len(game.reserves[game.to_move]) == 1 else 0.0)
            return -self._burden_with(deed % BY_KIND, position) - spent
        if CARDS_PLAYED[kind] == self.size:
            return GOING_OUT
        appeal = -self._burden_without(position, position + CARDS_PLAYED[kind])
        if kind == DRAW and game.to_beat == 0:
            return appeal - DRAW_LED
        if kind >= STOP:
            return appeal
        strength = float(kind) + float(deed % BY_KIND) / VALUES
        return appeal + self.pressure * strength - DRAWING * float(game.to_draw) / 3

    def _burden_without(self, start: i64, end: i64) -> float:
        """The cards that the gap brings together may combine."""
        cards, before, after = self.cards, self.before, self.after
        left, right = cards[start - 1], cards[end]
        least = before[start] + after[end]
        least = min(least, before[start - 1] + after[end + 1] + _burden_of(left, right, NO_CARD))
        least = min(least, before[start - 2] + after[end + 1] + _burden_of(left, right, cards[start - 2]))
        return min(least, before[start - 1] + after[end + 2] + _burden_of(left, right, cards[end + 1]))

    def _burden_with(self, card: i64, at: i64) -> float:
        cards, before, after = self.cards, self.before, self.after
        left, right = cards[at - 1], cards[at]
        least = before[at] + after[at] + _burden_of(card, NO_CARD, NO_CARD)
        least = min(least, before[at - 1] + after[at] + _burden_of(card, left, NO_CARD))
        least = min(least, before[at] + after[at + 1] + _burden_of(card, right, NO_CARD))
        least = min(least, before[at - 1] + after[at + 1] + _burden_of(card, left, right))
        least = min(least, before[at - 2] + after[at] + _burden_of(card, left, cards[at - 2]))
        return min(least, before[at] + after[at + 2] + _burden_of(card, right, cards[at + 1]))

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
