"""A Ray node in a session of its own, which lasts only as long as the process that asked for it.

The owner runs this module as a program and holds a pipe to it. However the owner ends, the pipe closes, and the
program ends Ray's processes and removes their folder. In its own session Ray never sees the terminal's Ctrl-C.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Final, NoReturn, Self

import psutil

from arena_engine.errors import ArenaError
from arena_tournaments.workers.cluster.private_ray import NodePlan, RayNode

# The path of a unix socket, which Ray makes in the folder, holds about 100 bytes.
LONGEST_TEMP_PATH: Final = 60
WRONG_TOKEN: Final = (
    "the head refused this machine's token. Copy ~/.ray/auth_token from the head, or set RAY_AUTH_TOKEN"
)


class Node:
    """Starts a node without waiting for it. Leaving the `with` block ends it."""

    def __init__(self, plan: NodePlan, environment: Mapping[str, str]) -> None:
        short = len(os.fsencode(tempfile.gettempdir())) <= LONGEST_TEMP_PATH
        self.folder = Path(tempfile.mkdtemp(prefix="arena-ray-", dir=None if short else "/tmp"))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, json.dumps(asdict(plan)), self.folder],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        # The program's id, and so its session's, cannot be reused until it has been waited for.
        _clear_away(self._process.pid, self.folder)
        self._process.communicate()

    def address(self) -> str:
        """Waits until the node is up, and gives the address of its cluster's head."""
        report = json.loads(self._read_line() or '{"error": "its process died"}')
        if "error" in report:
            raise ArenaError(f"Ray did not start: {report['error']}.")
        return str(report["address"])

    def is_alive(self) -> bool:
        # It is not waited for here, so that its id stays taken until `__exit__` has ended its session.
        return psutil.Process(self._process.pid).status() != psutil.STATUS_ZOMBIE

    def wait(self) -> None:
        """Returns when the node has died."""
        self._read_line()

    def _read_line(self) -> bytes:
        assert self._process.stdout is not None
        return self._process.stdout.readline()


def _clear_away(session: int, folder: Path) -> None:
    """Kills the other processes of a session and removes their folder. A bot's keeper has a session of its own."""
    deadline = time.monotonic() + 10
    while (members := _members(session)) and time.monotonic() < deadline:
        for pid in members:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(0.01)
    shutil.rmtree(folder, ignore_errors=True)


def _members(session: int) -> list[int]:
    members = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if pid and os.getsid(pid) == session and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                members.append(pid)
    return [pid for pid in members if pid != os.getpid()]


def _describe(error: Exception) -> str:
    causes = (error, error.__cause__, error.__context__)
    if any("auth" in f"{type(cause).__name__} {cause}".lower() for cause in causes):
        return WRONG_TOKEN
    return " ".join(str(error).split())[:400].removesuffix(".") or type(error).__name__


def _run_node(plan: NodePlan, folder: Path) -> None:
    def finish() -> NoReturn:
        _clear_away(os.getpid(), folder)
        os._exit(0)

    def finish_with_owner() -> None:
        os.read(sys.stdin.fileno(), 1)
        finish()

    # Ray's processes get no copy of the pipe for reports, so the owner sees it close when this process ends.
    reports = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    signal.signal(signal.SIGTERM, lambda *_: finish())
    threading.Thread(target=finish_with_owner, daemon=True).start()
    try:
        node = RayNode(plan, folder)
        os.write(reports, json.dumps({"address": node.address}).encode() + b"\n")
        while node.is_alive():
            time.sleep(0.5)
    except Exception as error:
        os.write(reports, json.dumps({"error": _describe(error)}).encode() + b"\n")
    finally:
        finish()


if __name__ == "__main__":
    _run_node(NodePlan(**json.loads(sys.argv[1])), Path(sys.argv[2]))
