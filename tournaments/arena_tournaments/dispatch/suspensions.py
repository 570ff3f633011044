"""The bots that are suspended across a tournament, and when each gets another chance."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

from arena_tournaments.model.faults import Failure, FaultKind
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.referee.block import Block

FIRST_WAIT: Final = 60.0
LONGEST_WAIT: Final = 1800.0


@dataclass
class _Case:
    failure: Failure
    event: int
    wait: float
    since: float
    being_tried: bool = False


class Suspensions:
    def __init__(self, first_wait: float = FIRST_WAIT) -> None:
        self._first_wait = first_wait
        self._cases: dict[int, _Case] = {}

    def __contains__(self, entrant: int) -> bool:
        return entrant in self._cases

    def being_tried(self, entrant: int) -> bool:
        """Its other deals wait meanwhile, or they would all be forfeited before it could clear itself."""
        return entrant in self._cases and self._cases[entrant].being_tried

    def is_due(self, entrant: int, event: int | None = None) -> bool:
        """A retry comes after a wait that doubles, and in a later game, which may not trouble a bot that starts."""
        case = self._cases.get(entrant)
        if case is None or case.being_tried:
            return False
        later_game = event is not None and event > case.event and case.failure.kind is not FaultKind.NO_START
        return later_game or time.monotonic() >= case.since + case.wait

    def begin(self, entrants: Iterable[int], retried: frozenset[int]) -> dict[int, Failure]:
        """Those of a new block's entrants that forfeit, with the reasons."""
        for entrant in retried:
            self._cases[entrant].being_tried = True
        return {id: self._cases[id].failure for id in entrants if id in self._cases and id not in retried}

    def learn(self, block: Block, result: BlockResult | None) -> None:
        """`result` is None if the block was lost."""
        for entrant in block.on_probation:
            case = self._cases[entrant]
            case.being_tried = False
            if result and (failure := result.suspended.get(entrant)):
                wait = min(2 * case.wait, LONGEST_WAIT)
                self._cases[entrant] = _Case(failure, max(case.event, block.event), wait, time.monotonic())
            elif result:
                del self._cases[entrant]
        for entrant, failure in result.suspended.items() if result else ():
            if entrant not in self._cases and entrant not in block.suspended:
                self._cases[entrant] = _Case(failure, block.event, self._first_wait, time.monotonic())
