"""A person at the table with copies of their own team's bot. A game lives in memory, and is not rated."""

import asyncio
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Final, NamedTuple

from arena.contest import challenges
from arena.contest.context import Contest
from arena.contest.refusals import Forbidden, NotFound, NotNow, OverLimit
from arena.contest.rights import Caller
from arena_engine import Setup, State
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.faults import Failure

MOST_GAMES: Final = 100
EXPIRY_SECONDS: Final = 30 * 60
ID_PREFIX: Final = "own."
# So many bots think at once. The rest wait, and their clocks do not run meanwhile.
_THINKERS: Final = 2

# Gives a move for the seat to move in a game, by its id. With no bot, or if the bot fails, it is a stand-in's move.
Choose = Callable[[str, Entrant | None, Setup, State], tuple[int, Failure | None]]


class Played(NamedTuple):
    """A move, the position before it, and the bot's failure if a stand-in had to make it."""

    before: State
    move: int
    failure: Failure | None = None

    def fault_sentences(self, names: Sequence[str]) -> list[str]:
        failure, name = self.failure, names[self.before.seat()]
        return (
            [f"{name} has a fault, {failure.kind}: {failure.message}. A house bot plays on for it."] if failure else []
        )


class Position(NamedTuple):
    """A game at one moment. It holds every hand, so a front sends only the person's view of it."""

    played: tuple[Played, ...]
    state: State


class OwnBotGame:
    def __init__(self, person: str, bot: Entrant, setup: Setup, seat: int) -> None:
        self.id = ID_PREFIX + secrets.token_urlsafe(16)
        self.person = person
        self.bot = bot
        self.setup = setup
        self.seat = seat
        self.used = time.monotonic()
        self.is_open = True
        # It is replaced and never changed, so any thread may read it.
        self.position = Position((), setup.new_game(secrets.randbits(128)))
        # Done when it is the person's turn, or the game is over.
        self.thinking: Future[None] = Future()

    async def next_turn(self) -> Position:
        """Waits until it is the person's turn, or the game is over."""
        await asyncio.shield(asyncio.wrap_future(self.thinking))
        if self.is_waiting((position := self.position).state):
            raise NotNow("The game has moved on since that turn.")
        return position

    def is_waiting(self, state: State) -> bool:
        return not state.is_over() and state.seat() != self.seat

    def make(self, move: int, failure: Failure | None = None) -> Position:
        played, before = self.position
        state = before.clone()
        state.apply(move)
        self.position = position = Position((*played, Played(before, move, failure)), state)
        return position


class OwnBotGames:
    """Each person has one at a time. Any thread may use this."""

    def __init__(self, contest: Contest, choose: Choose) -> None:
        self._contest = contest
        self._choose = choose
        self._lock = threading.Lock()
        self._by_person: dict[str, OwnBotGame] = {}
        self._thinkers = ThreadPoolExecutor(_THINKERS, "own_bot_games")

    def start(self, caller: Caller, bot: str = "", game_id: str = "") -> OwnBotGame:
        person, db = caller.signed_in().id, self._contest.db
        entrant = challenges.playable_upload(db, caller, bot).entrant(db)
        setup = challenges.shared_setup(self._contest, game_id, entrant)
        game = OwnBotGame(person, entrant, setup, secrets.randbelow(setup.players))
        with self._lock:
            for each in list(self._by_person.values()):
                if each.person == person or time.monotonic() - each.used > EXPIRY_SECONDS:
                    self._by_person.pop(each.person).is_open = False
            if len(self._by_person) >= MOST_GAMES:
                raise OverLimit(f"All {MOST_GAMES} places for a game are taken. Try again in a few minutes.")
            self._by_person[person] = game
            self._think(game)
        return game

    def find(self, caller: Caller, id: str) -> OwnBotGame:
        person = caller.signed_in().id
        with self._lock:
            game = next((each for each in self._by_person.values() if each.id == id), None)
        if game is None:
            raise NotFound(
                f"That game has closed. Your latest lasts {EXPIRY_SECONDS // 60} idle minutes, or until a restart."
            )
        if game.person != person or not caller.acts_for(game.bot.owner):
            raise Forbidden("That game is someone else's.")
        game.used = time.monotonic()
        return game

    def play(self, caller: Caller, id: str, turn: int, move: int) -> OwnBotGame:
        """`turn` is the number of moves that the person had seen, so that a move sent twice is made once."""
        game = self.find(caller, id)
        with self._lock:
            played, state = game.position
            if turn != len(played) or game.is_waiting(state):
                raise NotNow("The game has moved on since that turn.")
            game.make(move)
            self._think(game)
        return game

    def close(self) -> None:
        with self._lock:
            for game in self._by_person.values():
                game.is_open = False
        self._thinkers.shutdown(wait=False, cancel_futures=True)

    def _think(self, game: OwnBotGame) -> None:
        game.thinking = self._thinkers.submit(self._let_bots_move, game, game.position)

    def _let_bots_move(self, game: OwnBotGame, position: Position) -> None:
        # It goes by its own last move, since the person may move as soon as that is made.
        while game.is_open and game.is_waiting(position.state):
            played, state = position
            if len(legal := state.legal_moves()) == 1:
                position = game.make(legal[0])
            else:
                failed = any(each.failure and each.before.seat() == state.seat() for each in played)
                position = game.make(*self._choose(game.id, None if failed else game.bot, game.setup, state))
