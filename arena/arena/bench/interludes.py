"""Gives a peer the machine for a moment at a time while a tournament plays, so that both meet the same machine.

The speed of a shared machine can halve from one second to the next.
"""

import time
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from typing import Final

import psutil

_PEER_SECONDS: Final = 0.1
_OUR_SECONDS: Final = 0.4


class Interludes:
    """`step` does a little work, and says how much. `spared` has the ids of the peer's own processes."""

    def __init__(self, step: Callable[[], int], spared: Collection[int] = ()) -> None:
        # For which the tournament has stood still.
        self.seconds = 0.0
        self._step = step
        self._spared = spared
        self._done = self._due = 0.0

    @property
    def rate(self) -> float:
        return self._done / self.seconds

    def hold_if_due(self) -> None:
        if time.perf_counter() < self._due:
            return
        ours = [child for child in psutil.Process().children(recursive=True) if child.pid not in self._spared]
        with ExitStack() as stopped:
            for process in ours:
                stopped.callback(_resume, process)
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            began = time.perf_counter()
            while time.perf_counter() < began + _PEER_SECONDS:
                self._done += self._step()
            self.seconds += time.perf_counter() - began
        self._due = time.perf_counter() + _OUR_SECONDS


def _resume(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        process.resume()
