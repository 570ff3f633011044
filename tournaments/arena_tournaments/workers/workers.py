"""Where blocks are played: in this process, or on Ray."""

import asyncio
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from typing import Protocol

from arena_tournaments.bot_files.shipping import locate_here
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.referee.block import Block
from arena_tournaments.referee.referee import Referee
from arena_tournaments.referee.seats import Call, Outcome, Relay
from arena_tournaments.referee.sockets import sweep_sockets
from arena_tournaments.workers.cluster.session import connect_ray, local_ray

# How a server answers the turns of its dialled-in bots. Any thread may call it.
Answer = Callable[[Call], Future[Outcome]]


class Workers(Protocol):
    def capacity(self) -> int:
        """How many blocks can be in play at once, just now."""

    def submit(self, block: Block) -> Future[BlockResult]: ...


class InProcess:
    def __init__(self, answer: Answer | None = None, memory: int | None = None) -> None:
        self._relay: Relay | None = (lambda call: asyncio.wrap_future(answer(call))) if answer else None
        self._referee = Referee(memory=memory)

    def capacity(self) -> int:
        return 1

    def submit(self, block: Block) -> Future[BlockResult]:
        return self._referee.play(block, locate_here, self._relay)

    def close(self) -> None:
        self._referee.close()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def open_workers(
    count: int | None = None, cluster: str | None = None, answer: Answer | None = None
) -> Iterator[Workers]:
    """`count` workers on a Ray of our own (default: one per core; 0: this process), or at most so many of a cluster."""
    with ExitStack() as stack:
        if count == 0 and not cluster:
            yield stack.enter_context(closing(InProcess(answer)))
            return
        stack.callback(sweep_sockets)
        stack.enter_context(connect_ray(cluster) if cluster else local_ray(count or usable_cores()))
        from arena_tournaments.workers.ray_relay import relay_through_ray
        from arena_tournaments.workers.ray_workers import RayWorkers

        relay = stack.enter_context(relay_through_ray(answer)) if answer else None
        yield RayWorkers(count or None, ship_files=bool(cluster), relay=relay)
