"""Blocks as Ray's tasks. Import this only while the process is connected to Ray.

Blocks and results cross as bytes, so that the driver need not read them, and a node of another release can say so.
"""

import asyncio
import gc
import pickle
import traceback
from collections.abc import Mapping
from concurrent.futures import Future, wait
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, Final

import ray
from ray.exceptions import RayActorError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from arena_tournaments.model.faults import HostFailure

if TYPE_CHECKING:
    from arena_tournaments.model.matches import BlockResult
    from arena_tournaments.referee.referee import Referee
    from arena_tournaments.referee.seats import Relay

RELEASE: Final = version("card-arena")
Archives = Mapping[str, "ray.ObjectRef[bytes]"]


@cache
def _referee() -> "Referee":
    """Ray keeps a worker's process between tasks, and with it this referee and its bots' processes."""
    from arena_tournaments.referee.referee import Referee

    # A block keeps thousands of matches alive, which the collector would go through again and again.
    gc.freeze()
    gc.set_threshold(50_000)
    return Referee(node=ray.util.get_node_ip_address())  # type: ignore[no-untyped-call]


def _begin(release: str, block: bytes, archives: Archives, relay: "Relay | None") -> "Future[BlockResult]":
    """Inside a mapping, Ray leaves the archives where they are until a node that lacks the files asks."""
    from arena_tournaments.bot_files import BotPackage, materialise
    from arena_tournaments.bot_files.shipping import locate_here
    from arena_tournaments.model.entrants import Entrant

    async def locate(entrant: Entrant) -> BotPackage:
        if entrant.digest not in archives:
            return await locate_here(entrant)
        return await asyncio.to_thread(materialise, entrant.digest, lambda: ray.get(archives[entrant.digest]))

    if release != RELEASE:
        raise HostFailure(f"the node has Card Arena {RELEASE}, and the driver {release}. Install the same on both")
    return _referee().play(pickle.loads(block), locate, relay)


def _described(error: Exception) -> str:
    return str(error) if isinstance(error, HostFailure) else "".join(traceback.format_exception(error))


def play_block(release: str, block: bytes, archives: Archives, relay: "Relay | None") -> bytes | str:
    """The result, or what went wrong."""
    try:
        playing = _begin(release, block, archives, relay)
        try:
            # Ray cancels a task with a KeyboardInterrupt, which a plain wait would not notice.
            while not wait([playing], 0.1).done:
                pass
            return pickle.dumps(playing.result())
        finally:
            playing.cancel()
    except Exception as error:
        return _described(error)


class SideLane:
    """An actor that plays several blocks at once, and takes none of its node's workers."""

    async def play_block(self, release: str, block: bytes, archives: Archives, relay: "Relay | None") -> bytes | str:
        try:
            return pickle.dumps(await asyncio.wrap_future(_begin(release, block, archives, relay)))
        except Exception as error:
            return _described(error)


class Tasks:
    def __init__(self) -> None:
        # Ray must not run a block again by itself: a retry has to go to processes that have not seen its deals.
        self._task = ray.remote(num_cpus=1, max_retries=0)(play_block)
        self._side_lane: Any = ray.remote(num_cpus=0)(SideLane)
        self._side_lanes: dict[tuple[str, str], Any] = {}

    def submit(self, node_id: str, lane: str, block: bytes, archives: Archives, relay: "Relay | None") -> Any:
        there = NodeAffinitySchedulingStrategy(node_id, soft=False)
        if lane == "worker":
            return self._task.options(scheduling_strategy=there).remote(RELEASE, block, archives, relay)
        if not (actor := self._side_lanes.get((node_id, lane))):
            actor = self._side_lanes[node_id, lane] = self._side_lane.options(scheduling_strategy=there).remote()
        return actor.play_block.remote(RELEASE, block, archives, relay)

    def failed(self, node_id: str, lane: str, error: BaseException) -> None:
        if isinstance(error, RayActorError):
            self._side_lanes.pop((node_id, lane), None)
