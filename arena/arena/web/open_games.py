"""Games between a person and house bots. They live in memory, and only the person's view ever leaves here."""

import secrets
import time
from collections.abc import Callable
from typing import Any, Final

from starlette.exceptions import HTTPException

from arena.web.positions import first_step, match_facts, offered_moves, seat_names, steps_of
from arena_bots.house import house_bot
from arena_engine import COMPILED, Setup
from arena_engine.game import Game
from arena_engine.options import Number, Option, Switch
from arena_engine.rng import Rng

# What a visitor may pick, and the house bot that it stands for. A visitor never sets a budget.
OPPONENTS: Final = {"random": "random", "greedy": "greedy", "search": f"search:sims={300 if COMPILED else 20}"}
MOST_GAMES: Final = 200
EXPIRY_SECONDS: Final = 30 * 60
# When all places are taken, a game that has been left this long gives up its own.
ABANDONED_SECONDS: Final = 5 * 60
_PERSON: Final = "Guest"
_REMEMBERED_MOVES: Final = 300


def offered_options(game: Game) -> list[Option]:
    """Those that fit in a form. A general game's have no bounds, so a visitor sets none."""
    return [option for option in game.options if isinstance(option, Switch | Number) and not game.is_general]


def opponents_in(game: Game) -> list[str]:
    return [name for name in OPPONENTS if not game.obstacle_for(name)]


class OpenGame:
    """One game. Between calls it is the person's turn, or the game is over."""

    def __init__(self, setup: Setup, seat: int, opponent: str, seed: int) -> None:
        self._setup = setup
        self._seat = seat
        self._names = seat_names([_PERSON if each == seat else opponent for each in range(setup.players)])
        self._policy = house_bot(OPPONENTS[opponent]).policy(setup.game)
        self._state = setup.new_game(seed)
        # The bots' choices are public, so they must not come from the seed of the cards.
        self._rng = Rng(secrets.randbits(128))
        self._turn = 0
        self._steps = [first_step(self._state, seat)]
        self._earlier: list[list[str]] = []
        self._let_bots_move()

    @property
    def is_over(self) -> bool:
        return self._state.is_over()

    def play(self, turn: int, move: int) -> None:
        """`turn` is the one that the person saw, so that a move sent twice is made once."""
        if turn != self._turn:
            raise HTTPException(409, "The game has moved on since that turn.")
        self._state.clone().apply(move)
        self._earlier = (self._earlier + [step["said"] for step in self._steps])[-_REMEMBERED_MOVES:]
        self._steps = []
        self._make(move)
        self._let_bots_move()

    def report(self) -> dict[str, Any]:
        """`steps` has the person's last move and all since; `earlier` has the sentences of the moves before."""
        state = self._state
        return {
            **match_facts(self._setup, self._names),
            "turn": self._turn,
            "earlier": self._earlier,
            "steps": self._steps,
            "moves": offered_moves(self._setup, state),
            "ranks": state.ranks() if state.is_over() else None,
        }

    def _let_bots_move(self) -> None:
        state = self._state
        while not state.is_over() and state.seat() != self._seat:
            legal = state.legal_moves()
            self._make(legal[0] if len(legal) == 1 else self._policy(state.view(state.seat()), legal, self._rng))

    def _make(self, move: int) -> None:
        self._steps += steps_of(self._state, move, self._seat, self._names)
        self._state.apply(move)
        self._turn += 1


class OpenGames:
    """Each game is known by an id that cannot be guessed. One thread at a time may use this."""

    def __init__(self, most: int = MOST_GAMES, clock: Callable[[], float] = time.monotonic) -> None:
        self._most = most
        self._clock = clock
        # Every id starts with this, so a game from before a restart can be told from one that expired.
        self._prefix = secrets.token_hex(3)
        # With the time of last use, least recent first.
        self._games: dict[str, tuple[OpenGame, float]] = {}

    def start(self, setup: Setup, seat: int, opponent: str) -> str:
        self._expire()
        if len(self._games) >= self._most:
            self._make_room()
        id = self._prefix + secrets.token_urlsafe(16)
        self._games[id] = OpenGame(setup, seat, opponent, secrets.randbits(128)), self._clock()
        return id

    def find(self, id: str) -> OpenGame:
        self._expire()
        if not id.startswith(self._prefix):
            raise HTTPException(404, "That game has closed: the server has restarted, or the address is wrong.")
        if id not in self._games:
            kept = f"{EXPIRY_SECONDS // 60} idle minutes, or {ABANDONED_SECONDS // 60} when all places are taken"
            raise HTTPException(404, f"That game has closed. A game is kept for {kept}.")
        game, _ = self._games.pop(id)
        self._games[id] = game, self._clock()
        return game

    def _expire(self) -> None:
        now = self._clock()
        self._games = {id: kept for id, kept in self._games.items() if now - kept[1] < EXPIRY_SECONDS}

    def _make_room(self) -> None:
        for id, (game, used) in self._games.items():
            if game.is_over or self._clock() - used >= ABANDONED_SECONDS:
                del self._games[id]
                return
        raise HTTPException(503, f"All {self._most} places for a game are taken. Try again in a few minutes.")
