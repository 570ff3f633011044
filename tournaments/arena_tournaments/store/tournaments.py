"""Tournaments, their entrants and their events."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import count
from typing import Any, Final

from arena_engine import Setup
from arena_engine.errors import ArenaError, quoted, suggest
from arena_tournaments.model.entrants import Entrant, Kind
from arena_tournaments.model.keys import Key
from arena_tournaments.model.plan import Event, Plan, Terms
from arena_tournaments.model.settings import LADDER, TimeLimits
from arena_tournaments.ratings.findings import Findings
from arena_tournaments.store import games, rounds
from arena_tournaments.store.database import Database

SERVER_LOCK: Final = "server"


class State(StrEnum):
    RUNNING = "running"
    FINISHED = "finished"
    CANCELLED = "cancelled"
    # Never stored: it is how a running one reads when no process is playing it.
    STOPPED = "stopped"


@dataclass(frozen=True)
class EventProgress:
    """An event without its secrets. `planned` and `played` count deals; a ladder plans none."""

    id: int
    setup: Setup
    planned: int
    played: int
    revision: int
    # On a ladder: whether the server has stopped playing it.
    is_closed: bool = False


@dataclass(frozen=True)
class Tournament:
    """A stored tournament without its secrets."""

    id: int
    name: str
    state: State
    on_server: bool
    created: float
    schedule: str
    # Whether it has no planned end, and its entrants come and go.
    is_endless: bool
    # The bot whose rating holds the scale, if one does.
    anchor: str | None
    # The failure of ours that holds it up, if one does.
    trouble: str
    # If this data folder is a backup that was made while it was unfinished: when.
    copied: float | None
    events: list[EventProgress]
    # On a ladder: when submissions close, if they do.
    deadline: float | None = None
    # Whether only organisers may know of it, until it is published.
    held_back: bool = False

    @property
    def is_past_deadline(self) -> bool:
        return self.deadline is not None and time.time() >= self.deadline

    @property
    def matches_planned(self) -> int:
        return sum(event.planned * event.setup.players for event in self.events)

    @property
    def matches_played(self) -> int:
        return sum(event.played * event.setup.players for event in self.events)

    def anchor_of(self, event: EventProgress) -> str | None:
        """A game that brings no greedy bot is held by another."""
        return self.anchor and event.setup.game.stand_in

    def events_of(self, game: str | None) -> list[EventProgress]:
        """The events of the game with this id, or all of them."""
        found = [event for event in self.events if game in (None, event.setup.game.id)]
        if game and not found:
            games = ", ".join(dict.fromkeys(event.setup.game.id for event in self.events))
            raise ArenaError(f"{quoted(self.name)} did not play {game}. It played {games}.")
        return found


def create(
    db: Database,
    name: str | None,
    plan: Plan,
    manifests: Mapping[int, Mapping[str, str]] | None = None,
    on_server: bool = False,
    stem: str = "tournament",
) -> Tournament:
    """Stores a new tournament. With no name it gets the first free one of `stem`, `stem-2` and so on."""
    with db.transaction() as connection:
        taken = {*names(db), LADDER}
        if name in taken - {LADDER}:
            raise ArenaError(
                f"There is a tournament named {quoted(name)} already. Give another --name; "
                "`arena resume` finishes one that was interrupted."
            )
        name = name or next(each for n in count(1) if (each := stem if n == 1 else f"{stem}-{n}") not in taken)
        limits = plan.limits
        id = connection.execute(
            "INSERT INTO tournaments (name, state, on_server, key, move_time, bank, start_time, sandboxed, created, "
            "schedule, schedule_settings) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (name, State.RUNNING.value, on_server, plan.key.secret, limits.move_time, limits.bank, limits.start_time,
             plan.sandboxed, time.time(), plan.schedule, json.dumps(plan.schedule_settings)),
        ).lastrowid  # fmt: skip
        assert id is not None
        set_terms(db, id, plan)
        for entrant in plan.entrants.values():
            add_entrant(db, id, entrant, (manifests or {}).get(entrant.id))
        for event in plan.events:
            add_event(db, id, event)
        return find(db, name)


def set_terms(db: Database, tournament: int, plan: Plan) -> None:
    query = "UPDATE tournaments SET terms = ?, seconds_left = ?, until = ? WHERE id = ?"
    db.execute(query, plan.terms.model_dump_json(), plan.budget, plan.until, tournament)


def terms_of(db: Database, tournament: int) -> Terms:
    return Terms.model_validate_json(db.value("SELECT terms FROM tournaments WHERE id = ?", tournament))


def findings_of(db: Database, tournament: int) -> Findings:
    return Findings.model_validate_json(db.value("SELECT findings FROM tournaments WHERE id = ?", tournament))


def add_entrant(db: Database, tournament: int, entrant: Entrant, manifest: Mapping[str, str] | None = None) -> None:
    # An upload is found by its digest, so that the data folder can be moved.
    source = "" if entrant.kind is Kind.UPLOAD else entrant.source
    db.execute(
        "INSERT INTO entrants (tournament, id, name, kind, source, digest, version, owner, games, manifest, params) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(tournament, entrant.id, entrant.name, entrant.kind.value, source, entrant.digest, entrant.version),
        *(entrant.owner, json.dumps(entrant.games), manifest and json.dumps(manifest), entrant.params),
    )


def add_event(db: Database, tournament: int, event: Event) -> None:
    setup, game = event.setup, event.setup.game
    with db.transaction() as connection:
        id = connection.execute(
            "INSERT INTO events (tournament, game, digest, players, options, deals_each, planned) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            (tournament, game.id, game.digest, setup.players, json.dumps(setup.options), event.deals_each, event.deals),
        ).lastrowid
        games.keep(db, game)
        db.execute("INSERT INTO schedules VALUES (?, ?, ?)", id, json.dumps(event.lineups), json.dumps(event.fillers))


def discard_if_unplayed(db: Database, tournament: int) -> None:
    with db.transaction():
        if not matches_played(db, tournament):
            for table in ("schedules", "fits", "blocks"):
                db.execute(
                    f"DELETE FROM {table} WHERE event IN (SELECT id FROM events WHERE tournament = ?)", tournament
                )
            for table in ("events", "entrants", "rounds", "later_keys"):
                db.execute(f"DELETE FROM {table} WHERE tournament = ?", tournament)
            db.execute("DELETE FROM tournaments WHERE id = ?", tournament)


def set_state(db: Database, tournament: int, state: State) -> None:
    db.execute("UPDATE tournaments SET state = ?, trouble = '' WHERE id = ?", state.value, tournament)


def finish(db: Database, tournament: int) -> bool:
    """False if it was cancelled first. What it has played is then all that it plans."""
    with db.transaction():
        query = "UPDATE tournaments SET state = 'finished', trouble = '' WHERE id = ? AND state = 'running'"
        if not db.execute(query, tournament):
            return False
        if db.value("SELECT seconds_left <= 0 OR until <= ? FROM tournaments WHERE id = ?", time.time(), tournament):
            rounds.drop_unplayed(db, tournament)
            terms = terms_of(db, tournament)
            if terms.matches or not terms.is_uncapped:
                db.execute("UPDATE events SET dropped = planned - played WHERE tournament = ?", tournament)
        db.execute("UPDATE events SET planned = played WHERE tournament = ?", tournament)
        return True


def reopen(db: Database, tournament: int, plan: Plan, old: Plan) -> None:
    """Has a finished tournament go on, by a plan that has grown from `old`."""
    set_terms(db, tournament, plan)
    set_state(db, tournament, State.RUNNING)
    for event, was in zip(plan.events, old.events, strict=True):
        # The numbers that the first plan gave its line-ups stay taken, played or not.
        db.execute(
            "UPDATE events SET deals_each = ?, planned = ?, dropped = 0, next_deal = max(next_deal, ?) WHERE id = ?",
            *(event.deals_each, event.deals, 0 if old.terms.is_extended else was.all_deals, event.id),
        )
        db.execute("UPDATE schedules SET lineups = ? WHERE event = ?", json.dumps(event.lineups), event.id)


def set_held_back(db: Database, tournament: int, held_back: bool) -> None:
    db.execute("UPDATE tournaments SET held_back = ? WHERE id = ?", held_back, tournament)


def set_trouble(db: Database, name: str, trouble: str) -> None:
    db.execute("UPDATE tournaments SET trouble = ? WHERE name = ?", trouble, name)


def lock_name(tournament: int) -> str:
    """The lock that is held by the process which plays it."""
    return f"tournament-{tournament}"


def matches_played(db: Database, tournament: int) -> int:
    return int(db.value("SELECT total(played * players) FROM events WHERE tournament = ?", tournament))


def names(db: Database) -> list[str]:
    """Newest first."""
    return [name for (name,) in db.rows("SELECT name FROM tournaments ORDER BY id DESC")]


def published(db: Database) -> list[str]:
    """The names of those that are not held back, newest first."""
    return [name for (name,) in db.rows("SELECT name FROM tournaments WHERE NOT held_back ORDER BY id DESC")]


def running_on_server(db: Database) -> list[str]:
    """Those that a server has to finish, oldest first."""
    query = "SELECT name FROM tournaments WHERE on_server AND state = 'running' AND NOT endless ORDER BY id"
    return [name for (name,) in db.rows(query)]


def find(db: Database, name: str | None) -> Tournament:
    """The tournament of this name, or with none the latest."""
    columns = "SELECT id, name, state, on_server, created, schedule, endless, anchor, trouble, copied FROM tournaments"
    if name is None:
        rows = db.rows(f"{columns} ORDER BY id DESC LIMIT 1")
    else:
        rows = db.rows(f"{columns} WHERE name = ?", name.encode(errors="replace").decode())
    if not rows and name is None:
        raise ArenaError("There are no tournaments yet. Play one with `arena run`.")
    if not rows:
        raise ArenaError(f"There is no tournament named {quoted(name)}. {suggest(name or '', names(db))}")
    id, found, state, on_server, created, schedule, endless, anchor, trouble, copied = rows[0]
    if state == State.RUNNING and not db.is_held(SERVER_LOCK if on_server else lock_name(id)):
        state = State.STOPPED
    elif state == State.RUNNING:
        trouble = db.trouble() or trouble
    events = db.rows(
        "SELECT id, game, digest, players, options, planned, played, revision FROM events WHERE tournament = ? "
        "ORDER BY id",
        id,
    )
    closed = json.loads(db.value("SELECT value FROM settings WHERE name = 'closed_events'") or "[]")
    progress = [
        EventProgress(
            event,
            games.find(db, game, digest).known_setup(players, json.loads(options)),
            planned,
            played,
            revision,
            event in closed,
        )
        for event, game, digest, players, options, planned, played, revision in events
    ]
    deadline = db.value("SELECT CAST(value AS REAL) FROM settings WHERE name = 'deadline'") if endless else None
    return Tournament(
        id,
        found,
        State(state),
        bool(on_server),
        created,
        schedule,
        bool(endless),
        anchor,
        trouble,
        copied,
        progress,
        deadline,
        bool(db.value("SELECT held_back FROM tournaments WHERE id = ?", id)),
    )


def entrants(db: Database, tournament: int) -> dict[int, Entrant]:
    found = {}
    for id, name, kind, source, digest, version, owner, played, params in db.rows(
        "SELECT id, name, kind, source, digest, version, owner, games, params FROM entrants "
        "WHERE tournament = ? ORDER BY id",
        tournament,
    ):
        entrant = Entrant(name, Kind(kind), source, digest, version, owner, tuple(json.loads(played)), id, params)
        found[id] = replace(entrant, source=str(db.archive(digest))) if entrant.kind is Kind.UPLOAD else entrant
    return found


def hidden_entrants(db: Database, tournament: int) -> set[int]:
    """On a ladder: versions that were replaced or retired."""
    return {id for (id,) in db.rows("SELECT id FROM entrants WHERE tournament = ? AND hidden", tournament)}


def erased_entrants(db: Database, tournament: int) -> set[int]:
    """Those whose files were erased with their team's last member."""
    return {id for (id,) in db.rows("SELECT id FROM entrants WHERE tournament = ? AND erased", tournament)}


def manifests(db: Database, tournament: int) -> dict[int, Any]:
    rows = db.rows("SELECT id, manifest FROM entrants WHERE tournament = ? AND manifest IS NOT NULL", tournament)
    return {id: json.loads(manifest) for id, manifest in rows}


def key_of(db: Database, tournament: int) -> Key:
    rows = db.rows("SELECT first_deal, key FROM later_keys WHERE tournament = ? ORDER BY first_deal", tournament)
    later = tuple((first, Key(secret)) for first, secret in rows)
    return Key(db.value("SELECT key FROM tournaments WHERE id = ?", tournament), later)


def change_key(db: Database, tournament: int, key: Key) -> int:
    """Has `key` deal all that is not yet in a round. Gives the number that each event's next deal then has."""
    with db.transaction():
        first: int = db.value("SELECT max(max(next_deal, planned)) FROM events WHERE tournament = ?", tournament)
        db.execute("UPDATE events SET next_deal = ? WHERE tournament = ?", first, tournament)
        db.execute("INSERT OR REPLACE INTO later_keys VALUES (?, ?, ?)", tournament, first, key.secret)
    return first


def event_key(key: Key, tournament: Tournament, event: EventProgress) -> Key:
    """A ladder can have several events of one game, so there each has its own key."""
    return key.for_game(f"{event.id}" if tournament.is_endless else event.setup.game.id)


def load_plan(db: Database, tournament: Tournament) -> Plan:
    key = key_of(db, tournament.id)
    ((*limits, sandboxed, settings, budget, until),) = db.rows(
        "SELECT move_time, bank, start_time, sandboxed, schedule_settings, seconds_left, until FROM tournaments "
        "WHERE id = ?",
        tournament.id,
    )
    events = []
    for event in tournament.events:
        ((deals_each, lineups, fillers),) = db.rows(
            "SELECT deals_each, lineups, fillers FROM events JOIN schedules ON event = id WHERE id = ?", event.id
        )
        schedule = [tuple(lineup) for lineup in json.loads(lineups)], deals_each, tuple(json.loads(fillers))
        events.append(Event(event.id, event.setup, event_key(key, tournament, event), *schedule, event.planned))
    bots = entrants(db, tournament.id)
    plan = Plan(key, bots, events, TimeLimits(*limits), bool(sandboxed), tournament.schedule, json.loads(settings))
    return replace(plan, terms=terms_of(db, tournament.id), budget=budget, until=until)
