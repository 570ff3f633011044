"""Plays many matches at once, gathering the turns that wait for the same seat into batches."""

import asyncio
import secrets
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from time import perf_counter
from typing import Final

from arena_engine.fast.asking import OpenMatch, TurnQueue, TurnSeeds, play_replies
from arena_engine.general.guard import GameFailure
from arena_engine.state import NOBODY
from arena_protocol.turns import TurnEncoder, encode_result
from arena_tournaments.model.deals import Deal
from arena_tournaments.model.faults import Failure, FaultKind, Reply
from arena_tournaments.model.matches import BlockResult, Effort, PlayedMatch
from arena_tournaments.referee.block import Block
from arena_tournaments.referee.match import House, Match
from arena_tournaments.referee.seats import Seat

# Matches are advanced for this long at a time, so that streams are read and clocks watched in between.
_SLICE_SECONDS: Final = 0.01
# A message costs as much as fifty quick turns. So only this many quick bots are asked at a time, those with the
# most turns waiting, while turns pile up for the rest. One that has not answered promptly no longer counts.
_ASKED_AT_ONCE: Final = 2
_PROMPT_SECONDS: Final = 0.03
# A block is held in memory. Of the notes that one process sends during it, this much is kept.
_NOTE_BYTES: Final = 8 << 20
# A match among house bots asks nobody, so it is spared the hashing of an id and seeds.
_NO_SEEDS: Final = TurnSeeds(None)


class _Inbox:
    """The turns that wait for one seat, and the results that it has not been told."""

    def __init__(self, entrant: int, seat: Seat) -> None:
        self.entrant = entrant
        self.seat = seat
        self.queue = TurnQueue()
        self.news: list[bytes] = []
        self.asked_at: float | None = None
        self.room_for_notes = _NOTE_BYTES

    def backlog(self) -> int:
        return len(self.queue.turns)

    def take_news(self) -> bytes:
        news, self.news = b"".join(self.news), []
        return news


class MatchBatch:
    """Plays some rotations of a block's deals into `played`, and notes the rest in `result`."""

    def __init__(self, block: Block, result: BlockResult, report: Callable[[int, str, Failure], None]) -> None:
        self.played: list[PlayedMatch] = []
        self._block = block
        self._result = result
        self._report = report
        self._encoder = TurnEncoder(block.setup)
        self._stand_in = House.stand_in(block.setup)
        self._ready: deque[OpenMatch] = deque()
        self._answered = asyncio.Event()
        self._inboxes: list[_Inbox] = []
        # For each open match with a bot that is asked, the inboxes of those seats.
        self._asked: dict[OpenMatch, dict[int, _Inbox]] = {}

    async def play(self, rotations: Sequence[int], seats: Mapping[tuple[int, int, int], Seat]) -> None:
        """`seats` has one for each entrant, rotation and copy. Several of those may share a seat."""
        inboxes = {seat: _Inbox(entrant, seat) for (entrant, _, _), seat in seats.items()}
        inbox_at = {place: inboxes[seat] for place, seat in seats.items()}
        self._inboxes = list(inboxes.values())
        async with asyncio.TaskGroup() as asks:
            await self._advance_all(
                each for deal in self._block.deals for each in self._open(deal, rotations, inbox_at)
            )
            while await self._gather_answers(asks):
                await self._advance_all(iter(()))
        for inbox in self._inboxes:
            self._add_effort(inbox.entrant, await inbox.seat.finish(inbox.take_news()))

    def _open(
        self, deal: Deal, rotations: Sequence[int], inbox_at: Mapping[tuple[int, int, int], _Inbox]
    ) -> Iterator[OpenMatch]:
        block = self._block
        same_cards = all(block.entrants[id].can_replay_deals for id in deal.seats)
        try:
            dealt = block.setup.new_game(block.key.deal_seed(deal.number))
            states = [dealt.clone() if same_cards else block.setup.new_game(secrets.randbits(128)) for _ in rotations]
        except GameFailure as error:
            self._spoil(deal, error)
            return
        for rotation, state in zip(rotations, states, strict=True):
            match = Match(block.setup, block.key, deal, rotation, state, self._stand_in)
            asked = {}
            queues: list[TurnQueue | None] = [None] * len(deal.seats)
            for number, (entrant, copy) in enumerate(deal.copies(rotation)):
                if (inbox := inbox_at[entrant, rotation, copy]).seat.join(match, number):
                    asked[number], queues[number] = inbox, inbox.queue
            if asked:
                id, seeds = block.key.match_id(deal.number, rotation), block.key.turn_seeds(deal.number, rotation)
            else:
                id, seeds = "", _NO_SEEDS
            opened = OpenMatch(match, id, match.playthrough, queues, seeds)
            self._asked[opened] = asked
            yield opened

    async def _advance_all(self, unopened: Iterator[OpenMatch]) -> None:
        until = perf_counter() + _SLICE_SECONDS
        while opened := (self._ready.popleft() if self._ready else next(unopened, None)):
            try:
                self._advance(opened, until)
            except Exception as error:
                self._spoil(opened.match.deal, error)
            if perf_counter() > until:
                await asyncio.sleep(0)
                until = perf_counter() + _SLICE_SECONDS

    async def _gather_answers(self, asks: asyncio.TaskGroup) -> bool:
        """Asks whoever is next and waits a moment for answers; false if no match is waiting for any."""
        now = perf_counter()
        asked = [inbox.asked_at for inbox in self._inboxes if inbox.asked_at is not None]
        waiting = sorted(
            (inbox for inbox in self._inboxes if inbox.queue.turns and inbox.asked_at is None), key=_Inbox.backlog
        )
        if not asked and not waiting:
            return False
        for _ in range(min(len(waiting), _ASKED_AT_ONCE - sum(now - at < _PROMPT_SECONDS for at in asked))):
            inbox = waiting.pop()
            inbox.asked_at = now
            asks.create_task(self._ask(inbox))
        self._answered.clear()
        timer = asyncio.get_running_loop().call_later(_PROMPT_SECONDS, self._answered.set) if waiting else None
        await self._answered.wait()
        if timer:
            timer.cancel()
        return True

    def _advance(self, opened: OpenMatch, until: float) -> None:
        match: Match = opened.match
        if self._result.spoiled and match.deal.number in self._result.spoiled:
            return
        if not match.advance(until):
            self._ready.appendleft(opened)
        elif match.seat == NOBODY:
            self._close(opened)
        else:
            opened.queue(self._encoder.turn_in(match.state, opened.id, opened.seed()))

    def _close(self, opened: OpenMatch) -> None:
        played = opened.match.played()
        self.played.append(played)
        for seat, inbox in self._asked.pop(opened).items():
            fault = next((f"{fault.kind}: {fault.message}" for fault in played.faults if fault.seat == seat), "")
            inbox.news.append(
                encode_result(opened.id, self._block.setup.game.id, seat, played.scores, played.ranks, fault)
            )

    async def _ask(self, inbox: _Inbox) -> None:
        queue = inbox.queue
        matches, turns, queue.matches, queue.turns = queue.matches, queue.turns, [], []
        replies = await inbox.seat.ask(self._block.setup.game.id, turns, inbox.take_news())
        if packer := self._encoder.packer:
            left = play_replies(matches, replies, packer)
            unplayed = left.unplayed
            self._ready.extend(left.stopped)
            for opened, error in left.broken:
                self._spoil(opened.match.deal, error)
        else:
            unplayed = list(zip(matches, replies, strict=True))
        for opened, reply in unplayed:
            self._play_reply(inbox, opened, reply)
            self._ready.append(opened)
        inbox.asked_at = None
        self._result.batches += 1
        self._answered.set()

    def _play_reply(self, inbox: _Inbox, opened: OpenMatch, reply: Reply) -> None:
        match: Match = opened.match
        if (note := getattr(reply, "note", None)) and inbox.room_for_notes > 0:
            inbox.room_for_notes -= note.size
            match.add_note(note)
        try:
            if failure := match.reply(reply):
                opened.queues[match.seat] = None
                if failure.kind is not FaultKind.FORFEIT:
                    self._report(inbox.entrant, opened.id, failure)
        except GameFailure as error:
            self._spoil(match.deal, error)

    def _spoil(self, deal: Deal, error: Exception) -> None:
        """No match of the deal counts, and no bot is charged."""
        if isinstance(error, GameFailure):
            self._result.game_failure = str(error)
            detail = "".join(traceback.format_exception(error.__cause__) if error.__cause__ else ()) + f"{error}\n"
        else:
            detail = "".join(traceback.format_exception(error))
        self._result.spoiled[deal.number] = detail

    def _add_effort(self, entrant: int, effort: Effort) -> None:
        total = self._result.effort.setdefault(entrant, Effort())
        total.seconds += effort.seconds
        total.moves += effort.moves
        total.longest_start = max(total.longest_start, effort.longest_start)
