"""Each event's rating table, as last fitted from its stored results."""

from typing import Final

from arena_engine.errors import ArenaError, quoted
from arena_tournaments.ratings.findings import Stage
from arena_tournaments.ratings.standing import overall_standing
from arena_tournaments.ratings.table import Table
from arena_tournaments.store import disqualifications, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.matches import MayRead
from arena_tournaments.store.remarks import with_remarks
from arena_tournaments.store.tournaments import EventProgress, Tournament

_NEVER: Final = -1


def last_fitted(db: Database, event: EventProgress) -> Table:
    """Never fits, so it is as quick for a million matches as for ten. It may lag the results by a few seconds."""
    if body := db.value("SELECT body FROM fits WHERE event = ?", event.id):
        table = Table.model_validate_json(body)
    else:
        table = Table(game=event.setup.game.id, players=event.setup.players, options=event.setup.options, rows=[])
    return with_remarks(db, event, table).model_copy(update={"closed": event.is_closed})


def is_stale(db: Database, event: EventProgress) -> bool:
    revision = db.value("SELECT revision FROM fits WHERE event = ?", event.id)
    return (_NEVER if revision is None else int(revision)) < event.revision


def with_stale_tables(db: Database) -> set[str]:
    """The names of the tournaments that have results which their last fits lack."""
    query = """
        SELECT name FROM tournaments JOIN events ON tournament = tournaments.id LEFT JOIN fits ON event = events.id
        WHERE events.revision > coalesce(fits.revision, ?)
    """
    return {name for (name,) in db.rows(query, _NEVER)}


def current_tables(db: Database, tournament: Tournament, game: str | None = None) -> list[Table]:
    """The tables of all that is stored, fitted anew where results have come in."""
    events = tournament.events_of(game)
    if stale := [event for event in events if is_stale(db, event)]:
        from arena_tournaments.store.fitting import refit  # It loads scipy.

        for event in stale:
            refit(db, tournament, event)
    return [last_fitted(db, event) for event in events]


def standing_of(db: Database, tournament: Tournament, refit: bool = True) -> list[str]:
    """The labels of its bots, best first. A knockout's are in the order of its ratings, and not of its bracket."""
    found = current_tables(db, tournament) if refit else [last_fitted(db, event) for event in tournament.events]
    if not (standing := overall_standing(found)):
        raise ArenaError(f"{quoted(tournament.name)} has no results to seed a knockout by.")
    return [line.bot for line in standing]


def bracket_of(db: Database, tournament: int) -> list[Stage]:
    """Empty unless it is a knockout. It stays as it was played, with the disqualified marked."""
    bracket, entrants = tournaments.findings_of(db, tournament).bracket, tournaments.entrants(db, tournament)
    gone = {entrants[id].label for id in disqualifications.entrants_of(db, tournament)}
    for stage in bracket:
        for bot in (*stage.byes, *(bot for heat in stage.heats for bot in heat.bots)):
            bot.disqualified = bot.bot in gone
    return bracket


def for_reader(db: Database, tournament: Tournament, table: Table, may_read: MayRead) -> Table:
    """The table without the quotes from other owners' bots."""
    if not any(row.first_fault for row in table.rows):
        return table
    closed = {entrant.label for entrant in tournaments.entrants(db, tournament.id).values() if not may_read(entrant)}
    rows = [row.model_copy(update={"first_fault": None}) if row.label in closed else row for row in table.rows]
    return table.model_copy(update={"rows": rows})
