"""Workers on Ray, which is opened again whenever it goes away.

Ray's driver is a child process (`ray_driver`). When Ray's head dies, the driver's calls hang and Ray then ends its
process, which must therefore not be the server's.
"""

import logging
import pickle
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import Future, InvalidStateError
from contextlib import ExitStack, suppress
from functools import partial
from itertools import count
from multiprocessing.connection import Connection
from typing import Any, Final

from arena_engine.errors import ArenaError
from arena_tournaments.bot_files.shipping import archive_of
from arena_tournaments.model.faults import HostFailure
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.model.settings import MAX_WORKERS
from arena_tournaments.referee.block import Block
from arena_tournaments.referee.pauses import running_time
from arena_tournaments.referee.seats import Answer, Outcome
from arena_tournaments.referee.sockets import sweep_sockets
from arena_tournaments.workers.cluster.node import Node
from arena_tournaments.workers.cluster.session import cluster_member, private_ray
from arena_tournaments.workers.workers import Lane

# The driver reports the nodes every second. One that is silent for this long is stuck in a call to Ray.
_SILENT_SECONDS: Final = 60.0
_REOPEN_SECONDS: Final = 3.0
# Archives kept in Ray's object store, so that a long-lived server does not fill it.
_KEPT_ARCHIVES: Final = 256

log = logging.getLogger("arena")


class _Session:
    """One node and one driver, from their start until either ends."""

    def __init__(self, workers: int | None, cluster: str | None, answer: Answer | None) -> None:
        self.nodes: dict[str, int] = {}
        self._answer = answer
        self._ships_files = bool(cluster)
        self._ids = count()
        self._blocks: dict[int, Future[BlockResult]] = {}
        self._shipped: dict[str, None] = {}
        self._sending = threading.Lock()
        plan, environment = cluster_member(cluster) if cluster else private_ray(workers or 1)
        with ExitStack() as stack:
            stack.callback(sweep_sockets)
            self._node = stack.enter_context(Node(plan, environment))
            ours, theirs = socket.socketpair()
            self._pipe = Connection(ours.detach())
            with theirs:
                driver = subprocess.Popen(
                    [sys.executable, "-P", "-m", f"{__package__}.ray_driver", str(theirs.fileno())],
                    env=environment,
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )
            stack.callback(driver.wait)
            stack.callback(driver.kill)
            self.send("connect", self._node.address(), self._node.folder, answer is not None)
            try:
                self._receive()
            except (EOFError, OSError):
                raise ArenaError("Ray did not start: its driver's process died.") from None
            self._stack = stack.pop_all()

    def serve(self, stop: threading.Event) -> None:
        """Takes in the driver's messages until Ray is gone or `stop` is set."""
        heard = running_time()
        with suppress(EOFError, OSError):
            while not stop.is_set() and self._node.is_alive() and running_time() - heard < _SILENT_SECONDS:
                if self._pipe.poll(0.1):
                    self._receive()
                    heard = running_time()

    def close(self) -> None:
        self.nodes = {}
        self._stack.close()
        with self._sending:
            self._pipe.close()
        for id in list(self._blocks):
            self._settle(id, None, "Ray went away")

    def submit(self, block: Block, node: str, lane: Lane) -> Future[BlockResult]:
        digests = self._ship(block) if self._ships_files else []
        id = next(self._ids)
        future = self._blocks[id] = Future()
        future.add_done_callback(partial(self._forget, id))
        if not self.send("play", id, pickle.dumps(block), digests, node, lane.value):
            self._settle(id, None, "Ray went away")
        return future

    def send(self, *message: object) -> bool:
        with self._sending, suppress(OSError):
            self._pipe.send(message)
            return True
        return False

    def _ship(self, block: Block) -> list[str]:
        programs = {entrant.digest: entrant for entrant in block.entrants.values() if entrant.is_program}
        for digest, entrant in programs.items():
            if digest not in self._shipped:
                self.send("keep", digest, archive_of(entrant))
            self._shipped.pop(digest, None)
            self._shipped[digest] = None
        while len(self._shipped) > _KEPT_ARCHIVES:
            del self._shipped[oldest := next(iter(self._shipped))]
            self.send("forget", oldest)
        return list(programs)

    def _receive(self) -> None:
        message: tuple[Any, ...] = self._pipe.recv()
        match message:
            case "nodes", nodes:
                self.nodes = nodes
            case "played", id, result, failure:
                self._settle(id, result, failure)
            case "call", id, call:
                assert self._answer
                self._answer(call).add_done_callback(partial(self._reply, id))
            case "refused", reason:
                raise ArenaError(reason)

    def _settle(self, id: int, result: bytes | None, failure: str) -> None:
        if future := self._blocks.pop(id, None):
            with suppress(InvalidStateError):  # It was cancelled just now.
                if result is None:
                    future.set_exception(HostFailure(failure))
                else:
                    future.set_result(pickle.loads(result))

    def _forget(self, id: int, future: Future[BlockResult]) -> None:
        if future.cancelled():
            self._blocks.pop(id, None)
            self.send("cancel", id)

    def _reply(self, id: int, answered: Future[Outcome]) -> None:
        self.send("reply", id, None if answered.cancelled() or answered.exception() else answered.result())


class RayWorkers:
    """`workers` on a Ray of our own, or at most so many of `cluster`. It raises if Ray cannot be opened at first."""

    def __init__(self, workers: int | None, cluster: str | None, answer: Answer | None) -> None:
        self.limit = workers or MAX_WORKERS
        self._open = partial(_Session, workers, cluster, answer)
        self._session = self._open()
        self._gone = ""
        self._wanted, self._wanted_at = 0, 0.0
        self._is_cluster = bool(cluster)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._keep_open, name="ray", daemon=True)
        self._thread.start()

    @property
    def trouble(self) -> str:
        return self._gone or "no node of the cluster has a worker. Add one with `arena cluster join`."

    def nodes(self) -> dict[str, int]:
        return self._session.nodes

    def submit(self, block: Block, node: str, lane: Lane) -> Future[BlockResult]:
        return self._session.submit(block, node, lane)

    def want(self, workers: int) -> None:
        workers = min(workers, self.limit)
        # A lull between two blocks is no reason to shrink a cluster.
        if self._is_cluster and (workers > self._wanted or time.monotonic() > self._wanted_at + 10):
            self._wanted, self._wanted_at = workers, time.monotonic()
            self._session.send("want", workers)

    def close(self) -> None:
        if self._wanted and self._session.send("want", 0):
            time.sleep(0.2)  # The request outlives its driver, which is about to be killed.
        self._stop.set()
        self._thread.join()

    def _keep_open(self) -> None:
        while True:
            try:
                self._session.serve(self._stop)
            finally:
                self._gone = "Ray went away, and is being opened again."
                self._session.close()
            if self._stop.is_set():
                return
            log.warning(self._gone)
            while not self._reopen():
                if self._stop.wait(_REOPEN_SECONDS):
                    return
            log.warning("Ray is open again.")

    def _reopen(self) -> bool:
        try:
            self._session = self._open()
        except (ArenaError, OSError) as error:
            self._gone = f"Ray went away, and cannot be opened again yet. {error}"
            return False
        self._gone = ""
        return True
