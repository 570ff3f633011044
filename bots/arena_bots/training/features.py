"""Which kind of feature each field of a view becomes.

A field's kind is read from its values in some sample games, so a new game needs nothing here.
"""

from collections.abc import Sequence
from itertools import count
from typing import Any, Final

from arena_engine import Setup, View
from arena_engine.fast import observing
from arena_engine.fast.observing import Feature
from arena_engine.rng import Rng

MOST_SLOTS: Final = 48
HISTORY_SLOTS: Final = 12
_SAMPLE_VIEWS: Final = 3000


def features_of(setup: Setup) -> list[Feature]:
    game, players, views = setup.game, setup.players, _sample_views(setup)
    features = [Feature("seat", observing.SEAT, players), Feature("history", observing.HISTORY, 2 * HISTORY_SLOTS)]
    for name in game.view_type.field_names():
        samples = [getattr(view, name) for view in views]
        if name in game.notation.card_fields:
            features.append(_card_feature(name, samples, len(game.card_names)))
        elif name not in ("seat", "history"):
            features.append(_number_feature(name, samples, players))
    return features


def _number_feature(name: str, samples: Sequence[Any], players: int) -> Feature:
    """A flag, a number or a list of numbers, divided by the greatest that the samples hold."""
    if not isinstance(samples[0], list):
        return Feature(name, observing.NUMBER, 1, int(max(1, *map(abs, samples))))
    scale = max(1, max((abs(number) for numbers in samples for number in numbers), default=1))
    size = len(samples[0])
    if size and size % players == 0 and all(len(numbers) == size for numbers in samples):
        return Feature(name, observing.NUMBERS_BY_SEAT, size, scale)
    return Feature(name, observing.NUMBERS, _slots(samples), scale)


def _card_feature(name: str, samples: Sequence[Any], cards: int) -> Feature:
    """A card, a list of cards, or such a list for each seat. The game has so many different `cards`."""
    if not isinstance(samples[0], list):
        return Feature(name, observing.CARD, cards)
    if samples[0] and isinstance(samples[0][0], list):
        each = _card_feature(name, [held for lists in samples for held in lists], cards)
        return Feature(name, each.kind, len(samples[0]) * each.size, lists=len(samples[0]))
    if all(held == sorted(held) for held in samples):
        return Feature(name, observing.SORTED_CARDS, cards)
    return Feature(name, observing.ORDERED_CARDS, 2 * cards + _slots(samples))


def _slots(samples: Sequence[list[int]]) -> int:
    """Good play can make a list longer than the random play of the samples did."""
    return min(MOST_SLOTS, 2 * max(1, *map(len, samples)))


def _sample_views(setup: Setup) -> list[View]:
    """The views of whole random games. Their seeds are fixed, so the layout is the same on every machine."""
    views: list[View] = []
    seeds, rng = count(), Rng(0)
    while len(views) < _SAMPLE_VIEWS:
        state = setup.new_game(next(seeds))
        while not state.is_over():
            views.append(state.view(state.seat()))
            legal = state.legal_moves()
            state.apply(legal[rng.below(len(legal))])
        views.append(state.view(0))
    return views
