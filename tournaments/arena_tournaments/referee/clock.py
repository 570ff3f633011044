"""One bot process's clock."""

import time
from collections.abc import Callable
from typing import Final

from arena_tournaments.referee.pauses import running_time
from arena_tournaments.sandbox.procfs import Usage

_LONGEST_WINDOW: Final = 0.25
# A bot could keep idle threads waiting for a CPU for ever, so plain wall time has a limit too.
_WALL_FACTOR: Final = 10
_WALL_EXTRA: Final = 20.0


def idle_time() -> float:
    """A time that stands still while the referee is paused, or busy, as it is with house bots' moves."""
    return running_time() - time.thread_time()


class Clock:
    """Holds at most `move_time + bank`. It runs while the bot owes an answer, and each answer adds `move_time`.

    The bot is charged its wall time less its wait for a CPU, or its CPU time, in turn or not, if that is greater.
    Reading those costs more than a quick bot's move, so quick answers are settled together, once per `window`.
    """

    def __init__(
        self,
        move_time: float,
        bank: float,
        meter: Callable[[], Usage] = Usage,
        now: Callable[[], float] = idle_time,
    ) -> None:
        self.move_time = move_time
        self.capacity = move_time + bank
        self.window = min(_LONGEST_WINDOW, self.capacity / 8)
        self._meter = meter
        self._now = now
        self._spent = 0.0
        self._left = self.capacity
        self._owing_since: float | None = None
        self._open_window(meter())

    def start(self) -> None:
        self._owing_since = self._now()

    def stop(self) -> None:
        self._wall += self._owing_for()
        self._owing_since = None

    def shown(self) -> float:
        """The time left, as the bot is told it."""
        return max(0.0, min(self.capacity, self._left + self._credit - self._wall))

    def remaining(self) -> float:
        """The time left by a fresh reading. It is negative if the bot is overdue."""
        wall, cpu = self._charges(self._meter())
        allowed = self._left + self._credit
        return min(
            min(allowed, self.capacity + self._wall) - wall,
            allowed - cpu,
            _WALL_FACTOR * self.capacity + _WALL_EXTRA - self._owing_for(),
        )

    def answered(self, answers: int) -> bool:
        """Credits answers that have arrived; false if they took more CPU time than the clock held.

        Wall time never refuses an answer that is here, since the delay may have been the referee's.
        """
        self.stop()
        self.start()
        if self._now() - self._window_opened < self.window:
            self._credit += answers * self.move_time
            return True
        in_time = self.settle()
        self._left = min(self.capacity, self._left + answers * self.move_time)
        return in_time

    def settle(self) -> bool:
        """Takes what has been used off the clock; false if its CPU time was more than the clock held."""
        usage = self._meter()
        wall, cpu = self._charges(usage)
        allowed = self._left + self._credit
        self._spent += max(wall, cpu)
        self._left = min(self.capacity, max(0.0, allowed - max(wall, cpu)))
        self._open_window(usage)
        return cpu <= allowed

    def take_spent(self) -> float:
        """The seconds charged since the last call."""
        spent, self._spent = self._spent, 0.0
        return spent

    def _open_window(self, usage: Usage) -> None:
        self._usage = usage
        self._window_opened = self._now()
        self._wall = self._credit = 0.0
        if self._owing_since is not None:
            self.start()

    def _owing_for(self) -> float:
        return 0.0 if self._owing_since is None else self._now() - self._owing_since

    def _charges(self, usage: Usage) -> tuple[float, float]:
        waited = usage.waiting - self._usage.waiting
        return self._wall + self._owing_for() - waited, usage.cpu - self._usage.cpu
