"""Keeps a large round's results out of the store until the whole round is in.

Quick programs need large blocks, so one block can put a game or a few bots far ahead of the rest. Stored at once, it
would leave an uneven tournament to whoever stops the run just then.
"""

import time
from collections import Counter, deque
from typing import Final, NamedTuple

from arena_tournaments.model.deals import Round
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.referee.block import Block

# A round is large if it adds more than this share to the deals before it.
_LARGE_SHARE: Final = 0.12
# What is held is lost if the run is killed, so a round that is held up is not waited for.
LONGEST_HOLD: Final = 90.0


class _Span(NamedTuple):
    """A large round, by each event's count of deals before and after it."""

    before: Counter[int]
    after: Counter[int]


class Holdback:
    def __init__(self) -> None:
        self._scheduled: Counter[int] = Counter()
        self._arrived: Counter[int] = Counter()
        self._released: Counter[int] = Counter()
        self._open: deque[_Span] = deque()
        self._held: list[tuple[float, Block, BlockResult]] = []

    def expect(self, fixtures: Round, stored: Counter[int]) -> None:
        """`stored` counts, by event, the round's deals that were played before a restart."""
        before = self._scheduled.copy()
        for fixture in fixtures:
            self._scheduled[fixture.event] += fixture.deals
        self._arrived += stored
        self._released += stored
        if not stored and 0 < before.total() * (1 + _LARGE_SHARE) < self._scheduled.total():
            self._open.append(_Span(before, self._scheduled.copy()))

    def add(self, block: Block, result: BlockResult) -> None:
        self._held.append((time.monotonic(), block, result))
        self._arrived[block.event] += len(result.matches) // block.setup.players

    def release(self) -> list[tuple[Block, BlockResult]]:
        """The blocks that can be stored now."""
        if self._open and self._held and time.monotonic() - self._held[0][0] > LONGEST_HOLD:
            self._open.popleft()
        while self._open and self._arrived >= self._open[0].after:
            self._open.popleft()
        ready, held, self._held = [], self._held, []
        for since, block, result in held:
            deals = len(result.matches) // block.setup.players
            if self._open and self._released[block.event] + deals > self._open[0].before[block.event]:
                self._held.append((since, block, result))
            else:
                self._released[block.event] += deals
                ready.append((block, result))
        return ready
