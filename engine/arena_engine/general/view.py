"""What one seat knows in a general game."""

import json
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from arena_engine.errors import ArenaError
from arena_engine.state import State, View


class GeneralView(View):
    """The fields that the game chose. `view["hand"]` reads one, and so does `view.hand`.

    `drawing` and `observation` are empty if the game brings none. `move_texts` has the text of each legal move, if
    this seat is to move.
    """

    def __init__(
        self,
        seat: int,
        players: int,
        json_text: str,
        drawing: str = "",
        observation: Sequence[float] = (),
        move_texts: Sequence[str] = (),
        choices: Sequence[Any] = (),
        guess: Callable[[int], State] | None = None,
    ) -> None:
        # The base class's own fields stay unset, so that a game may use their names for anything.
        self._parts = (seat, players, json_text)
        self.json_text = json_text
        self.drawing = drawing
        self.observation = observation
        self.move_texts = move_texts
        self._choices = choices
        self._guess = guess

    @cached_property
    def _data(self) -> dict[str, Any]:
        data: dict[str, Any] = json.loads(self.json_text)
        return data

    @property
    def viewer(self) -> int:
        """The seat that sees this, even if the game has a field of its own named `seat`."""
        return self._parts[0]

    def fields(self) -> dict[str, Any]:
        return self._data

    def own_moves(self) -> list[Any]:
        """Inside the referee: the legal moves as the game's own code gave them."""
        return list(self._choices)

    def get(self, name: str, default: Any = None) -> Any:
        return self._data.get(name, default)

    def sample(self, seed: int) -> State:
        if self._guess is None:
            raise ArenaError("Only the referee can sample this game. To simulate it, build its class from your view.")
        return self._guess(seed)

    def __getitem__(self, name: str) -> Any:
        return self._data[name]

    def __contains__(self, name: str) -> bool:
        return name in self._data

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        known = {"seat": self._parts[0], "players": self._parts[1], **self._data}
        if name not in known:
            raise AttributeError(f"The view has no field {name}. It has {', '.join(known)}.", name=name, obj=self)
        return known[name]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GeneralView) and other._parts == self._parts

    def __str__(self) -> str:
        return self.drawing or describe(self._data)

    def __repr__(self) -> str:
        return f"<View of seat {self.viewer}: {self.json_text}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return GeneralView, (*self._parts, self.drawing, list(self.observation), list(self.move_texts))


def describe(fields: dict[str, Any]) -> str:
    """A line for each field, or several for a grid or a long text."""
    width = max(map(len, fields), default=0)
    return "\n".join(
        f"{name:{width}}  " + _text(value).strip("\n").replace("\n", "\n" + " " * (width + 2))
        for name, value in fields.items()
    )


def _text(value: Any) -> str:
    if isinstance(value, list):
        between = "\n" if any(isinstance(item, list) for item in value) else " "
        return between.join(map(_text, value)) or "-"
    return "-" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
