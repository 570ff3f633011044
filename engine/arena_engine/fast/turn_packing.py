"""A game's position as the bytes of a turn, with no `View` in between. Only the fields of that view reach it."""

from typing import final

from librt.strings import BytesWriter
from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.fast.packing import Layout, write_bytes, write_int, write_ints, write_lists
from arena_engine.state import State
from arena_engine.view_fields import ViewFields


@final
class TurnPacker(ViewFields):
    def __init__(self, common: bytes, turn: Layout, view: Layout) -> None:
        """`turn` has the match's id, the seat, the legal moves, the seed and the view, which follow `common`."""
        self._common = common
        self._turn = turn.numbers
        self._view = view.numbers
        self._out = BytesWriter()
        self._field: i64 = 0

    def pack(self, state: State, match_id: str, seed: i64) -> bytes:
        """The turn of the seat to move."""
        self._out.truncate(0)
        self._field = 0
        state.write_view(state.to_move, self)
        out, numbers = BytesWriter(), self._turn
        out.write(self._common)
        write_bytes(out, numbers[0], match_id.encode())
        write_int(out, numbers[1], state.to_move)
        write_ints(out, numbers[2], state.legal)
        write_int(out, numbers[3], seed)
        write_bytes(out, numbers[4], self._out.getvalue())
        return out.getvalue()

    def number(self, name: str, value: i64) -> None:
        write_int(self._out, self._next_number(), value)

    def flag(self, name: str, value: bool) -> None:
        write_int(self._out, self._next_number(), i64(value))

    def numbers(self, name: str, values: vec[i64]) -> None:
        write_ints(self._out, self._next_number(), values)

    def lists(self, name: str, by_seat: vec[vec[i64]]) -> None:
        write_lists(self._out, self._next_number(), by_seat)

    def _next_number(self) -> i64:
        self._field += 1
        return self._view[self._field - 1]
