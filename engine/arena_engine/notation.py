"""How a game's cards, moves and views are written, and how cards and moves are read back."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

from arena_engine.errors import ArenaError, quoted, suggest

# A move taken apart: "kind", its first word, and whichever it has of "card" (a code), "value", "seat" and "position".
MoveParts = dict[str, Any]


class Notation:
    """`card_fields` names the view's fields that hold cards, and `field_texts` writes out any that hold other codes.

    `deed_name` words what a seat did, for a game whose history holds something other than moves.
    """

    def __init__(
        self,
        card_names: Mapping[int, str],
        card_fields: Iterable[str],
        move_count: int,
        move_parts: Callable[[int], MoveParts],
        deed_name: Callable[[int], str] | None = None,
        field_texts: Mapping[str, Callable[[Any], str]] | None = None,
    ) -> None:
        self.card_names = card_names
        self.card_fields = frozenset(card_fields)
        self.move_count = move_count
        self.deed_name = deed_name or self.move_name
        self._move_parts = move_parts
        self._field_texts = field_texts or {}

    def card_name(self, card: int) -> str:
        if card not in self.card_names:
            raise ArenaError(f"{card} is not the code of a card in this game.")
        return self.card_names[card]

    def name_cards(self, cards: Iterable[int]) -> str:
        return " ".join(map(self.card_name, cards))

    def move_parts(self, move: int) -> MoveParts:
        return self._move_parts(self._checked(move))

    def move_name(self, move: int) -> str:
        return self._move_names[self._checked(move)]

    def parse_card(self, text: str) -> int:
        card = self._cards_by_name.get(_tidy(text))
        if card is None:
            raise ArenaError(f"{quoted(text)} is not a card. {suggest(text[:40], self.card_names.values())}")
        return card

    def parse_move(self, text: str) -> int:
        move = self._moves_by_name.get(_tidy(text))
        if move is None:
            examples: dict[str, str] = {}
            for known, name in enumerate(self._move_names):
                parts = self._move_parts(known)
                if "card" not in parts or parts["card"] in self.card_names:
                    examples.setdefault(parts["kind"], name)
            raise ArenaError(f"{quoted(text)} is not a move. Moves are written like {', '.join(examples.values())}.")
        return move

    def describe(self, fields: Mapping[str, Any]) -> str:
        """A line for each of a view's fields, with cards and moves by name."""
        width = max(map(len, fields))
        return "\n".join(f"{name:{width}}  {self._field_text(name, value)}" for name, value in fields.items())

    def _field_text(self, name: str, value: Any) -> str:
        def cards(codes: list[int]) -> str:
            return " ".join(self.card_names.get(code, "?") for code in codes) or "-"

        if name in self._field_texts:
            return self._field_texts[name](value)
        if name == "history":
            return ", ".join(f"{entry // 1000}: {self.deed_name(entry % 1000)}" for entry in value) or "-"
        if name not in self.card_fields:
            return " ".join(map(str, value)) or "-" if isinstance(value, list) else str(value).lower()
        if isinstance(value, int):
            return self.card_names.get(value, "-")
        return " | ".join(map(cards, value)) if value and isinstance(value[0], list) else cards(value)

    def _checked(self, move: int) -> int:
        if not 0 <= move < self.move_count:
            raise ArenaError(f"{move} is not a move: this game's are 0 to {self.move_count - 1}.")
        return move

    def _spell(self, move: int) -> str:
        parts = dict(self._move_parts(move))
        if "card" in parts:
            parts["card"] = self.card_names.get(parts["card"], parts["card"])
        if "position" in parts:
            parts["position"] = f"at {parts['position']}"
        return " ".join(map(str, parts.values()))

    @cached_property
    def _move_names(self) -> list[str]:
        return [self._spell(move) for move in range(self.move_count)]

    @cached_property
    def _moves_by_name(self) -> dict[str, int]:
        return {name.lower(): move for move, name in enumerate(self._move_names)}

    @cached_property
    def _cards_by_name(self) -> dict[str, int]:
        return {name.lower(): card for card, name in self.card_names.items()}


def _tidy(text: str) -> str:
    return " ".join(text.lower().split())
