"""A tournament's stored rounds."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby

from arena_tournaments.model.deals import Fixture, Round
from arena_tournaments.store.database import Database


def stored(db: Database, tournament: int) -> list[Round]:
    rows = db.rows("SELECT fixtures FROM rounds WHERE tournament = ? ORDER BY number", tournament)
    return [
        [Fixture(event, tuple(lineup), *counts) for event, lineup, *counts in json.loads(fixtures)]
        for (fixtures,) in rows
    ]


def played_in(db: Database, fixture: Fixture) -> list[int]:
    """The numbers of its deals that have a result, in order."""
    query = "SELECT deal FROM matches WHERE event = ? AND deal >= ? AND deal < ? AND rotation = 0 ORDER BY deal"
    return [deal for (deal,) in db.rows(query, fixture.event, fixture.first, fixture.numbers.stop)]


def drop_unplayed(db: Database, tournament: int) -> None:
    """Cuts the rounds down to the deals that have results, so that no other is ever played."""
    for number, fixtures in enumerate(stored(db, tournament), 1):
        if (kept := [piece for fixture in fixtures for piece in _played_pieces(db, fixture)]) != fixtures:
            query = "UPDATE rounds SET fixtures = ? WHERE tournament = ? AND number = ?"
            db.execute(query, json.dumps(kept), tournament, number)
    db.execute("UPDATE events SET scheduled = played WHERE tournament = ?", tournament)


def runs_of(numbers: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Rising numbers, as the first and the length of each unbroken run."""
    for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0]):
        (_, first), *rest = run
        yield first, 1 + len(rest)


def _played_pieces(db: Database, fixture: Fixture) -> Iterator[Fixture]:
    for first, deals in runs_of(played_in(db, fixture)):
        yield fixture._replace(first=first, deals=deals, earlier=fixture.earlier + first - fixture.first)
