"""Those whom the referee asks for moves: a process that it started, or a dialled-in bot behind a relay."""

import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Final, NamedTuple, Protocol

from arena_engine.errors import ArenaError
from arena_tournaments.model.faults import Failure, FaultKind, Reply
from arena_tournaments.model.matches import Effort
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.referee.clock import Clock
from arena_tournaments.referee.failure_streak import Health
from arena_tournaments.referee.process import BotProcess
from arena_tournaments.referee.stream import Stream

_LEAVING_SECONDS: Final = 0.5


class Player(Protocol):
    async def ask(self, game: str, turns: Sequence[bytes], news: bytes) -> list[Reply]:
        """One reply for each turn. `news` holds the results that the bot has not been told yet."""

    async def finish(self, news: bytes) -> Effort:
        """Tells the last results of a block, and gives the effort made in it."""


class Call(NamedTuple):
    """Turns and results for a dialled-in bot."""

    bot: str
    limits: TimeLimits
    turns: Sequence[bytes]
    news: bytes


class Outcome(NamedTuple):
    replies: list[Reply]
    seconds: float


# Reaches the server, which holds the streams of dialled-in bots and times them.
Relay = Callable[[Call], Awaitable[Outcome]]


class RelayedPlayer:
    def __init__(self, bot: str, limits: TimeLimits, relay: Relay) -> None:
        self._bot = bot
        self._limits = limits
        self._relay = relay
        self._effort = Effort()

    async def ask(self, game: str, turns: Sequence[bytes], news: bytes) -> list[Reply]:
        replies, seconds = await self._relay(Call(self._bot, self._limits, turns, news))
        self._effort.seconds += seconds
        self._effort.moves += sum(isinstance(reply, int) for reply in replies)
        return replies

    async def finish(self, news: bytes) -> Effort:
        await self._relay(Call(self._bot, self._limits, (), news))
        return self._effort


class LocalPlayer:
    """One place for a bot's process. When the process dies or stalls, a fresh one takes the place."""

    def __init__(self, launch: Callable[[], BotProcess], limits: TimeLimits, health: Health) -> None:
        self.process: BotProcess | None = None
        self.stream: Stream | None = None
        self._launch = launch
        self._limits = limits
        self._health = health
        self._clock = Clock(limits.move_time, limits.bank)
        self._failed_start: Failure | None = None
        self._effort = Effort()

    async def prepare(self) -> None:
        """Starts the process ahead of play. If that fails, the first turn asked is charged."""
        if self.stream and not self.is_fit():
            await self.stop()
        if not self.stream and not self._health.suspended_for:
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
                batch = suspects[:1] or owed[: self.stream.batch_size]
                answers, failure = await self._exchange([turns[index] for index in batch], news)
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
        if failure := failure or self._health.forfeit() or (None if self.stream else await self._start()):
            return failure
        if self.stream and self.stream.games and game not in self.stream.games:
            return Failure(FaultKind.FORFEIT, f"does not play {game}")
        return None

    async def _start(self) -> Failure | None:
        try:
            self.process = self._launch()
            arrived = await self.process.connect()
            self._effort.longest_start = max(self._effort.longest_start, self.process.start_seconds)
        except ArenaError as error:
            arrived = Failure(FaultKind.NO_START, f"could not be started: {error}")
        if isinstance(arrived, Failure):
            self._health.failed_to_start(arrived)
            await self.stop()
            return arrived
        assert self.process
        self._health.started()
        self.stream = arrived
        self._clock = Clock(self._limits.move_time, self._limits.bank, self.process.tree.usage)
        return None

    async def _exchange(self, turns: list[bytes], news: bytes) -> tuple[list[Reply | None], Failure | None]:
        assert self.stream and self.process
        asked_at = time.monotonic()
        replies, failure = await self.stream.ask(turns, self._clock, news)
        if answered := len(turns) - (replies.count(None) if failure else 0):
            self._effort.moves += answered
            self._health.answered()
        if failure:
            failure = await self.process.diagnose(failure)
            self._health.died(failure, asked_at)
            await self.stop()
        return replies, failure
