"""What pages ask of the store. Each query reads by key, so none slows down as other bots' matches pile up."""

from dataclasses import dataclass
from typing import Final, NamedTuple

from arena_tournaments.store import disqualifications, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.tournaments import Tournament

_NO_LIMIT: Final = 2**62


class Snapshot(NamedTuple):
    """An entrant's rating when it had played `deals` deals."""

    deals: int
    time: float
    elo: float
    error: float


class Tally(NamedTuple):
    deals: int = 0
    seconds: float = 0.0
    moves: int = 0


class FaultCount(NamedTuple):
    kind: str
    times: int
    first_deal: int
    first_message: str


@dataclass(frozen=True)
class DealFilter:
    """Which of an entrant's deals to list: those with `opponent`, those where it faulted, those below `before`."""

    opponent: int | None = None
    faulted: bool = False
    before: int | None = None


def tournament(db: Database, id: int) -> Tournament | None:
    name = db.value("SELECT name FROM tournaments WHERE id = ?", id)
    return None if name is None else tournaments.find(db, name)


def latest_tournaments(db: Database, count: int, before: int | None = None, held_too: bool = False) -> list[Tournament]:
    query = "SELECT name FROM tournaments WHERE id < ? AND held_back <= ? ORDER BY id DESC LIMIT ?"
    rows = db.rows(query, _below(before), held_too, count)
    return [tournaments.find(db, name) for (name,) in rows]


def id_of(db: Database, name: str) -> int | None:
    id: int | None = db.value("SELECT id FROM tournaments WHERE name = ?", name)
    return id


def latest_deals(db: Database, event: int, count: int) -> list[int]:
    counts = disqualifications.counted_deal("matches")
    query = f"SELECT deal FROM matches WHERE event = ?1 AND rotation = 0 AND {counts} ORDER BY deal DESC LIMIT ?2"
    return [deal for (deal,) in db.rows(query, event, count)]


def deals_of(db: Database, event: int, entrant: int, count: int, only: DealFilter | None = None) -> list[int]:
    """The numbers of an entrant's deals, highest first."""
    only = only or DealFilter()
    query = f"""
        SELECT deal FROM appearances AS own WHERE event = ?1 AND entrant = ?2 AND deal < ?3 AND faulted >= ?4
        AND (?5 IS NULL OR EXISTS (SELECT 1 FROM appearances WHERE (event, entrant, deal) = (?1, ?5, own.deal)))
        AND {disqualifications.counted_deal("own")} ORDER BY deal DESC LIMIT ?6
    """
    rows = db.rows(query, event, entrant, _below(only.before), only.faulted, only.opponent, count)
    return [deal for (deal,) in rows]


def history(db: Database, event: int, entrant: int) -> list[Snapshot]:
    query = "SELECT deals, time, elo, error FROM history WHERE event = ? AND entrant = ? ORDER BY deals"
    return [Snapshot(*row) for row in db.rows(query, event, entrant)]


def tallies(db: Database, event: int) -> dict[int, Tally]:
    """By entrant, for all who have played in the event."""
    rows = db.rows("SELECT entrant, deals, seconds, moves FROM tallies WHERE event = ?", event)
    return {entrant: Tally(*counts) for entrant, *counts in rows}


def fault_counts(db: Database, event: int, entrant: int) -> list[FaultCount]:
    query = """
        SELECT kind, count, first_deal, first_message FROM faults WHERE event = ? AND entrant = ?
        ORDER BY count DESC, kind
    """
    return [FaultCount(*row) for row in db.rows(query, event, entrant)]


def _below(before: int | None) -> int:
    return _NO_LIMIT if before is None else before


class Workload(NamedTuple):
    """What a whole store has played, for benchmarks."""

    answers: int
    faults: int
    start_seconds: float
    play_seconds: float
    stored_bytes: int


def workload(db: Database) -> Workload:
    ((starting, playing),) = db.rows("SELECT total(start_seconds), total(play_seconds) FROM blocks")
    answers, faults = db.value("SELECT sum(moves) FROM tallies"), db.value("SELECT count(*) FROM faults")
    return Workload(answers, faults, starting, playing, db.size())
