"""The bots that are suspended across a tournament: when each is tried again, and how many deals it forfeits meanwhile.

Forfeits take no time to play, so a bot that had a bad second could lose a whole tournament in the next. Instead its
deals wait at first, and the longer it has been failing, the more of them are forfeited between two tries.
"""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Final

from arena_tournaments.model.faults import Failure, FaultKind
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.referee.block import Block

FIRST_WAIT: Final = 2.0
LONGEST_WAIT: Final = 1800.0


def forfeits_after(seconds: float) -> int:
    """The deals that a bot may forfeit before its next try: none for 5 s, 6 after 10 s, about 5,000 after 24 s."""
    return int(1.6 ** min(seconds, 60) / 16)


@dataclass
class _Suspension:
    failure: Failure
    since: float
    last_try: float
    wait: float = FIRST_WAIT
    forfeits_left: int = 0
    being_tried: bool = False
    # A bot that starts may fail in one game and not in another, so each event gives it a try of its own.
    fails_in: set[int] = field(default_factory=set)
    works_in: set[int] = field(default_factory=set)

    def is_untried_in(self, event: int) -> bool:
        return event not in self.fails_in and self.failure.kind is not FaultKind.NO_START


class Suspensions:
    def __init__(self, forfeits: bool = True) -> None:
        """Without `forfeits`, a suspended bot sits out until its next try."""
        self._forfeits = forfeits
        self._bots: dict[int, _Suspension] = {}

    def __contains__(self, entrant: int) -> bool:
        return entrant in self._bots

    def most_deals(self, entrant: int, event: int) -> float:
        """The largest block that the bot may be in now: one deal for a try, and none while its deals wait."""
        if not (suspension := self._in(event, entrant)):
            return math.inf
        if suspension.being_tried:
            return 0
        return 1 if self._is_due(suspension, event) else suspension.forfeits_left

    def begin(self, event: int, entrants: Iterable[int], deals: int) -> tuple[dict[int, Failure], frozenset[int]]:
        """Of a new block's entrants, those that forfeit it, with the reasons, and those for which it is a try."""
        forfeiting, tried = {}, set()
        for entrant in entrants:
            if not (suspension := self._in(event, entrant)):
                continue
            if deals == 1 and self._is_due(suspension, event):
                suspension.being_tried, suspension.last_try = True, time.monotonic()
                tried.add(entrant)
            else:
                suspension.forfeits_left = max(0, suspension.forfeits_left - deals)
                forfeiting[entrant] = suspension.failure
        return forfeiting, frozenset(tried)

    def learn(self, block: Block, result: BlockResult | None) -> None:
        """`result` is None if the block was lost."""
        now, failed = time.monotonic(), result.suspended if result else {}
        for entrant in block.on_probation:
            suspension = self._bots[entrant]
            suspension.being_tried = False
            if entrant in failed:
                suspension.wait = min(2 * suspension.wait, LONGEST_WAIT)
                suspension.forfeits_left = forfeits_after(now - suspension.since) if self._forfeits else 0
            elif result and suspension.is_untried_in(block.event):
                suspension.works_in.add(block.event)
            elif result:
                del self._bots[entrant]
        for entrant in failed.keys() - block.suspended.keys():
            suspension = self._bots.setdefault(entrant, _Suspension(failed[entrant], now, now))
            suspension.failure = failed[entrant]
            suspension.fails_in.add(block.event)
            suspension.works_in.discard(block.event)

    def _in(self, event: int, entrant: int) -> _Suspension | None:
        suspension = self._bots.get(entrant)
        return None if suspension is None or event in suspension.works_in else suspension

    def _is_due(self, suspension: _Suspension, event: int) -> bool:
        # With no forfeits left its deals are held up, and the tournament with them, so the wait is short.
        wait = FIRST_WAIT if self._forfeits and not suspension.forfeits_left else suspension.wait
        return suspension.is_untried_in(event) or time.monotonic() >= suspension.last_try + wait
