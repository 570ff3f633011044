"""One process of a bot, from its start to the end of all its descendants."""

import asyncio
import os
import signal
import subprocess
import sys
from dataclasses import dataclass, replace
from typing import Final

from arena_protocol.channels import ADDRESS_VARIABLE, BROKE_PROTOCOL, PARAMS_VARIABLE, TOKEN_VARIABLE
from arena_tournaments.bot_files import BotPackage, bot_environment, explain_failure
from arena_tournaments.bot_files.cache import cached_copy
from arena_tournaments.bot_files.requirements import installed, path_variable
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.faults import Failure, FaultKind, last_words
from arena_tournaments.model.params import own_limits, params_json
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.referee.clock import Clock
from arena_tournaments.referee.output import Output
from arena_tournaments.referee.service import PlayService
from arena_tournaments.referee.stream import NO_HELLO, Stream
from arena_tournaments.sandbox import keeper
from arena_tournaments.sandbox.memory_cap import MemoryCap, delegated_cgroup
from arena_tournaments.sandbox.procfs import Census, ProcessTree, out_of_memory_kills
from arena_tournaments.sandbox.sandbox import Sandbox

_READ_BYTES: Final = 1 << 16
_READS_AT_ONCE: Final = 16
_LAST_BYTES: Final = 4096
# How long a bot whose stream has closed gets to exit by itself, and a keeper to end its tree.
_EXIT_SECONDS: Final = 2.0
_KEEPER_SECONDS: Final = 10.0
_MIB: Final = 1 << 20
# A cgroup also counts what the kernel holds for a bot, such as page tables and pipes.
_KERNEL_BYTES: Final = 32 * _MIB


@dataclass(frozen=True)
class Program:
    """How to start one entrant's processes, and where their output goes."""

    package: BotPackage
    sandbox: Sandbox | None
    limits: TimeLimits
    output: Output

    @classmethod
    def of(cls, entrant: Entrant, package: BotPackage, sandbox: Sandbox | None, limits: TimeLimits) -> "Program":
        """With the entrant's parameters, and its own clock if it has one."""
        return cls(replace(package, params=entrant.params), sandbox, own_limits(limits, entrant.params), Output())


def kept(command: list[str]) -> list[str]:
    """`command` under a keeper. Start it in a new session, with a pipe as standard input; closing that ends it all."""
    return [sys.executable, "-I", "-S", keeper.__file__, *command]


def plain_environment(address: str, token: str) -> dict[str, str]:
    """For a bot outside the sandbox."""
    return {**bot_environment(), ADDRESS_VARIABLE: address, TOKEN_VARIABLE: token}


def own_variables(package: BotPackage, sandboxed: bool = False) -> dict[str, str]:
    """Its parameters, and where its requirements are."""
    found_by = {} if sandboxed else path_variable(package.settings.requirements)
    return {PARAMS_VARIABLE: params_json(package.params), **found_by}


def _over_the_limit(sandbox: Sandbox) -> Failure:
    return Failure(FaultKind.MEMORY, f"used more than {sandbox.memory // _MIB} MiB of memory")


class BotProcess:
    def __init__(self, program: Program, service: PlayService, census: Census) -> None:
        self.start_seconds = 0.0
        self._program = program
        self._loop = asyncio.get_running_loop()
        self._exited: asyncio.Future[None] = self._loop.create_future()
        self._last_output = self._unlogged = b""
        self._is_starting = True
        self._stream: Stream | None = None
        self._killed_for: Failure | None = None
        self._cap: MemoryCap | None = None
        self._memory_kills = out_of_memory_kills()
        command = program.package.command()
        packages = installed(program.package.settings.requirements)
        own = own_variables(program.package, sandboxed=bool(program.sandbox))
        token, self._arrival = service.expect()
        if program.sandbox:
            copy = cached_copy(program.package)
            command, environment = program.sandbox.command(
                copy.command(), copy.root, service.socket.path, token, packages
            )
            if cgroup := delegated_cgroup():
                self._cap = MemoryCap(cgroup, program.sandbox.memory + program.sandbox.disk + _KERNEL_BYTES)
                command = self._cap.around(command)
        else:
            environment = plain_environment(service.socket.target, token)
        self._keeper = subprocess.Popen(
            kept(command),
            cwd=program.package.root,
            env=environment | own,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        assert self._keeper.stdin and self._keeper.stdout
        self._lifeline, self._pipe = self._keeper.stdin, self._keeper.stdout
        os.set_blocking(self._pipe.fileno(), False)
        self._loop.add_reader(self._pipe.fileno(), self._drain)
        self.tree = ProcessTree(self._keeper.pid, census)

    async def connect(self) -> Stream | Failure:
        """Waits for the bot's hello."""
        limit = self._program.limits.start_time
        clock = Clock(limit, 0, self.tree.usage)
        clock.start()
        while not (self._arrival.done() or self._exited.done()) and clock.remaining() > 0:
            await asyncio.wait((self._arrival, self._exited), timeout=clock.window, return_when=asyncio.FIRST_COMPLETED)
        self.start_seconds = limit - clock.remaining()
        self._is_starting = False
        self._log_lines()
        arrived = self._arrival.result() if self._arrival.done() else None
        if arrived is NO_HELLO:
            # Most often the process died, and the stream told us first.
            await asyncio.wait((self._exited,), timeout=_EXIT_SECONDS)
        elif arrived:
            self._stream = arrived if isinstance(arrived, Stream) else None
            return arrived
        if self._exited.done():
            return self._killed_for or self._death(FaultKind.NO_START, " before it connected")
        return arrived or Failure(FaultKind.NO_START, f"did not connect within {limit:g} s")

    async def diagnose(self, failure: Failure) -> Failure:
        """A stream that closes is most often a process that died, and then that is the failure."""
        if failure.kind is FaultKind.DISCONNECT:
            await asyncio.wait((self._exited,), timeout=_EXIT_SECONDS)
            if self._exited.done():
                return self._killed_for or self._death(FaultKind.CRASH)
        return failure

    def has_exited(self) -> bool:
        return self._exited.done()

    def was_killed_for_the_machine(self) -> bool:
        """Whether the kernel ended it for want of memory, although it was held to a limit and had kept to that."""
        killed = self._keeper.returncode in (-signal.SIGKILL, 128 + signal.SIGKILL) and not self._killed_for
        return killed and self._program.sandbox is not None and out_of_memory_kills() > self._memory_kills

    def check_memory(self) -> int:
        """The bytes in use. Past the sandbox's limit, the bot is ended."""
        sandbox = self._program.sandbox
        used = self.tree.memory((sandbox or Sandbox).memory)
        if sandbox and used > sandbox.memory:
            self._killed_for = _over_the_limit(sandbox)
            if self._stream:
                self._stream.close(self._killed_for)
            self._lifeline.close()
        return used

    async def stop(self, patience: float = 0.0) -> None:
        """Ends the whole tree, after `patience` seconds in which the bot may leave by itself."""
        self._arrival.cancel()
        if self._stream:
            self._stream.close()
        try:
            if patience:
                await asyncio.wait((self._exited,), timeout=patience)
        finally:
            self._lifeline.close()
            self.tree.close()
        await asyncio.wait((self._exited,), timeout=_KEEPER_SECONDS)
        if not self._exited.done():
            self._keeper.kill()
            self._finish()

    def _drain(self) -> None:
        for _ in range(_READS_AT_ONCE):
            try:
                data = os.read(self._pipe.fileno(), _READ_BYTES)
            except BlockingIOError:
                return
            if not data:
                # The keeper holds the pipe too, so it is the last to close it.
                self._finish()
                return
            self._unlogged += data
            self._last_output = (self._last_output + data[-_LAST_BYTES:])[-_LAST_BYTES:]
            # A bot's processes start together and fail alike, so their tracebacks would be shuffled into each other.
            if not self._is_starting or len(self._unlogged) > _LAST_BYTES:
                self._log_lines()

    def _log_lines(self) -> None:
        """A bot's processes share one log, so each adds whole lines."""
        text = self._unlogged
        cut = len(text) if len(text) - text.rfind(b"\n") > _LAST_BYTES else text.rfind(b"\n") + 1
        self._program.output.write(text[:cut])
        self._unlogged = text[cut:]

    def _finish(self) -> None:
        self._program.output.write(self._unlogged.removesuffix(b"\n") + b"\n" if self._unlogged else b"")
        self._unlogged = b""
        self._loop.remove_reader(self._pipe.fileno())
        self._pipe.close()
        self._keeper.wait()
        if self._cap and self._cap.close() and self._program.sandbox:
            self._killed_for = _over_the_limit(self._program.sandbox)
        self._exited.set_result(None)

    def _death(self, kind: FaultKind, when: str = "") -> Failure:
        status = self._keeper.returncode
        output = self._last_output.decode(errors="replace")
        if status == BROKE_PROTOCOL and self._program.package.settings.protocol == "stdio":
            return Failure(FaultKind.PROTOCOL, f"was stopped{when}: {last_words(output)}")
        killed = status > 128 and status - 128 in set(signal.Signals)
        how = f"was ended by {signal.Signals(status - 128).name}" if killed else f"exited with status {status}"
        cause = last_words(explain_failure(self._program.package, output, status) or output)
        if any(sign in output for sign in ("MemoryError", "out of memory", "bad_alloc", "memory allocation of")):
            kind = FaultKind.MEMORY
        return Failure(kind, f"{how}{when}: {cause}" if cause else f"{how}{when}")
