"""Failures of ours in a row, and how long to rest before the next try."""

import time
from typing import Final

from arena_tournaments.model.faults import last_words

FIRST_REST: Final = 0.5
LONGEST_REST: Final = 15.0


class Setbacks:
    def __init__(self) -> None:
        self.count = 0
        # The last one, as a traceback or a sentence.
        self.detail = ""
        self._resting_until = 0.0

    @property
    def trouble(self) -> str:
        """What is wrong, in a line. One failure alone, such as a killed worker, is no trouble yet."""
        return last_words(self.detail) if self.count > 1 else ""

    def add(self, detail: str) -> None:
        self.count, self.detail = self.count + 1, detail
        if self.count > 1:
            self._resting_until = time.monotonic() + min(FIRST_REST * 2 ** min(self.count - 2, 20), LONGEST_REST)

    def clear(self) -> None:
        self.count, self.detail, self._resting_until = 0, "", 0.0

    def is_resting(self) -> bool:
        return time.monotonic() < self._resting_until
