"""Gathers a bot's answers into few messages, without holding any back for long."""

import threading
from collections import deque
from collections.abc import Iterator
from enum import Enum, auto
from queue import Empty, SimpleQueue
from typing import Final

from arena_protocol.channels import MAX_BATCH
from arena_protocol.turns import encode_answers

SEND_EVERY: Final = 0.05
LAST_SEND_SECONDS: Final = 1.0


class _Signal(Enum):
    BUSY = auto()
    IDLE = auto()
    CLOSED = auto()


class Outbox:
    """The bot's thread appends to `answers` inside `with outbox:`, and gRPC's thread reads `requests()`.

    Answers leave at the end of the block, and every 50 ms until then. An idle outbox takes no CPU time.
    """

    def __init__(self, hello: bytes) -> None:
        self.answers: deque[bytes] = deque()
        self._hello = hello
        self._signals: SimpleQueue[_Signal] = SimpleQueue()
        self._all_sent = threading.Event()

    def __enter__(self) -> None:
        self._signals.put(_Signal.BUSY)

    def __exit__(self, *_exception: object) -> None:
        self._signals.put(_Signal.IDLE)

    def close(self) -> None:
        """Gives the last answers time to leave. If the process exits first, the referee asks a new one again."""
        self._signals.put(_Signal.CLOSED)
        self._all_sent.wait(LAST_SEND_SECONDS)

    def requests(self) -> Iterator[bytes]:
        try:
            yield self._hello
            signal = _Signal.IDLE
            while signal is not _Signal.CLOSED:
                try:
                    signal = self._signals.get(timeout=SEND_EVERY if signal is _Signal.BUSY else None)
                except Empty:
                    pass
                else:
                    if signal is _Signal.BUSY:
                        continue
                while count := min(len(self.answers), MAX_BATCH):
                    yield encode_answers([self.answers.popleft() for _ in range(count)])
        finally:
            self._all_sent.set()
