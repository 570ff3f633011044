"""The referee of one worker: it takes a block, finds its seats, and returns its matches."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from itertools import count
from typing import Final

from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.faults import Failure, FaultKind
from arena_tournaments.model.match_columns import MatchColumns
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.model.params import has_one_process
from arena_tournaments.referee.block import Block
from arena_tournaments.referee.match_batch import MatchBatch
from arena_tournaments.referee.meeting import Meeting, meet_all
from arena_tournaments.referee.pauses import running_time
from arena_tournaments.referee.pool import Locate, Place, Pool
from arena_tournaments.referee.seats import HouseSeat, Relay, RemoteSeat, Seat

# Different faults noted in one bot's log for one block.
_MAX_NOTES: Final = 5


class Referee:
    """Plays blocks on a thread of its own, which also tends the idle processes between blocks."""

    def __init__(self, node: str = "local", memory: int | None = None) -> None:
        self._node = node
        self._pool = Pool(memory)
        self._loop = asyncio.new_event_loop()
        self._playing: dict[tuple[str, int], asyncio.Task[object]] = {}
        self._thread = threading.Thread(target=self._loop.run_forever, name="referee", daemon=True)
        self._thread.start()

    def play(self, block: Block, locate: Locate, relay: Relay | None = None) -> Future[BlockResult]:
        """Cancelling the future abandons the block."""
        return asyncio.run_coroutine_threadsafe(self._play_apart(block, locate, relay), self._loop)

    def meet(self, block: Block, locate: Locate) -> Future[dict[int, Meeting]]:
        """Starts each of the block's entrants, which are programs, and asks it one turn of the block's game."""
        return asyncio.run_coroutine_threadsafe(meet_all(self._pool, block, locate), self._loop)

    def close(self) -> None:
        """Abandons the blocks in play and ends every bot."""
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()

    async def _close(self) -> None:
        for task in self._playing.values():
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*self._playing.values(), return_exceptions=True)
        await self._pool.close()

    async def _play_apart(self, block: Block, locate: Locate, relay: Relay | None) -> BlockResult:
        track = next(track for track in count() if (block.run, track) not in self._playing)
        task = asyncio.current_task()
        assert task
        self._playing[block.run, track] = task
        try:
            return await self._play(replace(block, track=track, deals=list(block.deals)), locate, relay)
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        finally:
            del self._playing[block.run, track]

    async def _play(self, block: Block, locate: Locate, relay: Relay | None) -> BlockResult:
        result = BlockResult(self._node)
        failures: dict[int, list[tuple[str, Failure]]] = defaultdict(list)
        bots = {
            id: await self._pool.admit(block, entrant, locate)
            for id, entrant in block.entrants.items()
            if entrant.is_program
        }
        every = range(block.setup.players)
        waves = (
            [every] if self._pool.fits(set(_places(block, every).values())) else [range(one, one + 1) for one in every]
        )
        for rotations in waves:
            batch = MatchBatch(block, result, lambda id, match, failure: failures[id].append((match, failure)))
            await self._play_rotations(block, rotations, batch, result, relay)
            result.matches = [*result.matches, *batch.played]
        for id in block.entrants:
            output = bots[id].program.output.take() if id in bots else ""
            if log := output + _notes(failures[id], output):
                result.output[id] = log
            if id in bots and (failure := bots[id].streak.suspended_for):
                result.suspended[id] = failure
        result.put_off = _forfeited_by(result.suspended.keys() - block.suspended.keys(), result) - result.spoiled.keys()
        unplayed = result.put_off | result.spoiled.keys()
        result.matches = MatchColumns(sorted(match for match in result.matches if match.deal not in unplayed))
        return result

    async def _play_rotations(
        self, block: Block, rotations: Sequence[int], batch: MatchBatch, result: BlockResult, relay: Relay | None
    ) -> None:
        began, place_of = running_time(), _places(block, rotations)
        places = list(dict.fromkeys(place_of.values()))
        seats: dict[tuple[int, int, int], Seat] = {}
        for id, entrant in block.entrants.items():
            if not entrant.is_program:
                seat = _seat_without_process(entrant, block, relay)
                seats |= {(id, one, copy): seat for one in rotations for copy in range(block.setup.players)}
        try:
            processes = await self._pool.borrow(block, places)
            for seat_key, place in place_of.items():
                process = seats[seat_key] = processes[place]
                if process.stream:
                    result.claims[place.entrant] = process.stream.claims(block.setup.game.id)
            started = running_time()
            await batch.play(rotations, seats)
        except BaseException:
            await self._pool.discard(places)
            raise
        self._pool.hand_back(places)
        result.start_seconds += started - began
        result.play_seconds += running_time() - started


def _seat_without_process(entrant: Entrant, block: Block, relay: Relay | None) -> Seat:
    if not entrant.is_remote:
        return HouseSeat(entrant.source, block.setup)
    assert relay, "only a server has dialled-in bots"
    return RemoteSeat(entrant.name, block.limits, relay)


def _forfeited_by(bots: set[int], result: BlockResult) -> set[int]:
    """The deals in which one of `bots` forfeited a match, and had no other fault."""
    kinds: dict[tuple[int, int], set[str]] = defaultdict(set)
    for match in result.matches if bots else ():
        for fault in match.faults:
            kinds[match.deal, match.seats[fault.seat]].add(fault.kind)
    charged = {deal for (deal, bot), own in kinds.items() if bot in bots and own != {FaultKind.FORFEIT}}
    return {deal for deal, bot in kinds if bot in bots} - charged


def _places(block: Block, rotations: Sequence[int]) -> dict[tuple[int, int, int], Place]:
    """The process for each program, rotation and copy."""
    programs = {id for id, entrant in block.entrants.items() if entrant.is_program}
    copies = {copy for deal in block.deals for copy in deal.copies(0) if copy[0] in programs} if programs else set()
    shared = {
        id: Place(block.run, block.track, id, 0, 0, 0) for id in programs if has_one_process(block.entrants[id].params)
    }
    return {
        (id, one, copy): shared.get(id) or Place(block.run, block.track, id, one, copy, block.attempt)
        for id, copy in sorted(copies)
        for one in rotations
    }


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
