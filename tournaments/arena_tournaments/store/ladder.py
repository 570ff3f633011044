"""The ladder in the store: a tournament with no end, whose entrants come and go."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Final

from arena_engine import Setup
from arena_tournaments.model.entrants import Entrant, Kind
from arena_tournaments.model.keys import Key
from arena_tournaments.model.plan import Event, Plan
from arena_tournaments.model.settings import LADDER, TimeLimits
from arena_tournaments.store import disqualifications, final_secrets, matches, tournaments
from arena_tournaments.store.database import Database

ANCHOR: Final = "greedy"
KEPT_REMOTE_DEALS: Final = 1000


def open_ladder(db: Database, setups: Sequence[Setup], house: Sequence[Entrant], limits: TimeLimits) -> list[Event]:
    """Makes the ladder if it is new, and gives its events for `setups`. Others that it has had keep their tables."""
    with db.transaction():
        if LADDER not in tournaments.names(db):
            tournaments.create(db, LADDER, Plan(Key.new(), {}, [], limits, schedule=LADDER), on_server=True)
            db.execute("UPDATE tournaments SET endless = 1, anchor = ? WHERE name = ?", ANCHOR, LADDER)
        stored = tournaments.find(db, LADDER)
        for setup in setups:
            if all(event.setup != setup for event in stored.events):
                tournaments.add_event(db, stored.id, Event(0, setup, tournaments.key_of(db, stored.id)))
        set_pool(db, house, house=True)
        final_secrets.keep_one_waiting(db)
        # This folder may be a restored copy, whose key has dealt cards that were published after the copy was made.
        tournaments.change_key(db, stored.id, Key.new())
        events = tournaments.load_plan(db, tournaments.find(db, LADDER)).events
        closed = [event.id for event in events if event.setup not in setups]
        db.execute("INSERT OR REPLACE INTO settings VALUES ('closed_events', ?)", json.dumps(closed))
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
    """Those that count."""
    left_out = disqualifications.deals_left_out(db, event)
    rows = db.rows("SELECT entrant, deals FROM tallies WHERE event = ?", event)
    return {entrant: deals - left_out.get(entrant, 0) for entrant, deals in rows}


def drop_old_remote_deals(db: Database, tournament: int, event: int, played: Iterable[int]) -> None:
    """A bot that stays dialled in never stops playing, so only its latest deals are kept.

    Deals from before the ladder's first change of key were stored by a release that kept all, and they stay.
    """
    query = """
        SELECT deal FROM appearances WHERE event = ?1 AND entrant = ?2
        AND (SELECT kind FROM entrants WHERE tournament = ?3 AND id = ?2) = 'dial-in'
        AND deal >= (SELECT min(first_deal) FROM later_keys WHERE tournament = ?3)
        ORDER BY deal DESC LIMIT -1 OFFSET ?4
    """
    for entrant in played:
        for (deal,) in db.rows(query, event, entrant, tournament, KEPT_REMOTE_DEALS):
            for seated in set(matches.of_deal(db, event, deal)[0].seats):
                db.execute("DELETE FROM appearances WHERE event = ? AND entrant = ? AND deal = ?", event, seated, deal)
            of_deal = "FROM matches WHERE event = ? AND deal = ?"
            db.execute(f"DELETE FROM replays WHERE match IN (SELECT id {of_deal})", event, deal)
            db.execute(f"DELETE {of_deal}", event, deal)
            db.execute("UPDATE events SET played = played - 1 WHERE id = ?", event)
