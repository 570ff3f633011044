"""The bot processes that one worker keeps alive between blocks, bounded by memory."""

import asyncio
import logging
import os
import time
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from typing import Final, NamedTuple

from arena_tournaments.bot_files import BotPackage
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.referee.block import Block
from arena_tournaments.referee.failure_streak import Health
from arena_tournaments.referee.output import Output
from arena_tournaments.referee.process import BotProcess, Program
from arena_tournaments.referee.seats import LocalPlayer
from arena_tournaments.referee.service import PlayService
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
    sees a deal twice, or two seats of one table.
    """

    run: str
    entrant: int
    rotation: int
    copy: int
    attempt: int


@dataclass
class Bot:
    """What the processes of one entrant share."""

    program: Program
    health: Health = field(default_factory=Health)
    # The most memory that one of them has been seen to use.
    size: int = 0
    last_used: float = field(default_factory=time.monotonic)


def memory_share() -> int:
    """Bots may fill half the machine's memory, and there is at most one worker for each core."""
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2 // (os.cpu_count() or 1)


class Pool:
    def __init__(self, memory: int | None = None) -> None:
        self._memory = memory or memory_share()
        self._census = Census()
        self._service: PlayService | None = None
        self._patrol: asyncio.Task[None] | None = None
        self._bots: dict[tuple[str, int], Bot] = {}
        self._busy: dict[Place, LocalPlayer] = {}
        # With the time each was handed back, oldest first.
        self._idle: dict[Place, tuple[LocalPlayer, float]] = {}

    async def admit(self, block: Block, entrant: Entrant, locate: Locate) -> Bot:
        """Gets ready to start processes of `entrant` for `block`."""
        if self._service is None:
            self._service = PlayService()
            await self._service.start()
            self._patrol = asyncio.create_task(self._keep_watch())
        # Its files are found anew for each block, since a node's cache of them is bounded.
        package = await locate(entrant)
        bot = self._bots.get((block.run, entrant.id))
        if bot is None:
            bot = self._bots[block.run, entrant.id] = Bot(Program(package, block.sandbox, block.limits, Output()))
        bot.last_used = time.monotonic()
        bot.health.begin_block(block.suspended.get(entrant.id), entrant.id in block.on_probation)
        return bot

    def fits(self, places: Collection[Place]) -> bool:
        sizes = (self._bot(place).size or _UNMEASURED_BYTES for place in places)
        return len(places) <= MAX_PROCESSES and sum(sizes) <= self._memory

    async def borrow(self, places: Collection[Place]) -> dict[Place, LocalPlayer]:
        """A started player for each place. The processes idle for longest make room for them."""
        for place in places:
            self._busy[place] = self._idle.pop(place)[0] if place in self._idle else self._new_player(place)
        evicted = []
        while self._idle and not self.fits([*self._busy, *self._idle]):
            evicted.append(self._idle.pop(next(iter(self._idle)))[0])
        await asyncio.gather(*(player.stop(politely=True) for player in evicted))
        async with asyncio.TaskGroup() as starts:
            for player in self._busy.values():
                starts.create_task(player.prepare())
        return dict(self._busy)

    def hand_back(self) -> None:
        self._measure(self._busy)
        now = time.monotonic()
        for place, player in self._busy.items():
            self._bot(place).last_used = now
            if player.stream:
                self._idle[place] = player, now
        self._busy.clear()

    async def discard_borrowed(self) -> None:
        players = list(self._busy.values())
        self._busy.clear()
        await asyncio.gather(*(player.stop() for player in players))

    async def close(self) -> None:
        if self._patrol:
            self._patrol.cancel()
        await self.discard_borrowed()
        await self._retire(list(self._idle))
        if self._service:
            await self._service.stop()
        self._service = None

    def _bot(self, place: Place) -> Bot:
        return self._bots[place.run, place.entrant]

    def _new_player(self, place: Place) -> LocalPlayer:
        assert self._service
        bot = self._bot(place)
        launch = partial(BotProcess, bot.program, self._service, self._census)
        return LocalPlayer(launch, bot.program.limits, bot.health)

    def _measure(self, players: dict[Place, LocalPlayer]) -> None:
        for place, player in players.items():
            if player.process:
                bot = self._bot(place)
                bot.size = max(bot.size, player.process.check_memory())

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
            self._measure({at: player for at, player in self._busy.items() if self._bot(at).program.sandbox})
        self._measure({place: player for place, (player, _) in self._idle.items()})
        stale = time.monotonic() - IDLE_SECONDS
        await self._retire([at for at, (player, since) in self._idle.items() if since < stale or not player.is_fit()])
        if not self._busy:
            alive = {(place.run, place.entrant) for place in self._idle}
            self._bots = {key: bot for key, bot in self._bots.items() if key in alive or bot.last_used > stale}

    async def _retire(self, places: list[Place]) -> None:
        players = [self._idle.pop(place)[0] for place in places]
        await asyncio.gather(*(player.stop(politely=True) for player in players))
