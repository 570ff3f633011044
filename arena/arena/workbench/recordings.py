"""Choosing one record of a file, and finding the seeds that its bots were given."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, NamedTuple

from arena_engine import Game, Setup
from arena_engine.errors import ArenaError, counted, quoted
from arena_engine.records import Replay, replay
from arena_tournaments.model.keys import Key
from arena_tournaments.model.text import printable
from arena_tournaments.readers.records import read_records
from arena_tournaments.store import browsing, tournaments
from arena_tournaments.store.database import FILE_NAME, Database

# With only a seed to go by, a match is looked for among this many of the first deals.
SEARCHED_DEALS: Final = 200_000


@dataclass(frozen=True)
class Recording:
    """A checked record with its place in the file. `match` and `deal` are its ids, or empty."""

    replay: Replay
    number: int
    match: str
    deal: str


class Origin(NamedTuple):
    """What the seeds of a match are derived from."""

    key: Key
    deal: int
    rotation: int


def choose_record(path: Path, match: str | None, number: int | None, games: Iterable[Game] = ()) -> Recording:
    """The record with this match id, or at this place from 1. With neither, the first."""
    if match is not None and number is not None:
        raise ArenaError("Give --match or --record, not both.")
    count = 0
    for count, (line, record) in enumerate(read_records(path), 1):
        if _id(record, "match") == match.strip().lower() if match else count == (number or 1):
            try:
                return Recording(replay(record, games), count, _id(record, "match"), _id(record, "deal"))
            except ArenaError as error:
                raise ArenaError(f"{path}, line {line}, record {count}: {error}") from None
    wanted = f"match {quoted(match)}" if match else f"record {number or 1}"
    raise ArenaError(f"{path} has no {wanted}. It holds {counted(count, 'record')}.")


def _id(record: Any, name: str) -> str:
    fields = record.items() if isinstance(record, dict) else ()
    found = next((value for key, value in fields if key.strip().lower() == name and value is not None), "")
    return printable(str(found)).strip().lower()


def origin_from_seed(recording: Recording, seed: str) -> Origin:
    key = Key.new(seed).for_game(recording.replay.setup.game.id)
    if origin := _find(recording, key, range(SEARCHED_DEALS)):
        return origin
    raise ArenaError(f"This match is not among the first {SEARCHED_DEALS:,} deals of --seed {quoted(seed)}.")


def origin_from_store(recording: Recording, data: Path) -> Origin | None:
    """None unless the data folder holds the match."""
    if not (recording.match and (data / FILE_NAME).is_file()):
        return None
    found = (_find(recording, key, deals) for key, deals in _stored_deals(Database(data), recording.replay.setup))
    return next(filter(None, found), None)


def _stored_deals(db: Database, setup: Setup) -> Iterator[tuple[Key, range]]:
    for name in tournaments.names(db):
        tournament = tournaments.find(db, name)
        for event in tournament.events:
            if event.setup == setup:
                last = max(browsing.latest_deals(db, event.id, 1), default=-1)
                yield tournaments.event_key(tournaments.key_of(db, tournament.id), tournament, event), range(last + 1)


def _find(recording: Recording, key: Key, deals: Iterable[int]) -> Origin | None:
    for deal in deals:
        if not recording.deal or key.deal_id(deal) == recording.deal:
            for rotation in range(recording.replay.setup.players):
                if key.match_id(deal, rotation) == recording.match:
                    return Origin(key, deal, rotation)
    return None
