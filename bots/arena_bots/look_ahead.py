"""`arena engine`: the rules as JSON lines, so that a bot in any language can look ahead. See docs/look-ahead.md.

It runs as the bot's own child and is given only the bot's turn, so it knows nothing that the bot does not.
"""

import json
import sys
from collections.abc import Callable
from typing import Any, Final

from google.protobuf import json_format
from google.protobuf.message import DecodeError

from arena_bots.house import DEFAULT_SIMS, MAX_SIMS, house_bot
from arena_bots.stdio import to_json
from arena_engine import Setup, State, View
from arena_engine.errors import ArenaError, quoted, suggest
from arena_engine.games import GAMES
from arena_engine.rng import Rng
from arena_engine.search import Candidate, Search
from arena_protocol.layouts import view_codec
from arena_protocol.turns import TurnEncoder
from arena_protocol.v1 import play_pb2

MAX_STATES: Final = 100_000
POLICIES: Final = ("tactics", "greedy", "random")
_KEYS: Final = {
    "sample": (),
    "legal": ("state", "view"),
    "apply": ("state", "move"),
    "playouts": ("state", "moves", "count", "policy"),
    "search": ("sims",),
}
_ALWAYS: Final = ("ask", "turn", "seed")

Json = dict[str, Any]


class Position:
    """One turn of the bot's, and the states that have been sampled from it or reached from those."""

    def __init__(self, sent: object) -> None:
        turn = _read_turn(sent)
        if turn.game not in GAMES:
            raise ArenaError(
                f"arena engine has the rules of {', '.join(GAMES)}, and not of {quoted(turn.game)}. "
                "A general game cannot be sampled from a view, so simulate it in your bot."
            )
        codec, game = view_codec(turn.game), GAMES[turn.game]
        if turn.WhichOneof("view") != codec.turn_field:
            raise ArenaError("The turn has no view. Pass it on whole, as it arrived.")
        self.setup: Setup = game.setup(turn.players, {name: json.loads(text) for name, text in turn.options.items()})
        self.view: View = codec.decode(getattr(turn, codec.turn_field).SerializeToString())
        self.rng = Rng(turn.seed)
        self._states: list[State] = []

    def sample(self, request: Json) -> Json:
        return self._kept(self.view.sample(self.rng.word()))

    def legal(self, request: Json) -> Json:
        state = self._state(request)
        answer = _described(state)
        if request.get("view") and not state.is_over():
            turn = TurnEncoder(self.setup).turn_in(state, "sample", 0)
            answer["turn"] = to_json(play_pb2.Turn.FromString(turn))
        return answer

    def apply(self, request: Json) -> Json:
        state = self._state(request).clone()
        state.apply(_whole(request, "move", 0, 2**31 - 1))
        return self._kept(state)

    def playouts(self, request: Json) -> Json:
        """Every move is tried on the same deals, so that luck cancels between them."""
        count, policy = _whole(request, "count", 1, MAX_SIMS, 100), request.get("policy", POLICIES[0])
        if policy not in POLICIES:
            raise ArenaError(f"policy is one of {', '.join(POLICIES)}.")
        fixed = self._state(request) if "state" in request else None
        legal = (fixed or self.view.sample(0)).legal_moves()
        moves = request.get("moves", legal)
        if not isinstance(moves, list) or not all(type(move) is int and move in legal for move in moves):
            raise ArenaError(f"moves must be a list of some of the legal moves: {legal}.")
        chooser = None if policy == "tactics" else house_bot(policy).policy(self.setup.game)
        search = Search(self.view, self.setup.game.extras.tactics(), self.rng.word(), chooser)
        candidates = [Candidate(move, 0.0) for move in moves]
        for _ in range(count):
            seed = self.rng.word()
            search.try_on(fixed.clone() if fixed else self.view.sample(seed), candidates, seed)
        return {"moves": moves, "values": [candidate.reward / count for candidate in candidates]}

    def search(self, request: Json) -> Json:
        search = Search(self.view, self.setup.game.extras.tactics(), self.rng.word())
        return {"move": search.best_move(_whole(request, "sims", 1, MAX_SIMS, DEFAULT_SIMS))}

    def _kept(self, state: State) -> Json:
        if len(self._states) >= MAX_STATES:
            raise ArenaError(f"One turn can have {MAX_STATES:,} states. Send the turn again to forget them.")
        self._states.append(state)
        return {"state": len(self._states) - 1, **_described(state)}

    def _state(self, request: Json) -> State:
        if not self._states:
            raise ArenaError("This turn has no state yet. Ask for a sample first.")
        return self._states[_whole(request, "state", 0, len(self._states) - 1)]


def _described(state: State) -> Json:
    ranks = state.ranks() if state.is_over() else []
    return {"seat": state.seat(), "legal": state.legal_moves(), "scores": state.scores(), "ranks": ranks}


def _whole(request: Json, key: str, least: int, most: int, default: int | None = None) -> int:
    value = request.get(key, default)
    if type(value) is not int or not least <= value <= most:
        raise ArenaError(f"{key} must be a whole number from {least} to {most}.")
    return value


def _read_turn(sent: object) -> play_pb2.Turn:
    try:
        if isinstance(sent, str):
            return play_pb2.Turn.FromString(bytes.fromhex(sent))
        if isinstance(sent, dict):
            return json_format.ParseDict(sent, play_pb2.Turn(), ignore_unknown_fields=True)
    except (DecodeError, json_format.ParseError, ValueError) as error:
        raise ArenaError(f"The turn cannot be read: {str(error)[:200]}") from None
    raise ArenaError("turn is the Turn as a JSON object, or its protobuf bytes as a hexadecimal string.")


class Engine:
    def __init__(self) -> None:
        self._position: Position | None = None

    def answer(self, line: bytes) -> Json:
        """A mistake is answered too, so that the bot never waits for a line that will not come."""
        try:
            return self._answer(json.loads(line))
        except json.JSONDecodeError as error:
            return {"error": f"The line is not JSON: {error}."}
        except ArenaError as error:
            return {"error": str(error)}
        except Exception as error:  # A view that was made up can fail anywhere in the rules.
            return {"error": f"The request makes no sense to the rules: {error!r}"}

    def _answer(self, request: object) -> Json:
        if not isinstance(request, dict) or not isinstance(ask := request.get("ask"), str):
            raise ArenaError(f'A request is an object whose "ask" is one of {", ".join(_KEYS)}.')
        if ask not in _KEYS:
            raise ArenaError(f"{quoted(ask)} cannot be asked. {suggest(ask, _KEYS)}")
        for key in request.keys() - {*_ALWAYS, *_KEYS[ask]}:
            raise ArenaError(f"{ask} takes no {quoted(key)}. {suggest(key, (*_ALWAYS, *_KEYS[ask]))}")
        if "turn" in request:
            self._position = None  # If this turn is refused, no later answer may be about the one before.
            self._position = Position(request["turn"])
        if not self._position:
            raise ArenaError('There is no turn yet. Give "turn" with the first request about each turn.')
        if "seed" in request:
            self._position.rng = Rng(_whole(request, "seed", 0, 2**63 - 1))
        method: Callable[[Json], Json] = getattr(self._position, ask)
        return method(request)


def serve() -> None:
    """Answers each line of standard input with one line, until the input ends."""
    engine = Engine()
    for line in sys.stdin.buffer:
        if line.strip():
            print(json.dumps(engine.answer(line), separators=(",", ":")), flush=True)


if __name__ == "__main__":
    serve()
