"""Matches that are in no tournament, as JSON text: a failed trial's and a challenge's."""

import json
from collections.abc import Iterable

from arena_engine import Setup
from arena_engine.games import GAMES
from arena_tournaments.model.faults import Fault
from arena_tournaments.model.matches import PlayedMatch


def setup_text(setup: Setup) -> str:
    return json.dumps([setup.game.id, setup.players, setup.options])


def read_setup(text: str) -> Setup:
    game, players, options = json.loads(text)
    return GAMES[game].setup(players, options)


def matches_text(matches: Iterable[PlayedMatch]) -> str:
    return json.dumps(
        [
            [each.deal, each.rotation, each.seats, each.scores, each.ranks, each.faults, each.replay.hex()]
            for each in matches
        ]
    )


def read_matches(text: str) -> list[PlayedMatch]:
    return [
        PlayedMatch(
            deal, rotation, tuple(seats), scores, ranks, [Fault(*each) for each in faults], bytes.fromhex(replay)
        )
        for deal, rotation, seats, scores, ranks, faults, replay in json.loads(text)
    ]
