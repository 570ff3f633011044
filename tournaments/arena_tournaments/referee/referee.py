"""The referee of one worker: it takes a block, finds its players, and returns its matches."""

import asyncio
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Final

from arena_tournaments.model.entrants import Kind
from arena_tournaments.model.faults import Failure
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.referee.block import Block
from arena_tournaments.referee.match_batch import Room
from arena_tournaments.referee.pool import Locate, Place, Pool
from arena_tournaments.referee.seats import Player, Relay, RelayedPlayer

# Different faults noted in one bot's log for one block.
_MAX_NOTES: Final = 5


class Referee:
    """Plays one block at a time on a thread of its own, which also tends the idle processes between blocks."""

    def __init__(self, node: str = "local", memory: int | None = None) -> None:
        self._node = node
        self._pool = Pool(memory)
        self._loop = asyncio.new_event_loop()
        self._playing: asyncio.Task[object] | None = None
        self._thread = threading.Thread(target=self._loop.run_forever, name="referee", daemon=True)
        self._thread.start()

    def play(self, block: Block, locate: Locate, relay: Relay | None = None) -> Future[BlockResult]:
        return asyncio.run_coroutine_threadsafe(self._play(block, locate, relay), self._loop)

    def close(self) -> None:
        """Abandons the block in play and ends every bot."""
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()

    async def _close(self) -> None:
        if self._playing:
            self._playing.cancel()
            await asyncio.wait((self._playing,))
        await self._pool.close()

    async def _play(self, block: Block, locate: Locate, relay: Relay | None) -> BlockResult:
        self._playing = asyncio.current_task()
        result = BlockResult(self._node)
        failures: dict[int, list[tuple[str, Failure]]] = defaultdict(list)
        bots = {
            id: await self._pool.admit(block, entrant, locate)
            for id, entrant in block.entrants.items()
            if entrant.is_program
        }
        every = range(block.setup.players)
        waves = [every] if self._pool.fits(_places(block, every)) else [range(one, one + 1) for one in every]
        try:
            for rotations in waves:
                room = Room(block, result, lambda id, match, failure: failures[id].append((match, failure)))
                await self._play_rotations(block, rotations, room, result, relay)
        except BaseException:
            await self._pool.discard_borrowed()
            raise
        result.matches = sorted(match for match in result.matches if match.deal not in result.spoiled)
        for id in block.entrants:
            output = bots[id].program.output.take() if id in bots else ""
            if log := output + _notes(failures[id], output):
                result.output[id] = log
            if id in bots and (failure := bots[id].health.suspended_for):
                result.suspended[id] = failure
        return result

    async def _play_rotations(
        self, block: Block, rotations: Sequence[int], room: Room, result: BlockResult, relay: Relay | None
    ) -> None:
        began = time.perf_counter()
        players: dict[tuple[int, int, int], Player] = {}
        for place, player in (await self._pool.borrow(_places(block, rotations))).items():
            players[place.entrant, place.rotation, place.copy] = player
            if player.stream:
                result.claims[place.entrant] = player.stream.games
        for id, entrant in block.entrants.items():
            if entrant.kind is Kind.DIAL_IN:
                assert relay, "only a server has dialled-in bots"
                relayed = RelayedPlayer(entrant.name, block.limits, relay)
                players |= {(id, one, 0): relayed for one in rotations}
        started = time.perf_counter()
        await room.play(rotations, players)
        self._pool.hand_back()
        result.start_seconds += started - began
        result.play_seconds += time.perf_counter() - started


def _places(block: Block, rotations: Sequence[int]) -> list[Place]:
    programs = {id for id, entrant in block.entrants.items() if entrant.is_program}
    copies = {copy for deal in block.deals for copy in deal.copies(0) if copy[0] in programs} if programs else set()
    return [Place(block.run, id, one, copy, block.attempt) for id, copy in sorted(copies) for one in rotations]


def _notes(failures: list[tuple[str, Failure]], output: str) -> str:
    """Log lines for a bot's faults, with each traceback that the bot did not print itself."""
    alike: dict[Failure, list[str]] = defaultdict(list)
    for match, failure in failures:
        alike[failure].append(match)
    lines, unnoted = [], len(failures)
    for failure, matches in list(alike.items())[:_MAX_NOTES]:
        others = f" and {len(matches) - 1} more" if len(matches) > 1 else ""
        lines.append(f"[arena] {failure.kind} in match {matches[0]}{others}: {failure.message}\n")
        if failure.detail.strip() not in output:
            lines.append(failure.detail.rstrip() + "\n")
        unnoted -= len(matches)
    if unnoted:
        lines.append(f"[arena] {unnoted} more faults.\n")
    return "".join(lines)
