"""A tournament's tables and records, without the fault messages that the caller may not read."""

from collections.abc import Iterator, Sequence
from typing import Any

from arena.contest.rights import Caller
from arena_engine import Setup
from arena_engine.general.names import game_id
from arena_tournaments.ratings.findings import Stage
from arena_tournaments.ratings.table import Anchor, Table
from arena_tournaments.store import matches, tables, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.refitter import fit_aside
from arena_tournaments.store.tournaments import State, Tournament


def rating_tables(
    db: Database, caller: Caller, tournament: Tournament, game: str | None, refit: bool = False
) -> list[tuple[Setup, Table]]:
    """A running tournament's tables are as last fitted, unless `refit` is set."""
    game = game_id(game) if game else None
    if refit:
        tables.current_tables(db, tournament, game)
    elif tournament.state is not State.RUNNING:
        # An ended tournament's last matches may be newer than its last fit.
        for event in tournament.events_of(game):
            fit_aside(db, tournament.name, event)
    return [
        (event.setup, tables.for_reader(db, tournament, tables.last_fitted(db, event), caller.may_read_faults))
        for event in tournament.events_of(game)
    ]


def pooled_tables(
    db: Database, caller: Caller, pool: Sequence[Tournament], game: str | None, anchor: str, excluded: Sequence[str]
) -> list[tuple[Setup, Table]]:
    """These are fitted anew each time, so a visitor cannot ask for them. `anchor` is empty or `BOT=ELO`."""
    from arena_tournaments.store import pooling  # It loads scipy.

    caller.signed_in()
    distinct = list({tournament.id: tournament for tournament in pool}.values())
    held = Anchor.parse(anchor) if anchor else None
    return pooling.pooled_tables(db, distinct, game_id(game) if game else None, held, excluded, caller.may_read_faults)


def bracket(db: Database, tournament: Tournament) -> list[Stage]:
    """Empty unless it is a knockout."""
    return tables.bracket_of(db, tournament.id)


def refit_all(db: Database) -> None:
    """Returns when every table has all that was stored before the call."""
    for name in tables.with_stale_tables(db):
        for event in tournaments.find(db, name).events:
            fit_aside(db, name, event)


def records(db: Database, caller: Caller, tournament: Tournament, game: str | None) -> Iterator[dict[str, Any]]:
    return matches.records(db, tournament, game_id(game) if game else None, caller.may_read_faults)
