"""A `Game` is a game's description and its rules. A `Setup` is one with its players and options checked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from arena_engine.chance import Shuffler
from arena_engine.errors import ArenaError, quoted, suggest
from arena_engine.notation import MoveParts, Notation
from arena_engine.options import Option
from arena_engine.protocol import Extras
from arena_engine.state import State, View


def each_alone(players: int, options: Mapping[str, Any]) -> tuple[int, ...]:
    return tuple(range(players))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Game:
    """`start(players, shuffler, *options)` deals a new game, with the options' values in the order of `options`.

    `sides(players, options)` gives each seat's side, and raises `ArenaError` for options that do not go together.
    """

    id: str
    titles: tuple[str, ...]
    designers: tuple[str, ...]
    seats: Sequence[int]
    rules: str
    notation: Notation
    start: Callable[..., State]
    extras: Extras = field(default_factory=Extras)
    options: tuple[Option, ...] = ()
    house_rulings: tuple[str, ...] = ()
    codes: str = ""  # How cards and moves are numbered, in words.
    sides: Callable[[int, Mapping[str, Any]], tuple[int, ...]] = each_alone
    lowest_wins: bool = False
    drops_ties: bool = False  # Whether ratings should ignore a tie between two seats.
    usual_players: int = 4
    digest: str = ""  # Of a general game's files. A compiled game has none.
    caveat: str = ""  # What keeps it from being wholly fair, as a sentence.

    @property
    def is_general(self) -> bool:
        """Whether it comes from outside the engine, so that its views and moves are sent as JSON and text."""
        return bool(self.digest)

    @property
    def stand_in(self) -> str:
        """The house bot that plays on for a seat with a fault, and holds the scale of the game's ladder."""
        return "greedy" if self.extras.greedy else "random"

    def obstacle_for(self, house_bot: str) -> str:
        """Why that house bot, with any settings, cannot play this game. Empty if it can."""
        name = house_bot.partition(":")[0]
        if name == "greedy" and not self.extras.greedy:
            lack = "brings no greedy bot"
        elif name == "search" and not self.extras.samples:
            lack = "has no way to guess what a seat cannot see"
        else:
            return ""
        return f"{name} cannot play {self.id}: the game {lack}. random plays every game."

    @property
    def seats_in_words(self) -> str:
        *others, last = self.seats
        if not others or len(others) == last - others[0]:
            return f"{others[0]} to {last}" if others else str(last)
        return f"{', '.join(map(str, others))} or {last}"

    @property
    def view_type(self) -> type[View]:
        """For a caller that cannot do without the typed view."""
        if self.extras.view_type is None:
            raise ArenaError(f"{self.id} has no typed view.")
        return self.extras.view_type

    @property
    def move_count(self) -> int:
        """Moves are the numbers below this. Some of them are never legal."""
        return self.notation.move_count

    @property
    def card_count(self) -> int:
        """Card codes are below this. `card_names` has those in use."""
        return max(self.notation.card_names) + 1

    @property
    def card_names(self) -> Mapping[int, str]:
        return self.notation.card_names

    def move_name(self, move: int) -> str:
        return self.notation.move_name(move)

    def move_parts(self, move: int) -> MoveParts:
        return self.notation.move_parts(move)

    def parse_move(self, text: str) -> int:
        return self.notation.parse_move(text)

    def card_name(self, card: int) -> str:
        return self.notation.card_name(card)

    def parse_card(self, text: str) -> int:
        return self.notation.parse_card(text)

    def option(self, key: str) -> Option:
        for option in self.options:
            if option.name.lower() == key.strip().lower():
                return option
        names = [option.name for option in self.options]
        raise ArenaError(f"{self.id} has no option {quoted(key)}. {suggest(key[:40], names)}")

    def parse_option(self, key: str, text: str) -> Any:
        """The value of `--option key=text`."""
        return self.option(key).parse(text)

    def setup(self, players: int | None = 4, options: Mapping[str, Any] | None = None) -> "Setup":
        """None is its usual number of players."""
        players = self.usual_players if players is None else players
        if type(players) is not int or players not in self.seats:
            raise ArenaError(f"{self.id} is for {self.seats_in_words} players, not {quoted(players)}.")
        given: dict[str, Any] = {}
        for key, value in (options or {}).items():
            option = self.option(key)
            if option.name in given:
                raise ArenaError(f"The option {option.name} is given twice.")
            given[option.name] = option.check(value)
        values = {option.name: given.get(option.name, option.default) for option in self.options}
        return Setup(
            game=self,
            players=players,
            options={each.name: values[each.name] for each in self.options if values[each.name] != each.default},
            sides=self.sides(players, values),
            _arguments=tuple(option.argument(values[option.name]) for option in self.options),
        )

    def known_setup(self, players: int, options: Mapping[str, Any]) -> "Setup":
        """One that `setup` has made before. It runs none of a general game's code."""
        return self.setup(players, options)

    def new_game(self, players: int | None, seed: int, options: Mapping[str, Any]) -> State:
        return self.setup(players, options).new_game(seed)

    def __repr__(self) -> str:
        return f"<Game {self.id}>"


@dataclass(frozen=True)
class Setup:
    """Made by `Game.setup`. `options` holds only those that differ from the default; teammates share a side."""

    game: Game
    players: int
    options: dict[str, Any] = field(hash=False)
    sides: tuple[int, ...]
    _arguments: tuple[Any, ...] = field(repr=False, compare=False)

    def new_game(self, seed: int) -> State:
        return self.game.start(self.players, Shuffler(seed), *self._arguments)

    def start(self, shuffler: Shuffler) -> State:
        """A new game whose cards come from `shuffler`."""
        return self.game.start(self.players, shuffler, *self._arguments)
