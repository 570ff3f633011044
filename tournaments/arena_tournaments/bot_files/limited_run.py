"""Runs a compiler, and stops it at a limit. No limit counts time spent waiting for a CPU."""

import os
import selectors
import subprocess
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from arena_tournaments.bot_files.limits import MIB
from arena_tournaments.model.faults import HostFailure
from arena_tournaments.sandbox import keeper
from arena_tournaments.sandbox.procfs import Census, ProcessTree, Usage

_POLL_SECONDS: Final = 0.1


@dataclass(frozen=True)
class BuildLimits:
    """Times are seconds, and sizes are bytes."""

    cpu: float = 30
    # A compiler that neither runs nor waits for a CPU is reading something that will never come.
    stall: float = 30
    memory: int = 1024 * MIB
    disk: int = 256 * MIB
    printed: int = MIB
    program: int = 32 * MIB


@dataclass(frozen=True)
class Ending:
    status: int
    # Its standard output and standard error.
    product: bytes
    printed: bytes
    # The limit that it went past, as a clause. Empty if it ended by itself.
    excess: str


def run_limited(
    command: list[str], environment: Mapping[str, str], folder: Path, limits: BuildLimits, stop: threading.Event
) -> Ending:
    product, printed, excess = bytearray(), bytearray(), ""
    with (
        # Leaving this block closes the keeper's input, upon which it ends the whole tree.
        subprocess.Popen(
            [sys.executable, "-I", "-S", keeper.__file__, *command],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            umask=0o022,
        ) as process,
        selectors.DefaultSelector() as pipes,
    ):
        assert process.stdout and process.stderr
        pipes.register(process.stdout, selectors.EVENT_READ, product)
        pipes.register(process.stderr, selectors.EVENT_READ, printed)
        tree = ProcessTree(process.pid, Census())
        before, stalled = Usage(), 0.0
        while pipes.get_map() and not excess:
            if stop.is_set():
                raise HostFailure("the build was interrupted")
            ready = pipes.select(_POLL_SECONDS)
            for pipe, _ in ready:
                if data := os.read(pipe.fd, MIB):
                    pipe.data.extend(data)
                else:
                    pipes.unregister(pipe.fileobj)
            usage = tree.usage()
            # Polls are counted, not time, so that a pause of this process is not taken for the compiler's.
            stalled = 0.0 if ready or usage != before else stalled + _POLL_SECONDS
            before = usage
            passed = {
                f"it took more than {limits.cpu:g} s of processor time": usage.cpu > limits.cpu,
                f"it did nothing for {limits.stall:g} s": stalled > limits.stall,
                f"it used more than {limits.memory // MIB:,} MiB of memory": tree.memory() > limits.memory,
                f"it printed more than {limits.printed // MIB} MiB": len(printed) > limits.printed,
                f"its program is larger than {limits.program // MIB} MiB": len(product) > limits.program,
            }
            excess = next((clause for clause, is_passed in passed.items() if is_passed), "")
        if not excess:
            process.wait()
    return Ending(process.returncode, bytes(product), bytes(printed), excess)
