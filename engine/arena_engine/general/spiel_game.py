"""OpenSpiel's games, as `openspiel:NAME`. The library is imported only when one is loaded or played."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, Final

from arena_engine.errors import ArenaError, quoted, suggest
from arena_engine.game import Setup
from arena_engine.general.files import GameFiles
from arena_engine.general.game import MOST_SEATS, Description, GeneralGame, wanted_key
from arena_engine.general.names import OPEN_SPIEL
from arena_engine.general.spiel_state import Loaded, SpielState
from arena_engine.general.state import GeneralState
from arena_engine.general.tree_search import best_move
from arena_engine.general.view import GeneralView
from arena_engine.rng import Rng

_SEAT_PARAMETERS: Final = ("players", "num_players", "numPlayers")
_SEED_PARAMETER: Final = "rng_seed"
# What OpenSpiel's own description of a game does not say.
_PARTNERSHIPS: Final = ("bridge", "cribbage", "euchre", "spades", "tiny_bridge_4p")
_SHARED_PAYOFFS: Final = ("lewis_signaling", "trade_comm")
_RESAMPLED: Final = ("bargaining", "euchre", "kuhn_poker", "leduc_poker", "oh_hell", "universal_poker")
_SMALL_SEED: Final = (
    "cannot hide its chance well: OpenSpiel draws it inside the game, from a seed of 31 bits that a bot could search."
)
_UCT_WEIGHT: Final = 2**0.5
_SEARCH_MEGABYTES: Final = 200


class SpielGame(GeneralGame):
    @classmethod
    def named(cls, id: str) -> "SpielGame":
        return cls.of(_describe(id), GameFiles(id))

    def setup(self, players: int | None = None, options: Mapping[str, Any] | None = None) -> Setup:
        """The parameter that sets the number of players may be given too, as OpenSpiel's users know it."""
        rest = dict(options or {})
        for key in [key for key in rest if self.option(key).name in _SEAT_PARAMETERS]:
            if players not in (None, count := self.option(key).check(rest.pop(key))):
                raise ArenaError(f"The option {key} is {count}, and the number of players {players}. Give one of them.")
            players = count
        with _silence():
            return super().setup(players, rest)

    def begin(self, players: int, seed: int, options: Mapping[str, Any]) -> SpielState:
        inner_seed = Rng(seed).below(2**31 - 1) if self.caveat else None
        return SpielState(self._load(players, options, inner_seed), seed)

    def search(self, view: GeneralView, sims: int, seed: int) -> int:
        state = view.sample(seed)
        assert isinstance(state, SpielState)
        if not state.loaded.is_open:
            return best_move(view, sims, seed)
        pyspiel, game, seed = _library(), state.loaded.game, seed >> 1
        # OpenSpiel's bot has no move after a single simulation.
        weight, sims = _UCT_WEIGHT * (game.max_utility() - game.min_utility()), max(2, sims)
        evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
        bot = pyspiel.MCTSBot(game, evaluator, weight, sims, _SEARCH_MEGABYTES, True, seed, False)
        return int(bot.step(state.spiel))

    def move_space(self, setup: Setup) -> int:
        return int(self._load(setup.players, setup.options, None).game.num_distinct_actions())

    def opening(self, setup: Setup, chance: Mapping[str, Any]) -> SpielState:
        """A record's game string is compared and never loaded, since it could name any game, or a file."""
        history = wanted_key(chance, "history", list, "OpenSpiel's actions, chance included")
        if not all(type(action) is int for action in history):
            raise ArenaError(f"history must be a list of whole numbers, not {quoted(history)}.")
        inner_seed = None
        if self.caveat:
            string = wanted_key(chance, "spiel_game", str, f"OpenSpiel's game string, with its {_SEED_PARAMETER}")
            found = re.search(rf"\b{_SEED_PARAMETER}=([0-9]{{1,10}})\b", string)
            inner_seed = min(int(found[1]), 2**31 - 1) if found else 0
        return SpielState(self._load(setup.players, setup.options, inner_seed), 0, history)

    def reopen(self, setup: Setup, transcript: Mapping[str, Any]) -> tuple[GeneralState, list[int]]:
        first = self.opening(setup, transcript)
        state, moves = first.clone(), []
        while not state.is_over():
            moves.append(state.scripted_move())
            state.apply(moves[-1])
        return first, moves

    def record_keys(self, setup: Setup, transcript: Mapping[str, Any]) -> dict[str, Any]:
        state, texts = self.opening(setup, transcript), []
        while not state.is_over():
            texts.append(state.move_name(move := state.scripted_move()))
            state.apply(move)
        return {**state.transcript(), "moves": texts}

    def _load(self, players: int, options: Mapping[str, Any], inner_seed: int | None) -> Loaded:
        parameters = dict(options)
        if players != self.usual_players:
            parameters |= {name: players for name in _SEAT_PARAMETERS if name in self.description.options}
        if inner_seed is None:
            return _shared(self.id, players, tuple(parameters.items()))
        # Such a game keeps its generator, so each deal needs a game of its own.
        return _checked(self.id, players, {**parameters, _SEED_PARAMETER: inner_seed})


def _library() -> Any:
    try:
        import pyspiel
    except ImportError:
        raise ArenaError("OpenSpiel is not installed. In the checkout, run: pip install '.[openspiel]'") from None
    return pyspiel


@cache
def _types() -> dict[str, Any]:
    return {each.short_name: each for each in _library().registered_games()}


def playable_names() -> list[str]:
    """The ids of those that `load_game` would take."""
    found = []
    for name in sorted(_types()):
        try:
            found.append(_describe(OPEN_SPIEL + name).id)
        except ArenaError:
            continue
    return found


def _describe(id: str) -> Description:
    if (name := id.removeprefix(OPEN_SPIEL)) not in _types():
        raise ArenaError(f"{quoted(name)} is not a game of OpenSpiel's. {suggest(name, sorted(_types()))}")
    kind = _types()[name]
    if not kind.default_loadable:
        raise ArenaError(f"{id} cannot be played: it is made from another game or from a file, and is no game alone.")
    _check_can_be_rated(id, kind, kind.max_num_players)
    with _silence():
        game = _library().load_game(name)
    kind, defaults = game.get_type(), {**kind.parameter_specification, **game.get_parameters()}
    options = {
        key: value
        for key, value in sorted(defaults.items())
        # A file would not travel to workers, and a seed is ours to give.
        if isinstance(value, int | float | str) and key != _SEED_PARAMETER and not key.endswith(("file", "filename"))
    }
    seats = [game.num_players()]
    if any(key in options for key in _SEAT_PARAMETERS):
        seats = list(range(max(2, kind.min_num_players), min(MOST_SEATS, kind.max_num_players) + 1))
    _check_can_be_rated(id, kind, game.num_players())
    return Description(
        id=id,
        rules=_rules(kind),
        seats=seats,
        usual_players=game.num_players(),
        options=options,
        partners=name in _PARTNERSHIPS,
        samples=name in _RESAMPLED or (_is_open(kind) and kind.dynamics.name == "SEQUENTIAL"),
        caveat=f"{id} {_SMALL_SEED}" if kind.chance_mode.name == "SAMPLED_STOCHASTIC" else "",
    )


def _check_can_be_rated(id: str, kind: Any, players: int) -> None:
    if kind.dynamics.name == "MEAN_FIELD":
        reason = "it is a mean-field game, played by a crowd and not by seats"
    elif players < 2:
        reason = "it has one player, so there is nobody to beat"
    elif kind.utility.name == "IDENTICAL" or kind.short_name in _SHARED_PAYOFFS:
        reason = "it is cooperative, so every seat gets the same score"
    elif not (kind.provides_information_state_string or kind.provides_observation_string):
        reason = "it cannot say what one seat sees, so it could hide nothing"
    elif kind.chance_mode.name == "SAMPLED_STOCHASTIC" and _SEED_PARAMETER not in kind.parameter_specification:
        reason = "it draws its own chance and takes no seed, so no deal could be repeated"
    else:
        return
    raise ArenaError(f"{id} cannot be rated: {reason}.")


def _is_open(kind: Any) -> bool:
    return bool(kind.information.name == "PERFECT_INFORMATION")


def _rules(kind: Any) -> str:
    fields = {
        "`information_state`, all that the seat has seen": kind.provides_information_state_string,
        "`observation_string`, what it sees now": kind.provides_observation_string,
    }
    facts = [
        f"{kind.long_name}, by the rules of OpenSpiel's `{kind.short_name}`.",
        "The seats move at the same time." if kind.dynamics.name == "SIMULTANEOUS" else "The seats take turns.",
        "Nothing is hidden." if _is_open(kind) else "A seat does not see everything.",
        "There is no chance." if kind.chance_mode.name == "DETERMINISTIC" else "There is chance.",
        "The highest return wins.",
    ]
    view = ", and ".join(words for words, is_there in fields.items() if is_there)
    return f"{' '.join(facts)}\n\nA move's number is OpenSpiel's action. A view has {view}."


def _checked(id: str, players: int, parameters: Mapping[str, Any]) -> Loaded:
    """A parameter can change what kind of game it is."""
    pyspiel, name = _library(), id.removeprefix(OPEN_SPIEL)
    try:
        game = pyspiel.load_game(name, dict(parameters))
    except (RuntimeError, ValueError, IndexError, TypeError, MemoryError) as error:
        cause = " ".join(re.sub(r"^\S+:\d+ ", "", str(error)).split())[:200].rstrip(".")
        raise ArenaError(f"OpenSpiel refuses {name} with {quoted(dict(parameters))}: {cause}.") from None
    kind = game.get_type()
    _check_can_be_rated(id, kind, game.num_players())
    if game.num_players() != players:
        raise ArenaError(f"With these options {id} is for {game.num_players()} players, not {players}.")
    written = ",".join(f"{key}={value}" for key, value in sorted(parameters.items()))
    tensors = [each for each in ("information_state_tensor", "observation_tensor") if getattr(kind, f"provides_{each}")]
    return Loaded(
        id,
        game,
        f"{name}({written})" if written else name,
        _is_open(kind),
        kind.provides_information_state_string,
        kind.provides_observation_string,
        tensors[-1] if tensors else "",
        pyspiel.UniformProbabilitySampler,
    )


@lru_cache(maxsize=64)
def _shared(id: str, players: int, parameters: tuple[tuple[str, Any], ...]) -> Loaded:
    return _checked(id, players, dict(parameters))


@contextmanager
def _silence() -> Iterator[None]:
    """OpenSpiel prints each error from C++ as well as raising it, and a user's mistake should take one line."""
    sys.stderr.flush()
    kept = os.dup(2)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
