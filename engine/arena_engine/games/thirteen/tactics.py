"""Thirteen: judge each move by the plus signs that every seat then stands to bank, given who is likely to bust."""

from math import sqrt
from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.games.thirteen.cards import (
    ACCEPT,
    ARROW,
    BANK_ONE,
    BUSTS_AT,
    BUSTS_WITH_LIMIT_AT,
    DRAW,
    HAND,
    LIMIT,
    MOST_CARDS,
    NO_CARD,
    PLUS_SIGNS,
    REFUSE,
)
from arena_engine.games.thirteen.rules import Thirteen
from arena_engine.state import State
from arena_engine.tactics import Tactics

COMING_VALUE: Final = 2.1  # The value expected of a card that a seat has yet to get from this packet.
COMING_SIGNS: Final = 0.91
OWN_COMING_VALUE: Final = 0.23  # Lower for the dealer, which chooses its own card.
OWN_COMING_SIGNS: Final = 0.12
CHOICE_SIGNS: Final = 0.24  # More, for each card that it can still choose from.
DRAWN_VALUE: Final = 2.1
DRAWN_SIGNS: Final = 0.52
HAND_ROOM: Final = 3.9  # A `hand` is as good as this much room in the row.
SIGNS_PER_ROOM: Final = 0.067  # The plus signs that a row will yet collect, for each point of room.
SPARE_ROOM: Final = 1.2  # The odds of busting go with the inverse square of the room plus this.
SWING_PER_CARD: Final = 0.7
TRUST: Final = 0.5

BUST_ODDS: Final = 1000.0
MERIT_PER_SIGN: Final = MOST_CARDS * 10
MOST_SEATS: Final = 5
NO_MOVE: Final = -1


@final
class ThirteenTactics(Tactics):
    def __init__(self) -> None:
        # For each seat: the plus signs that it will bank unless it busts, and the odds that it will be the one to.
        self.signs = vec[float]([0.0] * MOST_SEATS)
        self.odds = vec[float]([0.0] * MOST_SEATS)

    def look_at(self, state: State) -> None:
        self.game = cast(Thirteen, state)
        for seat in range(state.players):
            self.signs[seat], self.odds[seat] = self._prospects(seat, NO_MOVE)

    def appeal(self, move: i64) -> float:
        """The mover's expected plus signs, less the others' mean."""
        game = self.game
        receiver = game.to_move if move >= ACCEPT else move
        others_share = -1 / float(game.players - 1)
        banked = at_risk = all_odds = 0.0
        for seat in range(game.players):
            signs, odds = self._prospects(seat, move) if seat == receiver else (self.signs[seat], self.odds[seat])
            share = 1.0 if seat == game.to_move else others_share
            if seat == receiver and game.card >= BANK_ONE and move != REFUSE:
                banked += share * float(PLUS_SIGNS[game.card // 10])
            banked += share * signs
            at_risk += share * signs * odds
            all_odds += odds
        return banked - at_risk / all_odds

    def _prospects(self, seat: i64, move: i64) -> tuple[float, float]:
        """A seat's `signs` and `odds` after a move that concerns it, or after `NO_MOVE`."""
        game = self.game
        row = game.rows[seat]
        card: i64 = game.card if NO_MOVE < move < REFUSE else NO_CARD
        room: i64 = BUSTS_AT - card % 10
        has_limit = card == LIMIT
        hands = i64(card == HAND) - i64(move == REFUSE)
        shown: i64 = PLUS_SIGNS[card // 10] if card < BANK_ONE else 0
        for i in range(len(row) - i64(card == ARROW)):
            held = row[i]
            room -= held % 10
            shown += PLUS_SIGNS[held // 10]
            has_limit = has_limit or held == LIMIT
            hands += i64(held == HAND)
        if has_limit:
            room += BUSTS_WITH_LIMIT_AT - BUSTS_AT
        signs = float(shown)
        if room <= 0 and (hands == 0 or move == ACCEPT):
            return signs, BUST_ODDS
        left = float(room) + HAND_ROOM * float(hands)
        if DRAW <= card < ARROW:
            left -= DRAWN_VALUE
            signs += DRAWN_SIGNS
        if move == NO_MOVE and not game.served[seat]:
            is_dealer = seat == game.dealer
            left -= OWN_COMING_VALUE if is_dealer else COMING_VALUE
            signs += OWN_COMING_SIGNS + CHOICE_SIGNS * float(len(game.packet)) if is_dealer else COMING_SIGNS
        safety = max(left + SPARE_ROOM, 0.5)
        return signs + SIGNS_PER_ROOM * left, 1 / (safety * safety)

    def trust(self) -> float:
        return TRUST

    def swing(self, state: State) -> float:
        game = cast(Thirteen, state)
        return MERIT_PER_SIGN * SWING_PER_CARD * sqrt(float(16 + (0 if game.last_round else len(game.pile))))
