"""What a bot is handed: a turn, its moves, and a match's result."""

import json
import os
import time
from dataclasses import dataclass
from functools import cache, cached_property
from random import Random
from typing import Any, Final, SupportsFloat

from arena_engine import View
from arena_engine.errors import ArenaError
from arena_engine.games import GAMES, Game
from arena_engine.general.view import GeneralView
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


class NoCards(ArenaError):
    """A bot asked for the name of a card in a general game."""


class _Moves(dict[int, Move]):
    """A game's moves, each made when it is first legal."""

    def __init__(self, game: Game) -> None:
        self._game = game

    def __missing__(self, number: int) -> Move:
        move = self[number] = Move(number)
        vars(move).update(self._game.move_parts(number), text=self._game.move_name(number))
        return move


_MOVE_OF: Final = {game.id: _Moves(game).__getitem__ for game in GAMES.values()}
_TURN: Final = layout(
    play_pb2.Turn, "id", "match_id", "game", "players", "seat", "legal_moves", "time_left_ms", "seed", "view"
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
    _view: View | None = None
    _rng: Random | None = None

    def __init__(self, message: bytes, received: float) -> None:
        self.id, self.match_id, game, self.players, self.seat, legal, self._time_left_ms, self.seed, self._packed = (
            _TURN.unpack(message)
        )
        self.game, self._message, self._received = game, message, received
        self.legal = [*map(_MOVE_OF[game], legal)] if game in _MOVE_OF else self._general_moves(legal)

    @property
    def view(self) -> View:
        """All that this seat may know. `print(turn.view)` shows it."""
        if self._view is None and self.game in GAMES:
            self._view = view_codec(self.game).decode(self._packed)
        elif self._view is None:
            sent, texts = self._sent.general, [move.text for move in self.legal]
            self._view = GeneralView(self.seat, self.players, sent.json, sent.drawing, sent.observation, texts)
        return self._view

    @property
    def rules(self) -> str:
        """The game's rules, in Markdown."""
        return GAMES[self.game].rules if self.game in GAMES else self._sent.general.rules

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
        chosen = self._sent.options
        if self.game not in GAMES:
            return {name: json.loads(chosen[name]) for name in sorted(chosen)}
        return {
            option.name: json.loads(chosen[option.name]) if option.name in chosen else option.default
            for option in GAMES[self.game].options
        }

    @property
    def params(self) -> dict[str, Any]:
        """The bot's parameters: `fox.py:depth=2` gets `{"depth": 2}`."""
        return bot_params()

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
        if self.game not in GAMES:
            raise NoCards(f"{self.game} has no card codes. Its view names things as its rules say.")
        return GAMES[self.game].card_name(card)

    def afresh(self) -> "Turn":
        """This turn as it arrived, with its generator unused."""
        return Turn(self._message, self._received)

    @cached_property
    def _sent(self) -> play_pb2.Turn:
        return play_pb2.Turn.FromString(self._message)

    def _general_moves(self, numbers: list[int]) -> list[Move]:
        moves = [*map(Move, numbers)]
        for move, text in zip(moves, self._sent.move_texts, strict=True):
            move.text, move.kind = text, text.partition(" ")[0]
        return moves

    def __repr__(self) -> str:
        return f"<Turn of seat {self.seat} in {self.game}: {self.legal}>"


@cache
def bot_params() -> dict[str, Any]:
    return dict(json.loads(os.environ.get(PARAMS_VARIABLE) or "{}"))


@dataclass(frozen=True)
class Result:
    """How a match ended. `scores` and `ranks` are by seat; `fault` is this seat's own, or empty."""

    match_id: str
    game: str
    seat: int
    scores: list[float]
    ranks: list[int]
    fault: str

    @staticmethod
    def decode(message: bytes) -> "Result":
        sent = play_pb2.MatchResult.FromString(message)
        scores: list[float] = [*(sent.exact_scores or sent.scores)]
        return Result(sent.match_id, sent.game, sent.seat, scores, list(sent.ranks), sent.fault)
