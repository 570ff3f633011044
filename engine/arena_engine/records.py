"""Records: a game written down as its shuffles and moves, so that it replays without a seed under any release."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, NamedTuple, TypeVar

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.chance import Shuffler
from arena_engine.errors import ArenaError, quoted, suggest
from arena_engine.game import Game, Setup
from arena_engine.games import find_game
from arena_engine.state import State

FORMAT: Final = 1
KEYS: Final = ("format", "game", "players", "options", "shuffles", "moves")
PRODUCT_KEYS: Final = (
    *("match", "deal", "bots", "versions", "scores", "ranks", "faults", "times"),
    *("may_be_known", "draw", "proof", "notes"),
)
FAULT_KEYS: Final = ("seat", "turn", "kind", "message")
TYPE_NAMES: Final = {int: "a whole number", str: "text", list: "a list", dict: "an object"}

T = TypeVar("T")


class Turn(NamedTuple):
    seat: int
    legal: list[int]
    move: int


class Fault(NamedTuple):
    seat: int
    turn: int
    kind: str
    message: str


@dataclass(frozen=True)
class Replay:
    """A checked record. `scores` and `ranks` are None for an unfinished game; `ranks` are after the faults."""

    setup: Setup
    shuffles: list[list[int]]
    turns: list[Turn]
    scores: list[int] | None
    ranks: list[int] | None
    faults: list[Fault]
    bots: list[str] | None

    @property
    def moves(self) -> list[int]:
        return [turn.move for turn in self.turns]

    @property
    def finished(self) -> bool:
        return self.scores is not None

    def positions(self) -> Iterator[State]:
        """The state before each move and then the last state, each a copy of its own."""
        state = self.setup.start(Stacked(self.setup.game, self.shuffles))
        for turn in self.turns:
            yield state.clone()
            state.apply(turn.move)
        yield state


class Stacked(Shuffler):
    """Gives a game the shuffles of a record, checking that each holds the cards that the rules shuffle."""

    def __init__(self, game: Game, shuffles: Sequence[Sequence[int]]) -> None:
        super().__init__(0)
        self.game = game
        self.shuffles = shuffles

    def shuffle(self, cards: vec[i64], number: i64) -> vec[i64]:
        if number >= len(self.shuffles):
            raise ArenaError(f"shuffles[{number}] is missing: the rules now shuffle {len(cards)} cards.")
        order = self.shuffles[number]
        if sorted(order) != sorted(cards):
            wanted, found = Counter[int](cards), Counter(order)
            differences = [
                f"{words} {quoted(self.game.notation.name_cards(sorted(wrong.elements())))}"
                for words, wrong in (("it lacks", wanted - found), ("it should not have", found - wanted))
                if wrong
            ]
            raise ArenaError(f"shuffles[{number}] has the wrong cards: {' and '.join(differences)}.")
        return vec[i64](order)


def to_record(setup: Setup, shuffles: Iterable[Iterable[int]], moves: Iterable[int]) -> dict[str, Any]:
    game = setup.game
    return {
        "format": FORMAT,
        "game": game.id,
        "players": setup.players,
        "options": dict(setup.options),
        "shuffles": [list(map(game.notation.card_name, cards)) for cards in shuffles],
        "moves": list(map(game.notation.move_name, moves)),
    }


def ranks_after_faults(ranks: Sequence[int], sides: Sequence[int], offending_seats: Iterable[int]) -> list[int]:
    """Offending sides share the last rank, and the other seats are ranked among themselves."""
    offenders = {sides[seat] for seat in offending_seats}
    clean = [rank for rank, side in zip(ranks, sides, strict=True) if side not in offenders]
    return [
        1 + (len(clean) if side in offenders else sum(other < rank for other in clean))
        for rank, side in zip(ranks, sides, strict=True)
    ]


def replay(record: Mapping[str, Any]) -> Replay:
    """Plays a record through. Anything wrong with it is an `ArenaError` that names the place."""
    fields = _known_keys("The record", record, KEYS + PRODUCT_KEYS, required=("game", "shuffles", "moves"))
    if _typed("format", fields.get("format", FORMAT), int) != FORMAT:
        raise ArenaError(f"The record has format {quoted(fields['format'])}, and this release reads format {FORMAT}.")
    game = find_game(_typed("game", fields["game"], str))
    setup = game.setup(fields.get("players", 4), _typed("options", fields.get("options", {}), dict))
    shuffles = [
        _parse_each(f"shuffles[{number}]", cards, game.parse_card)
        for number, cards in enumerate(_typed("shuffles", fields["shuffles"], list))
    ]
    state, turns = _play_through(setup, shuffles, _parse_each("moves", fields["moves"], game.parse_move))
    faults = [
        _read_fault(f"faults[{number}]", fault, setup.players, len(turns))
        for number, fault in enumerate(_typed("faults", fields.get("faults", []), list))
    ]
    scores = ranks = None
    if state.is_over():
        scores = state.scores()
        ranks = ranks_after_faults(state.ranks(), setup.sides, [fault.seat for fault in faults])
    for key, found in (("scores", scores), ("ranks", ranks)):
        if key in fields and fields[key] != found:
            outcome = "the game is unfinished" if found is None else f"the game gives {found}"
            raise ArenaError(f"The record says {key} {quoted(fields[key])}, but {outcome}.")
    bots = _parse_each("bots", fields["bots"], str) if "bots" in fields else None
    if bots is not None and len(bots) != setup.players:
        raise ArenaError(f"bots must have a name for each of the {setup.players} seats, not {len(bots)}.")
    return Replay(setup, shuffles, turns, scores, ranks, faults, bots)


def _play_through(setup: Setup, shuffles: list[list[int]], moves: list[int]) -> tuple[State, list[Turn]]:
    state = setup.start(Stacked(setup.game, shuffles))
    turns = []
    for number, move in enumerate(moves):
        turns.append(Turn(state.seat(), state.legal_moves(), move))
        try:
            state.apply(move)
        except ArenaError as error:
            raise ArenaError(f"moves[{number}]: {error}") from None
    if (used := len(state.shuffles())) < len(shuffles):
        raise ArenaError(f"shuffles[{used}] is left over: these moves use {used} of the {len(shuffles)} shuffles.")
    return state, turns


def _read_fault(place: str, fault: object, players: int, turns: int) -> Fault:
    fields = _known_keys(place, fault, FAULT_KEYS, required=("seat",))
    seat, turn = _typed(f"{place}.seat", fields["seat"], int), _typed(f"{place}.turn", fields.get("turn", 0), int)
    for key, value, highest in (("seat", seat, players - 1), ("turn", turn, turns)):
        if not 0 <= value <= highest:
            raise ArenaError(f"{place}.{key} must be from 0 to {highest}, not {quoted(value)}.")
    kind, message = (_typed(f"{place}.{key}", fields.get(key, ""), str) for key in ("kind", "message"))
    return Fault(seat, turn, kind.strip().lower(), message)


def _known_keys(place: str, value: object, keys: Collection[str], required: Collection[str]) -> dict[str, Any]:
    """The object's fields under their standard names. A null counts as left out."""
    fields: dict[str, Any] = {}
    for written, item in _typed(place, value, dict).items():
        key = str(written).strip().lower()
        if key not in keys:
            raise ArenaError(f"{place} has an unknown key {quoted(written)}. {suggest(key[:40], keys)}")
        if key in fields:
            raise ArenaError(f'{place} has the key "{key}" twice.')
        fields[key] = item
    for key in required:
        if fields.get(key) is None:
            raise ArenaError(f'{place} has no "{key}".')
    return {key: item for key, item in fields.items() if item is not None}


def _typed(place: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind) or isinstance(value, bool):
        raise ArenaError(f"{place} must be {TYPE_NAMES[kind]}, not {quoted(value)}.")
    return value


def _parse_each(place: str, items: object, parse: Callable[[str], T]) -> list[T]:
    """A list of names, parsed. A card that is a number may be written without its quotes."""
    parsed = []
    for number, item in enumerate(_typed(place, items, list)):
        text = str(item) if type(item) in (str, int) else _typed(f"{place}[{number}]", item, str)
        try:
            parsed.append(parse(text))
        except ArenaError as error:
            raise ArenaError(f"{place}[{number}]: {error}") from None
    return parsed
