"""The referee's work on a usual reply: a legal move, after which another bot has to be asked."""

from collections.abc import Callable
from typing import Any, final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.cards import from_list
from arena_engine.fast.playthrough import Playthrough
from arena_engine.fast.turn_packing import TurnPacker
from arena_engine.state import NOBODY


@final
class TurnQueue:
    """The turns that wait for one bot, each with its match."""

    def __init__(self) -> None:
        self.matches: list[OpenMatch] = []
        self.turns: list[bytes] = []


@final
class OpenMatch:
    """`queues` has one for each seat that is asked. `seeds` gives the turns' seeds, a page of them at a time."""

    def __init__(
        self,
        match: Any,
        id: str,
        playthrough: Playthrough,
        queues: list[TurnQueue | None],
        seeds: Callable[[int], list[int]],
        page_size: i64,
    ) -> None:
        self.match = match
        self.id = id
        self.playthrough = playthrough
        self.queues = queues
        self._seeds = seeds
        self._page_size = page_size
        self._page_number: i64 = -1
        self._page = vec[i64]()

    def seed(self) -> i64:
        turn: i64 = self.playthrough.turn()
        if turn // self._page_size != self._page_number:
            self._page_number = turn // self._page_size
            self._page = from_list(self._seeds(self._page_number))
        return self._page[turn % self._page_size]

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


def play_replies(matches: list[OpenMatch], replies: list[Any], packer: TurnPacker) -> LeftOver:
    """Plays each match's reply and the forced moves after it, and queues the next turn."""
    left = LeftOver()
    for place in range(len(matches)):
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
