"""Stores for the pages to show, filled with real games."""

import random
from dataclasses import replace

from arena_engine import playout
from arena_engine.games import GAMES
from arena_engine.records import ranks_after_faults
from arena_tournaments.model.deals import Deal
from arena_tournaments.model.entrants import Entrant, Kind, house_entrant
from arena_tournaments.model.faults import Fault
from arena_tournaments.model.keys import Key
from arena_tournaments.model.matches import BlockResult, Effort, PlayedMatch, pack_replay
from arena_tournaments.model.plan import Event, Plan
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.store import ladder, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.recorder import Recorder
from arena_tournaments.store.tables import current_tables

CUP, LADDER = 1, 2
CUP_NAME = "<i>Coupe d'été</i> #1"
SCRIPT = "<script>alert(1)</script>"
NAMES = [SCRIPT, "=1+1", 'zoë "#1" & co', "greedy", "plain"]
FOLDER = "/home/hidden place/bots"
OWNERS_WORDS = "what the owner's bot printed"
LOG = "a line of a private log"
KEY = Key(b"sixteen byte key")


def play_deals(db, tournament, event, line_ups, faults=None):
    """Stores one more deal for each line-up, played at random. `faults` has a message by entrant."""
    setup = event.setup
    first = next(each.played for each in tournaments.find(db, tournament.name).events if each.id == event.id)
    deals = [Deal(number, tuple(seats)) for number, seats in enumerate(line_ups, first)]
    result = BlockResult("here")
    for deal in deals:
        for rotation in range(setup.players):
            state, seats = setup.new_game(deal.number), deal.rotated(rotation)
            moves = playout(state, deal.number * 10 + rotation)
            charged = [Fault(seat, 2, "error", faults[id]) for seat, id in enumerate(seats) if id in (faults or {})]
            ranks = ranks_after_faults(state.ranks(), setup.sides, [fault.seat for fault in charged])
            packed = pack_replay(state.shuffles(), moves)
            result.matches.append(PlayedMatch(deal.number, rotation, seats, state.scores(), ranks, charged, packed))
        result.effort.update({id: Effort(0.5, 100) for id in deal.seats})
        result.output.update(dict.fromkeys(deal.seats, LOG))
    Recorder(db, tournament).keep(event.id, result)


def new_tournament(db, name, setups, names, deals):
    """A tournament of local bots, with `deals` deals of each setup planned and none played."""
    entrants = {id: Entrant(each, Kind.LOCAL, f"{FOLDER}/bot{id}.py", id=id) for id, each in enumerate(names, 1)}
    events = [Event(0, setup, KEY, [tuple(entrants)], deals) for setup in setups]
    return tournaments.create(db, name, Plan(KEY, entrants, events))


def tournament_of(db, name, setups):
    """A finished tournament with one deal of each setup."""
    tournament = new_tournament(db, name, setups, "abcdefgh", 1)
    for event in tournament.events:
        play_deals(db, tournament, event, [range(1, event.setup.players + 1)])
    finish(db, tournament)
    return tournament


def finish(db, tournament):
    tournaments.set_state(db, tournament.id, tournaments.State.FINISHED)
    current_tables(db, tournaments.find(db, tournament.name))


def filled_store(folder):
    """A finished cup of the five games (tables 1 to 5), and a ladder of one (table 6).

    In the cup, bot 5 faults in the first of each table's 21 deals. On the ladder, ada/fox v1 (3) faulted and was
    replaced by v2 (5), and bob/owl (4) dials in.
    """
    db = Database(folder, create=True)
    rng = random.Random(0)
    cup = new_tournament(db, CUP_NAME, [game.setup() for game in GAMES.values()], NAMES, 21)
    for event in cup.events:
        play_deals(db, cup, event, [(1, 2, 3, 5)], {5: f"OSError: no {FOLDER}/weights.bin or /opt/unlisted/w.bin"})
        play_deals(db, cup, event, [rng.sample(range(1, 6), 4) for _ in range(20)])
    finish(db, cup)

    ladder.open_ladder(db, [GAMES["tightrope"].setup()], list(map(house_entrant, ["greedy", "random"])), TimeLimits())
    fox = Entrant("ada/fox", Kind.UPLOAD, digest="d1", version=1, owner="ada")
    owl = Entrant("bob/owl", Kind.DIAL_IN, version=1, owner="bob")
    ladder.set_pool(db, [fox, owl], house=False)
    steps = tournaments.find(db, "ladder")
    for faults in ({3: OWNERS_WORDS}, None, None):
        play_deals(db, steps, steps.events[0], [(1, 2, 3, 4)] * 2, faults)
        current_tables(db, tournaments.find(db, "ladder"))
    ladder.set_pool(db, [replace(fox, version=2), owl], house=False)
    play_deals(db, steps, steps.events[0], [(5, 1, 2, 1)] * 6)
    current_tables(db, tournaments.find(db, "ladder"))
    return db
