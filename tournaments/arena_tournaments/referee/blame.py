"""Whose fault it is when a bot's process fails. This is the one place that decides.

The bot is charged only on evidence that the machine was sound. Without it, `HostFailure` gives up the whole block,
which the driver then has played again.
"""

import asyncio
import shutil
import time
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Final

from arena_engine import Setup
from arena_engine.errors import ArenaError
from arena_protocol.turns import TurnEncoder
from arena_tournaments.bot_files import load_bot
from arena_tournaments.bot_files.launch import MissingProgram
from arena_tournaments.model.faults import Failure, FaultKind, HostFailure
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.referee.clock import Clock
from arena_tournaments.referee.output import Output
from arena_tournaments.referee.pauses import pauses_in_last
from arena_tournaments.referee.process import BotProcess, Program
from arena_tournaments.referee.service import PlayService
from arena_tournaments.sandbox.installation import WHEREABOUTS
from arena_tournaments.sandbox.procfs import Census
from arena_tournaments.sandbox.sandbox import Sandbox

# After a pause this long a bot's own timeouts may have fired, so stopping its clock is not enough.
_LONG_PAUSE: Final = 2.0
# The known-good bot gets the tournament's times, or these if they are longer: a tight clock is no failure of ours.
_LEAST_BANK: Final = 2.0
_LEAST_START_TIME: Final = 10.0


@cache
def runtimes_here() -> frozenset[str]:
    """The runtimes that a driver on this machine promises to bots."""
    return frozenset(name for name in WHEREABOUTS if shutil.which(name))


class Blame:
    """For the processes of one block. `promised` is None for bots whose commands the driver has seen to work."""

    def __init__(
        self,
        setup: Setup,
        limits: TimeLimits,
        sandbox: Sandbox | None,
        promised: frozenset[str] | None,
        service: PlayService,
        census: Census,
    ) -> None:
        self._setup = setup
        self._limits = replace(
            limits, bank=max(limits.bank, _LEAST_BANK), start_time=max(limits.start_time, _LEAST_START_TIME)
        )
        self._sandbox = sandbox
        self._promised = promised
        self._service = service
        self._census = census
        self._checking = asyncio.Lock()
        self._sound_at = 0.0

    def for_command(self, error: ArenaError) -> Failure:
        """The bot's failure, if it is one, when there is no way to start it on this machine."""
        if self._promised is None or (isinstance(error, MissingProgram) and error.program in self._promised):
            raise HostFailure(f"this machine cannot start {error}")
        return Failure(FaultKind.NO_START, f"could not be started: {error}")

    async def confirm(self, process: BotProcess, asked_at: float) -> None:
        """Returns if what `process` has just failed at, since `time.monotonic()` was `asked_at`, is its own fault."""
        failed_at = time.monotonic()
        if (pause := max(pauses_in_last(failed_at - asked_at), default=0.0)) > _LONG_PAUSE:
            raise HostFailure(f"the referee was paused for {pause:.0f} s")
        if process.was_killed_for_the_machine():
            raise HostFailure("the machine ran out of memory, and its kernel killed a bot")
        # Processes often fail side by side. One check that began after they did speaks for them all.
        async with self._checking:
            if self._sound_at < failed_at:
                began = time.monotonic()
                if failure := await self._try_known_good_bot():
                    raise HostFailure(f"a bot that is known to be good {failure.message}")
                self._sound_at = began

    async def _try_known_good_bot(self) -> Failure | None:
        package = load_bot(Path(__file__).with_name("known_good_bot.py"))
        process = BotProcess(Program(package, self._sandbox, self._limits, Output()), self._service, self._census)
        try:
            if isinstance(stream := await process.connect(), Failure):
                return stream
            state = self._setup.new_game(0)
            turn = TurnEncoder(self._setup).turn_in(state, "check", 0)
            clock = Clock(self._limits.move_time, self._limits.bank, process.tree.usage)
            (reply,), failure = await stream.ask([turn], clock)
            return reply if isinstance(reply, Failure) else failure
        finally:
            await process.stop()
