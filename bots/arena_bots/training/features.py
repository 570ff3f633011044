"""How each kind of view field becomes a fixed count of numbers.

A field's kind is read from its values in some sample games, so a new game needs nothing here.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Final, NamedTuple

from arena_engine.state import BY_SEAT

MOST_SLOTS: Final = 48
HISTORY_SLOTS: Final = 12

# Takes the field's value and the seat that sees it.
Encode = Callable[[Any, int], list[float]]


class Feature(NamedTuple):
    size: int
    encode: Encode


def seat_feature(players: int) -> Feature:
    return Feature(players, lambda value, seat: [float(value == each) for each in range(players)])


def history_feature(players: int) -> Feature:
    """The latest entries, newest first: how far to our left each one's seat is, and what it did."""

    def encode(history: list[int], seat: int) -> list[float]:
        numbers: list[float] = []
        for entry in reversed(history[-HISTORY_SLOTS:]):
            actor, deed = divmod(entry, BY_SEAT)
            numbers += ((1 + (actor - seat) % players) / players, deed / BY_SEAT)
        return _padded(numbers, 2 * HISTORY_SLOTS)

    return Feature(2 * HISTORY_SLOTS, encode)


def number_feature(samples: Sequence[Any], players: int) -> Feature:
    """A flag, a number or a list of numbers, divided by the greatest that the samples hold."""
    if not isinstance(samples[0], list):
        scale = max(1, *map(abs, samples))
        return Feature(1, lambda value, seat: [value / scale])
    scale = max(1, max((abs(number) for numbers in samples for number in numbers), default=1))
    size = len(samples[0])
    if size and size % players == 0 and all(len(numbers) == size for numbers in samples):
        return Feature(size, lambda value, seat: _padded([n / scale for n in _own_first(value, seat, players)], size))
    slots = _slots(samples)
    return Feature(slots, lambda value, seat: _padded([number / scale for number in value[-slots:]], slots))


def card_feature(samples: Sequence[Any], places: Mapping[int, int]) -> Feature:
    """A card, a list of cards, or such a list for each seat. `places` numbers the card codes in use from 0."""
    counts = partial(_counts, places)
    if not isinstance(samples[0], list):
        return Feature(len(places), lambda card, seat: counts([card]))
    if samples[0] and isinstance(samples[0][0], list):
        players = len(samples[0])
        size, each = card_feature([cards for lists in samples for cards in lists], places)
        return Feature(
            players * size,
            lambda lists, seat: [number for cards in _own_first(lists, seat, players) for number in each(cards, seat)],
        )
    if all(cards == sorted(cards) for cards in samples):
        return Feature(len(places), lambda cards, seat: counts(cards))
    slots = _slots(samples)

    def in_order(cards: list[int], seat: int) -> list[float]:
        order = [(places[card] + 1) / len(places) if card in places else -1.0 for card in cards[-slots:]]
        return counts(cards) + counts(cards[-1:]) + _padded(order, slots)

    return Feature(2 * len(places) + slots, in_order)


def _counts(places: Mapping[int, int], cards: list[int]) -> list[float]:
    """A code that is not a card's stands for no card, or for one that is face down."""
    counts = [0.0] * len(places)
    for card in cards:
        if card in places:
            counts[places[card]] += 1
    return counts


def _slots(samples: Sequence[list[int]]) -> int:
    """Good play can make a list longer than the random play of the samples did."""
    return min(MOST_SLOTS, 2 * max(1, *map(len, samples)))


def _own_first(by_seat: list[Any], seat: int, players: int) -> list[Any]:
    start = seat * len(by_seat) // players
    return by_seat[start:] + by_seat[:start]


def _padded(numbers: list[float], size: int) -> list[float]:
    return numbers[:size] + [0.0] * (size - len(numbers))
