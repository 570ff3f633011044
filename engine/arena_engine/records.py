"""Records: a game written down as its chance and its moves, so that it replays under any release."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Final, NamedTuple, TypeVar

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.chance import Shuffler
from arena_engine.errors import ArenaError, quoted, suggest
from arena_engine.game import Game, Setup
from arena_engine.games import find_game
from arena_engine.general.game import GeneralGame
from arena_engine.general.names import OPEN_SPIEL, game_id
from arena_engine.general.spiel_game import SpielGame
from arena_engine.general.state import GeneralState
from arena_engine.state import State

FORMAT: Final = 1
KEYS: Final = ("format", "game", "players", "options", "shuffles", "moves")
GENERAL_KEYS: Final = ("digest", "chance", "spiel_game", "history", "sides")
PRODUCT_KEYS: Final = (
    *("match", "deal", "bots", "versions", "scores", "ranks", "faults", "times"),
    *("may_be_known", "draw", "proof", "notes"),
)
FAULT_KEYS: Final = ("seat", "turn", "kind", "message")
NOTE_KEYS: Final = ("seat", "turn", "text", "numbers")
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


class Note(NamedTuple):
    seat: int
    turn: int
    text: str
    numbers: dict[str, Any]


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
    first: State = field(repr=False, compare=False)
    notes: Sequence[Note] = ()

    @property
    def moves(self) -> list[int]:
        return [turn.move for turn in self.turns]

    @property
    def finished(self) -> bool:
        return self.scores is not None

    def positions(self) -> Iterator[State]:
        """The state before each move and then the last state, each a copy of its own."""
        state = self.first.clone()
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
    if game.is_general:
        raise ArenaError(f"to_record is for the five games. `arena export` writes records of {game.id}.")
    return {
        **_heading(setup),
        "shuffles": [list(map(game.notation.card_name, cards)) for cards in shuffles],
        "moves": list(map(game.notation.move_name, moves)),
    }


def general_record(setup: Setup, transcript: Mapping[str, Any]) -> dict[str, Any]:
    """`transcript` is that of a general game's last state."""
    assert isinstance(setup.game, GeneralGame)
    # Whoever rates the record may not have the game.
    sides = {"sides": list(setup.sides)} if len(set(setup.sides)) < setup.players else {}
    return {**_heading(setup), **sides, **setup.game.record_keys(setup, transcript)}


def _heading(setup: Setup) -> dict[str, Any]:
    return {"format": FORMAT, "game": setup.game.id, "players": setup.players, "options": dict(setup.options)}


def ranks_after_faults(ranks: Sequence[int], sides: Sequence[int], offending_seats: Iterable[int]) -> list[int]:
    """Offending sides share the last rank, and the other seats are ranked among themselves."""
    offenders = {sides[seat] for seat in offending_seats}
    clean = [rank for rank, side in zip(ranks, sides, strict=True) if side not in offenders]
    return [
        1 + (len(clean) if side in offenders else sum(other < rank for other in clean))
        for rank, side in zip(ranks, sides, strict=True)
    ]


def replay(record: Mapping[str, Any], games: Iterable[Game] = ()) -> Replay:
    """Plays a record through. Anything wrong with it is an `ArenaError` that names the place.

    A record never has a game's files loaded, so such a game has to be among `games`.
    """
    fields = _known_keys("The record", record, KEYS + GENERAL_KEYS + PRODUCT_KEYS, required=("game", "moves"))
    if _typed("format", fields.get("format", FORMAT), int) != FORMAT:
        raise ArenaError(f"The record has format {quoted(fields['format'])}, and this release reads format {FORMAT}.")
    game = game_of(_typed("game", fields["game"], str), _typed("digest", fields.get("digest", ""), str), games)
    setup = game.setup(fields.get("players"), _typed("options", fields.get("options", {}), dict))
    shuffles: list[list[int]] = []
    if isinstance(game, GeneralGame):
        first: State = game.opening(setup, fields)
        state, turns = _play_through(first, _parse_each("moves", fields["moves"], str))
        _check_chance(state, fields)
    else:
        _known_keys("The record", record, KEYS + PRODUCT_KEYS, required=("shuffles",))
        shuffles = [
            _parse_each(f"shuffles[{number}]", cards, game.parse_card)
            for number, cards in enumerate(_typed("shuffles", fields["shuffles"], list))
        ]
        moves = _parse_each("moves", fields["moves"], game.parse_move)
        first = setup.start(Stacked(game, shuffles))
        state, turns = _play_through(first, moves)
        if (used := len(state.shuffles())) < len(shuffles):
            raise ArenaError(f"shuffles[{used}] is left over: these moves use {used} of the {len(shuffles)} shuffles.")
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
    notes = [_read_note(f"notes[{at}]", note) for at, note in enumerate(_typed("notes", fields.get("notes", []), list))]
    return Replay(setup, shuffles, turns, scores, ranks, faults, bots, first, notes)


def game_of(name: str, digest: str, games: Iterable[Game]) -> Game:
    """The game that a record names: one of the five or of OpenSpiel's, or else the one of `games` with its files."""
    if name.strip().lower().startswith(OPEN_SPIEL):
        return _spiel_game(game_id(name))
    if not digest:
        return find_game(name)
    problem = "it is not here"
    for game in games:
        if game.id == name.strip().lower():
            if game.digest == digest.strip().lower():
                return game
            problem = "only another version of it is here"
    raise ArenaError(
        f"The game {quoted(name)} comes from files with the digest {quoted(digest[:12])}, and {problem}. "
        "Name those files with --game, or a data folder that has played them with --data."
    )


_spiel_game: Final = cache(SpielGame.named)


def _play_through(first: State, moves: Sequence[int | str]) -> tuple[State, list[Turn]]:
    """A general game's moves come as text, since only the position can say what number each has."""
    state, turns = first.clone(), []
    for number, move in enumerate(moves):
        try:
            move = state.parse_move(str(move)) if isinstance(state, GeneralState) else int(move)
            turns.append(Turn(state.seat(), state.legal_moves(), move))
            state.apply(move)
        except ArenaError as error:
            raise ArenaError(f"moves[{number}]: {error}") from None
    return state, turns


def _check_chance(state: State, fields: Mapping[str, Any]) -> None:
    """OpenSpiel's keys say again what the options and the moves say."""
    assert isinstance(state, GeneralState)
    for key, found in state.transcript().items():
        if key in ("spiel_game", "history") and fields.get(key, found) != found:
            raise ArenaError(f"The record says {key} {quoted(fields[key])}, but the game gives {quoted(found)}.")


def _read_fault(place: str, fault: object, players: int, turns: int) -> Fault:
    fields = _known_keys(place, fault, FAULT_KEYS, required=("seat",))
    seat, turn = _typed(f"{place}.seat", fields["seat"], int), _typed(f"{place}.turn", fields.get("turn", 0), int)
    for key, value, highest in (("seat", seat, players - 1), ("turn", turn, turns)):
        if not 0 <= value <= highest:
            raise ArenaError(f"{place}.{key} must be from 0 to {highest}, not {quoted(value)}.")
    kind, message = (_typed(f"{place}.{key}", fields.get(key, ""), str) for key in ("kind", "message"))
    return Fault(seat, turn, kind.strip().lower(), message)


def _read_note(place: str, note: object) -> Note:
    fields = _known_keys(place, note, NOTE_KEYS, required=("seat", "turn"))
    seat, turn = (_typed(f"{place}.{key}", fields[key], int) for key in ("seat", "turn"))
    text = _typed(f"{place}.text", fields.get("text", ""), str)
    return Note(seat, turn, text, _typed(f"{place}.numbers", fields.get("numbers", {}), dict))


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
