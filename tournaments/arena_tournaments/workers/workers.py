"""What the dispatcher needs of workers."""

from concurrent.futures import Future
from enum import Enum
from typing import Protocol

from arena_tournaments.model.matches import BlockResult
from arena_tournaments.referee.block import Block


class Lane(Enum):
    """How a node plays a block. Only the first takes one of its workers, so the others never wait for one."""

    WORKER = "worker"
    # Trials, for which an entrant is waiting.
    URGENT = "urgent"
    # Blocks with a dialled-in bot, which spend most of their time waiting for it.
    REMOTE = "remote"


class Workers(Protocol):
    # The most workers to use, however many there are.
    limit: int

    @property
    def trouble(self) -> str:
        """Why there are no nodes, when there are none."""

    def nodes(self) -> dict[str, int]:
        """The nodes that are up and have workers, each with their number."""

    def submit(self, block: Block, node: str, lane: Lane) -> Future[BlockResult]:
        """Cancelling the future ends the block and its bots' processes."""

    def want(self, workers: int) -> None:
        """Says how many workers there is work for."""


def capacity(workers: Workers) -> int:
    return min(workers.limit, sum(workers.nodes().values()))
