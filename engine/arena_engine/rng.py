"""The random generator behind every shuffle, sample and playout: the same numbers compiled and interpreted."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from arena_engine.errors import ArenaError

# Words have 32 bits, so that no product reaches 2**63, where compiled code would wrap and Python would not.
WORD: Final = 0xFFFFFFFF
MAX_BOUND: Final = 0x80000000
MIXING_ROUNDS: Final = 6


def _rotate(word: i64, bits: i64) -> i64:
    return ((word << bits) | (word >> (32 - bits))) & WORD


@final
@mypyc_attr(acyclic=True)
class Rng:
    """Blackman and Vigna's xoshiro128**. Each `stream` (below 2**32) of a seed is a sequence of its own."""

    def __init__(self, seed: int, stream: i64 = 0) -> None:
        if seed < 0:
            raise ArenaError(f"A seed is a whole number from 0 up, not {seed}.")
        self.a: i64 = 0x243F6A88
        self.b: i64 = 0x85A308D3
        self.c: i64 = 0x13198A2E
        self.d: i64 = 0x03707344
        while True:
            high = seed >> 32 >> 32
            self._absorb(seed & WORD, seed >> 32 & WORD, high & WORD, high >> 32 & WORD, stream)
            seed = high >> 32 >> 32
            if seed == 0:
                break

    def _absorb(self, a: i64, b: i64, c: i64, d: i64, stream: i64) -> None:
        """Stirs 128 bits in. They are added again afterwards, so one stream's state does not unwind to the seed."""
        self.a ^= a
        self.b ^= b
        self.c ^= c
        self.d ^= d
        a, b, c, d = self.a, self.b, self.c, self.d
        for _round in range(MIXING_ROUNDS):
            a = (a + b + stream) & WORD
            d = _rotate(d ^ a, 16)
            c = (c + d) & WORD
            b = _rotate(b ^ c, 12)
            a = (a + b) & WORD
            d = _rotate(d ^ a, 8)
            c = (c + d) & WORD
            b = _rotate(b ^ c, 7)
        self.a = (self.a + a) & WORD
        self.b = (self.b + b) & WORD
        self.c = (self.c + c) & WORD
        self.d = (self.d + d) & WORD

    def word(self) -> i64:
        """The next 32 bits."""
        a, b = self.a, self.b
        c = self.c ^ a
        d = self.d ^ b
        self.a = a ^ d
        self.b = b ^ c
        self.c = c ^ ((b << 9) & WORD)
        self.d = _rotate(d, 11)
        return (_rotate((b * 5) & WORD, 7) * 9) & WORD

    def below(self, n: i64) -> i64:
        """One of 0 to n - 1, each exactly as likely (Lemire's method). `n` is from 1 to 2**31."""
        scaled = self.word() * n
        return scaled >> 32 if 1 <= n <= MAX_BOUND and scaled & WORD >= n else self._below_with_care(n, scaled)

    def _below_with_care(self, n: i64, scaled: i64) -> i64:
        """The rare case. Kept apart, it leaves `below` small enough for the compiler to inline."""
        if n < 1 or n > MAX_BOUND:
            raise ValueError("below() takes a number from 1 to 2**31")
        while scaled & WORD < n and scaled & WORD < (WORD + 1) % n:
            scaled = self.word() * n
        return scaled >> 32

    def shuffled(self, cards: vec[i64]) -> vec[i64]:
        """A copy of `cards` in random order."""
        cards = cards[:]
        for last in range(i64(len(cards)) - 1, 0, -1):
            other = self.below(last + 1)
            cards[last], cards[other] = cards[other], cards[last]
        return cards
