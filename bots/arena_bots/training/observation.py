"""A view as a vector of fixed size, and legal moves as a mask."""

from array import array
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, count
from typing import Final

import numpy as np
from numpy.typing import NDArray

from arena_bots.training.features import Feature, card_feature, history_feature, number_feature, seat_feature
from arena_engine import Setup, View
from arena_engine.rng import Rng

# No number of an observation is further from 0 than this.
LIMIT: Final = 200.0
_SAMPLE_VIEWS: Final = 3000


class Observer:
    """`size` is the length of an observation, and `layout` says where in it each field of the view lies."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._features = _features(setup)
        ends = list(accumulate(feature.size for feature in self._features.values()))
        self.size = ends[-1]
        self.layout = {
            name: slice(end - feature.size, end)
            for (name, feature), end in zip(self._features.items(), ends, strict=True)
        }

    def observe(self, view: View) -> NDArray[np.float32]:
        if not isinstance(view, self.setup.game.view_type) or view.players != self.setup.players:
            raise ValueError(
                f"This observer is for {self.setup.game.id} with {self.setup.players} players, "
                f"not a {type(view).__name__} with {view.players}."
            )
        numbers, seat = array("f"), view.seat
        for name, feature in self._features.items():
            numbers.fromlist(feature.encode(getattr(view, name), seat))
        return np.frombuffer(numbers, np.float32).clip(-LIMIT, LIMIT)

    def mask(self, legal: Iterable[int]) -> NDArray[np.int8]:
        """1 at the number of each legal move."""
        mask = np.zeros(self.setup.game.move_count, np.int8)
        mask[[int(move) for move in legal]] = 1
        return mask

    def __reduce__(self) -> tuple[type["Observer"], tuple[Setup]]:
        return Observer, (self.setup,)


@lru_cache(maxsize=64)
def _features(setup: Setup) -> dict[str, Feature]:
    game, players, views = setup.game, setup.players, _sample_views(setup)
    places = {card: place for place, card in enumerate(sorted(game.card_names))}
    features = {"seat": seat_feature(players), "history": history_feature(players)}
    for name in game.view_type.field_names():
        if name not in features:
            samples = [getattr(view, name) for view in views]
            is_cards = name in game.notation.card_fields
            features[name] = card_feature(samples, places) if is_cards else number_feature(samples, players)
    return features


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
