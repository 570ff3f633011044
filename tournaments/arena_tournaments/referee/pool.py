"""The bot processes that one worker keeps alive between blocks, bounded by memory."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Final, NamedTuple

from arena_engine.errors import ArenaError
from arena_tournaments.bot_files import BotPackage
from arena_tournaments.bot_files.requirements import installed
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.referee.blame import Blame
from arena_tournaments.referee.block import Block
from arena_tournaments.referee.failure_streak import FailureStreak
from arena_tournaments.referee.process import BotProcess, Program
from arena_tournaments.referee.process_seat import ProcessSeat
from arena_tournaments.referee.service import PlayService
from arena_tournaments.sandbox.machine import usable_cores, usable_memory
from arena_tournaments.sandbox.procfs import Census

# Each process takes three file descriptors of a usual limit of 1,024.
MAX_PROCESSES: Final = 200
IDLE_SECONDS: Final = 120.0
_UNMEASURED_BYTES: Final = 128 << 20
_PATROL_SECONDS: Final = 0.2
_PATROLS_PER_IDLE_CHECK: Final = 25

Locate = Callable[[Entrant], Awaitable[BotPackage]]


class Place(NamedTuple):
    """What one process is for.

    It plays one rotation, as one copy of its bot, in one attempt at the deals of a run. That is why no process
    sees a deal twice, or two seats of one match. A bot that is trusted with `one_process` has one place for all.
    """

    run: str
    track: int
    entrant: int
    rotation: int
    copy: int
    attempt: int


@dataclass
class Bot:
    """What the processes of one entrant share."""

    program: Program
    streak: FailureStreak = field(default_factory=FailureStreak)
    # The most memory that one of them has been seen to use.
    size: int = 0
    last_used: float = field(default_factory=time.monotonic)


def memory_share() -> int:
    """Bots may fill half the machine's memory, and there is at most one worker for each core."""
    return usable_memory() // 2 // usable_cores()


class Pool:
    def __init__(self, memory: int | None = None) -> None:
        self._memory = memory or memory_share()
        self._census = Census()
        self._service: PlayService | None = None
        self._opening = asyncio.Lock()
        self._patrol: asyncio.Task[None] | None = None
        self._bots: dict[tuple[str, int, int], Bot] = {}
        self._busy: dict[Place, ProcessSeat] = {}
        # With the time each was handed back, oldest first.
        self._idle: dict[Place, tuple[ProcessSeat, float]] = {}

    async def admit(self, block: Block, entrant: Entrant, locate: Locate) -> Bot:
        """Gets ready to start processes of `entrant` for `block`."""
        async with self._opening:
            if self._service and not self._service.socket.path.exists():
                await self.close()  # A cleaner of temporary files has taken it.
            if self._service is None:
                self._service = PlayService()
                self._patrol = asyncio.create_task(self._keep_watch())
                await self._service.start()
        # Its files are found anew for each block, since a node's cache of them is bounded.
        package = await locate(entrant)
        if requirements := package.settings.requirements:
            # Installing takes long, so it is done off this thread. A refusal is met again at each process's start.
            with suppress(ArenaError):
                await asyncio.to_thread(installed, requirements)
        bot = self._bots.get(key := (block.run, block.track, entrant.id))
        if bot is None:
            bot = self._bots[key] = Bot(Program.of(entrant, package, block.sandbox, block.limits))
        bot.last_used = time.monotonic()
        bot.streak.begin_block(block.suspended.get(entrant.id), entrant.id in block.on_probation)
        return bot

    def fits(self, places: Collection[Place]) -> bool:
        sizes = (self._bot(place).size or _UNMEASURED_BYTES for place in places)
        return len(places) <= MAX_PROCESSES and sum(sizes) <= self._memory

    async def borrow(self, block: Block, places: Collection[Place]) -> dict[Place, ProcessSeat]:
        """A started seat for each place. The processes of ended runs go, and those idle for longest make room."""
        if not places:
            return {}
        assert self._service
        blame = Blame(block.setup, block.limits, block.sandbox, block.promised, self._service, self._census)
        seats = {at: self._idle.pop(at)[0] if at in self._idle else self._new_seat(at, blame) for at in places}
        self._busy |= seats
        evicted = [self._idle.pop(at)[0] for at in list(self._idle) if block.outlives(at.run)]
        while self._idle and not self.fits([*self._busy, *self._idle]):
            evicted.append(self._idle.pop(next(iter(self._idle)))[0])
        await asyncio.gather(*(seat.stop(politely=True) for seat in evicted))
        async with asyncio.TaskGroup() as starts:
            for seat in seats.values():
                seat.blame = blame
                starts.create_task(seat.prepare())
        return seats

    def hand_back(self, places: Collection[Place]) -> None:
        seats, now = {place: self._busy.pop(place) for place in places}, time.monotonic()
        self._measure(seats)
        for place, seat in seats.items():
            self._bot(place).last_used = now
            if seat.stream:
                self._idle[place] = seat, now

    async def discard(self, places: Collection[Place]) -> None:
        """Ends the processes of those places that are borrowed."""
        await asyncio.gather(*(self._busy.pop(place).stop() for place in places if place in self._busy))

    async def close(self) -> None:
        if self._patrol:
            self._patrol.cancel()
        await self.discard(list(self._busy))
        await self._retire(list(self._idle))
        if self._service:
            await self._service.stop()
        self._service = None

    def _bot(self, place: Place) -> Bot:
        return self._bots[place.run, place.track, place.entrant]

    def _new_seat(self, place: Place, blame: Blame) -> ProcessSeat:
        assert self._service
        bot = self._bot(place)
        launch = partial(BotProcess, bot.program, self._service, self._census)
        return ProcessSeat(launch, bot.program.limits, bot.streak, blame)

    def _measure(self, seats: dict[Place, ProcessSeat]) -> None:
        for place, seat in seats.items():
            if seat.process:
                bot = self._bot(place)
                bot.size = max(bot.size, seat.process.check_memory())

    async def _keep_watch(self) -> None:
        while True:
            try:
                await self._patrol_once()
            except Exception:
                logging.getLogger("arena").exception("A round of watching the bots' processes failed.")

    async def _patrol_once(self) -> None:
        """Holds bots to their memory limit, and ends idle processes that are not needed or will not rest."""
        for _ in range(_PATROLS_PER_IDLE_CHECK):
            await asyncio.sleep(_PATROL_SECONDS)
            self._measure({at: seat for at, seat in self._busy.items() if self._bot(at).program.sandbox})
        self._measure({place: seat for place, (seat, _) in self._idle.items()})
        stale = time.monotonic() - IDLE_SECONDS
        await self._retire([at for at, (seat, since) in self._idle.items() if since < stale or not seat.is_fit()])
        if not self._busy:
            alive = {(place.run, place.track, place.entrant) for place in self._idle}
            self._bots = {key: bot for key, bot in self._bots.items() if key in alive or bot.last_used > stale}

    async def _retire(self, places: list[Place]) -> None:
        seats = [self._idle.pop(place)[0] for place in places]
        await asyncio.gather(*(seat.stop(politely=True) for seat in seats))
