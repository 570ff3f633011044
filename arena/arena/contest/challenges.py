"""A team's unrated deals against another team's bot, a house bot or its own older version. Only that team sees them."""

import time
from dataclasses import dataclass
from typing import Final

from arena.contest import audit, entries, versions
from arena.contest.context import Contest
from arena.contest.names import BotName
from arena.contest.refusals import Forbidden, NotFound, NotNow, OverLimit
from arena.contest.rights import Caller
from arena.contest.unrated_match import UnratedMatch
from arena_engine import Setup
from arena_engine.errors import ArenaError, quoted, suggest
from arena_engine.general.names import game_id
from arena_tournaments.model.entrants import Entrant, Kind, house_entrant
from arena_tournaments.model.settings import LADDER, TimeLimits
from arena_tournaments.schedules import challenge as schedule
from arena_tournaments.store import challenges as stored
from arena_tournaments.store import disqualifications, tournaments
from arena_tournaments.store import versions as stored_versions
from arena_tournaments.store.challenges import Challenge
from arena_tournaments.store.database import Database
from arena_tournaments.store.matches import WITHHELD
from arena_tournaments.store.versions import BotState, Version

DEFAULT_DEALS: Final = 3
MAX_DEALS: Final = 10
KEPT_EACH: Final = 100
# However many teams are waiting, only so many challenges take turns with the ladder.
_AT_ONCE: Final = 2
_HOUR: Final = 3600.0


@dataclass(frozen=True)
class Score:
    """How often a seat of the challenger finished ahead of an opposing seat of the rival, level, and behind."""

    ahead: int
    level: int
    behind: int


def start(contest: Contest, caller: Caller, rival: str, bot: str = "", game: str = "", deals: int = 0) -> Challenge:
    """By default the team's latest bot in play, the first game that both play, and `DEFAULT_DEALS`."""
    db = contest.db
    with db.transaction():
        own = playable_upload(db, caller, bot)
        entries.check_not_disqualified(db, own.owner)
        other = _rival(db, caller, own, rival)
        setup = shared_setup(contest, game, own.entrant(db), other)
        if not 0 <= deals <= MAX_DEALS:
            raise ArenaError(f"A challenge has 1 to {MAX_DEALS} deals, not {deals}.")
        _check_ration(contest, caller, own.owner)
        stored.drop_old(db, own.owner, KEPT_EACH - 1, time.time() - _HOUR)
        added = stored.add(
            db, own.owner, (own.bot, own.number), (other.name, other.version), setup, deals or DEFAULT_DEALS
        )
    contest.wake()
    return added


def playable_upload(db: Database, caller: Caller, bot: str) -> Version:
    """One of the caller's. With no name, the one in play that the team submitted last."""
    if bot:
        return _uploaded(versions.find_playable(db, caller.own_bot(db, bot)))
    own = [each for each in stored_versions.of_owner(db, caller.signed_in().team) if not each.is_hidden]
    if not (playing := [each for each in own if each.is_upload and each.state is BotState.ACTIVE]):
        raise NotNow("Your team has no uploaded bot that has passed its trial.")
    return playing[-1]


def shared_setup(contest: Contest, game: str, *bots: Entrant) -> Setup:
    """That game of the ladder, or by default its first that all the bots play."""
    shared = {each.game.id: each for each in contest.setups if all(bot.plays(each.game.id) for bot in bots)}
    names = " and ".join(bot.label for bot in bots)
    if not shared:
        raise NotNow(f"None of the ladder's games is played by {names}.")
    if game and (game := game_id(game)) not in shared:
        raise ArenaError(f"The games for {names} are {', '.join(shared)}, not {game}.")
    return shared[game or next(iter(shared))]


def find(db: Database, caller: Caller, id: int) -> Challenge:
    caller.signed_in()
    if not (found := stored.find(db, id)):
        raise NotFound(f"There is no challenge {id}. A team's latest {KEPT_EACH} are kept.")
    if not caller.may_read(found.team):
        raise Forbidden("Only the team that made a challenge and the organiser may see it.")
    return found


def output(db: Database, caller: Caller, id: int) -> str:
    """What the challenger printed."""
    if (found := find(db, caller, id)).team != caller.signed_in().team:
        audit.record_reading(db, caller, "read a log", found.team, f"challenge {found.id}")
    return stored.output(db, found.id)


def of_team(db: Database, caller: Caller, team: str = "", count: int = KEPT_EACH) -> list[Challenge]:
    """Newest first."""
    return stored.of_team(db, caller.readable_team(db, team), count)


def left(contest: Contest, team: str) -> int:
    """How many more the team may start just now."""
    return max(0, contest.challenges_per_hour - len(stored.times_since(contest.db, team, time.time() - _HOUR)))


def house_bots(db: Database) -> list[str]:
    """Those of the ladder. Any other's settings could ask for any amount of the machine."""
    ladder = tournaments.find(db, LADDER).id
    hidden = tournaments.hidden_entrants(db, ladder)
    return [
        bot.name for bot in tournaments.entrants(db, ladder).values() if bot.kind is Kind.HOUSE and bot.id not in hidden
    ]


def rival_bots(db: Database, team: str) -> list[str]:
    playing = versions.in_public_play(db)
    return sorted(version.bot for version in playing if version.is_upload and version.owner != team)


def matches_of(challenge: Challenge) -> list[UnratedMatch]:
    labels = {schedule.CHALLENGER: challenge.label, schedule.RIVAL: challenge.rival_label}
    return [UnratedMatch(challenge.setup, each, [labels[id] for id in each.seats]) for each in challenge.matches or ()]


def score(challenge: Challenge) -> Score:
    gaps = [
        other_rank - rank
        for match in challenge.matches or ()
        for seats in [list(zip(match.seats, match.ranks, challenge.setup.sides, strict=True))]
        for id, rank, side in seats
        for other, other_rank, other_side in seats
        if (id, other) == (schedule.CHALLENGER, schedule.RIVAL) and side != other_side
    ]
    return Score(sum(gap > 0 for gap in gaps), gaps.count(0), sum(gap < 0 for gap in gaps))


def next_up(db: Database) -> list[Challenge]:
    """Those that the server should be playing."""
    return stored.oldest_unplayed(db, _AT_ONCE)


def schedule_for(db: Database, challenge: Challenge, limits: TimeLimits) -> schedule.Challenge:
    def entrant(bot: str, number: int | None) -> Entrant:
        return versions.find(db, BotName.parse(f"{bot}@{number}", "")).entrant(db) if number else house_entrant(bot)

    own, rival = entrant(challenge.bot, challenge.version), entrant(challenge.rival, challenge.rival_version)
    return schedule.Challenge(own, rival, challenge.setup, challenge.deals, limits)


def finish(db: Database, challenge: Challenge, played: schedule.Challenge) -> None:
    """Another team's fault messages are not stored at all, so nothing that shows a challenge can leak them."""
    owners = {id: entrant.owner for id, entrant in played.plan.entrants.items()}
    matches = [
        match._replace(
            faults=[
                fault if owners[match.seats[fault.seat]] == challenge.team else fault._replace(message=WITHHELD)
                for fault in match.faults
            ]
        )
        for match in sorted(played.matches)
    ]
    stored.finish(db, challenge.id, matches, played.output)


def _uploaded(version: Version) -> Version:
    if version.is_hidden:
        raise ArenaError(f"{version.bot} is hidden, and plays only in milestones.")
    if not version.is_upload:
        raise ArenaError(f"{version.bot} dials in. Only uploaded bots play outside the ladder and tournaments.")
    return version


def _rival(db: Database, caller: Caller, own: Version, text: str) -> Entrant:
    if (text := text.strip()) in (house := house_bots(db)):
        return house_entrant(text)
    name = BotName.look_up(db, text, own.owner)
    if not any(map(caller.knows_of, stored_versions.of_bot(db, name.bot))):
        raise NotFound(f"There is no bot {quoted(text)}. {suggest(text, [*house, *rival_bots(db, own.owner)])}")
    version = _uploaded(versions.find_playable(db, name))
    if version.owner in disqualifications.reasons(db):
        raise NotNow(f"{version.owner} is disqualified.")
    if version == own:
        raise ArenaError(f"{own.label} cannot challenge itself. Name another bot, or another version.")
    if version.state is not BotState.ACTIVE and not caller.acts_for(version.owner):
        raise Forbidden(f"Of another team's bot, only the version in play can be challenged: {version.bot}.")
    return version.entrant(db)


def _check_ration(contest: Contest, caller: Caller, team: str) -> None:
    db, now = contest.db, time.time()
    if not (contest.challenges_per_hour or caller.is_organiser):
        raise NotNow("This contest has no challenges.")
    if any(each.matches is None for each in stored.of_team(db, team, 1)):
        raise OverLimit("Your team's last challenge is not over yet. A team has one at a time.")
    if not (caller.is_organiser or left(contest, team)):
        minutes = (stored.times_since(db, team, now - _HOUR)[0] + _HOUR - now) // 60 + 1
        raise OverLimit(
            f"The limit is {contest.challenges_per_hour} challenges an hour. Try again in {minutes:.0f} min."
        )
