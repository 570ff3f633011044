"""Fits an event's table from its stored results, and stores it with a snapshot for the history."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, Final, NamedTuple

import numpy as np

from arena_engine import Setup
from arena_engine.errors import counted
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.faults import FaultKind
from arena_tournaments.model.match_columns import FAULTED, FRACTION
from arena_tournaments.model.params import has_one_process
from arena_tournaments.model.plan import Event
from arena_tournaments.model.results import Bools, BotDetails, Floats, Ints, Results
from arena_tournaments.ratings.build import DEFAULT_PRIOR, blank_table, build_table, fill_table
from arena_tournaments.ratings.running_totals import RunningTotals
from arena_tournaments.ratings.scale import on_scale
from arena_tournaments.ratings.table import Row, Table
from arena_tournaments.store import disqualifications, matches, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.tournaments import EventProgress, Tournament

# A dialled-in bot can change unseen, so on a ladder only so many of its latest deals count.
DIALLED_IN_DEALS: Final = 200
# A ladder with more matches than this keeps the older ones as sums, this many at a time.
LONG_LADDER_MATCHES: Final = 50_000
# A snapshot is kept when a bot's deals have grown by this factor, so a history stays a few dozen points long.
_HISTORY_GROWTH: Final = 1.1


def refit(db: Database, tournament: Tournament, event: EventProgress) -> Table:
    with db.transaction(writing=False):
        revision = db.value("SELECT revision FROM events WHERE id = ?", event.id)
        entrants = tournaments.entrants(db, tournament.id)
        details = details_of(db, tournament, event, entrants)
        deals = dict(db.rows("SELECT entrant, deals FROM tallies WHERE event = ?", event.id))
        setup, gone = event.setup, disqualifications.entrants_of(db, tournament.id)
        if tournament.is_endless and event.played * setup.players > LONG_LADDER_MATCHES:
            table = _long_ladder(db, event.id, setup, gone).table(entrants, tournament.anchor_of(event), details)
        else:
            table = build_table(
                results_of(db, event, entrants, tournament.is_endless, gone),
                game=setup.game.id,
                players=setup.players,
                options=setup.options,
                drop_ties=setup.game.drops_ties,
                anchor=tournament.anchor_of(event),
                details=details,
            )
    table = with_disqualified(table, gone.values())
    if tournament.copied and (known := matches.possibly_known(db, event.id)):
        note = (
            f"It was restored from a backup of {datetime.fromtimestamp(tournament.copied, UTC):%Y-%m-%d %H:%M} UTC. "
            f"The cards of {counted(len(known), 'deal')} played since may have been published before; "
            "their records say may_be_known."
        )
        table = table.model_copy(update={"notes": [*table.notes, note]})
    if trusted := [bot.label for bot in entrants.values() if has_one_process(bot.params)]:
        note = f"Trusted not to remember cards, with one process for all of its seats: {', '.join(trusted)}."
        table = table.model_copy(update={"notes": [*table.notes, note]})
    ids = {entrant.label: id for id, entrant in entrants.items()}
    leaving = _rows_leaving(db, event.id, table) if tournament.is_endless else []
    with db.transaction():
        _keep_last_rows(db, event.id, leaving, ids)
        db.execute(
            "INSERT INTO fits VALUES (?, ?, ?) ON CONFLICT (event) DO UPDATE SET revision = excluded.revision, "
            "body = excluded.body WHERE excluded.revision > revision",
            *(event.id, revision, table.model_dump_json()),
        )
        _snapshot(db, event.id, table, ids, deals)
    return table


def with_disqualified(table: Table, teams: Collection[str]) -> Table:
    """The table, saying whose matches it leaves out."""
    if not (names := sorted(set(teams))):
        return table
    note = f"Disqualified: {', '.join(names)}. It is fitted without their matches."
    return table.model_copy(update={"disqualified": names, "notes": [note, *table.notes]})


def results_of(
    db: Database,
    event: Event | EventProgress,
    entrants: Mapping[int, Entrant],
    endless: bool,
    left_out: Collection[int] = (),
) -> Results:
    """The stored matches that count, and that have none of `left_out`. A bot's index in them is its id less one."""
    query = "SELECT deal, outcome FROM matches WHERE event = ? ORDER BY deal, rotation"
    batches = (_Outcomes.of(rows, event.setup) for rows in db.batches(query, event.id))
    outcomes = _Outcomes.joined([_Outcomes.of([], event.setup), *batches]).without(left_out)
    return (outcomes.counted(db, event.id, entrants) if endless else outcomes).results(entrants, event.setup)


class _Outcomes(NamedTuple):
    """Stored matches. Each has four rows of `columns`: its entrants, scores, ranks and fault marks, by seat."""

    deal: Ints
    columns: Ints

    @classmethod
    def of(cls, rows: Sequence[Any], setup: Setup) -> "_Outcomes":
        columns = np.frombuffer(b"".join([row[1] for row in rows]), "<i4").reshape(len(rows), 4, setup.players)
        return cls(np.fromiter((row[0] for row in rows), np.int64, len(rows)), columns)

    @classmethod
    def joined(cls, parts: Sequence["_Outcomes"]) -> "_Outcomes":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, chosen: Bools) -> "_Outcomes":
        return _Outcomes(self.deal[chosen], self.columns[chosen])

    def without(self, entrants: Collection[int]) -> "_Outcomes":
        return self.where(np.isin(self.columns[:, 0], list(entrants)).sum(axis=1) == 0) if entrants else self

    def counted(self, db: Database, event: int, entrants: Mapping[int, Entrant]) -> "_Outcomes":
        """Without the deals that are too old to count for a dialled-in bot."""
        too_old = np.full(len(entrants) + 1, -1)
        for id in (id for id, entrant in entrants.items() if entrant.is_remote):
            query = "SELECT deal FROM appearances WHERE event = ? AND entrant = ? ORDER BY deal DESC LIMIT 1 OFFSET ?"
            too_old[id] = db.value(f"SELECT coalesce(({query}), -1)", event, id, DIALLED_IN_DEALS)
        return self.where(self.deal > too_old[self.columns[:, 0]].max(axis=1))

    def results(self, entrants: Mapping[int, Entrant], setup: Setup) -> Results:
        bots, scores, marks = self.columns[:, 0] - 1, self.columns[:, 1], self.columns[:, 3]
        return Results(
            names=[entrants[id].label for id in range(1, len(entrants) + 1)],
            deal=self.deal,
            bots=bots,
            sides=np.broadcast_to(np.array(setup.sides, np.int32), bots.shape),
            ranks=self.columns[:, 2],
            scores=_with_fractions(scores, marks & FRACTION != 0) if setup.game.is_general else scores,
            faulted=marks & FAULTED != 0,
        )


def _with_fractions(scores: Ints, are_fractions: Bools) -> Floats:
    numbers = scores.astype(float)
    numbers[are_fractions] = scores[are_fractions].view("<f4")
    return numbers


class _LongLadder:
    """One event of a ladder, as far as this process has read it. Each match is read once."""

    def __init__(self, db: Database, event: int, setup: Setup, left_out: frozenset[int]) -> None:
        self.left_out = left_out
        self._db, self._event, self._setup = db, event, setup
        self._totals = RunningTotals(setup.game.drops_ties, DEFAULT_PRIOR)
        self._last_match = 0
        # Those that are not in the totals. A dialled-in bot's stay here, since they stop counting in time.
        self._recent = _Outcomes.of([], setup)

    def table(self, entrants: Mapping[int, Entrant], anchor: str | None, details: Mapping[str, BotDetails]) -> Table:
        self._read_on(entrants)
        setup = self._setup
        blank = blank_table(setup.game.id, setup.players, setup.options, setup.game.drops_ties)
        recent = self._recent.results(entrants, self._setup)
        wanted = (bot for bot, name in enumerate(recent.names) if name == anchor or not details[name].hidden)
        evidence, fitted = self._totals.fit_with(recent, wanted)
        held = evidence.names.index(anchor) if anchor in evidence.names else None
        return fill_table(blank, evidence, on_scale(fitted, evidence.groups, evidence.tally.deals, held), held, details)

    def _read_on(self, entrants: Mapping[int, Entrant]) -> None:
        remote = [id for id, entrant in entrants.items() if entrant.is_remote]
        # A deal's matches have consecutive ids. The plus makes SQLite walk the ids, and not the event's whole index.
        query = "SELECT deal, outcome, id FROM matches WHERE id > ? AND +event = ? ORDER BY id LIMIT ?"
        whole_deals = LONG_LADDER_MATCHES // self._setup.players * self._setup.players
        while rows := self._db.rows(query, self._last_match, self._event, whole_deals):
            stays = np.isin(self._recent.columns[:, 0], remote).sum(axis=1) > 0
            if (~stays).sum() >= whole_deals:
                self._totals.add(self._recent.where(~stays).results(entrants, self._setup))
                self._recent = self._recent.where(stays)
            recent = _Outcomes.joined([self._recent, _Outcomes.of(rows, self._setup).without(self.left_out)])
            self._recent, self._last_match = recent.counted(self._db, self._event, entrants), rows[-1][2]


_long_ladders: dict[tuple[Database, int], _LongLadder] = {}


def _long_ladder(db: Database, event: int, setup: Setup, left_out: Collection[int]) -> _LongLadder:
    """Matches cannot be taken out of its sums, so it is read again when a team is disqualified or let back in."""
    kept = _long_ladders.get((db, event))
    if kept is None or kept.left_out != set(left_out):
        kept = _long_ladders[db, event] = _LongLadder(db, event, setup, frozenset(left_out))
    return kept


def details_of(
    db: Database, tournament: Tournament, event: EventProgress, entrants: Mapping[int, Entrant]
) -> dict[str, BotDetails]:
    hidden = tournaments.hidden_entrants(db, tournament.id)
    pace = dict(db.rows("SELECT entrant, seconds / moves FROM tallies WHERE event = ? AND moves", event.id))
    counts: dict[int, dict[str, int]] = defaultdict(dict)
    first: dict[int, str] = {}
    for id, kind, count, message in db.rows(
        "SELECT entrant, kind, count, first_message FROM faults WHERE event = ? ORDER BY kind = ?, first_deal, kind",
        *(event.id, FaultKind.FORFEIT.value),
    ):
        counts[id][kind] = count
        first.setdefault(id, message)
    for id, kind in disqualifications.faults_left_out(db, event.id):
        counts[id] = dict(Counter(counts[id]) - Counter([kind]))
    return {
        entrant.label: BotDetails(
            entrant.name, entrant.version, id in hidden, pace.get(id), counts[id], first.get(id) if counts[id] else None
        )
        for id, entrant in entrants.items()
    }


def _rows_leaving(db: Database, event: int, table: Table) -> list[Row]:
    """Those of the stored table that `table` lacks."""
    body, staying = db.value("SELECT body FROM fits WHERE event = ?", event), {row.label for row in table.rows}
    return [row for row in Table.model_validate_json(body).rows if row.label not in staying] if body else []


def _keep_last_rows(db: Database, event: int, leaving: list[Row], ids: Mapping[str, int]) -> None:
    """The history of a version that leaves the table ends at the row that the table last showed."""
    for row in leaving:
        latest = db.value("SELECT max(deals) FROM history WHERE event = ? AND entrant = ?", event, ids[row.label])
        point = (max(row.deals, latest or 0), time.time(), row.elo, row.error)
        db.execute("INSERT OR REPLACE INTO history VALUES (?, ?, ?, ?, ?, ?)", event, ids[row.label], *point)


def _snapshot(db: Database, event: int, table: Table, ids: Mapping[str, int], deals: Mapping[int, int]) -> None:
    last = dict(db.rows("SELECT entrant, max(deals) FROM history WHERE event = ? GROUP BY entrant", event))
    for row in table.rows:
        id = ids[row.label]
        if deals[id] > _HISTORY_GROWTH * last.get(id, 0):
            db.execute(
                "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?)", event, id, deals[id], time.time(), row.elo, row.error
            )
