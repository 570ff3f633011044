"""The base of the games in which each seat holds a hand."""

from librt.vecs import append, pop, vec
from mypy_extensions import i64

from arena_engine.state import State


class StateWithHands(State):
    """Changes hands in place, which saves an allocation a move. Once they are dealt, change them only through this.

    A clone shares them, so both then copy a hand before they first change it.
    """

    hands: vec[vec[i64]]

    def __init__(self) -> None:
        self._unshared: i64 = 0  # A bit for each seat.

    def share_hands_with(self, twin: "StateWithHands") -> None:
        twin.hands = self.hands[:]
        self._unshared = 0

    def remove_from_hand(self, seat: i64, card: i64) -> None:
        hand, moved = pop(self._own_hand(seat))
        i: i64 = len(hand)
        while moved != card:
            i -= 1
            hand[i], moved = moved, hand[i]
        self.hands[seat] = hand

    def take_from_hand(self, seat: i64, position: i64) -> i64:
        self.hands[seat], card = pop(self._own_hand(seat), position)
        return card

    def insert_in_hand(self, seat: i64, position: i64, card: i64) -> None:
        hand = append(self._own_hand(seat), card)
        for i in range(i64(len(hand)) - 1, position, -1):
            hand[i] = hand[i - 1]
        hand[position] = card
        self.hands[seat] = hand

    def exchange_in_hand(self, seat: i64, old: i64, new: i64) -> None:
        """For a sorted hand whose cards all differ. It stays sorted."""
        hand = self._own_hand(seat)
        i: i64 = 0
        for card in hand:
            i += i64(card < old)
        while i > 0 and hand[i - 1] > new:
            hand[i] = hand[i - 1]
            i -= 1
        while i + 1 < len(hand) and hand[i + 1] < new:
            hand[i] = hand[i + 1]
            i += 1
        hand[i] = new

    def _own_hand(self, seat: i64) -> vec[i64]:
        if not self._unshared >> seat & 1:
            self._unshared |= 1 << seat
            self.hands[seat] = self.hands[seat][:]
        return self.hands[seat]
