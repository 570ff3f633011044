"""The workers that a command's flags ask for: this process, a Ray of its own, or a cluster."""

import asyncio
import logging
import os
from concurrent.futures import Future
from contextlib import closing

from arena_engine.errors import ArenaError
from arena_tournaments.bot_files.shipping import locate_here
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.referee.block import Block
from arena_tournaments.referee.referee import Referee
from arena_tournaments.referee.seats import Answer, Relay
from arena_tournaments.sandbox.machine import usable_cores
from arena_tournaments.workers.ray_workers import RayWorkers
from arena_tournaments.workers.workers import Lane


class InProcess:
    limit = 1
    trouble = ""

    def __init__(self, answer: Answer | None = None, memory: int | None = None) -> None:
        self._relay: Relay | None = (lambda call: asyncio.wrap_future(answer(call))) if answer else None
        self._referee = Referee(memory=memory)

    def nodes(self) -> dict[str, int]:
        return {"local": 1}

    def submit(self, block: Block, node: str, lane: Lane) -> Future[BlockResult]:
        return self._referee.play(block, locate_here, self._relay)

    def want(self, workers: int) -> None:
        """This process is the one worker."""

    def close(self) -> None:
        self._referee.close()


def open_workers(
    count: int | None = None, cluster: str | None = None, answer: Answer | None = None
) -> "closing[InProcess | RayWorkers]":
    """`count` workers on a Ray of our own (default: one per core; 0: this process), or at most so many of a cluster."""
    named = os.environ.get("RAY_ADDRESS", "").strip()
    if cluster == "auto" and not (cluster := named):
        raise ArenaError("--ray auto takes the cluster's address from RAY_ADDRESS, which is not set.")
    if cluster:
        return closing(RayWorkers(count or None, cluster, answer))
    if count == 0:
        return closing(InProcess(answer))
    if named:
        logging.getLogger("arena").warning("Playing on this machine. To use the cluster in RAY_ADDRESS: --ray auto")
    return closing(RayWorkers(count or usable_cores(), None, answer))
