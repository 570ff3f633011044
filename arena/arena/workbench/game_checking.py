"""`arena games GAME --check`: the contract test, and its report."""

import os
import pickle
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Final

from arena_engine import Game, Setup
from arena_engine.errors import ArenaError, counted
from arena_engine.general import contract
from arena_engine.general.contract import Broken, Sample
from arena_engine.general.guard import GameFailure
from arena_tournaments.model.settings import setups_for
from arena_tournaments.model.text import printable

# Each check takes as many of the games as fit in its time, and at least one for each number of players.
_GAMES: Final = 200
_SECONDS_EACH: Final = 1.5


def check_game(game: Game, players: int | None, options: Mapping[str, Any]) -> bool:
    """Prints a line for each check. True if all pass."""
    try:
        setups = _setups(game, players, options)
        samples = _within_time(len(setups), lambda n: contract.play_at_random(setups[n % len(setups)], n), _GAMES)
        lengths = [len(sample.moves) for sample in samples]
        seats = ", ".join(str(setup.players) for setup in setups)
        played = f"{counted(len(samples), 'random game')} for {seats} players"
        print(f"It ends: {played}, of {min(lengths)} to {max(lengths)} moves.")

        def each(check: Callable[[Sample], Any]) -> list[Any]:
            return _within_time(len(setups), lambda n: check(samples[n]), len(samples))

        replayed = samples[: len(each(contract.check_replays))]
        _replay_elsewhere(replayed)
        print(f"It replays: {counted(len(replayed), 'game')}, here and in another process.")
        print(f"Clones are independent: {counted(len(each(contract.check_clones)), 'game')}.")
        if not game.extras.samples:
            print("Views were not checked for leaks: the game does not say what a seat cannot see.")
        elif any(changed := each(contract.check_secrets)):
            print(f"No view changes with what its seat cannot see: {counted(len(changed), 'game')}.")
        else:
            print("The game says that no seat has a secret: drawing the unseen anew changed no view.")
        each(contract.check_extras)
    except (Broken, GameFailure) as error:
        if error.__cause__:
            print("".join(traceback.format_exception(error.__cause__)), end="")
        print(printable(f"Failed. {error}"))
        return False
    house = ["random", *["greedy"] * bool(game.extras.greedy), *["search"] * game.extras.samples]
    print(f"Passed. The house bots that play {game.id}: {', '.join(house)}.")
    return True


def _setups(game: Game, players: int | None, options: Mapping[str, Any]) -> list[Setup]:
    """One for each number of players that these options suit."""
    setups = setups_for([game], players, options)
    for count in game.seats if players is None else ():
        try:
            setups += setups_for([game], count, options) if count != setups[0].players else []
        except GameFailure:
            raise
        except ArenaError:
            continue
    return sorted(setups, key=lambda setup: setup.players)


def _within_time(fewest: int, work: Callable[[int], Any], most: int) -> list[Any]:
    until = time.monotonic() + _SECONDS_EACH
    done: list[Any] = []
    while len(done) < most and (len(done) < fewest or time.monotonic() < until):
        done.append(work(len(done)))
    return done


def _replay_elsewhere(samples: Sequence[Sample]) -> None:
    """A worker has only the game's files, and each process of Python puts a set of texts in an order of its own."""
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps(samples),
        env={**os.environ, "PYTHONHASHSEED": "random"},
        cwd=os.path.abspath(os.sep),
        capture_output=True,
    )
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Broken(f"It does not replay in another process, as on a worker. Sort what comes out of a set. {said}")


if __name__ == "__main__":
    try:
        for sample in pickle.load(sys.stdin.buffer):
            contract.check_replays(sample)
    except ArenaError as error:
        sys.exit(str(error))
