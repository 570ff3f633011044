"""Matches that are in no tournament, as records that `arena replay` and `arena debug` read."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from arena_engine import Setup
from arena_tournaments.model.matches import PlayedMatch, bare_record


class UnratedMatch(NamedTuple):
    setup: Setup
    match: PlayedMatch
    # By seat.
    labels: Sequence[str]

    def record(self) -> dict[str, Any]:
        match = self.match
        return {
            **bare_record(self.setup, match.replay),
            "bots": list(self.labels),
            "scores": match.scores,
            "ranks": match.ranks,
            "faults": [fault._asdict() for fault in match.faults],
        }
