"""A bot's failures in a row on one worker. Enough of them suspend it."""

import time
from typing import Final

from arena_tournaments.model.faults import Failure, FaultKind

DEATHS: Final = 3
FAILED_STARTS: Final = 2


class FailureStreak:
    """One bot's run of failures on one worker, across all its processes there."""

    def __init__(self) -> None:
        self.suspended_for: Failure | None = None
        self._deaths = 0
        self._failed_starts = 0
        self._last_death = 0.0

    def begin_block(self, suspended_for: Failure | None, on_probation: bool) -> None:
        """Takes the driver's word for how the bot stands. On probation, one more failure suspends it again."""
        if on_probation:
            self._deaths, self._failed_starts = DEATHS - 1, FAILED_STARTS - 1
        elif self.suspended_for:
            self._deaths = self._failed_starts = 0
        self.suspended_for = suspended_for

    def answered(self) -> None:
        self._deaths = 0

    def started(self) -> None:
        self._failed_starts = 0

    def failed_to_start(self, failure: Failure) -> None:
        self._failed_starts += 1
        if self._failed_starts >= FAILED_STARTS:
            self.suspended_for = self.suspended_for or failure

    def died(self, failure: Failure, asked_at: float) -> None:
        """Counts a death or a timeout. Processes that stall side by side count once: no answer could come between."""
        if asked_at >= self._last_death:
            self._last_death = time.monotonic()
            self._deaths += 1
            if self._deaths >= DEATHS:
                self.suspended_for = self.suspended_for or failure

    def forfeit(self) -> Failure | None:
        """What a turn gets while the bot is suspended."""
        if self.suspended_for is None:
            return None
        return Failure(FaultKind.FORFEIT, f"was suspended, as it {self.suspended_for.message}")
