"""How many deals make a block: enough for large batches, few enough that results keep arriving."""

from typing import Final

from arena_tournaments.blocks import Block, BlockResult, Deal
from arena_tournaments.entrants import Kind

BLOCK_SECONDS: Final = 3.0
# With a dialled-in bot most of the time is round trips, which more deals would share, so its blocks may be longer.
_NETWORK_FACTOR: Final = 10


class Pace:
    """Learns how long a deal takes from the last block that each entrant played in."""

    def __init__(self) -> None:
        self._seconds: dict[tuple[int, int], float] = {}

    def seconds(self, event: int, deal: Deal) -> float:
        """A deal with a bot that has not been timed yet fills a block by itself."""
        return max(self._seconds.get((event, entrant), BLOCK_SECONDS) for entrant in deal.seats)

    def learn(self, block: Block, result: BlockResult) -> None:
        seconds = result.play_seconds / len(block.deals)
        dialled_in = [id for id, entrant in block.entrants.items() if entrant.kind is Kind.DIAL_IN]
        for id in dialled_in or block.entrants:
            self._seconds[block.event, id] = seconds / _NETWORK_FACTOR if dialled_in else seconds
        for id in block.entrants:
            self._seconds.setdefault((block.event, id), seconds / _NETWORK_FACTOR)
