"""A seat for a bot that the referee starts as a process."""

import time
from collections.abc import Callable, Sequence
from typing import Final

from arena_engine.errors import ArenaError
from arena_tournaments.model.faults import Failure, FaultKind, Reply
from arena_tournaments.model.matches import Effort
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.referee.blame import Blame
from arena_tournaments.referee.clock import Clock
from arena_tournaments.referee.failure_streak import FailureStreak
from arena_tournaments.referee.match import Match
from arena_tournaments.referee.process import BotProcess
from arena_tournaments.referee.stream import Stream

_LEAVING_SECONDS: Final = 0.5
# A machine's trouble can be over by the time it is looked for, so a bot that exits as it starts is started again.
_STARTS: Final = 3


class ProcessSeat:
    """One place for a bot's process. When the process dies or stalls, a fresh one takes the place."""

    def __init__(
        self, launch: Callable[[], BotProcess], limits: TimeLimits, streak: FailureStreak, blame: Blame
    ) -> None:
        self.blame = blame
        self.process: BotProcess | None = None
        self.stream: Stream | None = None
        self._launch = launch
        self._limits = limits
        self._streak = streak
        self._clock = Clock(limits.move_time, limits.bank)
        self._failed_start: Failure | None = None
        self._effort = Effort()

    def join(self, match: Match, number: int) -> bool:
        return True

    async def prepare(self) -> None:
        """Starts the process ahead of play. If that fails, the first turn asked is charged."""
        if self.stream and not self.is_fit():
            await self.stop()
        if not self.stream and not self._streak.suspended_for:
            self._failed_start = await self._start()

    def is_fit(self) -> bool:
        """Whether, between blocks, the process is still there and has not used up its clock out of turn."""
        return bool(self.stream and not self.stream.failure and self._clock.remaining() >= self._limits.move_time / 2)

    async def ask(self, game: str, turns: Sequence[bytes], news: bytes) -> list[Reply]:
        """One fault costs one match: after a failure the owed turns are asked one at a time, to find its cause."""
        replies: dict[int, Reply] = {}
        owed = list(range(len(turns)))
        suspects: list[int] = []
        uncharged: tuple[int, Failure] | None = None
        while owed:
            if refusal := await self._get_ready(game):
                replies[owed[0]] = refusal
            else:
                assert self.stream
                batch = suspects[:1] or self.stream.next_batch(owed, turns)
                asked = turns if len(batch) == len(turns) else [turns[index] for index in batch]
                answers, failure = await self._exchange(asked, news)
                news = b""
                if not failure and len(batch) == len(turns):
                    return answers  # type: ignore[return-value]  # With no failure, none is missing.
                replies.update((index, reply) for index, reply in zip(batch, answers, strict=True) if reply is not None)
                if failure:
                    unanswered = [index for index in batch if index not in replies]
                    if len(unanswered) == 1:
                        replies[unanswered[0]], uncharged = failure, None
                    else:
                        suspects, uncharged = unanswered, (unanswered[0], failure)
            owed = [index for index in owed if index not in replies]
            suspects = [index for index in suspects if index not in replies]
            if uncharged and not suspects:
                replies[uncharged[0]], uncharged = uncharged[1], None
        return [replies[index] for index in range(len(turns))]

    async def finish(self, news: bytes) -> Effort:
        if self.stream and news:
            self.stream.send(news)
        self._settle()
        effort, self._effort, self._failed_start = self._effort, Effort(), None
        return effort

    async def stop(self, politely: bool = False) -> None:
        """Politely, the bot has a moment to read its last results and exit."""
        self._settle()
        process, self.process, self.stream = self.process, None, None
        if process:
            await process.stop(_LEAVING_SECONDS if politely else 0.0)

    def _settle(self) -> None:
        if self.stream:
            self._clock.settle()
            self._effort.seconds += self._clock.take_spent()

    async def _get_ready(self, game: str) -> Failure | None:
        """What a turn gets if the bot cannot be asked."""
        failure, self._failed_start = self._failed_start, None
        if failure := failure or self._streak.forfeit() or (None if self.stream else await self._start()):
            return failure
        if self.stream and not self.stream.plays(game):
            return Failure(FaultKind.FORFEIT, f"does not play {game}")
        return None

    async def _start(self) -> Failure | None:
        arrived = await self._connect()
        if isinstance(arrived, Failure):
            self._streak.failed_to_start(arrived)
            return arrived
        assert self.process
        self._streak.started()
        self.stream = arrived
        self._clock = Clock(self._limits.move_time, self._limits.bank, self.process.tree.usage)
        return None

    async def _connect(self) -> Stream | Failure:
        for _ in range(_STARTS):
            began = time.monotonic()
            try:
                process = self.process = self._launch()
            except ArenaError as error:
                return self.blame.for_command(error)
            arrived = await process.connect()
            self._effort.longest_start = max(self._effort.longest_start, process.start_seconds)
            if not isinstance(arrived, Failure):
                break
            exited = process.has_exited()
            await self.stop()
            await self.blame.confirm(process, began)
            if not exited or arrived.kind is not FaultKind.NO_START:
                break
        return arrived

    async def _exchange(self, turns: Sequence[bytes], news: bytes) -> tuple[list[Reply | None], Failure | None]:
        assert self.stream and self.process
        asked_at = time.monotonic()
        replies, failure = await self.stream.ask(turns, self._clock, news)
        if answered := len(turns) - (replies.count(None) if failure else 0):
            self._effort.moves += answered
            self._streak.answered()
        if failure:
            failure = await self.process.diagnose(failure)
            await self.blame.confirm(self.process, asked_at)
            self._streak.died(failure, asked_at)
            await self.stop()
        return replies, failure
