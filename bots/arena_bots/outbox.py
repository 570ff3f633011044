"""Gathers a bot's answers into few messages, without holding any back for long."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Final

from arena_protocol.channels import MAX_BATCH
from arena_protocol.turns import encode_answers

SEND_EVERY: Final = 0.05


class Outbox:
    """The bot appends to `answers` inside `with outbox:`.

    They leave at the end of the block, and every 50 ms until then. An idle outbox takes no CPU time.
    """

    def __init__(self, send: Callable[[bytes], None]) -> None:
        self.answers: deque[bytes] = deque()
        self._send = send
        self._sending = threading.Lock()
        self._batches = 0
        self._is_busy = False
        self._in_use = threading.Event()
        threading.Thread(target=self._send_meanwhile, name="outbox", daemon=True).start()

    def __enter__(self) -> None:
        self._batches += 1
        self._is_busy = True
        if not self._in_use.is_set():
            self._in_use.set()

    def __exit__(self, *_exception: object) -> None:
        self._is_busy = False
        self._flush()

    def _flush(self) -> None:
        with self._sending:
            while count := min(len(self.answers), MAX_BATCH):
                self._send(encode_answers([self.answers.popleft() for _ in range(count)]))

    def _send_meanwhile(self) -> None:
        """Waking it for each batch would cost more than a quick batch does, so it sleeps only once batches stop."""
        while self._in_use.wait():
            before = self._batches
            time.sleep(SEND_EVERY)
            self._flush()
            if before == self._batches:
                self._in_use.clear()
                if self._is_busy:
                    self._in_use.set()
