"""What the search's network reads of Thirteen: the card, and every row as it is and as a move would leave it."""

from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.cards import NO_CARDS, with_last, without, zeros
from arena_engine.features import Features, neighbours
from arena_engine.games.thirteen.cards import (
    ACCEPT,
    ARROW,
    BANK_ONE,
    DRAW,
    HAND,
    LIMIT,
    PLUS_SIGNS,
    REFUSE,
    limit,
    total,
)
from arena_engine.games.thirteen.rules import Thirteen
from arena_engine.state import State

MOST_ROOM: Final = 10  # More than any card's value.


def _signs(row: vec[i64]) -> i64:
    signs: i64 = 0
    for card in row:
        signs += PLUS_SIGNS[card // 10]
    return signs


def _hands(row: vec[i64]) -> i64:
    hands: i64 = 0
    for card in row:
        hands += i64(card == HAND)
    return hands


@final
class ThirteenFeatures(Features):
    game: Thirteen

    def __init__(self) -> None:
        super().__init__("thirteen")
        self.seats = NO_CARDS  # Ours, and then the others.
        self.at_least = zeros(MOST_ROOM + 1)  # How many face-down cards have at least each value.

    def describe_position(self, state: State) -> None:
        game = self.game = cast(Thirteen, state)
        others = neighbours(game)
        self.seats = vec[i64]([game.to_move, others[0], others[1], others[2]])
        self.flag(game.offered)
        self.flag(game.last_round)
        self.count(len(game.packet))
        self.count(min(len(game.pile), i64(24)) * i64(not game.last_round))
        card = game.card
        self.count(card % 10)
        self.count(PLUS_SIGNS[card // 10])
        self.flag(DRAW <= card < ARROW)
        self.flag(card == ARROW)
        self.flag(card == LIMIT)
        self.flag(card == HAND)
        self.flag(card >= BANK_ONE)
        self._describe_face_down_cards()
        for seat in self.seats:
            row = game.rows[seat]
            last = row[-1] if len(row) > 0 else i64(0)
            self._describe_row(row, game.served[seat] == 1)
            self.flag(seat == game.dealer)
            self.count(last % 10)
            self.count(PLUS_SIGNS[last // 10])
            self.flag(last in (LIMIT, HAND))

    def _describe_face_down_cards(self) -> None:
        game = self.game
        at_least = self.at_least = zeros(MOST_ROOM + 1)
        kinds = zeros(len(PLUS_SIGNS))
        for cards in vec[vec[i64]]([game.pile, game.packet]):
            for card in cards:
                at_least[card % 10] += 1
                kinds[card // 10] += 1
        values: i64 = 0
        for value in range(i64(MOST_ROOM - 1), -1, -1):
            values += value * at_least[value]
            at_least[value] += at_least[value + 1]
        self.mean(values, at_least[0])
        for kind in range(1, i64(len(kinds))):
            self.mean(kinds[kind], at_least[0])

    def _describe_row(self, row: vec[i64], served: bool) -> None:
        room, hands, signs = limit(row) - total(row), _hands(row), _signs(row)
        self.count(room)
        self.count(min(room, i64(7)))
        self.count(signs)
        self.count(hands)
        self.flag(served)
        # The chance that one more card busts it, and what is then at risk.
        busting = self.at_least[min(max(room, i64(0)), i64(MOST_ROOM))] * i64(hands == 0)
        self.mean(busting, self.at_least[0])
        self.mean(busting * signs * i64(not served), self.at_least[0])

    def describe_move(self, move: i64) -> None:
        game, card = self.game, self.game.card
        receiver = game.to_move if move >= ACCEPT else move
        before = game.rows[receiver]
        after = self._row_after(before, move)
        busts = total(after) >= limit(after)
        may_refuse = move < ACCEPT and _hands(before) > 0
        if busts and may_refuse:
            after, busts = without(before, HAND), False
        side = i64(1) if receiver == game.to_move else i64(-1)
        draws = move != REFUSE and DRAW <= card < ARROW and not busts
        self.flag(move == REFUSE)
        self.flag(may_refuse)
        self.count(side * i64(busts))
        self.count(side * i64(busts) * _signs(after))
        self.flag(busts)
        banked = PLUS_SIGNS[card // 10] * i64(card >= BANK_ONE and move != REFUSE)
        self.count(side * (_signs(after) - _signs(before) + banked))
        self.count(game.points[receiver] + _signs(after) - game.points[game.to_move] - _signs(game.rows[game.to_move]))
        room = min(max(limit(after) - total(after), i64(0)), i64(MOST_ROOM))
        self.mean(side * i64(draws and _hands(after) == 0) * self.at_least[room], self.at_least[0])
        self._describe_row(after, False)
        for seat in self.seats:
            receives = seat == receiver
            self.flag(receives)
            self._describe_row(after if receives else game.rows[seat], receives or game.served[seat] == 1)

    def _row_after(self, row: vec[i64], move: i64) -> vec[i64]:
        card = self.game.card
        if move == REFUSE:
            return without(row, HAND)
        if card == ARROW:
            return row[: max(len(row) - 1, 0)]
        return row if card >= BANK_ONE else with_last(row, card)
