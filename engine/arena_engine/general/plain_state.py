"""A game in progress whose rules are a class of plain Python. Everything that the class returns is checked here."""

import copy
import dataclasses
import enum
import json
import reprlib
from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from numbers import Real
from typing import Any, Final, Self

from mypy_extensions import i64

from arena_engine.cards import from_list
from arena_engine.errors import quoted
from arena_engine.general.chance import Chance
from arena_engine.general.importing import Code
from arena_engine.general.state import GeneralState
from arena_engine.state import NOBODY

MOST_MOVES: Final = 10_000
MOST_CHOICES: Final = 10_000
LONGEST_TEXT: Final = 100
MOST_VIEW_CHARACTERS: Final = 200_000
MOST_NUMBERS: Final = 100_000
HIGHEST_SCORE: Final = 10**9
_HIGHEST_MOVE: Final = 0xFFFFFF
_HIGHEST_FLOAT32: Final = 3.4e38


class PlainState(GeneralState):
    """`game` is the object of the game's own class."""

    game: Any

    def __init__(self, code: Code, players: int, seed: int, options: Mapping[str, Any]) -> None:
        self.players = players
        self._code = code
        self._seed = seed
        self._chance = Chance(seed)
        self._made: list[str] = []
        self._choices: list[Any] = []
        self._texts: list[str] = []
        self._numbers: list[int] = []
        self._scores: list[float] = [0] * players
        code.guard.call(self._begin, options)

    def play(self, move: i64) -> None:
        place = self._numbers.index(move)
        self._made.append(self._texts[place])
        self._code.guard.call(self._play, self._choices[place])

    def clone(self) -> Self:
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self))
        twin.players, twin.to_move, twin.legal, twin._made = self.players, self.to_move, self.legal, self._made.copy()
        # They are copied together, because the game may hold the generator, and a move may be one of its objects.
        together = (self.game, self._chance, self._choices)
        twin.game, twin._chance, twin._choices = self._code.guard.call(copy.deepcopy, together)
        return twin

    def guess(self, seat: int, seed: int) -> Self:
        twin = self.clone()
        twin._chance.seed(seed)
        if hasattr(twin.game, "redeal"):
            self._code.guard.call(twin._redeal, seat)
        return twin

    def move_texts(self) -> Sequence[str]:
        return self._texts

    def move_keys(self) -> Sequence[Hashable]:
        return self._texts

    def move_is_public(self) -> bool:
        return bool(getattr(self.game, "public_moves", getattr(self.game, "perfect_information", False)))

    def moves_made(self) -> int:
        return len(self._made)

    def final_scores(self) -> Sequence[float]:
        return self._scores

    def merits(self) -> Sequence[float]:
        return [-score for score in self._scores] if getattr(self.game, "lowest_wins", False) else self._scores

    def shown_to(self, seat: int) -> tuple[str, str, Sequence[float]]:
        return self._code.guard.call(self._show, seat)

    def transcript(self) -> dict[str, Any]:
        return {"chance": f"{self._seed:x}", "moves": self._made.copy()}

    def own_moves(self) -> Sequence[Any]:
        return self._choices

    def _begin(self, options: Mapping[str, Any]) -> None:
        self.game = self._code.rules(self.players, self._chance, **options)
        self._look()

    def _play(self, choice: Any) -> None:
        self.game.apply(choice)
        self._look()

    def _redeal(self, seat: int) -> None:
        self.game.redeal(seat, self._chance)
        self._look()

    def _look(self) -> None:
        """Asks the game who is to move and what they may do, or else how it ended."""
        failure = self._code.guard.failure
        if not hasattr(self.game, "to_move"):
            raise failure("it has no to_move, which is the seat to move, or None when the game is over")
        seat = self.game.to_move
        seat = seat() if callable(seat) else seat
        if seat is None or seat == NOBODY:
            self.to_move, self._choices, self._texts, self._numbers = NOBODY, [], [], []
            self._scores = self._checked_scores(self.game.scores())
        elif seat not in range(self.players):
            raise failure(f"to_move is {reprlib.repr(seat)}, and must be a seat from 0 to {self.players - 1}, or None")
        elif len(self._made) >= MOST_MOVES:
            raise failure(f"it has not ended after {MOST_MOVES:,} moves. Give it a rule that ends it, such as a draw")
        else:
            self.to_move = int(seat)
            self._list_moves(self.game.legal_moves())
        self.legal = from_list(self._numbers)

    def _list_moves(self, legal: Any) -> None:
        failure = self._code.guard.failure
        choices = sorted(legal, key=move_text) if isinstance(legal, set | frozenset) else list(legal or ())
        if not 0 < len(choices) <= MOST_CHOICES:
            raise failure(
                f"seat {self.to_move} has {len(choices):,} legal moves after {len(self._made)} moves, and needs 1 to "
                f"{MOST_CHOICES:,}. If the game is over, to_move must be None"
            )
        # A move that is listed twice, as two equal cards are, is one move.
        by_text = {move_text(choice): choice for choice in choices}
        if len(by_text) < len(choices) and (twins := [each for each in choices if by_text[move_text(each)] != each]):
            raise failure(f"two different moves are both written {quoted(move_text(twins[0]))}")
        self._texts, self._choices = list(by_text), list(by_text.values())
        for text in self._texts:
            if not 0 < len(text) <= LONGEST_TEXT or not text.isprintable() or " object at 0x" in text:
                raise failure(
                    f"the move {quoted(text)} must be a number, text or tuple, of 1 to {LONGEST_TEXT} characters"
                )
        if numbers := fixed_numbers(self._code.rules):
            if strange := [text for text in self._texts if text not in numbers]:
                raise failure(f"the legal move {quoted(strange[0])} is not in all_moves")
            self._numbers = [numbers[text] for text in self._texts]
        elif all(type(choice) is int and 0 <= choice <= _HIGHEST_MOVE for choice in self._choices):
            self._numbers = self._choices.copy()
        else:
            self._numbers = list(range(len(self._texts)))

    def _checked_scores(self, scores: Any) -> list[float]:
        listed = [] if scores is None or isinstance(scores, Real | Mapping) else list(scores)
        if len(listed) != self.players or not all(isinstance(x, Real) and abs(x) <= HIGHEST_SCORE for x in listed):  # type: ignore[operator]
            raise self._code.guard.failure(
                f"scores gave {reprlib.repr(scores)}, and must give a list with a number for each of the "
                f"{self.players} seats, of at most {HIGHEST_SCORE:,}"
            )
        return list(map(float, listed))

    def _show(self, seat: int) -> tuple[str, str, Sequence[float]]:
        failure, rules = self._code.guard.failure, self._code.rules
        view = self.game.view(seat)
        try:
            text = _ENCODER.encode(view)
            text.encode()
        except (TypeError, ValueError) as error:
            raise failure(f"a view must be what JSON can hold: {error}") from None
        if not text.startswith("{"):
            text = f'{{"view":{text}}}'
        # These get a copy of the view and no more, so neither can show what the view hides.
        drawing = str(rules.drawing(json.loads(text))) if hasattr(rules, "drawing") else ""
        numbers = [*map(float, rules.observation(json.loads(text)))] if hasattr(rules, "observation") else []
        if len(text) + len(drawing) > MOST_VIEW_CHARACTERS or len(numbers) > MOST_NUMBERS:
            raise failure(
                f"a view and its drawing may have {MOST_VIEW_CHARACTERS:,} characters, and an observation "
                f"{MOST_NUMBERS:,} numbers"
            )
        if not all(abs(number) <= _HIGHEST_FLOAT32 for number in numbers):
            raise failure("an observation's numbers must be finite, as 32-bit floats")
        return text, drawing, numbers


def move_text(move: Any) -> str:
    if isinstance(move, enum.Enum):
        return move.name
    return " ".join(map(move_text, move)) if isinstance(move, tuple | list) else str(move).strip()


@cache
def fixed_numbers(rules: type) -> dict[str, int]:
    """The number of each move by its text, if the class lists them all."""
    return {move_text(move): number for number, move in enumerate(getattr(rules, "all_moves", ()))}


def _as_json(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, enum.Enum):
        return value.name
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"{reprlib.repr(value)} is a {type(value).__name__}")


_ENCODER: Final = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_as_json)
