"""Runs a team's bot for a person who plays against it. It runs on the server's machine, with the ladder's limits."""

import asyncio
import secrets
import threading
from typing import Final

from arena_bots.house import house_bot
from arena_engine import Setup, State
from arena_engine.rng import Rng
from arena_protocol.turns import TurnEncoder
from arena_tournaments.bot_files.shipping import locate_here
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.faults import Failure, FaultKind, HostFailure, Reply
from arena_tournaments.model.keys import Key
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.referee.block import Block
from arena_tournaments.referee.pool import Place, Pool
from arena_tournaments.sandbox.sandbox import Sandbox

# For the processes that wait between moves. Past it, the longest idle one is ended, and started again when asked.
_MEMORY_BYTES: Final = 1 << 30


class OwnBotMoves:
    """One process plays all the bot's seats of a game, each as a match of its own."""

    def __init__(self, sandbox: Sandbox | None, limits: TimeLimits) -> None:
        self._sandbox = sandbox
        self._limits = limits
        self._pool = Pool(_MEMORY_BYTES)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="own-bots", daemon=True)
        self._thread.start()

    def choose(self, game: str, bot: Entrant | None, setup: Setup, state: State) -> tuple[int, Failure | None]:
        """The bot's move. With no bot, or if it fails, a stand-in's."""
        view, legal, failure = state.view(state.seat()), state.legal_moves(), None
        if bot:
            turn = TurnEncoder(setup).encode(view, legal, f"{game}/{state.seat()}", secrets.randbits(31))
            block = Block(game, 0, Key.new(), setup, {bot.id: bot}, [], self._limits, self._sandbox)
            reply = asyncio.run_coroutine_threadsafe(self._ask(block, bot, turn), self._loop).result()
            if isinstance(reply, int) and reply in legal:
                return reply, None
            failure = reply if isinstance(reply, Failure) else Failure(FaultKind.ILLEGAL, "played an illegal move")
        return house_bot(setup.game.stand_in).policy(setup.game)(view, legal, Rng(secrets.randbits(64))), failure

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()

    async def _close(self) -> None:
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            if task.get_name() == "move":
                task.cancel()
        await self._pool.close()

    async def _ask(self, block: Block, bot: Entrant, turn: bytes) -> Reply:
        place, task = Place(block.run, block.track, bot.id, 0, 0, 0), asyncio.current_task()
        assert task
        task.set_name("move")
        try:
            await self._pool.admit(block, bot, locate_here)
            (reply,) = await (await self._pool.borrow(block, [place]))[place].ask(block.setup.game.id, [turn], b"")
        except* (HostFailure, OSError):
            await self._pool.discard([place])
            reply = Failure(FaultKind.NO_START, "the server could not run it just now")
        else:
            self._pool.hand_back([place])
        return reply
