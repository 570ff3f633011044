"""Matches that are in no tournament, as records that `arena replay` and `arena debug` read."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from arena_engine import Setup
from arena_engine.records import to_record
from arena_tournaments.model.matches import PlayedMatch, unpack_replay


class UnratedMatch(NamedTuple):
    setup: Setup
    match: PlayedMatch
    # By seat.
    labels: Sequence[str]

    def record(self) -> dict[str, Any]:
        match = self.match
        return {
            **to_record(self.setup, *unpack_replay(match.replay)),
            "bots": list(self.labels),
            "scores": match.scores,
            "ranks": match.ranks,
            "faults": [fault._asdict() for fault in match.faults],
        }
