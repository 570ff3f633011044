"""One process of a bot on the real play stream, with no time limit. It shares this terminal, so its debugger works."""

import asyncio
import math
import subprocess
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Final

import psutil

from arena_protocol.channels import ADDRESS_VARIABLE, TOKEN_VARIABLE
from arena_tournaments.bot_files import BotPackage, bot_environment
from arena_tournaments.model.faults import Failure, FaultKind, Reply
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.referee.clock import Clock
from arena_tournaments.referee.process import own_variables
from arena_tournaments.referee.service import PlayService
from arena_tournaments.referee.stream import Stream

_POLL_SECONDS: Final = 0.05
_LEAVING_SECONDS: Final = 2.0


class _StoppedClock(Clock):
    """Always full, so that a bot which budgets its time behaves as it does in a match."""

    def shown(self) -> float:
        return self.capacity

    def remaining(self) -> float:
        return math.inf

    def answered(self, answers: int) -> bool:
        return True


class DebuggedBot:
    def __init__(self, stream: Stream, process: subprocess.Popen[bytes] | None) -> None:
        self.stream = stream
        self._process = process
        self._clock = _StoppedClock(TimeLimits.move_time, TimeLimits.bank)

    async def ask(self, turn: bytes) -> Reply:
        (reply,), failure = await self.stream.ask([turn], self._clock)
        if reply is not None:
            return reply
        assert failure
        if failure.kind is FaultKind.DISCONNECT and (status := await self._exit_status()) is not None:
            return Failure(FaultKind.CRASH, f"exited with status {status}")
        return failure

    async def leave(self) -> None:
        """The bot has a moment to read what it was last sent."""
        self.stream.close()
        await (self._exit_status() if self._process else asyncio.sleep(2 * _POLL_SECONDS))

    async def _exit_status(self) -> int | None:
        for _ in range(round(_LEAVING_SECONDS / _POLL_SECONDS)):
            if not self._process or self._process.poll() is not None:
                break
            await asyncio.sleep(_POLL_SECONDS)
        return self._process.returncode if self._process else None


@asynccontextmanager
async def start_for_debugging(
    start: BotPackage | Callable[[dict[str, str]], None],
) -> AsyncIterator[DebuggedBot | Failure]:
    """Starts a package. A function is instead given the variables with which someone will start the bot."""
    service, process = PlayService(), None
    try:
        await service.start()
        token, arrival = service.expect()
        variables = {ADDRESS_VARIABLE: service.socket.target, TOKEN_VARIABLE: token}
        if isinstance(start, BotPackage):
            # It stays in our process group, or the terminal would not let its debugger read.
            environment = bot_environment() | variables | own_variables(start)
            process = subprocess.Popen(start.command(), cwd=start.root, env=environment)
        else:
            start(variables)
        while not arrival.done() and (process is None or process.poll() is None):
            await asyncio.wait((arrival,), timeout=_POLL_SECONDS)
        if process and not arrival.done():
            yield Failure(FaultKind.NO_START, f"exited with status {process.returncode} before it connected")
        elif isinstance(arrived := arrival.result(), Failure):
            yield arrived
        else:
            bot = DebuggedBot(arrived, process)
            yield bot
            await bot.leave()
    finally:
        if process:
            _end_tree(process)
        await service.stop()


def _end_tree(process: subprocess.Popen[bytes]) -> None:
    descendants = []
    if process.poll() is None:
        with suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()
    process.wait()
