"""Writing results: a block in one transaction, so each deal is there whole and once, or not at all."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Final

from arena_tournaments.model.deals import Fixture, Round
from arena_tournaments.model.match_columns import MatchColumns
from arena_tournaments.model.matches import BlockResult, Effort, PlayedMatch
from arena_tournaments.model.plan import Event
from arena_tournaments.ratings.findings import Findings
from arena_tournaments.store import ladder, notes, rounds, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.tournaments import Tournament

if TYPE_CHECKING:
    from arena_tournaments.model.results import Results

# A log keeps its beginning, where the first error is, and its latest part.
LOG_HEAD: Final = 32_000
LOG_TAIL: Final = 224_000
_ROWS_AT_ONCE: Final = 64
_LOG_GAP: Final = "\n[arena] Older output was dropped here.\n"


class Recorder:
    """Keeps one tournament's rounds and results, and reads back what its schedule and its job need of them."""

    def __init__(self, db: Database, tournament: Tournament) -> None:
        self._db = db
        self._tournament = tournament.id
        self._endless = tournament.is_endless

    def rounds(self) -> list[Round]:
        return rounds.stored(self._db, self._tournament)

    def findings(self) -> Findings:
        return tournaments.findings_of(self._db, self._tournament)

    def conclude(self, findings: Findings | None, budget_left: float | None) -> None:
        with self._db.transaction():
            self._note(findings)
            self._db.execute("UPDATE tournaments SET seconds_left = ? WHERE id = ?", budget_left, self._tournament)

    def _note(self, findings: Findings | None) -> None:
        if findings:
            query = "UPDATE tournaments SET findings = ? WHERE id = ?"
            self._db.execute(query, findings.model_dump_json(), self._tournament)

    def add_round(self, fixtures: Round, findings: Findings | None = None) -> None:
        """An endless tournament resumes no round, so it only notes that the deals' numbers are taken."""
        with self._db.transaction() as connection:
            connection.executemany(
                "UPDATE events SET next_deal = max(next_deal, ?) WHERE id = ?",
                ((fixture.numbers.stop, fixture.event) for fixture in fixtures),
            )
            self._note(findings)
            if not self._endless:
                self._db.execute(
                    "INSERT INTO rounds SELECT ?, count(*) + 1, ? FROM rounds WHERE tournament = ?",
                    *(self._tournament, json.dumps(fixtures), self._tournament),
                )
                connection.executemany(
                    "UPDATE events SET scheduled = scheduled + ?1, planned = max(planned, scheduled + ?1) "
                    "WHERE id = ?2",
                    ((fixture.deals, fixture.event) for fixture in fixtures),
                )

    def next_deal(self, event: int) -> int:
        return int(self._db.value("SELECT next_deal FROM events WHERE id = ?", event))

    def unplayed(self, fixture: Fixture) -> Sequence[int]:
        """The numbers of its deals that have no result."""
        played = set(rounds.played_in(self._db, fixture))
        return [number for number in fixture.numbers if number not in played] if played else fixture.numbers

    def results(self, event: Event) -> "Results":
        from arena_tournaments.store.fitting import results_of  # It loads scipy.

        return results_of(self._db, event, tournaments.entrants(self._db, self._tournament), self._endless)

    def keep_together(self, blocks: Sequence[tuple[int, BlockResult]], workers: int, budget_left: float | None) -> None:
        with self._db.transaction():
            for event, result in blocks:
                self.keep(event, result, workers, budget_left)

    def keep(self, event: int, result: BlockResult, workers: int = 1, budget_left: float | None = None) -> None:
        with self._db.transaction() as connection:
            if erased := tournaments.erased_entrants(self._db, self._tournament) & result.effort.keys():
                result = _without_words_of(erased, result)  # They were erased while this block was in play.
            matches = result.matches if isinstance(result.matches, MatchColumns) else MatchColumns(result.matches)
            deals, unusual = matches.rotations.count(0), list(matches.unusual.values())
            _insert_matches(connection, event, matches)
            _count_appearances(connection, event, matches, result.effort)
            _count_faults(connection, event, unusual)
            notes.keep(connection, event, unusual)
            connection.execute(
                "UPDATE events SET played = played + ?, revision = revision + 1 WHERE id = ?", (deals, event)
            )
            connection.execute(
                "INSERT INTO blocks VALUES (?, ?, ?, ?, ?)",
                (event, result.node, deals, result.play_seconds, result.start_seconds),
            )
            connection.execute(
                "UPDATE tournaments SET workers = ?, seconds_left = ? WHERE id = ?",
                (workers, budget_left, self._tournament),
            )
            if self._endless:
                ladder.drop_old_remote_deals(self._db, self._tournament, event, result.effort.keys())
            for entrant, output in result.output.items():
                log = capped_log(read_log(self._db, self._tournament, entrant) + output)
                connection.execute(
                    "UPDATE entrants SET log = ? WHERE tournament = ? AND id = ?", (log, self._tournament, entrant)
                )


def capped_log(log: str) -> str:
    return log if len(log) <= LOG_HEAD + LOG_TAIL else log[:LOG_HEAD] + _LOG_GAP + log[-LOG_TAIL + len(_LOG_GAP) :]


def read_log(db: Database, tournament: int, entrant: int) -> str:
    return db.value("SELECT log FROM entrants WHERE tournament = ? AND id = ?", tournament, entrant) or ""


def _without_words_of(entrants: set[int], result: BlockResult) -> BlockResult:
    matches = [
        match._replace(
            faults=[each._replace(message="") if match.seats[each.seat] in entrants else each for each in match.faults],
            notes=[each for each in match.notes if match.seats[each.seat] not in entrants],
        )
        for match in result.matches
    ]
    return replace(
        result, matches=matches, output={id: text for id, text in result.output.items() if id not in entrants}
    )


def _insert_matches(connection: sqlite3.Connection, event: int, matches: MatchColumns) -> None:
    first = connection.execute("SELECT coalesce(max(id), 0) + 1 FROM matches").fetchone()[0]
    ids, events = range(first, first + len(matches)), [event] * len(matches)
    # Python's module looks for an adapter for each None and bytes, and for no bytearray.
    outcomes, replays = [*map(bytearray, matches.outcomes)], [*map(bytearray, matches.replays)]
    table = "matches (id, event, deal, rotation, outcome)"
    _insert(connection, table, ids, events, matches.deals, matches.rotations, outcomes)
    _insert(connection, "replays (match, data)", ids, replays)
    connection.executemany(
        "UPDATE matches SET faults = ? WHERE id = ?",
        ((json.dumps(match.faults), first + place) for place, match in matches.unusual.items() if match.faults),
    )


def _insert(connection: sqlite3.Connection, table: str, *columns: Sequence[object]) -> None:
    """Many rows go in one statement, because each statement has a cost of its own."""
    values: list[object] = [None] * (len(columns) * len(columns[0]))
    for place, column in enumerate(columns):
        values[place :: len(columns)] = column
    row, start = f"({', '.join('?' * len(columns))})", 0
    for rows in (_ROWS_AT_ONCE, 1):
        query, step = f"INSERT INTO {table} VALUES {', '.join([row] * rows)}", rows * len(columns)
        starts = range(start, len(values) - step + 1, step)
        connection.executemany(query, (values[each : each + step] for each in starts))
        start += len(starts) * step


def _count_appearances(
    connection: sqlite3.Connection, event: int, matches: MatchColumns, efforts: Mapping[int, Effort]
) -> None:
    faulted: dict[int, set[int]] = defaultdict(set)
    for match in matches.unusual.values():
        for fault in match.faults:
            faulted[match.seats[fault.seat]].add(match.deal)
    for entrant, numbers in sorted(matches.appearances.items()):
        deals, effort, own = len(numbers), efforts.get(entrant, Effort()), faulted[entrant]
        marks = [int(deal in own) for deal in numbers] if own else [0] * deals
        _insert(connection, "appearances", [event] * deals, [entrant] * deals, numbers, marks)
        connection.execute(
            "INSERT INTO tallies VALUES (?, ?, ?, ?, ?, 0) ON CONFLICT (event, entrant) DO UPDATE "
            "SET deals = deals + excluded.deals, seconds = seconds + excluded.seconds, moves = moves + excluded.moves",
            (event, entrant, deals, effort.seconds, effort.moves),
        )


def _count_faults(connection: sqlite3.Connection, event: int, matches: list[PlayedMatch]) -> None:
    connection.executemany(
        "INSERT INTO faults VALUES (?, ?, ?, 1, ?, ?) ON CONFLICT (event, entrant, kind) DO UPDATE "
        "SET count = count + 1, "
        "first_message = iif(excluded.first_deal < first_deal, excluded.first_message, first_message), "
        "first_deal = min(first_deal, excluded.first_deal)",
        (
            (event, match.seats[fault.seat], fault.kind, match.deal, fault.message)
            for match in matches
            for fault in match.faults
        ),
    )
