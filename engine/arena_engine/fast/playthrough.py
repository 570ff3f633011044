"""The referee's inner loop: a game with its moves so far."""

from typing import final

from librt.strings import BytesWriter
from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr, u8

from arena_engine.cards import as_list, zeros
from arena_engine.hands import StateWithHands
from arena_engine.rng import Rng
from arena_engine.state import NOBODY, State


def _as_bytes(cards: vec[i64]) -> bytes:
    out = BytesWriter()
    for card in cards:
        out.append(u8(card))
    return out.getvalue()


@final
@mypyc_attr(acyclic=True)
class Playthrough:
    """Makes forced moves, and those of seats that play at random, without asking."""

    def __init__(self, state: State) -> None:
        self.state = state
        self._moves = vec[i64](capacity=160)
        self._random_seats: list[Rng | None] = [None] * state.players
        self._any_at_random = False  # Training has no such seat, and is spared a look at that list.
        self._random_moves = zeros(state.players)

    def play_at_random(self, seat: i64, rng: Rng) -> None:
        self._random_seats[seat] = rng
        self._any_at_random = True

    def next_choice(self) -> i64:
        """Plays on until a seat has to be asked, and gives that seat; NOBODY when the game is over."""
        state = self.state
        while state.to_move != NOBODY:
            place: i64 = 0
            if len(state.legal) > 1:
                rng = self._random_seats[state.to_move] if self._any_at_random else None
                if rng is None:
                    break
                place = rng.below(len(state.legal))
                self._random_moves[state.to_move] += 1
            self.play(state.legal[place])
        return state.to_move

    def play(self, move: i64) -> None:
        """As `State.play`."""
        self._moves = append(self._moves, move)
        self.state.play(move)

    def apply(self, move: int) -> None:
        """As `State.apply`."""
        self.state.apply(move)
        self._moves = append(self._moves, move)

    def turn(self) -> int:
        """How many moves have been made."""
        return len(self._moves)

    def moves(self) -> list[int]:
        return as_list(self._moves)

    def shuffles(self) -> list[bytes]:
        """As `State.shuffles`, with a byte for each card."""
        return [_as_bytes(cards) for cards in self.state.shuffled]

    def random_moves(self, seat: i64) -> int:
        """How many choices the seat has made at random."""
        return self._random_moves[seat]


# For training, which steps many games together: a call for each game from Python would cost more than its move.

# Places in a list of games, each with the seat that moved.
Movers = list[tuple[int, int]]


def fetch(games: list[Playthrough]) -> i64:
    """Reads a little of what a move and a view will need. The sum means nothing.

    So many games do not stay in the processor's cache. In this short loop it waits for several of them at once.
    """
    read: i64 = 0
    for game in games:
        state = game.state
        read += _last(state.legal) + _last(state.history) + _last(state.points) + _last(game._moves)
        if isinstance(state, StateWithHands):
            for hand in state.hands:
                read += len(hand)
    return read


def _last(numbers: vec[i64]) -> i64:
    return numbers[len(numbers) - 1] if len(numbers) > 0 else i64(0)


def step_all(games: list[Playthrough], moves: list[int], any_seat: bool) -> tuple[Movers, Movers]:
    """Makes a move in each game, and the forced ones after it.

    Gives the games that are over or, unless `any_seat` will do, wait for another seat; and those with an illegal move.
    """
    stopped: Movers = []
    illegal: Movers = []
    for index in range(len(games)):
        game = games[index]
        mover = game.state.to_move
        move: i64 = moves[index]
        if move not in game.state.legal:
            illegal.append((index, mover))
            continue
        game.play(move)
        seat = game.next_choice()
        if seat == NOBODY or (seat != mover and not any_seat):
            stopped.append((index, mover))
    return stopped, illegal


def movers(games: list[Playthrough]) -> vec[i64]:
    return vec[i64]([game.state.to_move for game in games])


def legal_cells(games: list[Playthrough], move_count: i64) -> vec[i64]:
    """Where the legal moves lie in a flattened mask that has a row for each game."""
    count: i64 = 0
    for game in games:
        count += len(game.state.legal)
    cells = zeros(count)
    row: i64 = 0
    count = 0
    for game in games:
        for move in game.state.legal:
            cells[count] = row + move
            count += 1
        row += move_count
    return cells
