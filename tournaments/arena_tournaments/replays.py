"""A match's shuffles and moves as a few hundred bytes. Stores keep this format, so it never changes.

The layout is: bytes per move (1 or 2), the number of shuffles, each shuffle as a length and card codes, then
the moves, little-endian.
"""

import struct
from collections.abc import Sequence


def pack(shuffles: Sequence[Sequence[int]], moves: list[int]) -> bytes:
    try:
        width, packed_moves = 1, bytes(moves)
    except ValueError:
        width, packed_moves = 2, struct.pack(f"<{len(moves)}H", *moves)
    parts = [bytes((width, len(shuffles)))]
    for shuffle in shuffles:
        parts += (bytes((len(shuffle),)), bytes(shuffle))
    return b"".join(parts) + packed_moves


def unpack(data: bytes) -> tuple[list[list[int]], list[int]]:
    width, count, at = data[0], data[1], 2
    shuffles = []
    for _ in range(count):
        end = at + 1 + data[at]
        shuffles.append(list(data[at + 1 : end]))
        at = end
    moves = data[at:] if width == 1 else struct.unpack_from(f"<{(len(data) - at) // 2}H", data, at)
    return shuffles, list(moves)
