"""Games that are stepped together, each dealt again when it ends. The Gymnasium environments are made of these."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena_bots.house import house_bot
from arena_bots.training.observation import Observer
from arena_engine import Setup
from arena_engine.errors import ArenaError, quoted
from arena_engine.fast import playthrough
from arena_engine.fast.playthrough import Playthrough
from arena_engine.records import ranks_after_faults
from arena_engine.rng import Rng
from arena_engine.search import Policy
from arena_engine.state import NOBODY

Opponents = str | Policy | Sequence[str | Policy]
# So many games are stepped and then observed at a time, while they are still in the processor's cache.
_AT_ONCE: Final = 64
_MOST_DEALS_WITHOUT_A_CHOICE: Final = 1000


@lru_cache(maxsize=4096)
def rewards_of(ranks: tuple[int, ...], sides: tuple[int, ...]) -> tuple[float, ...]:
    """For each seat: opponents beaten less opponents lost to, as a share of its opponents."""
    rewards = []
    for own, own_side in zip(ranks, sides, strict=True):
        rivals = [(own < rank) - (own > rank) for rank, side in zip(ranks, sides, strict=True) if side != own_side]
        rewards.append(sum(rivals) / len(rivals))
    return tuple(rewards)


class Ending(NamedTuple):
    """How one of the games ended. `seat` is the learner's, or in self-play the one that moved last."""

    game: int
    seat: int
    scores: list[int]
    ranks: list[int]
    rewards: tuple[float, ...]
    illegal: bool
    observation: NDArray[np.float32]


class _Deal(NamedTuple):
    seed: int
    # For each seat, the number of its opponent. A learner's seat has none.
    opponents: dict[int, int]


class ManyGames:
    """With no `opponents`, every seat learns. With some, one seat does: `seat`, or else one drawn for each game."""

    def __init__(self, setup: Setup, count: int, opponents: Opponents | None, seat: int | None) -> None:
        if count < 1:
            raise ArenaError(f"n must be at least 1, not {count}.")
        if seat is not None and (not opponents or seat not in range(setup.players)):
            raise ArenaError(f"seat must be from 0 to {setup.players - 1}, and needs opponents. It is {quoted(seat)}.")
        self.setup, self.count, self.observer = setup, count, Observer(setup)
        given = [opponents] if isinstance(opponents, str) or callable(opponents) else opponents or []
        self._opponents = [house_bot(each).policy(setup.game.id) if isinstance(each, str) else each for each in given]
        self._seat = seat
        self._rng = Random()
        self._deals: dict[int, _Deal] = {}
        self._games: list[Playthrough] = []

    def reset(self, seed: int | None) -> None:
        """A seed fixes these deals and all later ones."""
        if seed is not None:
            self._rng.seed(int(seed))
        self._games = [self._new_game(index) for index in range(self.count)]

    def step(self, moves: list[int]) -> tuple[list[Ending], NDArray[np.float32]]:
        """Makes a move in each game, and observes it. As in the arena, an illegal one loses. Here it ends the game."""
        rows = np.empty((self.count, self.observer.size), np.float32)
        ended = []
        for first in range(0, self.count, _AT_ONCE):
            some = slice(first, first + _AT_ONCE)
            games = self._dealt()[some]
            playthrough.fetch(games)
            stopped, illegal = playthrough.step_all(games, moves[some], not self._opponents)
            if self._opponents:
                stopped = [(at, seat) for at, seat in stopped if not self._play_opponents(games[at], first + at)]
            seats = playthrough.movers(games)
            for at, seat in stopped + illegal:
                seats[at] = seat
                ended.append((first + at, seat, (at, seat) in illegal))
            self.observer.scaled(self.observer.writer.write_seats(games, seats), rows[some])
        return [self._ending(index, seat, illegal, rows[index].copy()) for index, seat, illegal in ended], rows

    def step_and_deal_again(self, moves: list[int]) -> tuple[list[Ending], NDArray[np.float32]]:
        """`step`, with a new game in the place of each that has ended."""
        endings, rows = self.step(moves)
        if ended := [ending.game for ending in endings]:
            rows[ended] = self.observer.scaled(self.observer.writer.write_movers(list(map(self._deal_again, ended))))
        return endings, rows

    def seats(self) -> NDArray[np.int64]:
        """The seat to move in each game."""
        return np.array(playthrough.movers(self._dealt()), np.int64)

    def observations(self) -> NDArray[np.float32]:
        return self.observer.scaled(self.observer.writer.write_movers(self._games))

    def masks(self) -> NDArray[np.bool_]:
        masks = np.zeros((self.count, self.setup.game.move_count), np.bool_)
        masks.ravel()[np.asarray(playthrough.legal_cells(self._dealt(), masks.shape[1]))] = True
        return masks

    def states(self) -> NDArray[np.float32]:
        """For each game, every seat's observation, clockwise from the seat to move."""
        players = self.setup.players
        states = [game.state for game in self._dealt()]
        views = [state.view((max(0, state.seat()) + step) % players) for state in states for step in range(players)]
        return self.observer.scaled(self.observer.writer.write(views)).reshape(self.count, -1)

    def _dealt(self) -> list[Playthrough]:
        if not self._games:
            raise ArenaError("There is no game yet. Call reset() first.")
        return self._games

    def _deal_again(self, index: int) -> Playthrough:
        game = self._games[index] = self._new_game(index)
        return game

    def _new_game(self, index: int) -> Playthrough:
        rng, seats = self._rng, range(self.setup.players)
        for _ in range(_MOST_DEALS_WITHOUT_A_CHOICE):
            opponents = {}
            if self._opponents:
                opponents = {seat: rng.randrange(len(self._opponents)) for seat in seats}
                del opponents[rng.choice(seats) if self._seat is None else self._seat]
            deal = self._deals[index] = _Deal(rng.getrandbits(128), opponents)
            game = Playthrough(self.setup.new_game(deal.seed))
            if self._play_opponents(game, index):
                return game
        raise ArenaError(f"With these options, {self.setup.game.id} never gives the learner a choice.")

    def _play_opponents(self, game: Playthrough, index: int) -> bool:
        """Plays on until a learner has a choice; false if the game ends first."""
        deal = self._deals[index]
        while (seat := game.next_choice()) in deal.opponents:
            # A generator for each turn leaves nothing to pickle but the moves.
            rng = Rng(deal.seed + 1, game.turn())
            game.apply(self._opponents[deal.opponents[seat]](game.state.view(seat), game.state.legal_moves(), rng))
        return seat != NOBODY

    def _ending(self, index: int, seat: int, illegal: bool, seen: NDArray[np.float32]) -> Ending:
        state, sides = self._games[index].state, self.setup.sides
        ranks = ranks_after_faults(state.ranks(), sides, [seat]) if illegal else state.ranks()
        return Ending(index, seat, state.scores(), ranks, rewards_of(tuple(ranks), sides), illegal, seen)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_games": [game.moves() for game in self._games]}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved, _games=[])
        for index, moves in enumerate(saved["_games"]):
            self._games.append(game := Playthrough(self.setup.new_game(self._deals[index].seed)))
            for move in moves:
                game.apply(move)
