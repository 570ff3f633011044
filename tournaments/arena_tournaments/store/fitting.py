"""Fits an event's table from its stored results, and stores it with a snapshot for the history."""

import time
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Final

import numpy as np

from arena_engine.errors import counted
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.faults import FaultKind
from arena_tournaments.model.plan import Event
from arena_tournaments.model.results import BotDetails, Results
from arena_tournaments.ratings.build import build_table
from arena_tournaments.ratings.table import Table
from arena_tournaments.store import matches, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.tournaments import EventProgress, Tournament

# A dialled-in bot can change unseen, so on a ladder only so many of its latest deals count.
DIALLED_IN_DEALS: Final = 200
# A snapshot is kept when a bot's deals have grown by this factor, so a history stays a few dozen points long.
_HISTORY_GROWTH: Final = 1.1


def refit(db: Database, tournament: Tournament, event: EventProgress) -> Table:
    with db.transaction(writing=False):
        revision = db.value("SELECT revision FROM events WHERE id = ?", event.id)
        entrants = tournaments.entrants(db, tournament.id)
        results = results_of(db, event, entrants, tournament.is_endless)
        details = _details(db, tournament, event, entrants)
        deals = dict(db.rows("SELECT entrant, deals FROM tallies WHERE event = ?", event.id))
    setup = event.setup
    table = build_table(
        results,
        game=setup.game.id,
        players=setup.players,
        options=setup.options,
        drop_ties=setup.game.drops_ties,
        anchor=tournament.anchor,
        details=details,
    )
    if tournament.copied and (known := matches.possibly_known(db, event.id)):
        note = (
            f"It was restored from a backup of {datetime.fromtimestamp(tournament.copied, UTC):%Y-%m-%d %H:%M} UTC. "
            f"The cards of {counted(len(known), 'deal')} played since may have been published before; "
            "their records say may_be_known."
        )
        table = table.model_copy(update={"notes": [*table.notes, note]})
    with db.transaction():
        db.execute(
            "INSERT INTO fits VALUES (?, ?, ?) ON CONFLICT (event) DO UPDATE SET revision = excluded.revision, "
            "body = excluded.body WHERE excluded.revision > revision",
            *(event.id, revision, table.model_dump_json()),
        )
        _snapshot(db, event.id, table, {entrant.label: id for id, entrant in entrants.items()}, deals)
    return table


def results_of(db: Database, event: Event | EventProgress, entrants: Mapping[int, Entrant], endless: bool) -> Results:
    """The stored matches that count. A bot's index in them is its id less one."""
    too_old = np.full(len(entrants) + 1, -1)
    for id in (id for id, entrant in entrants.items() if endless and entrant.is_remote):
        query = "SELECT deal FROM appearances WHERE event = ? AND entrant = ? ORDER BY deal DESC LIMIT 1 OFFSET ?"
        too_old[id] = db.value(f"SELECT coalesce(({query}), -1)", event.id, id, DIALLED_IN_DEALS)
    deals, outcomes = [np.empty(0, np.int64)], [np.empty((0, 4, event.setup.players), np.int32)]
    for rows in db.batches("SELECT deal, outcome FROM matches WHERE event = ? ORDER BY deal, rotation", event.id):
        numbers = np.fromiter((row[0] for row in rows), np.int64, len(rows))
        batch = np.frombuffer(b"".join([row[1] for row in rows]), "<i4").reshape(len(rows), 4, -1)
        counted = numbers > too_old[batch[:, 0]].max(axis=1)
        deals.append(numbers[counted])
        outcomes.append(batch[counted])
    deal, columns = np.concatenate(deals), np.concatenate(outcomes)
    bots = columns[:, 0] - 1
    return Results(
        names=[entrants[id].label for id in range(1, len(entrants) + 1)],
        deal=deal,
        bots=bots,
        sides=np.broadcast_to(np.array(event.setup.sides, np.int32), bots.shape),
        ranks=columns[:, 2],
        scores=columns[:, 1],
        faulted=columns[:, 3] != 0,
    )


def _details(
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
    return {
        entrant.label: BotDetails(entrant.name, entrant.version, id in hidden, pace.get(id), counts[id], first.get(id))
        for id, entrant in entrants.items()
    }


def _snapshot(db: Database, event: int, table: Table, ids: Mapping[str, int], deals: Mapping[int, int]) -> None:
    last = dict(db.rows("SELECT entrant, max(deals) FROM history WHERE event = ? GROUP BY entrant", event))
    for row in table.rows:
        id = ids[row.label]
        if deals[id] > _HISTORY_GROWTH * last.get(id, 0):
            db.execute(
                "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?)", event, id, deals[id], time.time(), row.elo, row.error
            )
