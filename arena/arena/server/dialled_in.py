"""Dialled-in bots: the server holds their streams and times them, whichever worker referees."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Final

from arena.contest import dial_in
from arena_protocol.v1 import play_pb2
from arena_tournaments.model.faults import Failure, FaultKind, Reply
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.referee.clock import Clock
from arena_tournaments.referee.failure_streak import DEATHS
from arena_tournaments.referee.pauses import pauses_in_last, running_time
from arena_tournaments.referee.seats import Call, Outcome
from arena_tournaments.referee.stream import PlayCall, Stream
from arena_tournaments.store.database import Database

# A bot that owes a move may be away this long before it forfeits.
# The allowance refills slowly, so that a bot cannot gain thinking time by hanging up.
GRACE_SECONDS: Final = 10.0
_GRACE_REFILL: Final = 0.05
# Once a restarted server is up, its bots get longer to find it again.
RESTART_GRACE_SECONDS: Final = 30.0
_SUSPENSION_SECONDS: Final = 60.0
_LONG_PAUSE: Final = 2.0
_REPLACED: Final = Failure(FaultKind.DISCONNECT, "connected again from elsewhere")
_REVOKED: Final = Failure(FaultKind.DISCONNECT, "had its token revoked")
_GONE: Final = Failure(FaultKind.DISCONNECT, "lost its connection and did not come back in time")
_SUSPENDED: Final = Failure(FaultKind.FORFEIT, f"was suspended after {DEATHS} failures in a row")
log = logging.getLogger("arena")


class DialledInBot:
    """One dialled-in bot, across its connections."""

    def __init__(self, expected_by: float) -> None:
        self.token = ""
        self.leaving = False
        self.stream: Stream | None = None
        self._arrived = asyncio.Event()
        self._asking = asyncio.Lock()
        self._clock: Clock | None = None
        self._grace = GRACE_SECONDS
        self._dropped = expected_by - GRACE_SECONDS
        self._failures = 0
        self._suspended_until = 0.0

    @property
    def connected(self) -> bool:
        stream = self.stream
        return stream is not None and stream.failure is None

    @property
    def available(self) -> bool:
        return self.connected and not self.leaving and running_time() >= self._suspended_until

    def arrive(self, call: PlayCall, hello: play_pb2.Hello, token: str) -> Stream:
        """A new stream takes the place of the old, whose end the server may not have noticed yet."""
        if self.stream:
            self.stream.close(_REPLACED)
        elif self.token and self._asking.locked():
            self._grace = max(0.0, self._grace - max(0.0, running_time() - self._dropped))
        # A bot behind `arena connect` outlives its streams, even a server's restart, so turn ids start from the time.
        self.stream = Stream(call, hello, first_id=time.time_ns() // 1000)
        self.token, self.leaving = token, False
        self._arrived.set()
        return self.stream

    def depart(self, stream: Stream) -> None:
        if self.stream is stream:
            now = running_time()
            self._grace = min(GRACE_SECONDS, self._grace + _GRACE_REFILL * max(0.0, now - self._dropped))
            # If the server has just been paused, it is the server that broke the connection.
            if max(pauses_in_last(RESTART_GRACE_SECONDS), default=0.0) > _LONG_PAUSE:
                now += RESTART_GRACE_SECONDS
            self.stream, self._dropped = None, now
            self._arrived.clear()

    async def ask(self, call: Call) -> Outcome:
        """A timeout is charged to the oldest owed turn, and the rest are asked again on a fresh clock."""
        _, limits, turns, news = call
        async with self._asking:
            if not turns and self.stream:
                self.stream.send(news)
            replies: dict[int, Reply] = {}
            seconds = 0.0
            while owed := [index for index in range(len(turns)) if index not in replies]:
                stream = await self._stream_within_grace()
                if stream is None or running_time() < self._suspended_until:
                    replies.update(dict.fromkeys(owed, _SUSPENDED if stream else _GONE))
                    break
                batch = stream.next_batch(owed, turns)
                clock = self._clock_for(limits)
                answers, failure = await stream.ask([turns[index] for index in batch], clock, news)
                news = b""
                answered = {index: reply for index, reply in zip(batch, answers, strict=True) if reply is not None}
                replies.update(answered)
                if answered:
                    self._failures = 0
                if failure and failure.kind is FaultKind.DISCONNECT and clock.remaining() <= 0:
                    failure = Failure(FaultKind.TIMEOUT, "ran out of time across its connections")
                clock.settle()
                seconds += clock.take_spent()
                if failure and failure.kind is not FaultKind.DISCONNECT:
                    replies[next(index for index in batch if index not in answered)] = failure
                    self._note_failure()
            return Outcome([replies[index] for index in range(len(turns))], seconds)

    def _clock_for(self, limits: TimeLimits) -> Clock:
        clock = self._clock
        if clock is None or (clock.move_time, clock.capacity) != (limits.move_time, limits.move_time + limits.bank):
            clock = self._clock = Clock(limits.move_time, limits.bank)
        return clock

    def _note_failure(self) -> None:
        self._clock = None
        self._failures += 1
        if self._failures >= DEATHS:
            self._suspended_until = running_time() + _SUSPENSION_SECONDS

    async def _stream_within_grace(self) -> Stream | None:
        while not self.connected:
            if self.stream:
                self.depart(self.stream)
            if (left := self._dropped + self._grace - running_time()) <= 0:
                return None
            with suppress(TimeoutError):
                await asyncio.wait_for(self._arrived.wait(), left)
        return self.stream


class DialledInBots:
    """It lives on the server's event loop. Other threads may call the methods that give names, and `ask_to_leave`."""

    def __init__(self) -> None:
        self._bots: dict[str, DialledInBot] = {}
        self._opened = running_time()

    def _named(self, bot: str) -> DialledInBot:
        if bot not in self._bots:
            self._bots[bot] = DialledInBot(self._opened + RESTART_GRACE_SECONDS)
        return self._bots[bot]

    async def ask(self, call: Call) -> Outcome:
        return await self._named(call.bot).ask(call)

    def connected(self) -> set[str]:
        return {bot for bot, remote in list(self._bots.items()) if remote.connected}

    def available(self) -> set[str]:
        return {bot for bot, remote in list(self._bots.items()) if remote.available}

    def leaving(self) -> set[str]:
        return {bot for bot, remote in list(self._bots.items()) if remote.leaving and remote.connected}

    def ask_to_leave(self, bot: str) -> None:
        self._bots[bot].leaving = True

    async def serve(
        self, wake: Callable[[], None], bot: str, token: str, hello: play_pb2.Hello, call: PlayCall
    ) -> Failure | None:
        """Plays a stream to its end. It gives a failure if the bot should not reconnect."""
        remote = self._named(bot)
        stream = remote.arrive(call, hello, token)
        wake()
        log.info("%s has dialled in.", bot)
        try:
            await stream.serve()
        finally:
            remote.depart(stream)
        failure = stream.failure
        return failure if failure and (failure in (_REPLACED, _REVOKED) or failure.kind is FaultKind.PROTOCOL) else None

    async def review(self, db: Database) -> None:
        """Sends away the bots that the contest no longer admits."""
        streams = {bot: self._bots[bot].stream for bot in self.connected()}
        revoked = await asyncio.to_thread(dial_in.revoked, db, {bot: self._bots[bot].token for bot in streams})
        may_stay = await asyncio.to_thread(dial_in.may_stay, db)
        for bot, stream in streams.items():
            # A bot that has reconnected meanwhile was admitted afresh.
            if stream and (remote := self._bots[bot]).stream is stream:
                if bot in revoked:
                    stream.close(_REVOKED)
                remote.leaving |= bot not in may_stay

    def hang_up(self, bot: str) -> None:
        remote = self._bots[bot]
        if remote.leaving and remote.stream:
            remote.stream.close()
