"""Ray's driver, as a program. It plays the blocks that `ray_workers` sends over a socket, until that closes."""

import os
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Final

from arena_engine.errors import ArenaError
from arena_tournaments.workers.cluster.private_ray import driver_environment, driving

_REPORT_SECONDS: Final = 1.0


class Driver:
    """Make it while this process is connected to Ray."""

    def __init__(self, pipe: Connection, relays: bool) -> None:
        import ray

        from arena_tournaments.workers import ray_relay, ray_tasks

        self._ray: Any = ray
        self._pipe = pipe
        self._sending = threading.Lock()
        self._node_ids: dict[str, str] = {}
        self._archives: dict[str, Any] = {}
        self._blocks: dict[int, Any] = {}
        self._tasks = ray_tasks.Tasks()
        self._operator = ray_relay.Operator(lambda id, call: self._send("call", id, call)) if relays else None

    def serve(self) -> None:
        threading.Thread(target=self._keep_reporting, daemon=True).start()
        while True:
            match self._pipe.recv():
                case "play", id, block, digests, node, lane:
                    self._play(id, block, digests, node, lane)
                case "cancel", id if task := self._blocks.get(id):
                    self._ray.cancel(task)
                case "keep", digest, archive:
                    self._archives[digest] = self._ray.put(archive)
                case "forget", digest:
                    del self._archives[digest]
                case "reply", id, outcome if self._operator:
                    self._operator.give(id, outcome)
                case "want", workers:
                    self._ask_autoscaler(workers)

    def _play(self, id: int, block: bytes, digests: list[str], node: str, lane: str) -> None:
        archives, node_id = {digest: self._archives[digest] for digest in digests}, self._node_ids[node]
        relay = self._operator.relay if self._operator else None
        task = self._blocks[id] = self._tasks.submit(node_id, lane, block, archives, relay)

        def report(done: Future[bytes | str]) -> None:
            del self._blocks[id]
            if error := done.exception():
                self._tasks.failed(node_id, lane, error)
            outcome = f"{type(error).__name__}: {error}" if error else done.result()
            self._send("played", id, *((None, outcome) if isinstance(outcome, str) else (outcome, "")))

        task.future().add_done_callback(report)

    def _ask_autoscaler(self, workers: int) -> None:
        from ray.autoscaler.sdk import request_resources

        request_resources(num_cpus=workers)

    def _keep_reporting(self) -> None:
        try:
            while True:
                alive = [node for node in self._ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
                # The id tells apart two nodes of one machine, and a node that has joined again.
                named = {f"{node['NodeManagerAddress']} ({node['NodeID'][:6]})": node for node in alive}
                self._node_ids |= {name: node["NodeID"] for name, node in named.items()}
                self._send("nodes", {name: int(node["Resources"]["CPU"]) for name, node in named.items()})
                time.sleep(_REPORT_SECONDS)
        finally:
            os._exit(1)

    def _send(self, *message: object) -> None:
        with self._sending:
            self._pipe.send(message)


def main(pipe: Connection) -> None:
    try:
        with driver_environment(os.environ):
            _, address, folder, relays = pipe.recv()
            with driving(address, Path(folder)):
                try:
                    Driver(pipe, relays).serve()
                finally:
                    os._exit(0)  # Leaving Ray politely can hang, and nobody is waiting for it.
    except Exception as error:
        with suppress(OSError):
            pipe.send(("refused", str(error) if isinstance(error, ArenaError) else f"Ray did not start: {error}."))


if __name__ == "__main__":
    main(Connection(int(sys.argv[1])))
