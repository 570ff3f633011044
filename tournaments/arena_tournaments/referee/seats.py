"""What can take a seat in a match: a house bot, a bot that dialled in, or (in `process_seat`) a process."""

from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from typing import NamedTuple, Protocol

from arena_engine import Setup
from arena_tournaments.model.faults import Reply
from arena_tournaments.model.matches import Effort
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.referee.match import House, Match


class Seat(Protocol):
    """One bot's side of a block. It sits in many matches at once, but in only one seat of each."""

    def join(self, match: Match, number: int) -> bool:
        """Takes the seat of that number. True if its moves have to be asked for."""

    async def ask(self, game: str, turns: Sequence[bytes], news: bytes) -> list[Reply]:
        """One reply for each turn. `news` holds the results that the bot has not been told yet."""

    async def finish(self, news: bytes) -> Effort:
        """Tells the last results of a block, and gives the effort made in it."""


class HouseSeat:
    """The match makes its moves on the spot, so it is never asked."""

    def __init__(self, spec: str, setup: Setup) -> None:
        self._bot = House.of(spec, setup)

    def join(self, match: Match, number: int) -> bool:
        match.hand_to(self._bot, number)
        return False

    async def ask(self, game: str, turns: Sequence[bytes], news: bytes) -> list[Reply]:
        raise AssertionError("a house bot's moves are made in the match")

    async def finish(self, news: bytes) -> Effort:
        return self._bot.effort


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
# The server's end of that. Any thread may call it.
Answer = Callable[[Call], Future[Outcome]]


class RemoteSeat:
    def __init__(self, bot: str, limits: TimeLimits, relay: Relay) -> None:
        self._bot = bot
        self._limits = limits
        self._relay = relay
        self._effort = Effort()

    def join(self, match: Match, number: int) -> bool:
        return True

    async def ask(self, game: str, turns: Sequence[bytes], news: bytes) -> list[Reply]:
        replies, seconds = await self._relay(Call(self._bot, self._limits, turns, news))
        self._effort.seconds += seconds
        self._effort.moves += sum(isinstance(reply, int) for reply in replies)
        return replies

    async def finish(self, news: bytes) -> Effort:
        await self._relay(Call(self._bot, self._limits, (), news))
        return self._effort
