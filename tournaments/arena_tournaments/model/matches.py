"""Matches that have been played, as a worker returns them and the store keeps them."""

import json
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple

from arena_engine import Setup, State
from arena_engine.general.game import GeneralGame
from arena_engine.records import Stacked, general_record, to_record
from arena_tournaments.model.faults import Failure, Fault
from arena_tournaments.model.notes import MatchNote

_COMPACT: Final = json.JSONEncoder(separators=(",", ":"), check_circular=False)


class PlayedMatch(NamedTuple):
    deal: int
    rotation: int
    seats: tuple[int, ...]
    scores: Sequence[float]
    ranks: list[int]
    faults: list[Fault]
    # The shuffles and moves, as `pack_replay` gives them, or what `pack_transcript` gives.
    replay: bytes
    notes: Sequence[MatchNote] = ()


@dataclass
class Effort:
    """The time charged to one entrant, and the moves that it was for."""

    seconds: float = 0.0
    moves: int = 0
    longest_start: float = 0.0


@dataclass
class BlockResult:
    node: str
    # Whole deals only, in schedule order.
    matches: Sequence[PlayedMatch] = field(default_factory=list)
    # Deals that a bug of ours or of the game's spoiled, each with its traceback.
    spoiled: dict[int, str] = field(default_factory=dict)
    # What the game did, if it spoiled any.
    game_failure: str = ""
    # Deals that a bot forfeited only because it was suspended during this block. They count as not played.
    put_off: set[int] = field(default_factory=set)
    effort: dict[int, Effort] = field(default_factory=dict)
    output: dict[int, str] = field(default_factory=dict)
    suspended: dict[int, Failure] = field(default_factory=dict)
    # The games that each program's hello says it plays; none means all.
    claims: dict[int, tuple[str, ...]] = field(default_factory=dict)
    # How many times a bot was given the turns that waited for it.
    batches: int = 0
    play_seconds: float = 0.0
    start_seconds: float = 0.0


def pack_replay(shuffles: Sequence[Sequence[int]], moves: list[int]) -> bytes:
    """A match's shuffles and moves as a few hundred bytes. Stores keep this format, so it never changes.

    The layout is: bytes per move (1 or 2), the number of shuffles, each shuffle as a length and card codes, then
    the moves, little-endian.
    """
    try:
        width, packed_moves = 1, bytes(moves)
    except ValueError:
        width, packed_moves = 2, struct.pack(f"<{len(moves)}H", *moves)
    parts = [bytes((width, len(shuffles)))]
    for shuffle in shuffles:
        parts += (bytes((len(shuffle),)), bytes(shuffle))
    return b"".join(parts) + packed_moves


def unpack_replay(data: bytes) -> tuple[list[list[int]], list[int]]:
    width, count, at = data[0], data[1], 2
    shuffles = []
    for _ in range(count):
        end = at + 1 + data[at]
        shuffles.append(list(data[at + 1 : end]))
        at = end
    moves = data[at:] if width == 1 else struct.unpack_from(f"<{(len(data) - at) // 2}H", data, at)
    return shuffles, list(moves)


def pack_transcript(transcript: dict[str, Any], scores: Sequence[float]) -> bytes:
    """A general game's chance and moves as JSON, with its scores if one is a fraction. Stores keep this format too."""
    exact = {"scores": scores} if type(sum(scores)) is float else {}
    return _COMPACT.encode(transcript | exact).encode()


def exact_scores(replay: bytes) -> list[float]:
    """Of a match in which some score is a fraction."""
    scores: list[float] = json.loads(replay)["scores"]
    return scores


def reopened(setup: Setup, replay: bytes) -> tuple[State, list[int]]:
    """A stored match's first state, and the moves that were made from it."""
    if isinstance(setup.game, GeneralGame):
        return setup.game.reopen(setup, _transcript(replay))
    shuffles, moves = unpack_replay(replay)
    return setup.start(Stacked(setup.game, shuffles)), moves


def bare_record(setup: Setup, replay: bytes) -> dict[str, Any]:
    """The keys of a record that say what was played."""
    if setup.game.is_general:
        return general_record(setup, _transcript(replay))
    return to_record(setup, *unpack_replay(replay))


def _transcript(replay: bytes) -> dict[str, Any]:
    return {key: value for key, value in json.loads(replay).items() if key != "scores"}
