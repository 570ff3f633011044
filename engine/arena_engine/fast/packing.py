"""Flat values to and from protobuf's wire format.

Filling a protobuf message from Python lists, and reading the lists back, costs more than all the rest of a turn.
This does the same job several times faster. It knows no particular message: `arena_protocol` makes each `Layout` from
the .proto files.
"""

from collections.abc import Sequence
from typing import Any, Final, final

from librt.strings import BytesWriter
from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr, u8

from arena_engine.cards import as_list, from_list, from_lists, zeros

# The kinds of field. When one is absent it reads as 0, False, "", b"" or [].
INT: Final = 0  # int32 or int64
BOOL: Final = 1
TEXT: Final = 2
MESSAGE: Final = 3  # left as bytes
INTS: Final = 4
MESSAGES: Final = 5
INT_LISTS: Final = 6  # repeated messages, each with its integers in field 1

_VARINT: Final = 0
_FIXED64: Final = 1
_SIZED: Final = 2
_FIXED32: Final = 5


@final
class Layout:
    """Some or all of a message's fields, each as (number, kind). Values are always in this order."""

    def __init__(self, fields: list[tuple[int, int]], alternatives: Sequence[int] = ()) -> None:
        """`alternatives` has the numbers of the fields that share a oneof with the last, and are read in its place."""
        self.numbers = vec[i64]([number for number, _ in fields])
        self._kinds = vec[i64]([kind for _, kind in fields])
        highest: int = max([number for number, _ in fields] + list(alternatives))
        self._places = vec[i64]([-1] * (highest + 1))
        for place in range(len(self.numbers)):
            self._places[self.numbers[place]] = place
        for number in alternatives:
            self._places[number] = len(fields) - 1

    def pack(self, values: list[Any]) -> bytes:
        """The message that holds `values`. None leaves a field out."""
        if len(values) != len(self._kinds):
            raise ValueError(f"{len(values)} values for {len(self._kinds)} fields")
        out = BytesWriter()
        for place in range(len(self._kinds)):
            if values[place] is not None:
                _write_field(out, self.numbers[place], self._kinds[place], values[place])
        return out.getvalue()

    def pack_attributes(self, source: object, names: tuple[str, ...]) -> bytes:
        """The message whose values are those attributes of `source`."""
        out = BytesWriter()
        for place in range(len(self._kinds)):
            _write_field(out, self.numbers[place], self._kinds[place], getattr(source, names[place]))
        return out.getvalue()

    def unpack(self, data: bytes) -> list[Any]:
        """The values in a message. Other fields are skipped; bytes that are no message raise ValueError."""
        values: list[Any] = [None] * len(self._kinds)
        reader = _Reader(data)
        end: i64 = len(data)
        while reader.at < end:
            tag = reader.varint()
            place: i64 = self._places[tag >> 3] if 0 <= tag >> 3 < len(self._places) else -1
            if place < 0:
                reader.skip(tag)
                continue
            kind: i64 = self._kinds[place]
            if kind == INTS:
                values[place] = reader.ints(tag, values[place])
            elif tag & 7 != (_VARINT if kind <= BOOL else _SIZED):
                reader.skip(tag)
            elif kind == INT:
                values[place] = reader.varint()
            elif kind == BOOL:
                values[place] = reader.varint() != 0
            elif kind == TEXT:
                values[place] = reader.sized().decode()
            elif kind == MESSAGE:
                values[place] = reader.sized()
            else:
                if values[place] is None:
                    values[place] = []
                items: list[object] = values[place]
                items.append(reader.int_list() if kind == INT_LISTS else reader.sized())
        for place in range(len(self._kinds)):
            if values[place] is None:
                values[place] = _absent(self._kinds[place])
        return values

    def unpack_attributes(self, data: bytes, target: object, names: tuple[str, ...]) -> None:
        values = self.unpack(data)
        for place in range(len(values)):
            setattr(target, names[place], values[place])


def pack_counted(messages: Sequence[bytes], outer: Layout, inner: Layout, first: i64, second: i64) -> bytes:
    """`outer`'s list of messages, each with the two fields of `inner` added. The first counts up from `first`."""
    out = BytesWriter()
    added = BytesWriter()
    for message in messages:
        added.truncate(0)
        write_int(added, inner.numbers[0], first)
        write_int(added, inner.numbers[1], second)
        _write_varint(out, outer.numbers[0] << 3 | _SIZED)
        _write_varint(out, len(message) + len(added))
        out.write(message)
        for place in range(len(added)):
            out.append(added[place])
        first += 1
    return out.getvalue()


def read_counted(data: bytes, outer: Layout, inner: Layout, first: i64) -> list[int] | None:
    """The quick way to read a list of pairs of numbers, of which the first ones count up from `first`.

    It gives the second ones, or None if the message is in any other form. `outer` has the list, and `inner` the pair.
    """
    seconds: list[int] = []
    reader = _Reader(data)
    try:
        while reader.at < reader.end:
            if reader.varint() != outer.numbers[0] << 3 | _SIZED:
                return None
            end = reader.end_of(reader.varint())
            if reader.varint() != inner.numbers[0] << 3 or reader.varint() != first + i64(len(seconds)):
                return None
            if reader.varint() != inner.numbers[1] << 3:
                return None
            second = reader.varint()
            if reader.at != end or not 0 <= second < 1 << 31:
                return None
            seconds.append(second)
    except ValueError:
        return None
    return seconds


def _absent(kind: i64) -> Any:
    if kind >= INTS:
        return []
    if kind == INT:
        return 0
    if kind == BOOL:
        return False
    return "" if kind == TEXT else b""


def _write_field(out: BytesWriter, number: i64, kind: i64, value: Any) -> None:
    if kind <= BOOL:
        write_int(out, number, value)
    elif kind == INTS:
        write_ints(out, number, from_list(value))
    elif kind == INT_LISTS:
        write_lists(out, number, from_lists(value))
    elif kind == TEXT:
        text: str = value
        write_bytes(out, number, text.encode())
    elif kind == MESSAGE:
        write_bytes(out, number, value)
    else:
        messages: list[bytes] = value
        for message in messages:
            write_bytes(out, number, message)


def write_int(out: BytesWriter, number: i64, value: i64) -> None:
    _write_varint(out, number << 3 | _VARINT)
    _write_varint(out, value)


def write_ints(out: BytesWriter, number: i64, values: vec[i64]) -> None:
    if len(values) > 0:
        start = _begin_sized(out, number)
        for value in values:
            if 0 <= value < 128:
                out.append(u8(value))
            else:
                _write_varint(out, value)
        _end_sized(out, start)


def write_lists(out: BytesWriter, number: i64, lists: vec[vec[i64]]) -> None:
    for values in lists:
        start = _begin_sized(out, number)
        write_ints(out, 1, values)
        _end_sized(out, start)


def write_bytes(out: BytesWriter, number: i64, data: bytes) -> None:
    _write_varint(out, number << 3 | _SIZED)
    _write_varint(out, len(data))
    out.write(data)


def _begin_sized(out: BytesWriter, number: i64) -> i64:
    """Leaves one byte for a size that is not known yet, which is nearly always enough. Gives where the rest starts."""
    _write_varint(out, number << 3 | _SIZED)
    out.append(0)
    return len(out)


def _end_sized(out: BytesWriter, start: i64) -> None:
    size = len(out) - start
    if size < 128:
        out[start - 1] = u8(size)
        return
    written = out.getvalue()[start:]
    out.truncate(start - 1)
    _write_varint(out, size)
    out.write(written)


def _write_varint(out: BytesWriter, value: i64) -> None:
    if value < 0:  # two's complement in 64 bits: nine groups of seven, then the sign
        for _ in range(9):
            out.append(u8(value & 127 | 128))
            value >>= 7
        value = 1
    while value > 127:
        out.append(u8(value & 127 | 128))
        value >>= 7
    out.append(u8(value))


@final
@mypyc_attr(acyclic=True)
class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at: i64 = 0
        self.end: i64 = len(data)

    def varint(self) -> i64:
        if self.at < self.end:
            byte: i64 = self.data[self.at]
            if byte < 128:
                self.at += 1
                return byte
        return self._long_varint()

    def _long_varint(self) -> i64:
        value: i64 = 0
        shift: i64 = 0
        while self.at < self.end:
            byte: i64 = self.data[self.at]
            self.at += 1
            if shift == 63:
                return value - (1 << 62) - (1 << 62) if byte & 1 else value
            value |= (byte & 127) << shift
            if byte < 128:
                return value
            shift += 7
        raise ValueError("the message ends inside a number")

    def end_of(self, size: i64) -> i64:
        if size < 0 or size > self.end - self.at:
            raise ValueError("the message ends inside a field")
        return self.at + size

    def sized(self) -> bytes:
        end = self.end_of(self.varint())
        start = self.at
        self.at = end
        return self.data[start:end]

    def ints(self, tag: i64, earlier: list[int] | None) -> list[int] | None:
        """The numbers of a field that may have been begun `earlier`."""
        if tag & 7 == _SIZED:
            end = self.end_of(self.varint())
            numbers = self._packed(end)
        elif tag & 7 == _VARINT:  # a sender is free not to pack them
            numbers = vec[i64]([self.varint()])
        else:
            self.skip(tag)
            return earlier
        if earlier is None:
            return as_list(numbers)
        earlier.extend(as_list(numbers))
        return earlier

    def _packed(self, end: i64) -> vec[i64]:
        """Cards take one byte and entries of a history two, so those are read without a call."""
        data, at = self.data, self.at
        numbers = zeros(end - at)
        count: i64 = 0
        while at < end:
            number: i64 = data[at]
            if number < 128:
                at += 1
            elif at + 1 < end and i64(data[at + 1]) < 128:
                number = number & 127 | i64(data[at + 1]) << 7
                at += 2
            else:
                self.at = at
                number = self._long_varint()
                at = self.at
            numbers[count] = number
            count += 1
        self.at = at
        return numbers if count == len(numbers) else numbers[:count]

    def int_list(self) -> list[int]:
        numbers: list[int] | None = None
        end = self.end_of(self.varint())
        while self.at < end:
            tag = self.varint()
            if tag >> 3 == 1:
                numbers = self.ints(tag, numbers)
            else:
                self.skip(tag)
        return [] if numbers is None else numbers

    def skip(self, tag: i64) -> None:
        wire_type = tag & 7
        if wire_type == _VARINT:
            self.varint()
        elif wire_type == _SIZED:
            self.at = self.end_of(self.varint())
        elif wire_type == _FIXED64:
            self.at = self.end_of(8)
        elif wire_type == _FIXED32:
            self.at = self.end_of(4)
        else:
            raise ValueError(f"the message has a field of wire type {wire_type}")
