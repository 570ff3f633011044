"""Setting milestones: "score so much against this bot by this date"."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Final

from arena.contest import audit, entries, versions
from arena.contest.challenges import house_bots
from arena.contest.context import Contest
from arena.contest.names import BotName, valid_name
from arena.contest.refusals import NameTaken, NotFound
from arena.contest.rights import Caller
from arena_engine import Setup
from arena_engine.errors import ArenaError, quoted, suggest
from arena_engine.general.names import game_id
from arena_tournaments.model.entrants import Entrant, house_entrant
from arena_tournaments.model.settings import setups_for
from arena_tournaments.store import milestones as stored
from arena_tournaments.store import versions as stored_versions
from arena_tournaments.store.database import Database
from arena_tournaments.store.milestones import Milestone
from arena_tournaments.store.versions import BotState

DEFAULT_DEALS: Final = 200
MAX_DEALS: Final = 5000


def add(
    contest: Contest,
    caller: Caller,
    name: str,
    game: str,
    against: str,
    target: float,
    due: float,
    deals: int = 0,
    players: int | None = None,
    options: Mapping[str, str] = {},
) -> Milestone:
    """It fixes the opponent's version and the clock. What is not given is as on the ladder."""
    db, team = contest.db, caller.organiser().team
    name, setup = valid_name(name, "a milestone"), _setup(contest, game, players, options)
    if not 0 < target <= 1:
        raise ArenaError(f"A milestone's score is above 0% and at most 100%, not {100 * target:g}%.")
    if not 0 <= deals <= MAX_DEALS:
        raise ArenaError(f"A milestone has 1 to {MAX_DEALS:,} deals, not {deals:,}.")
    entries.check_time(due)
    with db.transaction():
        if any(each.name.casefold() == name.casefold() for each in stored.listed(db)):
            raise NameTaken(f"There is a milestone named {quoted(name)} already.")
        opponent = contest.house_bot(against) or _upload(db, against, team)
        if not opponent.plays(setup.game.id):
            raise ArenaError(f"{opponent.label} does not play {setup.game.id}, only {', '.join(opponent.games)}.")
        terms = (target, due, deals or DEFAULT_DEALS, contest.limits)
        added = stored.add(db, Milestone(0, name, setup, opponent.name, opponent.version, *terms))
        detail = f"{name}: {100 * target:g}% against {opponent.label} in {setup.game.id} by {audit.in_utc(due)}"
        audit.record(db, caller, "added a milestone", detail=detail)
    contest.wake()
    return added


def remove(db: Database, caller: Caller, name: str) -> None:
    """With its extensions and its marks."""
    caller.organiser()
    with db.transaction():
        stored.remove(db, (milestone := find(db, name)).id)
        audit.record(db, caller, "removed a milestone", detail=milestone.name)


def listed(db: Database, caller: Caller) -> list[Milestone]:
    """As the staff may know them: a hidden opponent has no name for an assistant."""
    caller.staff()
    return [
        each
        if caller.is_organiser or not has_hidden_opponent(db, each)
        else replace(each, opponent="", opponent_version=None)
        for each in stored.listed(db)
    ]


def opponents(contest: Contest, caller: Caller) -> list[str]:
    """Those that an organiser is likely to want: the team's own bots, and the ladder's house bots."""
    own = stored_versions.of_owner(contest.db, caller.organiser().team)
    return [*(each.bot for each in own if each.is_upload and each.state is BotState.ACTIVE), *house_bots(contest.db)]


def find(db: Database, name: str) -> Milestone:
    known = {each.name: each for each in stored.listed(db)}
    if not (found := next((each for key, each in known.items() if key.casefold() == name.strip().casefold()), None)):
        choices = suggest(name[:64], known) if known else "`arena milestone add` makes one."
        raise NotFound(f"There is no milestone named {quoted(name)}. {choices}")
    return found


def opponent_of(db: Database, milestone: Milestone) -> Entrant:
    if milestone.opponent_version is None:
        return house_entrant(milestone.opponent)
    return versions.find(db, BotName.parse(f"{milestone.opponent}@{milestone.opponent_version}", "")).entrant(db)


def has_hidden_opponent(db: Database, milestone: Milestone) -> bool:
    return stored_versions.is_hidden(db, milestone.opponent)


def last_due(db: Database, milestone: Milestone) -> float:
    """When its last extension ends."""
    return max([milestone.due, *stored.extensions(db, milestone.id).values()])


def is_over(db: Database, milestone: Milestone) -> bool:
    return time.time() >= last_due(db, milestone)


def _setup(contest: Contest, game: str, players: int | None, options: Mapping[str, str]) -> Setup:
    if not game and len(contest.setups) > 1:
        raise ArenaError(f"Name the milestone's game: {', '.join(each.game.id for each in contest.setups)}.")
    id = game_id(game) if game else contest.setups[0].game.id
    # A trial tells only of the ladder's games whether a bot plays them.
    if not (usual := next((each for each in contest.setups if each.game.id == id), None)):
        raise ArenaError(f"The ladder does not play {id}. Start the server with --game {id}.")
    return setups_for([usual.game], players or usual.players, options or usual.options)[0]


def _upload(db: Database, text: str, team: str) -> Entrant:
    version = versions.find_playable(db, BotName.look_up(db, text, team))
    if not version.is_upload:
        raise ArenaError(f"{version.bot} dials in. A milestone needs a house bot or an uploaded one.")
    return version.entrant(db)
