"""Failures of ours in a row, and how long to rest before the next try."""

import time
from typing import Final

from arena_tournaments.model.faults import last_words

FIRST_REST: Final = 0.5
# Waiting does not mend a game, so a run learns sooner that it cannot go on.
FIRST_REST_AFTER_GAME: Final = 0.01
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

    def add(self, detail: str, by_game: bool = False) -> None:
        self.count, self.detail = self.count + 1, detail
        if self.count > 1:
            first = FIRST_REST_AFTER_GAME if by_game else FIRST_REST
            self._resting_until = time.monotonic() + min(first * 2 ** min(self.count - 2, 20), LONGEST_REST)

    def clear(self) -> None:
        self.count, self.detail, self._resting_until = 0, "", 0.0

    def is_resting(self) -> bool:
        return time.monotonic() < self._resting_until
