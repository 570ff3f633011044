"""A game whose rules are a class of plain Python, in files that go wherever it does."""

import inspect
import re
import reprlib
from collections.abc import Mapping
from typing import Any, Final

from arena_engine.errors import ArenaError, quoted
from arena_engine.game import Setup
from arena_engine.general.chance import Chance
from arena_engine.general.files import GameFiles
from arena_engine.general.game import MOST_SEATS, Description, GeneralGame, wanted_key
from arena_engine.general.importing import Code, code_of
from arena_engine.general.plain_state import PlainState, fixed_numbers, move_text
from arena_engine.general.state import GeneralState
from arena_engine.general.tree_search import best_move
from arena_engine.general.view import GeneralView
from arena_engine.rng import Rng

LONGEST_RULES: Final = 50_000
# Each takes a view, and no game, so that it cannot use what the seat may not know.
_STATIC_EXTRAS: Final = ("greedy", "drawing", "observation")


class FileGame(GeneralGame):
    @classmethod
    def read(cls, files: GameFiles) -> "FileGame":
        """Runs the files, to learn what they describe."""
        code = code_of(files.digest(), files)
        return cls.of(code.guard.call(_describe, code, files), files)

    @property
    def code(self) -> Code:
        return code_of(self.digest, self.files)

    def begin(self, players: int, seed: int, options: Mapping[str, Any]) -> PlainState:
        return PlainState(self.code, players, seed, options)

    def greedy(self, view: GeneralView, legal: list[int], rng: Rng) -> int:
        code = self.code
        choice = code.guard.call(code.rules.greedy, view.fields(), view.own_moves(), Chance(rng.word()))
        if (text := move_text(choice)) not in view.move_texts:
            raise code.guard.failure(f"greedy chose {quoted(text)}, which is not one of the legal moves")
        return legal[view.move_texts.index(text)]

    def search(self, view: GeneralView, sims: int, seed: int) -> int:
        return best_move(view, sims, seed)

    def move_space(self, setup: Setup) -> int:
        return len(fixed_numbers(self.code.rules))

    def opening(self, setup: Setup, chance: Mapping[str, Any]) -> GeneralState:
        seed = wanted_key(chance, "chance", str, "the seed of the game's generator, in hexadecimal")
        if not re.fullmatch(r"[0-9a-fA-F]{1,64}", seed):
            raise ArenaError(f"chance must be up to 64 hexadecimal digits, not {quoted(seed)}.")
        return self.begin(setup.players, int(seed, 16), setup.options)

    def reopen(self, setup: Setup, transcript: Mapping[str, Any]) -> tuple[GeneralState, list[int]]:
        first = self.opening(setup, transcript)
        state, moves = first.clone(), []
        for text in transcript["moves"]:
            moves.append(state.parse_move(text))
            state.apply(moves[-1])
        return first, moves

    def record_keys(self, setup: Setup, transcript: Mapping[str, Any]) -> dict[str, Any]:
        return {"digest": self.digest, **transcript}


def _describe(code: Code, files: GameFiles) -> Description:
    rules, seats = code.rules, _seats(code)
    for name in _STATIC_EXTRAS:
        if hasattr(rules, name) and not isinstance(inspect.getattr_static(rules, name), staticmethod | classmethod):
            raise code.guard.failure(f"{name} must be a @staticmethod, since it is given a view and not the game")
    pages = [files.main.removesuffix("py") + "md", files.main.rpartition("/")[0] + "/rules.md", "rules.md"]
    page = next((_decoded(files.contents[name]) for name in pages if name in files.contents), "")
    if len(page := page or inspect.cleandoc(code.module.__doc__ or rules.__doc__ or "")) > LONGEST_RULES:
        raise code.guard.failure(f"its rules may have {LONGEST_RULES:,} characters, since every turn carries them")
    return Description(
        id=files.id,
        rules=page or "Its author wrote no rules.",
        seats=seats,
        usual_players=4 if 4 in seats else seats[0],
        options=_options(code),
        partners=bool(getattr(rules, "partners", False)),
        lowest_wins=bool(getattr(rules, "lowest_wins", False)),
        samples=hasattr(rules, "redeal") or bool(getattr(rules, "perfect_information", False)),
        has_greedy=hasattr(rules, "greedy"),
    )


def _decoded(page: bytes) -> str:
    try:
        text = page.decode()
    except UnicodeError:
        text = page.decode("cp1252", errors="replace")
    return "\n".join(text.splitlines()).strip()


def _seats(code: Code) -> list[int]:
    given = getattr(code.rules, "seats", None)
    seats = list(given[: MOST_SEATS + 1]) if isinstance(given, range | list | tuple) else [given]
    if not seats or not all(type(count) is int and 2 <= count <= MOST_SEATS for count in seats):
        raise code.guard.failure(
            f"seats is {reprlib.repr(given)}, and must be a number of players from 2 to {MOST_SEATS}, or several, "
            "such as range(2, 5). One player alone cannot be rated"
        )
    return sorted(set(seats))  # type: ignore[arg-type]


def _options(code: Code) -> dict[str, Any]:
    """Whatever the class takes after the number of players and the generator."""
    parameters = list(inspect.signature(code.rules).parameters.values())
    if len(parameters) < 2:
        raise code.guard.failure("its class must begin with __init__(self, players, chance)")
    named = [each for each in parameters[2:] if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    for each in named:
        if type(each.default) not in (bool, int, float, str):
            raise code.guard.failure(f"the option {each.name} needs a default that is a number, text, True or False")
    return {each.name: each.default for each in named}
