"""Plays many matches at once, gathering the turns that wait for the same player into batches."""

import asyncio
import secrets
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from time import perf_counter
from typing import Final

from arena_engine.state import NOBODY
from arena_protocol.turns import TurnEncoder, encode_result
from arena_tournaments.model.deals import Deal
from arena_tournaments.model.entrants import Kind
from arena_tournaments.model.faults import Failure, FaultKind
from arena_tournaments.model.matches import BlockResult, Effort
from arena_tournaments.referee.block import Block
from arena_tournaments.referee.match import House, Match
from arena_tournaments.referee.seats import Player

# Matches are advanced for this long at a time, so that streams are read and clocks watched in between.
_SLICE_SECONDS: Final = 0.01
# A message costs as much as fifty quick turns. So only this many quick players are asked at a time, those with the
# most turns waiting, while turns pile up for the rest. One that has not answered promptly no longer counts.
_ASKED_AT_ONCE: Final = 2
_PROMPT_SECONDS: Final = 0.03


class _Desk:
    """The turns that wait for one player, and the results that it has not been told."""

    def __init__(self, entrant: int, player: Player) -> None:
        self.entrant = entrant
        self.player = player
        self.tables: list[_Table] = []
        self.turns: list[bytes] = []
        self.news: list[bytes] = []
        self.asked_at: float | None = None

    def backlog(self) -> int:
        return len(self.turns)

    def take_news(self) -> bytes:
        news, self.news = b"".join(self.news), []
        return news


class _Table:
    """A match, with the desks of those of its seats that are asked."""

    __slots__ = ("desks", "id", "match")

    def __init__(self, match: Match, desks: dict[int, _Desk], id: str) -> None:
        self.match = match
        self.desks = desks
        self.id = id


class Room:
    """Plays some rotations of a block's deals into `result`."""

    def __init__(self, block: Block, result: BlockResult, report: Callable[[int, str, Failure], None]) -> None:
        self._block = block
        self._result = result
        self._report = report
        self._encoder = TurnEncoder(block.setup)
        self._stand_in = House.of("greedy", block.setup)
        self._house = {
            id: House.of(entrant.source, block.setup)
            for id, entrant in block.entrants.items()
            if entrant.kind is Kind.HOUSE
        }
        self._dialled_in = {id for id, entrant in block.entrants.items() if entrant.kind is Kind.DIAL_IN}
        self._ready: deque[_Table] = deque()
        self._stirred = asyncio.Event()
        self._desks: list[_Desk] = []

    async def play(self, rotations: Sequence[int], players: Mapping[tuple[int, int, int], Player]) -> None:
        """`players` has one for each entrant, rotation and copy that is not a house bot."""
        desks = {player: _Desk(entrant, player) for (entrant, _, _), player in players.items()}
        desk_at = {place: desks[player] for place, player in players.items()}
        tables = (table for deal in self._block.deals for table in self._open(deal, rotations, desk_at))
        self._desks = list(desks.values())
        async with asyncio.TaskGroup() as asks:
            await self._advance_all(tables)
            while await self._gather_answers(asks):
                await self._advance_all(iter(()))
        for desk in desks.values():
            self._add_effort(desk.entrant, await desk.player.finish(desk.take_news()))
        for entrant, bot in self._house.items():
            self._add_effort(entrant, bot.effort)

    def _open(
        self, deal: Deal, rotations: Sequence[int], desk_at: Mapping[tuple[int, int, int], _Desk]
    ) -> Iterator[_Table]:
        block = self._block
        dealt = block.setup.new_game(block.key.deal_seed(deal.number))
        # A dialled-in bot cannot be made to forget, so it is never shown the same cards again.
        same_cards = self._dialled_in.isdisjoint(deal.seats)
        for rotation in rotations:
            state = dealt.clone() if same_cards else block.setup.new_game(secrets.randbits(128))
            match = Match(block.setup, block.key, deal, rotation, state, self._house, self._stand_in)
            if not desk_at:
                yield _Table(match, {}, "")
                continue
            desks = {
                seat: desk_at[entrant, rotation, copy]
                for seat, (entrant, copy) in enumerate(deal.copies(rotation))
                if entrant not in self._house
            }
            yield _Table(match, desks, block.key.match_id(deal.number, rotation))

    async def _advance_all(self, unopened: Iterator[_Table]) -> None:
        until = perf_counter() + _SLICE_SECONDS
        while table := (self._ready.popleft() if self._ready else next(unopened, None)):
            try:
                self._advance(table, until)
            except Exception:
                self._result.spoiled[table.match.deal.number] = traceback.format_exc()
            if perf_counter() > until:
                await asyncio.sleep(0)
                until = perf_counter() + _SLICE_SECONDS

    async def _gather_answers(self, asks: asyncio.TaskGroup) -> bool:
        """Asks whoever is next and waits a moment for answers; false if no match is waiting for any."""
        now = perf_counter()
        asked = [desk.asked_at for desk in self._desks if desk.asked_at is not None]
        waiting = sorted((desk for desk in self._desks if desk.turns and desk.asked_at is None), key=_Desk.backlog)
        if not asked and not waiting:
            return False
        for _ in range(min(len(waiting), _ASKED_AT_ONCE - sum(now - at < _PROMPT_SECONDS for at in asked))):
            desk = waiting.pop()
            desk.asked_at = now
            asks.create_task(self._ask(desk))
        self._stirred.clear()
        timer = asyncio.get_running_loop().call_later(_PROMPT_SECONDS, self._stirred.set) if waiting else None
        await self._stirred.wait()
        if timer:
            timer.cancel()
        return True

    def _advance(self, table: _Table, until: float) -> None:
        match = table.match
        if not match.advance(until):
            self._ready.appendleft(table)
        elif match.seat == NOBODY:
            self._close(table)
        else:
            desk = table.desks[match.seat]
            desk.turns.append(match.question(self._encoder, table.id))
            desk.tables.append(table)

    def _close(self, table: _Table) -> None:
        played = table.match.played()
        self._result.matches.append(played)
        for seat, desk in table.desks.items():
            fault = next((f"{fault.kind}: {fault.message}" for fault in played.faults if fault.seat == seat), "")
            desk.news.append(
                encode_result(table.id, self._block.setup.game.id, seat, played.scores, played.ranks, fault)
            )

    async def _ask(self, desk: _Desk) -> None:
        tables, turns, desk.tables, desk.turns = desk.tables, desk.turns, [], []
        replies = await desk.player.ask(self._block.setup.game.id, turns, desk.take_news())
        for table, reply in zip(tables, replies, strict=True):
            if (failure := table.match.reply(reply)) and failure.kind is not FaultKind.FORFEIT:
                self._report(desk.entrant, table.id, failure)
        desk.asked_at = None
        self._result.batches += 1
        self._ready.extend(tables)
        self._stirred.set()

    def _add_effort(self, entrant: int, effort: Effort) -> None:
        total = self._result.effort.setdefault(entrant, Effort())
        total.seconds += effort.seconds
        total.moves += effort.moves
        total.longest_start = max(total.longest_start, effort.longest_start)
