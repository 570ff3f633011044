"""Hands, piles and rows, as vectors of card codes.

Only `clear` and `sort_from` change a vector that they are given. A state can share with its clones any vector that it
changes through the others.
"""

from typing import Any, Final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

NO_CARDS: Final = vec[i64]()
# Python ints for every card, move and history entry, made once: `as_list` reuses them instead of allocating.
READY_MADE: Final = 6000
_NUMBERS: Final[list[Any]] = list(range(READY_MADE))
_ZEROS: Final = vec[i64]([0] * 128)  # A slice of these is quicker than a vector that is filled.


def zeros(size: i64) -> vec[i64]:
    return _ZEROS[:size] if size <= len(_ZEROS) else vec[i64]([0] * size)


def clear(numbers: vec[i64]) -> None:
    """Sets them all to 0, in place."""
    for i in range(i64(len(numbers))):
        numbers[i] = 0


def empty_hands(players: i64) -> vec[vec[i64]]:
    hands = vec[vec[i64]](capacity=players)
    for _seat in range(players):
        hands = append(hands, NO_CARDS)
    return hands


def with_last(cards: vec[i64], card: i64) -> vec[i64]:
    return append(extend(vec[i64](capacity=len(cards) + 1), cards), card)


def inserted(cards: vec[i64], position: i64, card: i64) -> vec[i64]:
    """`cards` with `card` standing at `position`."""
    result = with_last(cards, card)
    for i in range(position, i64(len(cards))):
        result[i + 1] = cards[i]
    result[position] = card
    return result


def with_sorted(cards: vec[i64], card: i64) -> vec[i64]:
    """Sorted `cards` with `card` in its place."""
    position: i64 = 0
    for other in cards:
        position += i64(other < card)
    return inserted(cards, position, card)


def without(cards: vec[i64], card: i64) -> vec[i64]:
    """`cards` less the last copy of `card`, which must be there."""
    result = cards[:-1]
    i: i64 = len(result)
    while cards[i] != card:
        result[i - 1] = cards[i]
        i -= 1
    return result


def sort_from(cards: vec[i64], first: i64) -> None:
    """Sorts the last few cards in place."""
    for end in range(first + 1, i64(len(cards))):
        i = end
        while i > first and cards[i - 1] > cards[i]:
            cards[i - 1], cards[i] = cards[i], cards[i - 1]
            i -= 1


def in_order(cards: vec[i64]) -> vec[i64]:
    """A hand, sorted by counting the cards that go before each. That has few branches to mispredict, so it is fast."""
    result = vec[i64]([-1] * len(cards))
    for card in cards:
        place: i64 = 0
        for other in cards:
            place += i64(other < card)
        while result[place] == card:
            place += 1
        result[place] = card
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
    for i, card in enumerate(cards):
        result[i] = card
    return result


def from_lists(hands: list[list[int]]) -> vec[vec[i64]]:
    result = vec[vec[i64]](capacity=len(hands))
    for hand in hands:
        result = append(result, from_list(hand))
    return result
