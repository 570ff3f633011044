"""Hands, piles and rows, as vectors of card codes.

No function here changes a vector that it is given. The games never change a hand in place either, so a state shares
its hands with its clones, and often with its legal moves.
"""

from typing import Any, Final

from librt.vecs import append, vec
from mypy_extensions import i64

NO_CARDS: Final = vec[i64]()
# Python ints for every card, move and history entry, made once: `as_list` reuses them instead of allocating.
READY_MADE: Final = 6000
_NUMBERS: Final[list[Any]] = list(range(READY_MADE))


def zeros(size: i64) -> vec[i64]:
    return vec[i64]([0] * size)


def empty_hands(players: i64) -> vec[vec[i64]]:
    hands = vec[vec[i64]](capacity=players)
    for _seat in range(players):
        hands = append(hands, NO_CARDS)
    return hands


def inserted(cards: vec[i64], position: i64, card: i64) -> vec[i64]:
    """`cards` with `card` standing at `position`."""
    result = zeros(len(cards) + 1)
    for i in range(len(cards)):
        result[i + i64(i >= position)] = cards[i]
    result[position] = card
    return result


def with_last(cards: vec[i64], card: i64) -> vec[i64]:
    return inserted(cards, len(cards), card)


def with_sorted(cards: vec[i64], card: i64) -> vec[i64]:
    """Sorted `cards` with `card` in its place."""
    position: i64 = 0
    for other in cards:
        position += i64(other < card)
    return inserted(cards, position, card)


def cut_out(cards: vec[i64], position: i64, count: i64) -> vec[i64]:
    """`cards` less the `count` cards from `position` on."""
    result = zeros(len(cards) - count)
    for i in range(len(result)):
        result[i] = cards[i + count * i64(i >= position)]
    return result


def without(cards: vec[i64], card: i64) -> vec[i64]:
    """`cards` less the last copy of `card`, if there is one."""
    position: i64 = -1
    for i in range(len(cards)):
        if cards[i] == card:
            position = i
    return cards if position < 0 else cut_out(cards, position, 1)


def exchanged(cards: vec[i64], old: i64, new: i64) -> vec[i64]:
    """Sorted `cards`, which all differ, with `new` in its place and `old` gone."""
    result = vec[i64]([new] * len(cards))
    for i in range(len(cards)):
        if cards[i] != old:
            result[i - i64(cards[i] > old) + i64(cards[i] > new)] = cards[i]
    return result


def in_order(cards: vec[i64]) -> vec[i64]:
    """A hand, sorted by counting the cards that go before each. That has no branch to mispredict, so it is fast."""
    result = zeros(len(cards))
    for i in range(len(cards)):
        key = cards[i] * 256 + i
        place: i64 = 0
        for j in range(len(cards)):
            place += i64(cards[j] * 256 + j < key)
        result[place] = cards[i]
    return result


def sorted_hands(cards: vec[i64], players: i64, size: i64) -> vec[vec[i64]]:
    """A block of `size` cards for each seat, from the top."""
    hands = vec[vec[i64]](capacity=players)
    for seat in range(players):
        hands = append(hands, in_order(cards[seat * size : (seat + 1) * size]))
    return hands


def tally(cards: vec[i64], codes: i64) -> vec[i64]:
    """How many there are of each card, for the codes below `codes`."""
    counts = zeros(codes)
    for card in cards:
        counts[card] += 1
    return counts


def spread(counts: vec[i64]) -> vec[i64]:
    """The cards of a tally, sorted."""
    total: i64 = 0
    for count in counts:
        total += count
    cards = zeros(total + 1)
    end: i64 = 0
    for card in range(len(counts)):
        # Writing each card once whatever its count leaves a branch only for the duplicates.
        cards[end] = card
        for copy in range(1, counts[card]):
            cards[end + copy] = card
        end += counts[card]
    return cards[:total]


def sizes(hands: vec[vec[i64]]) -> vec[i64]:
    result = zeros(len(hands))
    for seat in range(len(hands)):
        result[seat] = len(hands[seat])
    return result


def as_list(numbers: vec[i64]) -> list[int]:
    listed: list[Any] = [_NUMBERS[number] if 0 <= number < READY_MADE else _boxed(number) for number in numbers]
    return listed


def _boxed(number: int) -> Any:
    return number


def as_lists(hands: vec[vec[i64]]) -> list[list[int]]:
    return [as_list(hand) for hand in hands]


def from_list(cards: list[int]) -> vec[i64]:
    result = zeros(len(cards))
    for i in range(len(result)):
        result[i] = cards[i]
    return result


def from_lists(hands: list[list[int]]) -> vec[vec[i64]]:
    result = vec[vec[i64]](capacity=len(hands))
    for hand in hands:
        result = append(result, from_list(hand))
    return result
