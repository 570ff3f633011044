"""Thirteen: judge each move by the plus signs that every seat then stands to bank, given who is likely to bust."""

from math import sqrt
from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.features import Features
from arena_engine.games.thirteen.cards import (
    ACCEPT,
    ARROW,
    BANK_ONE,
    BUSTS_AT,
    BUSTS_WITH_LIMIT_AT,
    CARD_CODES,
    DRAW,
    HAND,
    LIMIT,
    MOST_CARDS,
    PLUS_SIGNS,
    REFUSE,
)
from arena_engine.games.thirteen.features import ThirteenFeatures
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
SWING_PER_CARD: Final = 0.62
TRUST: Final = 0.007

BUST_ODDS: Final = 1000.0
MERIT_PER_SIGN: Final = MOST_CARDS * 10
MOST_SEATS: Final = 5

# What matters of a card, in one number, so that one sum gives all of it for a row: its value, and so many of these.
A_SIGN: Final = 1 << 10
A_HAND: Final = 1 << 20
A_LIMIT: Final = 1 << 30
FIELD: Final = A_SIGN - 1
FACTS: Final = vec[i64](
    [
        card % 10 + A_SIGN * PLUS_SIGNS[card // 10] + A_HAND * i64(card == HAND) + A_LIMIT * i64(card == LIMIT)
        for card in range(CARD_CODES)
    ]
)


def _prospects(facts: i64, value: float, signs: float, accepted: bool) -> tuple[float, float]:
    """The `signs` and `busts` of a row with these `facts`, which is about to get that much `value` and `signs`."""
    room = BUSTS_AT + (BUSTS_WITH_LIMIT_AT - BUSTS_AT) * i64(facts >= A_LIMIT) - (facts & FIELD)
    shown = float(facts >> 10 & FIELD)
    hands = facts >> 20 & FIELD
    if room <= 0 and (hands == 0 or accepted):
        return shown, BUST_ODDS
    left = float(room) + HAND_ROOM * float(hands) - value
    safety = max(left + SPARE_ROOM, 0.5)
    return shown + signs + SIGNS_PER_ROOM * left, 1 / (safety * safety)


@final
class ThirteenTactics(Tactics):
    game: Thirteen

    def __init__(self) -> None:
        # For each seat: its row's `FACTS`, the plus signs that it banks unless it busts, and the odds that it busts.
        self.facts = vec[i64]([0] * MOST_SEATS)
        self.signs = vec[float]([0.0] * MOST_SEATS)
        self.busts = vec[float]([0.0] * MOST_SEATS)
        # Sums over the seats, in which the mover's plus signs count 1 and each other seat's `others_share`.
        self.others_share = self.banked = self.at_risk = self.all_busts = 0.0

    def look_at(self, state: State) -> None:
        game = self.game = cast(Thirteen, state)
        self.others_share = -1 / float(game.players - 1)
        banked = at_risk = all_busts = 0.0
        for seat in range(game.players):
            facts: i64 = 0
            for card in game.rows[seat]:
                facts += FACTS[card]
            value = signs = 0.0
            if not game.served[seat]:
                is_dealer = seat == game.dealer
                value = OWN_COMING_VALUE if is_dealer else COMING_VALUE
                signs = OWN_COMING_SIGNS + CHOICE_SIGNS * float(len(game.packet)) if is_dealer else COMING_SIGNS
            signs, busts = _prospects(facts, value, signs, False)
            self.facts[seat], self.signs[seat], self.busts[seat] = facts, signs, busts
            share = 1.0 if seat == game.to_move else self.others_share
            banked += share * signs
            at_risk += share * signs * busts
            all_busts += busts
        self.banked, self.at_risk, self.all_busts = banked, at_risk, all_busts

    def appeal(self, move: i64) -> float:
        """The mover's expected plus signs, less the others' mean."""
        game, card = self.game, self.game.card
        seat = game.to_move if move >= ACCEPT else move
        facts = self.facts[seat]
        value = signs = straight_to_bank = 0.0
        if move == REFUSE:
            facts -= A_HAND
        elif card >= BANK_ONE:
            straight_to_bank = float(PLUS_SIGNS[card // 10])
        elif card != ARROW:
            facts += FACTS[card]
            if DRAW <= card < ARROW:
                value, signs = DRAWN_VALUE, DRAWN_SIGNS
        elif len(game.rows[seat]) > 0:
            facts -= FACTS[game.rows[seat][-1]]
        signs, busts = _prospects(facts, value, signs, move == ACCEPT)
        old_signs, old_busts = self.signs[seat], self.busts[seat]
        share = 1.0 if seat == game.to_move else self.others_share
        at_risk = self.at_risk + share * (signs * busts - old_signs * old_busts)
        banked = self.banked + share * (signs - old_signs + straight_to_bank)
        return banked - at_risk / (self.all_busts + busts - old_busts)

    def features(self) -> Features | None:
        return ThirteenFeatures()

    def trust(self) -> float:
        return TRUST

    def swing(self, state: State) -> float:
        game = cast(Thirteen, state)
        return MERIT_PER_SIGN * SWING_PER_CARD * sqrt(float(10 + (0 if game.last_round else len(game.pile))))
