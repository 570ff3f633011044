"""What a bot is handed: a turn, its moves, and a match's result."""

import json
import os
import time
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any, Final, SupportsFloat

from arena_engine import View
from arena_engine.games import GAMES, Game
from arena_protocol import notes
from arena_protocol.channels import PARAMS_VARIABLE
from arena_protocol.layouts import layout, view_codec
from arena_protocol.v1 import play_pb2


class Move(int):
    """A move's number. It prints as its text, and has its parts as attributes: None for a part that it lacks."""

    text: str
    kind: str
    card: int | None = None
    value: int | None = None
    position: int | None = None
    seat: int | None = None

    def __repr__(self) -> str:
        return self.text

    def __format__(self, spec: str) -> str:
        return format(int(self) if spec.endswith("d") else self.text, spec)


class _Moves(dict[int, Move]):
    """A game's moves, each made when it is first legal."""

    def __init__(self, game: Game) -> None:
        self._game = game

    def __missing__(self, number: int) -> Move:
        move = self[number] = Move(number)
        vars(move).update(self._game.move_parts(number), text=self._game.move_name(number))
        return move


_MOVE_OF: Final = {game.id: _Moves(game).__getitem__ for game in GAMES.values()}
_VIEW_FIELDS: Final = [field.name for field in play_pb2.Turn.DESCRIPTOR.oneofs_by_name["view"].fields]
_TURN: Final = layout(
    play_pb2.Turn, "id", "match_id", "game", "players", "seat", "legal_moves", "time_left_ms", "seed", *_VIEW_FIELDS
)


class Turn:
    """A request for one move: return one of `legal`. The view and the generator cost nothing until they are used."""

    id: int
    match_id: str
    game: str
    players: int
    seat: int
    seed: int
    legal: list[Move]
    # The text and the numbers that `note` has been given.
    noted: tuple[str, dict[str, float]] | None = None

    def __init__(self, message: bytes, received: float) -> None:
        self.id, self.match_id, self.game, self.players, self.seat, legal, self._time_left_ms, self.seed, *views = (
            _TURN.unpack(message)
        )
        self.legal = [*map(_MOVE_OF[self.game], legal)]
        self._message = message
        self._received = received
        self._views: list[bytes] = views
        self._view: View | None = None
        self._rng: Random | None = None

    @property
    def view(self) -> View:
        """All that this seat may know. `print(turn.view)` shows it."""
        if self._view is None:
            self._view = view_codec(self.game).decode(b"".join(self._views))  # only this game's is not empty
        return self._view

    @property
    def rng(self) -> Random:
        """Randomness that depends only on the match, the seat and the turn, so that a run can be repeated."""
        if self._rng is None:
            self._rng = Random(self.seed)
        return self._rng

    @property
    def time_left(self) -> float:
        """A lower bound on the seconds left: what the clock held when this turn was sent, less the time since."""
        milliseconds: int = self._time_left_ms
        return max(0.0, milliseconds / 1000 - (time.monotonic() - self._received))

    @property
    def options(self) -> dict[str, Any]:
        """Every option of the game, with its value in this match."""
        chosen = play_pb2.Turn.FromString(self._message).options
        return {
            option.name: json.loads(chosen[option.name]) if option.name in chosen else option.default
            for option in GAMES[self.game].options
        }

    @property
    def params(self) -> dict[str, Any]:
        """The bot's parameters: `fox.py:depth=2` gets `{"depth": 2}`."""
        return _params()

    def note(self, text: object = "", /, **numbers: SupportsFloat) -> None:
        """Attaches text and numbers to this move, for the bot's owner to read. Further calls add lines and add up.

        It is kept even if the turn then fails. A number that is past the limits, or is NaN, is left out.
        """
        before, kept = self.noted or ("", {})
        for name, value in numbers.items():
            total = kept.get(name, 0.0) + float(value)
            if notes.is_kept(name, total) and (name in kept or len(kept) < notes.MAX_NUMBERS):
                kept[name] = total
        self.noted = "\n".join(filter(None, (before, str(text)))), kept

    def card_name(self, card: int) -> str:
        """A card code of the view or of a move, as records write it."""
        return GAMES[self.game].card_name(card)

    def afresh(self) -> "Turn":
        """This turn as it arrived, with its generator unused."""
        return Turn(self._message, self._received)

    def __repr__(self) -> str:
        return f"<Turn of seat {self.seat} in {self.game}: {self.legal}>"


@cache
def _params() -> dict[str, Any]:
    return dict(json.loads(os.environ.get(PARAMS_VARIABLE) or "{}"))


@dataclass(frozen=True)
class Result:
    """How a match ended. `scores` and `ranks` are by seat; `fault` is this seat's own, or empty."""

    match_id: str
    game: str
    seat: int
    scores: list[int]
    ranks: list[int]
    fault: str

    @staticmethod
    def decode(message: bytes) -> "Result":
        sent = play_pb2.MatchResult.FromString(message)
        return Result(sent.match_id, sent.game, sent.seat, list(sent.scores), list(sent.ranks), sent.fault)
