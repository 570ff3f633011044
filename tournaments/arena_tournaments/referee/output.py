"""A bot's output, capped."""

from typing import Final

KEPT_BYTES: Final = 16 * 1024


class Output:
    """Keeps the first and the last `KEPT_BYTES` of what is written between two calls of `take`."""

    def __init__(self) -> None:
        self._head = b""
        self._tail = b""
        self._written = 0

    def write(self, data: bytes) -> None:
        room = KEPT_BYTES - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:][-KEPT_BYTES:])[-KEPT_BYTES:]
        self._written += len(data)

    def take(self) -> str:
        dropped = self._written - len(self._head) - len(self._tail)
        gap = f"\n[arena] {dropped:,} bytes of output were dropped here.\n".encode() if dropped else b""
        text = (self._head + gap + self._tail).decode(errors="replace")
        self._head, self._tail, self._written = b"", b"", 0
        return text
