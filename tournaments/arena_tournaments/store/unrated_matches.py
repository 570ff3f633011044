"""Matches that are in no tournament, as JSON text: a failed trial's and a challenge's."""

import json
from collections.abc import Iterable

from arena_engine import Setup
from arena_tournaments.model.faults import Fault
from arena_tournaments.model.matches import PlayedMatch
from arena_tournaments.store import games
from arena_tournaments.store.database import Database


def setup_text(setup: Setup) -> str:
    """A general game is in the store already, since these matches are of the ladder's games."""
    return json.dumps([setup.game.id, setup.players, setup.options, setup.game.digest])


def read_setup(db: Database, text: str) -> Setup:
    game, players, options, *digest = json.loads(text)
    return games.find(db, game, *digest).known_setup(players, options)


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
