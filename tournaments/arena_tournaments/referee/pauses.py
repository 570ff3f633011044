"""Time in which this process did not run at all: it was stopped, its machine slept, or its container was frozen."""

import threading
import time
from collections import deque
from typing import Final

_TICK_SECONDS: Final = 0.05
# Shorter gaps between two ticks are usual on a busy machine.
SHORTEST_PAUSE: Final = 0.25


class _Pauses:
    """A thread ticks steadily. A long gap between ticks, less the CPU time used in it, was a pause."""

    def __init__(self) -> None:
        self.total = 0.0
        # The latest ones: when each ended, and its length.
        self.latest: deque[tuple[float, float]] = deque(maxlen=64)
        self._lock = threading.Lock()
        self._ticked = -1.0
        self._cpu = 0.0

    def catch_up(self) -> float:
        """Gives the time. After a pause, the thread that asks may wake before the one that ticks."""
        if (now := time.monotonic()) - self._ticked > SHORTEST_PAUSE:
            self._tick()
        return now

    def _tick(self) -> None:
        with self._lock:
            now, cpu = time.monotonic(), time.process_time()
            if self._ticked < 0:
                threading.Thread(target=self._keep_ticking, name="pauses", daemon=True).start()
            elif (gap := now - self._ticked - (cpu - self._cpu)) > SHORTEST_PAUSE:
                self.total += gap
                self.latest.append((now, gap))
            self._ticked, self._cpu = now, cpu

    def _keep_ticking(self) -> None:
        while True:
            time.sleep(_TICK_SECONDS)
            self._tick()


_PAUSES: Final = _Pauses()


def running_time() -> float:
    """Like `time.monotonic`, but it stands still while this process is paused."""
    return _PAUSES.catch_up() - _PAUSES.total


def pauses_in_last(seconds: float) -> list[float]:
    """The lengths of the pauses that ended within so many seconds of wall time."""
    since = _PAUSES.catch_up() - seconds
    return [length for ended, length in list(_PAUSES.latest) if ended >= since]
