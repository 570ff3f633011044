"""A view as a vector of fixed size, and legal moves as a mask."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from librt.vecs import vec
from mypy_extensions import i16
from numpy.typing import NDArray

from arena_bots.training.features import features_of
from arena_engine import Setup, View
from arena_engine.fast.observing import ObservationWriter

_features = lru_cache(maxsize=64)(features_of)


class Observer:
    """`size` is the length of an observation, and `layout` says where in it each field of the view lies."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        features = _features(setup)
        names, cards = setup.game.view_type.field_names(), sorted(setup.game.card_names)
        self.writer = ObservationWriter(features, names, cards, setup.players)
        self.size: int = self.writer.size
        self._scales = np.array(self.writer.scales, np.float32)
        self.layout = {each.name: slice(each.start, each.start + each.size) for each in features}

    def observe(self, view: View) -> NDArray[np.float32]:
        if not isinstance(view, self.setup.game.view_type) or view.players != self.setup.players:
            raise ValueError(
                f"This observer is for {self.setup.game.id} with {self.setup.players} players, "
                f"not a {type(view).__name__} with {view.players}."
            )
        return np.array(self.writer.write([view]), np.float32) / self._scales

    def scaled(self, written: vec[i16], into: NDArray[np.float32] | None = None) -> NDArray[np.float32]:
        """The observations that `writer` has written, a row for each."""
        whole = np.asarray(written).reshape(-1, self.size)
        rows = np.empty(whole.shape, np.float32) if into is None else into
        rows[...] = whole  # Quicker than a division that converts as it goes.
        rows /= self._scales
        return rows

    def mask(self, legal: Iterable[int]) -> NDArray[np.int8]:
        """1 at the number of each legal move."""
        mask = np.zeros(self.setup.game.move_count, np.int8)
        mask[[int(move) for move in legal]] = 1
        return mask

    def __reduce__(self) -> tuple[type["Observer"], tuple[Setup]]:
        return Observer, (self.setup,)
