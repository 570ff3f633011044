"""The play stream's messages as bytes, so that referees and relays never have to parse a turn.

Two serialized messages of one type can be joined with `+`: repeated fields add up.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Final

from arena_engine import Setup, State, View
from arena_engine.fast.packing import pack_counted, read_counted
from arena_engine.fast.turn_packing import TurnPacker
from arena_engine.games import GAMES
from arena_engine.general.view import GeneralView
from arena_protocol.channels import PROTOCOL_VERSION
from arena_protocol.layouts import layout, view_codec
from arena_protocol.notes import kept_text
from arena_protocol.v1 import views_pb2
from arena_protocol.v1.play_pb2 import (
    Answer,
    Catalogue,
    Hello,
    MatchResult,
    Move,
    PlayRequest,
    PlayResponse,
    Turn,
    Welcome,
)

MAX_ERROR_BYTES: Final = 3000  # so that a full batch of errors fits in one message

_STAMP: Final = layout(Turn, "id", "time_left_ms")
_RESULT: Final = layout(MatchResult, "match_id", "game", "seat", "scores", "ranks", "fault")
_RESPONSE: Final = layout(PlayResponse, "turns", "results")
_MOVE: Final = layout(Answer, "turn_id", "move")
_ANSWERS: Final = layout(PlayRequest, "answers")


class TurnEncoder:
    """Writes the turns of one setup. Beside the legal moves it reads only a view, so it has nothing to leak."""

    def __init__(self, setup: Setup) -> None:
        game, chosen = setup.game, setup.options
        if game.is_general:
            chosen = {option.name: option.default for option in game.options} | chosen
        options = {name: json.dumps(value) for name, value in chosen.items()}
        common = Turn(game=game.id, players=setup.players, options=options)
        self._common = common.SerializeToString(deterministic=True)
        self._rules = game.rules
        self._codec = None if game.is_general else view_codec(game.id)
        field = self._codec.turn_field if self._codec else "general"
        self._layout = layout(Turn, "match_id", "seat", "legal_moves", "seed", field)
        self.packer = TurnPacker(self._common, self._layout, self._codec.layout) if self._codec else None

    def turn_in(self, state: State, match_id: str, seed: int) -> bytes:
        """`encode` for the seat to move, and several times quicker."""
        if self.packer:
            return self.packer.pack(state, match_id, seed)
        return self.encode(state.view(state.seat()), state.legal_moves(), match_id, seed)

    def encode(self, view: View, legal: list[int], match_id: str, seed: int) -> bytes:
        """A Turn without its id and time left, which `encode_turns` adds when it is sent."""
        if codec := self._codec:
            return self._common + self._layout.pack([match_id, view.seat, legal, seed, codec.encode(view)])
        assert isinstance(view, GeneralView)
        general = views_pb2.GeneralView(
            json=view.json_text, drawing=_valid_text(view.drawing), observation=view.observation, rules=self._rules
        )
        turn = self._layout.pack([match_id, view.viewer, legal, seed, general.SerializeToString()])
        return self._common + turn + Turn(move_texts=view.move_texts).SerializeToString()


def encode_turns(turns: Sequence[bytes], first_id: int, time_left_ms: int) -> bytes:
    """A PlayResponse with `turns`, whose ids count up from `first_id`."""
    return pack_counted(turns, _RESPONSE, _STAMP, first_id, time_left_ms)


def encode_result(
    match_id: str, game: str, seat: int, scores: Iterable[float], ranks: Iterable[int], fault: str = ""
) -> bytes:
    """A PlayResponse with one result."""
    exact = list(scores)
    whole = [*map(round, exact)] if type(sum(exact)) is float else exact
    result = _RESULT.pack([match_id, game, seat, whole, list(ranks), _valid_text(fault) if fault else None])
    if whole != exact:
        result += MatchResult(exact_scores=exact).SerializeToString()
    return _RESPONSE.pack([None, [result]])


def encode_welcome(hello: Hello) -> bytes:
    """The PlayResponse that answers `hello`. Only the five games have catalogues."""
    games = [] if hello.skip_catalogue else [game for game in GAMES if not hello.games or game in hello.games]
    return _welcome_with(tuple(games))


@cache
def _welcome_with(games: tuple[str, ...]) -> bytes:
    welcome = Welcome(protocol_version=PROTOCOL_VERSION, catalogues=map(catalogue, games))
    return PlayResponse(welcome=welcome).SerializeToString(deterministic=True)


def catalogue(game_id: str) -> Catalogue:
    game = GAMES[game_id]
    return Catalogue(
        game=game_id,
        moves=[Move(text=game.move_name(move), **game.move_parts(move)) for move in range(game.move_count)],
        cards=[game.card_names.get(code, "") for code in range(game.card_count)],
    )


def encode_hello(games: Iterable[str], batch_size: int, name: str) -> bytes:
    """The first PlayRequest of a bot that has the engine, and so needs no catalogue."""
    hello = Hello(protocol_version=PROTOCOL_VERSION, games=games, batch_size=batch_size, name=name, skip_catalogue=True)
    hello.any_game = True
    return PlayRequest(hello=hello).SerializeToString()


def decode_response(response: bytes) -> tuple[list[bytes], list[bytes]]:
    """The turns and the results in a PlayResponse, each still serialized."""
    turns, results = _RESPONSE.unpack(response)
    return turns, results


def encode_move(turn_id: int, move: int) -> bytes:
    """An Answer."""
    return _MOVE.pack([turn_id, move])


def encode_error(turn_id: int, error: str) -> bytes:
    """An Answer that reports `error`, or its end if it is long."""
    end = _valid_text(error).encode()[-MAX_ERROR_BYTES:].decode(errors="ignore")
    return Answer(turn_id=turn_id, error=end).SerializeToString()


def with_note(answer: bytes, text: str, numbers: Mapping[str, float]) -> bytes:
    """`answer` with a note. An error gives up room for it, so that a full batch still fits in one message."""
    noted = Answer.FromString(answer)
    noted.note = kept_text(text)
    noted.numbers.update(numbers)
    if noted.error:
        noted.error = noted.error.encode()[len(noted.note.encode()) - MAX_ERROR_BYTES :].decode(errors="ignore")
    return noted.SerializeToString()


def encode_answers(answers: list[bytes]) -> bytes:
    """A PlayRequest with `answers`."""
    return _ANSWERS.pack([answers])


def moves_in_order(request: bytes, first_id: int) -> list[int] | None:
    """The moves in a PlayRequest that holds nothing else, if they answer turns in a row from `first_id`."""
    return read_counted(request, _ANSWERS, _MOVE, first_id)


def _valid_text(text: str) -> str:
    """Python's text may hold lone surrogates, such as those of a file name, which protobuf refuses."""
    return text.encode(errors="backslashreplace").decode()
