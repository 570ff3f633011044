"""Small sets of numbers as the bits of one integer, which spares the games a loop or an allocation."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

# Finds a bit's place with one lookup: the powers of two that fit all leave different remainders when divided by 67.
_PLACES: Final = {(1 << place) % 67: place for place in range(62)}
_PLACE_BY_REMAINDER: Final = vec[i64]([_PLACES.get(remainder, 0) for remainder in range(67)])


def count_bits(bits: i64) -> i64:
    """The size of a set of numbers below 24, by adding up ever wider groups of bits."""
    bits -= bits >> 1 & 0x555555
    bits = (bits & 0x333333) + (bits >> 2 & 0x333333)
    bits = (bits + (bits >> 4)) & 0x0F0F0F
    return bits * 0x010101 >> 16 & 0xFF


def lowest_bit(bits: i64) -> i64:
    """The least number in a set of numbers below 62. `bits &= bits - 1` takes it out."""
    return _PLACE_BY_REMAINDER[(bits & -bits) % 67]
