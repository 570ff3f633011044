"""A small neural network that says how much it prefers each legal move. `train_search.py` finds its weights."""

import struct
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.native import PACKAGE

FIRST_LAYER: Final = 64
SECOND_LAYER: Final = 32


@final
class Network:
    """Two layers of rectified units. The first reads the position and one move.

    The weights are a row for each input, in the order in which `preferences` uses them. It only adds and multiplies,
    so every machine gets the same bits.
    """

    def __init__(self, weights: vec[float]) -> None:
        self.weights = weights

    def preferences(self, position: vec[float], moves: vec[float], count: i64) -> vec[float]:
        """For each of `count` moves, the logarithm of the odds that it would play it."""
        weights, width = self.weights, len(moves) // count
        for_move = FIRST_LAYER * (1 + len(position))
        for_second = for_move + FIRST_LAYER * width
        for_last = for_second + SECOND_LAYER * (1 + FIRST_LAYER)
        if for_last + SECOND_LAYER != len(weights):
            raise ValueError("The network was trained on other features. Run train_search.py.")
        shared = self._weighed(weights[:FIRST_LAYER], position, FIRST_LAYER)
        preferences = vec[float]([0.0] * count)
        for move in range(count):
            first = self._weighed(shared[:], moves[move * width : (move + 1) * width], for_move)
            biases = weights[for_second : for_second + SECOND_LAYER]
            second = self._weighed(biases, _rectified(first), for_second + SECOND_LAYER)
            preferences[move] = self._weighed(vec[float]([0.0]), _rectified(second), for_last)[0]
        return preferences

    def _weighed(self, sums: vec[float], inputs: vec[float], row: i64) -> vec[float]:
        """Adds to `sums` each input times its row of weights. The first row starts at `row`."""
        weights, width = self.weights, i64(len(sums))
        for number in inputs:
            if number != 0.0:
                for unit in range(width):
                    sums[unit] += number * weights[row + unit]
            row += width
        return sums


def _rectified(sums: vec[float]) -> vec[float]:
    return vec[float]([max(total, 0.0) for total in sums])


def weights_file(folder: str) -> Path:
    """For the game in that folder. It holds 32-bit floats, least byte first."""
    return PACKAGE / "games" / folder / "weights.bin"


def _read(folder: str) -> Network:
    stored = weights_file(folder).read_bytes()
    return Network(vec[float](struct.unpack(f"<{len(stored) // 4}f", stored)))


network_in: Callable[[str], Network] = cache(_read)
