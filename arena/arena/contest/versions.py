"""The life of a version: on trial, active, and then replaced or retired. The ladder changes in the same transaction.

These steps check no caller's rights. `bots`, `uploads` and `dial_in` do that first.
"""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Final

from arena.contest.names import BotName, no_such_bot
from arena.contest.refusals import NameTaken, NotFound, NotNow, OverLimit
from arena_engine.errors import ArenaError
from arena_tournaments.model.entrants import Kind
from arena_tournaments.model.settings import LADDER
from arena_tournaments.store import disqualifications, ladder, tournaments
from arena_tournaments.store import versions as stored
from arena_tournaments.store.database import Database
from arena_tournaments.store.versions import BotState, Submission, Version

if TYPE_CHECKING:
    from arena_tournaments.schedules.trial import GameReport

MAX_BOTS_EACH: Final = 10
MAX_VERSIONS_EACH: Final = 1000


def find(db: Database, name: BotName) -> Version:
    """The version named, or else the one last submitted."""
    found = stored.of_bot(db, name.bot)
    if not found:
        raise no_such_bot(db, name)
    if version := next((each for each in reversed(found) if name.version in (None, each.number)), None):
        return version
    raise NotFound(f"{name.bot} has versions 1 to {len(found)}, not {name.version}.")


def find_playable(db: Database, name: BotName) -> Version:
    """The version named, if it passed its trial, or else the active one."""
    version = find(db, name)
    if name.version is None:
        version = _active(db, name.bot) or version
    if not version.can_play:
        state = "still on trial" if version.state is BotState.TRIAL else version.state.value
        raise NotNow(f"{version.label} is {state}, and cannot play.")
    return version


def on_trial(db: Database) -> list[Version]:
    return stored.in_state(db, BotState.TRIAL)


def has_live_uploads(db: Database) -> bool:
    return any(version.is_upload and version.is_live for version in stored.listed(db))


def check_allowance(db: Database, name: BotName) -> None:
    own = stored.of_owner(db, name.owner)
    if len({each.bot for each in own if each.is_live} - {name.bot}) >= MAX_BOTS_EACH:
        remedy = "Make room with `arena bots retire`"
        raise OverLimit(f"{name.owner} has {MAX_BOTS_EACH} bots, which is the limit. {remedy}.")
    if len(own) >= MAX_VERSIONS_EACH:
        raise OverLimit(f"{name.owner} has {MAX_VERSIONS_EACH:,} versions, which is the limit.")


def add_upload(
    db: Database, name: BotName, digest: str, games: Sequence[str], submission: Submission, hide: bool = False
) -> Version:
    """Puts a version on trial. Files that the bot has had before keep their earlier version number."""
    with db.transaction():
        was_hidden = stored.is_hidden(db, name.bot)
        if hide and not was_hidden and stored.of_bot(db, name.bot):
            raise NameTaken(f"{name.bot} is public already. Give the hidden bot another name.")
        check_allowance(db, name)
        known = next((each for each in stored.of_bot(db, name.bot) if each.digest == digest), None)
        if known is None:
            facts = (Kind.UPLOAD, digest, games, BotState.TRIAL, submission.time, hide or was_hidden)
            added = stored.add(db, name.bot, name.owner, *facts)
            return stored.add_submission(db, added, submission)
        # A second trial could reject an entry, which practice must not change.
        if known.state is BotState.ACTIVE or (known.can_play and submission.is_practice):
            return restore(db, known, submission)
        _, output = stored.trial_report(db, known)
        stored.set_trial_report(db, known, "", output)
        if submission.is_practice and known.state is not BotState.TRIAL:
            known = replace(known, entered=None)  # It was out of play at the deadline, so it stays out of a final.
        return stored.add_submission(db, replace(known, state=BotState.TRIAL), submission)


def restore(db: Database, version: Version, submission: Submission) -> Version:
    """Puts a version that has passed its trial back in play, at once."""
    with db.transaction():
        if active := _active(db, version.bot):
            stored.update(db, replace(active, state=BotState.REPLACED))
        restored = stored.add_submission(db, replace(version, state=BotState.ACTIVE), submission)
        update_ladder(db)
        return restored


def end_trial(
    db: Database, tried: Version, games: Sequence[str], reason: str, output: str, reports: Iterable["GameReport"] = ()
) -> None:
    """With no `reason` against it, the version becomes the active one, unless a later one has meanwhile."""
    with db.transaction():
        version = next(each for each in stored.of_bot(db, tried.bot) if each.number == tried.number)
        if version.state is not BotState.TRIAL:
            return
        active = _active(db, version.bot)
        overtaken = active and active.renewed > version.renewed
        state = BotState.REJECTED if reason else BotState.REPLACED if overtaken else BotState.ACTIVE
        if active and state is BotState.ACTIVE:
            stored.update(db, replace(active, state=BotState.REPLACED))
        stored.update(
            db, replace(version, state=state, games=tuple(games), has_passed=version.has_passed or not reason)
        )
        stored.set_trial_report(db, version, reason, output)
        stored.set_failed_match(db, version, next(((each.setup, each.faulty) for each in reports if each.faulty), None))
        update_ladder(db)


def add_dial_in(db: Database, name: BotName, games: Sequence[str]) -> None:
    """A bot that dials in keeps one version for ever, so that it cannot lose a bad rating by reconnecting."""
    with db.transaction():
        earlier = stored.of_bot(db, name.bot)
        if any(each.is_hidden or (each.is_upload and each.is_live) for each in earlier):
            raise NameTaken(f"{name.bot} is an uploaded bot. Dial in under another name, or retire it first.")
        check_allowance(db, name)
        if known := next((each for each in earlier if not each.is_upload), None):
            stored.update(db, replace(known, state=BotState.ACTIVE, games=tuple(games)))
        else:
            stored.add(db, name.bot, name.owner, Kind.DIAL_IN, "", games, BotState.ACTIVE, time.time())
        update_ladder(db)


def retire(db: Database, name: BotName) -> Version:
    with db.transaction():
        find(db, name)
        if name.version is not None:
            raise ArenaError(f"A bot is retired whole. Name it with no version: {name.bot}.")
        for version in stored.of_bot(db, name.bot):
            if version.state not in (BotState.REJECTED, BotState.RETIRED):
                stored.retire(db, version, time.time())
        update_ladder(db)
        return find(db, name)


def _active(db: Database, bot: str) -> Version | None:
    return next((each for each in stored.of_bot(db, bot) if each.state is BotState.ACTIVE), None)


def in_public_play(db: Database) -> list[Version]:
    """The active versions, bar the hidden and the disqualified."""
    disqualified = disqualifications.reasons(db)
    active = stored.in_state(db, BotState.ACTIVE)
    return [version for version in active if not version.is_hidden and version.owner not in disqualified]


def update_ladder(db: Database) -> None:
    if LADDER in tournaments.names(db):  # The data folder may never have had a server.
        ladder.set_pool(db, [version.entrant(db) for version in in_public_play(db)], house=False)
