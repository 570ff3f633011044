"""The generator that a game in a file is handed."""

import random
from hashlib import blake2b
from typing import Any, Final

_BLOCK_BITS: Final = 512


class Chance(random.Random):
    """A `random.Random` whose draws are a keyed hash of its seed, so that those seen say nothing of the rest.

    Records hold its seed, so the bits that a seed gives never change. It is also far quicker to copy than its base.
    """

    def __init__(self, seed: int = 0) -> None:
        self.seed(seed)

    def seed(self, a: Any = 0, version: int = 2) -> None:
        self.setstate((blake2b(str(a).encode(), digest_size=32).digest(), 0, 0, 0, None))

    def getrandbits(self, k: int, /) -> int:
        while self._held < k:
            block = blake2b(self._blocks.to_bytes(8), key=self._key).digest()
            self._bits |= int.from_bytes(block) << self._held
            self._held += _BLOCK_BITS
            self._blocks += 1
        bits = self._bits & ((1 << k) - 1)
        self._bits >>= k
        self._held -= k
        return bits

    def random(self) -> float:
        return self.getrandbits(53) / 2**53

    def getstate(self) -> tuple[Any, ...]:
        return self._key, self._blocks, self._bits, self._held, self.gauss_next

    def setstate(self, state: tuple[Any, ...]) -> None:
        self._key: bytes = state[0]
        self._blocks: int = state[1]
        self._bits: int = state[2]
        self._held: int = state[3]
        self.gauss_next: float | None = state[4]

    def __deepcopy__(self, memo: object) -> "Chance":
        twin = Chance.__new__(Chance)
        twin.setstate(self.getstate())
        return twin
