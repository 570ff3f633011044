"""The referee's work on a usual reply: a legal move, after which another bot has to be asked."""

from typing import Any, Final, final

from mypy_extensions import i64

from arena_engine.fast.playthrough import Playthrough, fetch
from arena_engine.fast.turn_packing import TurnPacker
from arena_engine.state import NOBODY

# A long hash costs no more than a short one.
SEEDS_PER_PAGE: Final = 8
_FETCHED_AT_ONCE: Final = 32


@final
class TurnQueue:
    """The turns that wait for one bot, each with its match."""

    def __init__(self) -> None:
        self.matches: list[OpenMatch] = []
        self.turns: list[bytes] = []


@final
class TurnSeeds:
    """The seeds of one match's turns. `keyed` is a hash that has been fed all but the number of a page of them."""

    def __init__(self, keyed: Any) -> None:
        self._keyed = keyed
        self._page_number: i64 = -1
        self._page = b""

    def at(self, turn: i64) -> i64:
        """The top 53 bits of a little-endian word: it stays exact where a language's only number is a double."""
        if turn // SEEDS_PER_PAGE != self._page_number:
            self._page_number = turn // SEEDS_PER_PAGE
            hashed = self._keyed.copy()
            hashed.update(str(self._page_number).encode())
            self._page = hashed.digest()
        start = turn % SEEDS_PER_PAGE * 8
        seed: i64 = 0
        for place in range(start + 7, start, -1):
            seed = seed << 8 | self._page[place]
        return seed >> 3


@final
class OpenMatch:
    """`queues` has one for each seat that is asked."""

    def __init__(
        self, match: Any, id: str, playthrough: Playthrough, queues: list[TurnQueue | None], seeds: TurnSeeds
    ) -> None:
        self.match = match
        self.id = id
        self.playthrough = playthrough
        self.queues = queues
        self._seeds = seeds

    def seed(self) -> i64:
        return self._seeds.at(self.playthrough.turn())

    def queue(self, turn: bytes) -> None:
        """For the seat to move."""
        queue = self.queues[self.playthrough.state.to_move]
        assert queue is not None
        queue.turns.append(turn)
        queue.matches.append(self)


@final
class LeftOver:
    """The matches that need the referee."""

    def __init__(self) -> None:
        # The reply is a failure, is illegal or has a note, and has not been played.
        self.unplayed: list[tuple[OpenMatch, Any]] = []
        # The game is over, or a house bot is to move.
        self.stopped: list[OpenMatch] = []
        self.broken: list[tuple[OpenMatch, Exception]] = []


def _fetch(matches: list[OpenMatch]) -> i64:
    """As `fetch`, with what a turn needs beside the game."""
    read = fetch([opened.playthrough for opened in matches])
    for opened in matches:
        read += len(opened.id) + len(opened._seeds._page) + i64(opened.queues[0] is None)
    return read


def play_replies(matches: list[OpenMatch], replies: list[Any], packer: TurnPacker) -> LeftOver:
    """Plays each match's reply and the forced moves after it, and queues the next turn."""
    left = LeftOver()
    for place in range(len(matches)):
        if place % _FETCHED_AT_ONCE == 0:
            _fetch(matches[place : place + _FETCHED_AT_ONCE])
        opened, reply = matches[place], replies[place]
        playthrough = opened.playthrough
        if type(reply) is not int or i64(reply) not in playthrough.state.legal:
            left.unplayed.append((opened, reply))
            continue
        try:
            playthrough.play(reply)
            seat = playthrough.next_choice()
            if seat == NOBODY or opened.queues[seat] is None:
                left.stopped.append(opened)
            else:
                opened.queue(packer.pack(playthrough.state, opened.id, opened.seed()))
        except Exception as error:
            left.broken.append((opened, error))
    return left
