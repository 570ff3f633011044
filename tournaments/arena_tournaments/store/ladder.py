"""The ladder in the store: a tournament with no end, whose entrants come and go."""

import json
from collections.abc import Sequence
from dataclasses import replace

from arena_engine import Setup
from arena_tournaments.model.entrants import Entrant, Kind
from arena_tournaments.model.keys import Key
from arena_tournaments.model.plan import Event, Plan
from arena_tournaments.model.settings import LADDER, TimeLimits
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database


def open_ladder(db: Database, setups: Sequence[Setup], house: Sequence[Entrant], limits: TimeLimits) -> list[Event]:
    """Makes the ladder if it is new, and gives its events for `setups`. Others that it has had keep their tables."""
    with db.transaction():
        if LADDER not in tournaments.names(db):
            tournaments.create(db, LADDER, Plan(Key.new(), {}, [], limits), on_server=True)
        stored = tournaments.find(db, LADDER)
        key = tournaments.key_of(db, stored.id)
        for setup in setups:
            if all(event.setup != setup for event in stored.events):
                tournaments.add_event(db, stored.id, Event(0, setup, key))
        set_pool(db, house, house=True)
        events = tournaments.load_plan(db, tournaments.find(db, LADDER)).events
        return [event for event in events if event.setup in setups]


def set_pool(db: Database, playing: Sequence[Entrant], house: bool) -> None:
    """Makes `playing` the house bots, or else the entrants' bots, that are shown and scheduled. The rest are hidden."""
    with db.transaction():
        id = db.value("SELECT id FROM tournaments WHERE name = ?", LADDER)
        known = {entrant.label: entrant for entrant in tournaments.entrants(db, id).values()}
        hidden = tournaments.hidden_entrants(db, id)
        for entrant in playing:
            if entrant.label not in known:
                known[entrant.label] = replace(entrant, id=len(known) + 1)
                tournaments.add_entrant(db, id, known[entrant.label])
            elif entrant.games != known[entrant.label].games:
                update = "UPDATE entrants SET games = ? WHERE tournament = ? AND id = ?"
                db.execute(update, json.dumps(entrant.games), id, known[entrant.label].id)
        shown = {entrant.label for entrant in playing}
        for label, entrant in known.items():
            if (entrant.kind is Kind.HOUSE) == house and (label in shown) == (entrant.id in hidden):
                db.execute("UPDATE entrants SET hidden = NOT hidden WHERE tournament = ? AND id = ?", id, entrant.id)
                db.execute("UPDATE events SET revision = revision + 1 WHERE tournament = ?", id)


def deals_played(db: Database, event: int) -> dict[int, int]:
    return dict(db.rows("SELECT entrant, deals FROM tallies WHERE event = ?", event))


def reserve_deals(db: Database, event: int, count: int) -> range:
    """Numbers that were never given out before, and never will be again, even after a crash."""
    with db.transaction():
        first = db.value("SELECT next_deal FROM events WHERE id = ?", event)
        db.execute("UPDATE events SET next_deal = ? WHERE id = ?", first + count, event)
    return range(first, first + count)
