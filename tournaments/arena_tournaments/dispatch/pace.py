"""How many deals make a block: enough for large batches, few enough that results keep arriving."""

from collections.abc import Iterable
from typing import Final

from arena_tournaments.model.matches import BlockResult
from arena_tournaments.referee.block import Block

BLOCK_SECONDS: Final = 5.0
# What a batch may cost, however few turns it holds. More deals make batches fuller, and hardly more numerous.
_BATCH_SECONDS: Final = 0.001
_FASTEST_GROWTH: Final = 10
_THIN_BATCH: Final = 16
_QUICK_MOVE_SECONDS: Final = 0.002
# Much of a quick program's time goes on batches, which more deals would share, so its blocks may be longer.
QUICK_FACTOR: Final = 3
# With a dialled-in bot most of the time is round trips, which more deals would share, so its blocks may be longer.
_NETWORK_FACTOR: Final = 6


class Pace:
    """Learns how long a deal takes from the last block that each entrant played in."""

    def __init__(self) -> None:
        self._seconds: dict[tuple[int, int], float] = {}

    def seconds(self, event: int, bots: Iterable[int]) -> float:
        """A deal with a bot that has not been timed yet fills a block by itself."""
        return max(self._seconds.get((event, entrant), BLOCK_SECONDS) for entrant in bots)

    def slowest(self, event: int) -> float | None:
        return max((seconds for (each, _), seconds in self._seconds.items() if each == event), default=None)

    def learn(self, block: Block, result: BlockResult) -> None:
        seconds = _seconds_per_deal(block, result)
        if remote := [id for id, entrant in block.entrants.items() if entrant.is_remote]:
            seconds /= _NETWORK_FACTOR
        for id in block.entrants:
            if id in remote or not remote or (block.event, id) not in self._seconds:
                self._seconds[block.event, id] = seconds


def _seconds_per_deal(block: Block, result: BlockResult) -> float:
    """What one more deal would have added."""
    seconds = max(result.play_seconds - result.batches * _BATCH_SECONDS, result.play_seconds / _FASTEST_GROWTH)
    moves = sum(effort.moves for id, effort in result.effort.items() if block.entrants[id].is_program)
    # The bots' own time, unlike the block's, grows little when the machine is overloaded.
    thinking = sum(effort.seconds for effort in result.effort.values())
    if thinking < _QUICK_MOVE_SECONDS * moves:
        if moves < _THIN_BATCH * result.batches:
            seconds = min(seconds, max(thinking, result.play_seconds / _FASTEST_GROWTH), BLOCK_SECONDS)
        seconds /= QUICK_FACTOR
    return max(seconds, _BATCH_SECONDS) / len(block.deals)
