"""The kinds of option that a game can have."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Final

from arena_engine.errors import ArenaError, quoted
from arena_engine.notation import Notation

SWITCH_WORDS: Final = {"true": True, "yes": True, "on": True, "1": True}
SWITCH_WORDS.update({"false": False, "no": False, "off": False, "0": False})
LONGEST_VALUE: Final = 1000


@dataclass(frozen=True)
class Option:
    name: str
    default: Any
    help: str

    @property
    def choices(self) -> str:
        """What values it takes, in words."""
        raise NotImplementedError

    def parse(self, text: str) -> Any:
        """The value that `text` stands for on a command line."""
        raise NotImplementedError

    def check(self, value: object) -> Any:
        """The value in its one standard form, fit for JSON."""
        raise NotImplementedError

    def argument(self, value: Any) -> Any:
        """A checked value as the game's `start` takes it."""
        return value

    def refuse(self, value: object) -> ArenaError:
        return ArenaError(f"The option {self.name} must be {self.choices}, not {quoted(value)}.")


@dataclass(frozen=True)
class Switch(Option):
    @property
    def choices(self) -> str:
        return "true or false"

    def parse(self, text: str) -> bool:
        return self.check(SWITCH_WORDS.get(text.strip().lower(), text))

    def check(self, value: object) -> bool:
        if not isinstance(value, bool):
            raise self.refuse(value)
        return value


@dataclass(frozen=True)
class Number(Option):
    lowest: int
    highest: int

    @property
    def choices(self) -> str:
        if self.highest == self.lowest + 1:
            return f"{self.lowest} or {self.highest}"
        return f"a whole number from {self.lowest} to {self.highest}"

    def parse(self, text: str) -> int:
        return self.check(_number_or_text(text))

    def check(self, value: object) -> int:
        if type(value) is not int or not self.lowest <= value <= self.highest:
            raise self.refuse(value)
        return value


@dataclass(frozen=True)
class Value(Option):
    """Any whole number, number or text, as its default is."""

    @property
    def choices(self) -> str:
        return {int: "a whole number", float: "a number", str: "text"}[type(self.default)]

    def parse(self, text: str) -> Any:
        try:
            value = type(self.default)(text.strip())
        except ValueError:
            raise self.refuse(text) from None
        return self.check(value)

    def check(self, value: object) -> Any:
        kind = type(self.default)
        if kind is str and isinstance(value, str) and value.isprintable() and len(value) <= LONGEST_VALUE:
            return value
        if kind is not str and isinstance(value, int | float) and type(value) in (int, kind) and abs(value) < 2**31:
            return kind(value)
        raise self.refuse(value)


@dataclass(frozen=True)
class Deck(Option):
    """How many copies there are of each card. On a command line: `1:5,2+:3,arrow:2`, or the same as JSON or TOML."""

    notation: Notation
    fewest: int
    most: int

    @property
    def choices(self) -> str:
        return f"a count for each card, such as 1:6,2+:4, with {self.fewest} to {self.most} cards in all"

    def parse(self, text: str) -> dict[str, int]:
        counts: dict[str, object] = {}
        for entry in text.strip().strip("{}").replace("=", ":").split(","):
            name, colon, count = entry.partition(":")
            name = name.strip().strip("\"'")
            if not colon or name in counts:
                raise self.refuse(text)
            counts[name] = _number_or_text(count)
        return self.check(counts)

    def check(self, value: object) -> dict[str, int]:
        if not isinstance(value, Mapping):
            raise self.refuse(value)
        counts: dict[int, int] = {}
        for name, count in value.items():
            try:
                card = self.notation.parse_card(str(name))
            except ArenaError as error:
                raise ArenaError(f"In the option {self.name}, {error}") from None
            if type(count) is not int or not 0 <= count <= self.most:
                wanted = f"a whole number from 0 to {self.most}"
                raise ArenaError(f"In the option {self.name}, {quoted(name)} needs {wanted}, not {quoted(count)}.")
            if card in counts:
                raise ArenaError(f"The option {self.name} gives {quoted(name)} twice.")
            counts[card] = count
        if not self.fewest <= (total := sum(counts.values())) <= self.most:
            raise ArenaError(f"The option {self.name} needs {self.fewest} to {self.most} cards, not {total}.")
        return {self.notation.card_name(card): counts[card] for card in sorted(counts) if counts[card]}

    def argument(self, value: Mapping[str, int]) -> list[int]:
        return sorted(self.notation.parse_card(name) for name, count in value.items() for _ in range(count))


def _number_or_text(text: str) -> int | str:
    digits = text.strip()
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 10 else text
