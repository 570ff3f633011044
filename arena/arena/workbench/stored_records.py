"""A tournament's records and their games, from a data folder or from a server."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from arena.workbench.seat_rows import GameOf, Record, games_from
from arena_engine.general.names import game_id


@contextmanager
def records_of(
    name: str, game: str | None, data: Path, server: str | None = None, token: str | None = None
) -> Iterator[tuple[Iterator[Record], GameOf]]:
    game = game and game_id(game)
    if server:
        from arena.client.calls import Client

        with Client(server, token) as client:
            yield map(json.loads, client.records(name, game)), games_from(lambda id: [client.game(id)])
    else:
        from arena.contest import results, tournaments
        from arena.contest.rights import LOCAL_USER
        from arena_tournaments.store.database import Database

        db = Database(data)
        with closing(db.connection):
            stored = tournaments.find(db, name)
            played = [event.setup.game for event in stored.events]
            yield results.records(db, LOCAL_USER, stored, game), games_from(lambda id: played)
