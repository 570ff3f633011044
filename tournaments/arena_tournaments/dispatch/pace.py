"""How many deals make a block: enough for large batches, few enough that results keep arriving."""

from typing import Final

from arena_tournaments.blocks import Block, BlockResult, Deal

BLOCK_SECONDS: Final = 3.0


class Pace:
    """Learns how long a deal takes from the last block that each entrant played in."""

    def __init__(self) -> None:
        self._seconds: dict[tuple[int, int], float] = {}

    def seconds(self, event: int, deal: Deal) -> float:
        """A deal with a bot that has not been timed yet fills a block by itself."""
        return max(self._seconds.get((event, entrant), BLOCK_SECONDS) for entrant in deal.seats)

    def learn(self, block: Block, result: BlockResult) -> None:
        for entrant in block.entrants:
            self._seconds[block.event, entrant] = result.play_seconds / len(block.deals)
