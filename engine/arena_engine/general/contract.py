"""The contract test: what has to hold for a game, if its tournaments are to be fair and its records to replay."""

import json
from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import Any, Final, NamedTuple

from arena_engine.errors import ArenaError, quoted
from arena_engine.game import Setup
from arena_engine.general.state import GeneralState, legal_texts
from arena_engine.general.view import GeneralView
from arena_engine.rng import Rng
from arena_engine.state import State

# Of one game. Each check looks at so many positions, spread over it.
_POSITIONS: Final = 24
_SIMS: Final = 5
_OWN_CHANCE: Final = "Take all luck from `chance`, and keep nothing that changes in the class or the module."


class Broken(ArenaError):
    """The game breaks the contract."""


class Sample(NamedTuple):
    """One random game. `marks` has a digest of what the seats see, for each position that is looked at."""

    setup: Setup
    seed: int
    moves: list[int]
    marks: dict[int, str]

    def positions(self) -> Iterator[tuple[int, State]]:
        """Played from the seed, with no clone. Each state is the same object, moved on."""
        state = self.setup.new_game(self.seed)
        for turn in range(len(self.moves) + 1):
            if turn in self.marks:
                yield turn, state
            if turn < len(self.moves):
                if self.moves[turn] not in state.legal_moves():
                    raise self.broken(turn, f"the same seed and moves gave other legal moves. {_OWN_CHANCE}")
                state.apply(self.moves[turn])

    def broken(self, turn: int, problem: str) -> Broken:
        return Broken(f"With {self.setup.players} players and seed {self.seed}, after {turn} moves, {problem}")


def play_at_random(setup: Setup, seed: int) -> Sample:
    """It ends, or the game itself raises."""
    state, rng, moves = setup.new_game(seed), Rng(seed, 1), []
    while not state.is_over():
        legal = state.legal_moves()
        moves.append(legal[rng.below(len(legal))])
        state.apply(moves[-1])
    # Views are looked at only now, since those of a game that never ends may grow with every move.
    looked_at = [*range(0, len(moves), 1 + len(moves) // _POSITIONS), len(moves)]
    unmarked = Sample(setup, seed, moves, dict.fromkeys(looked_at, ""))
    return unmarked._replace(marks={turn: _mark(state) for turn, state in unmarked.positions()})


def check_replays(sample: Sample) -> None:
    for turn, state in sample.positions():
        if _mark(state) != sample.marks[turn]:
            raise sample.broken(turn, f"the same seed and moves gave another game. {_OWN_CHANCE}")


def check_clones(sample: Sample) -> None:
    for turn, state in sample.positions():
        twin = state.clone()
        for move in sample.moves[turn:]:
            if move not in twin.legal_moves():
                break
            twin.apply(move)
        if _mark(state) != sample.marks[turn]:
            raise sample.broken(turn, f"playing on in a copy changed the game that it was copied from. {_OWN_CHANCE}")
        if _mark(twin) != sample.marks[len(sample.moves)]:
            raise sample.broken(turn, f"a copy of the game ended otherwise than the game. {_OWN_CHANCE}")


def check_secrets(sample: Sample) -> bool:
    """Draws anew what each seat cannot see. False if that never changed what any seat sees, and so showed nothing."""
    changed = False
    for turn, state in sample.positions():
        for seat in () if state.is_over() else _seats_to_sample(state):
            view = state.view(seat)
            guess = view.sample(turn + seat)
            before, after = view.fields(), guess.view(seat).fields()
            if leaked := [name for name in {**before, **after} if before.get(name) != after.get(name)]:
                raise sample.broken(
                    turn, f"the field {quoted(leaked[0])} of seat {seat}'s view changes with what it cannot see."
                )
            if guess.seat() != state.seat() or (seat == state.seat() and legal_texts(guess) != legal_texts(state)):
                raise sample.broken(turn, f"the turn or the legal moves change with what seat {seat} cannot see.")
            changed = changed or _mark(guess) != sample.marks[turn]
        if _mark(state) != sample.marks[turn]:
            raise sample.broken(turn, f"guessing at a copy changed the game that it was copied from. {_OWN_CHANCE}")
    return changed


def check_extras(sample: Sample) -> None:
    extras, sizes = sample.setup.game.extras, set()
    choosers: list[Callable[[Any, list[int]], int]] = []
    if greedy := extras.greedy:
        choosers.append(lambda view, legal: greedy(view, legal, Rng(sample.seed)))
    if search := extras.search:
        choosers.append(lambda view, legal: search(view, _SIMS, sample.seed))
    for turn, state in sample.positions():
        if not state.is_over():
            view, legal = state.view(state.seat()), state.legal_moves()
            if any(choose(view, legal.copy()) not in legal for choose in choosers if len(legal) > 1):
                raise sample.broken(turn, "a house bot chose a move that is not legal.")
            sizes.add(len(view.observation) if isinstance(view, GeneralView) else 0)
            if len(sizes) > 1:
                raise sample.broken(turn, f"observations have had {min(sizes)} and {max(sizes)} numbers. Keep to one.")


def _seats_to_sample(state: State) -> range:
    if isinstance(state, GeneralState) and not state.guesses_for_any_seat:
        return range(state.seat(), state.seat() + 1)
    return range(state.players)


def _mark(state: State) -> str:
    views = [state.view(seat).fields() for seat in range(state.players)]
    return sha256(json.dumps([state.seat(), legal_texts(state), views, state.scores()]).encode()).hexdigest()
