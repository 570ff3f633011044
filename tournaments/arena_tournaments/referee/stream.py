"""The referee's end of one bot's play stream, whether a worker started the bot or it dialled in."""

import asyncio
from collections.abc import Sequence
from itertools import islice
from typing import Final, Protocol

from google.protobuf.message import DecodeError

from arena_engine.errors import counted
from arena_engine.games import GAMES
from arena_engine.general.names import is_id
from arena_protocol import notes
from arena_protocol.channels import MAX_BATCH, PROTOCOL_VERSION
from arena_protocol.turns import encode_turns, encode_welcome, moves_in_order
from arena_protocol.v1 import play_pb2
from arena_tournaments.model.faults import Failure, FaultKind, Reply, last_words
from arena_tournaments.model.notes import Note, NotedMove
from arena_tournaments.referee.clock import Clock

# Before a timeout is declared, answers that are already on their way get this long to be read.
_READING_SECONDS: Final = 0.02
_READING_ROUNDS: Final = 2
_MAX_DETAIL: Final = 8192
_MAX_ANSWERS: Final = 4 * MAX_BATCH
_MAX_GAMES: Final = 200
# A bot's gRPC library takes messages of 4 MiB, and results go along with the turns.
_BATCH_BYTES: Final = 2 << 20
_GARBAGE: Final = Failure(FaultKind.PROTOCOL, "sent bytes that are not a PlayRequest message")
NO_HELLO: Final = Failure(FaultKind.PROTOCOL, "closed its stream without saying hello")
_CLOSED: Final = Failure(FaultKind.DISCONNECT, "closed its stream")


class PlayCall(Protocol):
    """The gRPC call that carries a stream."""

    async def read(self) -> bytes | None:
        """The bot's next message, or None at the end."""

    def send(self, message: bytes) -> None:
        """It does not wait, and does not fail."""


async def read_hello(call: PlayCall) -> play_pb2.Hello | Failure:
    data = await call.read()
    if data is None:
        return NO_HELLO
    try:
        request = play_pb2.PlayRequest.FromString(data)
    except DecodeError:
        return _GARBAGE
    if not request.HasField("hello"):
        return Failure(FaultKind.PROTOCOL, "did not begin with a hello")
    if (version := request.hello.protocol_version) != PROTOCOL_VERSION:
        return Failure(FaultKind.PROTOCOL, f"speaks protocol version {version}; the arena speaks {PROTOCOL_VERSION}")
    # A bot for a later release may play more games than there are here.
    claimed = set(request.hello.games)
    request.hello.games[:] = [game for game in GAMES if game in claimed]
    request.hello.games.extend(sorted(game for game in claimed - GAMES.keys() if is_id(game))[:_MAX_GAMES])
    if claimed and not request.hello.games:
        return Failure(FaultKind.PROTOCOL, f"plays none of the games, whose ids are {', '.join(GAMES)}")
    return request.hello


class Stream:
    """Asks one batch of turns at a time. Late, repeated and unknown answers are dropped."""

    def __init__(self, call: PlayCall, hello: play_pb2.Hello, first_id: int = 1) -> None:
        self.games = tuple(hello.games)
        self._any_game = hello.any_game
        self.batch_size = min(max(1, hello.batch_size), MAX_BATCH)
        self.failure: Failure | None = None
        self._call = call
        self._first_id = first_id
        self._replies: list[Reply | None] = []
        self._owed = 0
        # Answers to this batch that named a turn which was never asked.
        self._unknown = 0
        # How many have come in the order of their turns.
        self._in_order = 0
        self._lowest_id = first_id
        self._clock: Clock | None = None
        self._wakeup: asyncio.Future[None] | None = None
        call.send(encode_welcome(hello))
        self._reader = asyncio.create_task(self._read())

    async def serve(self) -> None:
        """Returns when the stream ends."""
        try:
            await asyncio.wait((self._reader,))
        finally:
            self.close()

    def claims(self, game: str) -> tuple[str, ...]:
        """The games that it plays, as far as `game` is concerned. None means all."""
        return self.games or (() if self._any_game or game in GAMES else tuple(GAMES))

    def plays(self, game: str) -> bool:
        return game in (self.claims(game) or (game,))

    def next_batch(self, owed: list[int], turns: Sequence[bytes]) -> list[int]:
        """As many of the `owed` places in `turns` as fit in one message."""
        batch = owed[: self.batch_size]
        return batch[: max(1, _BATCH_BYTES // max(map(len, turns)))]

    def send(self, data: bytes) -> None:
        if not self.failure:
            self._call.send(data)

    def close(self, failure: Failure = _CLOSED) -> None:
        if self.failure is None:
            self.failure = failure
            self._reader.cancel()
            self._wake()

    async def ask(
        self, turns: Sequence[bytes], clock: Clock, news: bytes = b""
    ) -> tuple[list[Reply | None], Failure | None]:
        """The replies that came in time, and what stopped the rest. `news` is sent along with the turns."""
        self._first_id += len(self._replies)
        replies: list[Reply | None] = [None] * len(turns)
        self._replies = replies
        self._owed, self._unknown, self._in_order = len(turns), 0, 0
        self._clock = clock
        self.send(news + encode_turns(turns, self._first_id, int(clock.shown() * 1000)))
        clock.start()
        try:
            failure = await self._await_answers(clock)
        finally:
            clock.stop()
            self._clock = None
        return replies, failure

    async def _await_answers(self, clock: Clock) -> Failure | None:
        pause, overdue = clock.window, 0
        while self._owed and self._clock and not self.failure:
            await self._sleep(pause)
            if self._owed:
                remaining = clock.remaining()
                overdue = 0 if remaining > 0 else overdue + 1
                if overdue > _READING_ROUNDS:
                    break
                pause = max(_READING_SECONDS, min(clock.window, remaining))
        if not self._owed:
            return None
        message = f"ran out of time ({clock.move_time:g} s a move, {clock.capacity:g} s on a full clock)"
        if self._unknown:
            message += f", and {counted(self._unknown, 'answer')} named an unknown turn. Give the turn's id as turn_id"
        return self.failure or Failure(FaultKind.TIMEOUT, message)

    async def _sleep(self, seconds: float) -> None:
        """Returns early when the batch is answered or the stream ends."""
        loop = asyncio.get_running_loop()
        self._wakeup = loop.create_future()
        timer = loop.call_later(seconds, self._wake)
        try:
            await self._wakeup
        finally:
            timer.cancel()

    def _wake(self) -> None:
        if self._wakeup and not self._wakeup.done():
            self._wakeup.set_result(None)

    async def _read(self) -> None:
        try:
            while not self.failure and (data := await self._call.read()) is not None:
                if not self._receive_usual(data):
                    self._receive(play_pb2.PlayRequest.FromString(data))
        except DecodeError:
            self.close(_GARBAGE)
        finally:
            self.close()

    def _receive_usual(self, data: bytes) -> bool:
        """Nearly every message has only moves, for the next turns in order. Those need no object for each answer."""
        done = self._in_order
        if self._clock is None or done + self._owed != len(self._replies):
            return False
        if not (moves := moves_in_order(data, self._first_id + done)) or len(moves) > self._owed:
            return False
        if self._credit(len(moves)):
            self._in_order += len(moves)
            self._replies[done : self._in_order] = moves
        return True

    def _receive(self, request: play_pb2.PlayRequest) -> None:
        if len(request.answers) > _MAX_ANSWERS:
            # Going through millions of them would hold up the other bots' streams.
            self.close(Failure(FaultKind.PROTOCOL, f"sent more than {_MAX_ANSWERS:,} answers in one message"))
        if self._clock is None or self.failure:
            return
        replies, first_id = self._replies, self._first_id
        fresh: dict[int, Reply] = {}
        for answer in request.answers:
            index = answer.turn_id - first_id
            if 0 <= index < len(replies) and replies[index] is None and index not in fresh:
                moved = answer.HasField("move") and not answer.HasField("error")
                reply = answer.move if moved else _failure_in(answer)
                fresh[index] = _with_note(reply, answer) if answer.note or answer.numbers else reply
            elif index >= len(replies) or answer.turn_id < self._lowest_id:
                self._unknown += 1
        if fresh and self._credit(len(fresh)):
            for index, reply in fresh.items():
                replies[index] = reply

    def _credit(self, answers: int) -> bool:
        """Whether these answers came in time."""
        assert self._clock
        if in_time := self._clock.answered(answers):
            self._owed -= answers
        else:
            self._clock = None
        if not self._owed or not in_time:
            self._wake()
        return in_time


def _failure_in(answer: play_pb2.Answer) -> Failure:
    if not answer.HasField("error"):
        return Failure(FaultKind.ILLEGAL, "answered without a move")
    detail = answer.error[-_MAX_DETAIL:]
    cause = last_words(detail) or "reported an error"
    return Failure(FaultKind.MEMORY if cause.startswith("MemoryError") else FaultKind.ERROR, cause, detail)


def _with_note(reply: Reply, answer: play_pb2.Answer) -> Reply:
    numbers = sorted(islice(answer.numbers.items(), notes.MAX_NUMBERS))
    note = Note(notes.kept_text(answer.note), {name: value for name, value in numbers if notes.is_kept(name, value)})
    if isinstance(reply, Failure):
        return reply._replace(note=note)
    move = NotedMove(reply)
    move.note = note
    return move
