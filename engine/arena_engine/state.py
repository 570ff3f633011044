"""What the compiled games share: the true `State` of a game, and the `View` that one seat has of it."""

from collections.abc import Callable, Sequence
from functools import cache
from operator import index
from typing import Any, Final, SupportsIndex

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from arena_engine.cards import NO_CARDS, as_list, as_lists, from_list, zeros
from arena_engine.chance import Shuffler
from arena_engine.errors import ArenaError, IllegalMove
from arena_engine.narration import Narration
from arena_engine.notation import Notation
from arena_engine.rng import Rng
from arena_engine.view_fields import ViewFields, ViewFiller

NOBODY: Final = -1
# An entry of a history is `seat * BY_SEAT + what it did`.
BY_SEAT: Final = 1000
NO_SHUFFLES: Final = vec[vec[i64]]()


def _as_int(number: SupportsIndex) -> int:
    """Compiled code would otherwise refuse numpy's integers."""
    return number if isinstance(number, int) else index(number)


def _declared(view_type: type) -> tuple[str, ...]:
    """The attributes that the class and its bases declare, the bases' first."""
    names: dict[str, None] = {}
    for base in reversed(view_type.__mro__):
        # A compiled class has no annotations, but lists its attributes.
        names.update(dict.fromkeys(vars(base).get("__mypyc_attrs__") or getattr(base, "__annotations__", ())))
    return tuple(name for name in names if not name.startswith("_"))


_field_names: Callable[[type], tuple[str, ...]] = cache(_declared)


def _values_in_order(view_type: type, first: tuple[Any, ...], by_name: dict[str, Any]) -> tuple[Any, ...]:
    names = _field_names(view_type)
    if len(first) > len(names) or by_name.keys() != set(names[len(first) :]):
        raise ArenaError(f"{view_type.__name__} takes exactly these fields: {', '.join(names)}.")
    return (*first, *(by_name[name] for name in names[len(first) :]))


@mypyc_attr(allow_interpreted_subclasses=True)
class View:
    """All that one seat may know, as flat fields. `type(view)(**view.fields())` builds it again."""

    seat: int  # The seat that sees this, from 0.
    players: int  # The number of seats.
    to_move: int  # The seat whose turn it is; -1 when the game is over.
    round: int  # The round, from 0.
    scores: list[int]  # Each seat's score so far.
    history: list[int]  # The round's public moves, oldest first, each as seat * 1000 + what it did.

    def __init__(self, *values: Any, **fields: Any) -> None:
        """Takes every field, in order or by name. The engine passes none and sets them afterwards, for speed."""
        if not values and not fields:
            return
        names: tuple[str, ...] = _field_names(type(self))
        if fields or len(values) != len(names):
            values = _values_in_order(type(self), values, fields)
        for i in range(len(names)):
            setattr(self, names[i], values[i])

    @classmethod
    def field_names(cls) -> tuple[str, ...]:
        return _field_names(cls)

    def fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _field_names(type(self))}

    def sample(self, seed: int) -> "State":
        """A state that agrees with this view, with the unseen cards and the shuffles to come drawn at random."""
        raise NotImplementedError

    def sample_by(self, odds: vec[vec[i64]], seed: int) -> "State":
        """As `sample`, with the other hands drawn by the odds that the game's tactics have worked out."""
        return self.sample(seed)

    def notation(self) -> Notation:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and type(other) is type(self) and other.fields() == self.fields()

    def __str__(self) -> str:
        return self.notation().describe(self.fields())

    def __repr__(self) -> str:
        return f"{type(self).__name__}(**{self.fields()})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(self.fields().values())


@mypyc_attr(allow_interpreted_subclasses=True)
class State:
    """A game in progress.

    A new state is empty, and is filled in one of three ways: `open` for a new game, `copy_from` for a clone, and
    `resume` for a sample. Every rule ends by calling `give_turn` or `finish`.
    """

    players: i64
    to_move: i64
    round: i64
    points: vec[i64]
    history: vec[i64]
    legal: vec[i64]  # Clones share this and `shuffled`, so replace them and never change them in place.
    shuffled: vec[vec[i64]]
    shuffler: Shuffler
    narration: Narration | None
    one_round: bool  # A simulation that stops when the round does has no use for the next deal.

    # What callers use.

    def seat(self) -> int:
        """The seat to move, or -1 when the game is over."""
        return self.to_move

    def is_over(self) -> bool:
        return self.to_move == NOBODY

    def legal_moves(self) -> list[int]:
        return as_list(self.legal)

    def apply(self, move: SupportsIndex) -> None:
        """Makes a move. An illegal one raises `IllegalMove` and changes nothing."""
        number = _as_int(move)
        if not 0 <= number <= 0xFFFFFF or i64(number) not in self.legal:
            raise IllegalMove(self._why_illegal(number))
        self.play(number)

    def view(self, seat: SupportsIndex) -> View:
        number = _as_int(seat)
        if not 0 <= number < int(self.players):
            raise ArenaError(f"There is no seat {number}: the seats are 0 to {self.players - 1}.")
        view = self.empty_view()
        self.write_view(number, ViewFiller(view))
        return view

    def write_view(self, seat: i64, view: ViewFields) -> None:
        view.number("seat", seat)
        view.number("players", self.players)
        view.number("to_move", self.to_move)
        view.number("round", self.round)
        view.numbers("scores", self.points)
        view.numbers("history", self.history)
        self.show(seat, view)

    def scores(self) -> list[int]:
        """Each seat's score: final once the game is over, and until then what every seat can see of it."""
        return list(self.points)

    def ranks(self) -> list[int]:
        """For each seat, 1 plus the number of seats that did strictly better."""
        ranks = zeros(self.players)
        for seat in range(self.players):
            ranks[seat] = 1
            for other in range(self.players):
                ranks[seat] += i64(self.merit(other) > self.merit(seat))
        return list(ranks)

    def move_name(self, move: SupportsIndex) -> str:
        return self.notation().move_name(index(move))

    def shuffles(self) -> list[list[int]]:
        """The card codes of every shuffle used so far, top card first."""
        return as_lists(self.shuffled)

    def narrate(self, move: SupportsIndex, viewer: int | None = None, names: Sequence[str] = ()) -> list[str]:
        """Sentences for `move` and all it would cause, without making it. A `viewer` is told only what it may know."""
        return [sentence for said, _ in self.stages(move, viewer, names) for sentence in said]

    def stages(self, move: SupportsIndex, viewer: int | None, names: Sequence[str]) -> list[tuple[list[str], "State"]]:
        """What `narrate` says, with the state that it leads to.

        A move that ends a round has an earlier stage too: the state before the next deal, with nobody to move.
        """
        narration = Narration(names or [f"Seat {seat}" for seat in range(self.players)], viewer)
        after = self.clone()
        after.narration = narration
        after.apply(move)
        after.narration = None
        said, cut = narration.sentences, narration.said_by_round_end
        return (
            [(said, after)] if narration.round_end is None else [(said[:cut], narration.round_end), (said[cut:], after)]
        )

    def position(self) -> dict[str, Any]:
        """Everything in play, for drawing: a view's public fields, and `secrets` in place of its private ones."""
        fields = self.view(0).fields()
        for private in ("seat", "hand", "unseen"):
            fields.pop(private, None)
        fields.update(self.secrets())
        return fields

    def __copy__(self) -> "State":
        return self.clone()

    def __deepcopy__(self, memo: object) -> "State":
        return self.clone()

    def _why_illegal(self, move: int) -> str:
        notation = self.notation()
        name = f'"{notation.move_name(move)}"' if 0 <= move < notation.move_count else f"Move {move}"
        if self.is_over():
            return f"{name} is not legal: the game is over."
        choices = ", ".join([notation.move_name(legal) for legal in self.legal])
        return f"{name} is not legal for seat {self.to_move}. The choices are {choices}."

    # What each game defines.

    def find_moves(self) -> vec[i64]:
        """The legal moves of the seat to move."""
        raise NotImplementedError

    def play(self, move: i64) -> None:
        """Makes a move taken from `legal`. Everyone else calls `apply`, which checks it."""
        raise NotImplementedError

    def empty_view(self) -> View:
        raise NotImplementedError

    def show(self, seat: i64, view: ViewFields) -> None:
        """Gives the game's own fields of that seat's view."""
        raise NotImplementedError

    def clone(self) -> "State":
        """An independent copy, which will get the same shuffles."""
        raise NotImplementedError

    def notation(self) -> Notation:
        raise NotImplementedError

    def secrets(self) -> dict[str, Any]:
        """What `position` shows and views hide."""
        return {}

    def merit(self, seat: i64) -> i64:
        """What seats are ranked by, highest first."""
        return self.points[seat]

    # What the games build on.

    def open(self, players: i64, shuffler: Shuffler) -> None:
        self.players = players
        self.round = 0
        self.points = zeros(players)
        self.history = vec[i64]()
        self.shuffled = NO_SHUFFLES
        self.shuffler = shuffler
        self.narration = None
        self.one_round = False

    def copy_from(self, other: "State") -> None:
        self.players = other.players
        self.to_move = other.to_move
        self.round = other.round
        self.points = other.points[:]
        self.history = other.history[:]
        self.legal = other.legal
        self.shuffled = other.shuffled
        self.shuffler = other.shuffler
        self.narration = None
        self.one_round = False

    def resume(self, view: View, seed: int) -> None:
        """Takes up the game where `view` stands. Call it last, when the game's own fields are in place."""
        self.players = view.players
        self.round = view.round
        self.points = from_list(view.scores)
        self.history = from_list(view.history)
        self.shuffled = NO_SHUFFLES
        self.shuffler = Shuffler(seed)
        self.narration = None
        self.one_round = False
        if view.to_move == NOBODY:
            self.finish()
        else:
            self.give_turn(view.to_move)

    def shuffle(self, cards: vec[i64]) -> vec[i64]:
        """The game's next shuffle, top card first. It is kept for the record, so do not change it."""
        order = self.shuffler.shuffle(cards, len(self.shuffled))
        self.shuffled = append(self.shuffled[:], order)
        return order

    def give_turn(self, seat: i64) -> None:
        self.to_move = seat
        self.legal = self.find_moves()

    def finish(self) -> None:
        self.to_move = NOBODY
        self.legal = NO_CARDS
        if self.narration:
            self.narration.list_by_seat("The game is over. Final scores", list(self.points))

    def show_round_end(self) -> None:
        """Call it before the round's cards are cleared away, so that a replay can show how the round ended."""
        if self.narration:
            ending = self.clone()
            ending.to_move = NOBODY
            ending.legal = NO_CARDS
            self.narration.round_end = ending
            self.narration.said_by_round_end = len(self.narration.sentences)

    def next_round(self) -> bool:
        """Goes on to the next round, and says whether to deal it."""
        self.show_round_end()
        self.round += 1
        return not self.one_round

    def clear_history(self) -> None:
        self.history = vec[i64](capacity=56)

    def make_public(self, seat: i64, deed: i64) -> None:
        self.history = append(self.history, seat * BY_SEAT + deed)

    def left_of(self, seat: i64, steps: i64 = 1) -> i64:
        """The seat `steps` places clockwise. `steps` is at most the number of seats."""
        seat += steps
        return seat - self.players * i64(seat >= self.players)


def playout(state: State, seed: int) -> list[int]:
    """Finishes the game with random legal moves, and returns them."""
    rng = Rng(seed)
    moves = vec[i64](capacity=256)
    while state.to_move != NOBODY:
        move = state.legal[rng.below(len(state.legal))]
        moves = append(moves, move)
        state.play(move)
    return as_list(moves)
