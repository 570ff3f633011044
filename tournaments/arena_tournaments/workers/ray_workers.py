"""Blocks as Ray tasks. Import this only while a session of `workers.cluster` is open."""

import asyncio
import time
from collections.abc import Mapping
from concurrent.futures import Future
from functools import cache
from typing import Final

import ray

from arena_tournaments.bot_files import BotPackage, materialise
from arena_tournaments.bot_files.shipping import archive_of, locate_here
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.referee.block import Block
from arena_tournaments.referee.referee import Referee
from arena_tournaments.referee.seats import Relay

_RECOUNT_SECONDS: Final = 2.0
# Archives kept in Ray's object store, so that a long-lived server does not fill it.
_KEPT_ARCHIVES: Final = 256


@cache
def _referee() -> Referee:
    """Ray keeps a worker's process between tasks, and with it this referee and its bots' processes."""
    return Referee(node=ray.util.get_node_ip_address())  # type: ignore[no-untyped-call]


def play_block(block: Block, archives: "Mapping[str, ray.ObjectRef[bytes]]", relay: Relay | None) -> BlockResult:
    """Inside a mapping, Ray leaves the archives where they are until a node that lacks the files asks."""

    async def locate(entrant: Entrant) -> BotPackage:
        if entrant.digest not in archives:
            return await locate_here(entrant)
        return await asyncio.to_thread(materialise, entrant.digest, lambda: ray.get(archives[entrant.digest]))

    return _referee().play(block, locate, relay).result()


class RayWorkers:
    def __init__(self, limit: int | None, ship_files: bool, relay: Relay | None) -> None:
        self._relay = relay
        self._limit = limit
        self._ship_files = ship_files
        # Ray must not run a block again by itself: a retry has to go to processes that have not seen its deals.
        self._task = ray.remote(num_cpus=1, max_retries=0)(play_block)
        self._archives: dict[str, ray.ObjectRef[bytes]] = {}
        self._cpus = 0
        self._counted = -_RECOUNT_SECONDS

    def capacity(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            self._cpus = int(ray.cluster_resources().get("CPU", 0))
            self._counted = time.monotonic()
        return min(self._cpus, self._limit or self._cpus)

    def submit(self, block: Block) -> Future[BlockResult]:
        shipped = [entrant for entrant in block.entrants.values() if entrant.is_program and self._ship_files]
        archives = {entrant.digest: self._archive(entrant) for entrant in shipped}
        return self._task.remote(block, archives, self._relay).future()

    def _archive(self, entrant: Entrant) -> "ray.ObjectRef[bytes]":
        archive = self._archives.pop(entrant.digest, None) or ray.put(archive_of(entrant))
        self._archives[entrant.digest] = archive
        if len(self._archives) > _KEPT_ARCHIVES:
            del self._archives[next(iter(self._archives))]
        return archive
