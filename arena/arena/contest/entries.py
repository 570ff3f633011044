"""The deadline for submissions, practice after it, and the bot that a final enters for each team."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime

from arena.contest import audit, versions
from arena.contest.refusals import NotNow
from arena.contest.rights import Caller
from arena_engine.errors import ArenaError
from arena_tournaments.store import contest_settings, disqualifications, milestones, people
from arena_tournaments.store import versions as stored
from arena_tournaments.store.database import Database
from arena_tournaments.store.versions import Submission, Version

_LAST_DEADLINE = datetime(9000, 1, 1, tzinfo=UTC).timestamp()


def deadline(db: Database) -> float | None:
    value = contest_settings.read(db, "deadline")
    return None if value is None else float(value)


def deadline_of(db: Database, team: str | None) -> float | None:
    """With the team's extension, if it has one."""
    closes = deadline(db)
    return closes if closes is None or team is None else max(closes, people.extensions(db).get(team, closes))


def has_passed(db: Database) -> bool:
    return (closes := deadline(db)) is not None and time.time() >= closes


def set_deadline(db: Database, caller: Caller, when: float | None) -> None:
    caller.organiser()
    if when is not None:
        check_time(when)
    with db.transaction():
        contest_settings.write(db, "deadline", None if when is None else repr(when))
        audit.record(db, caller, "set the deadline", detail=audit.in_utc(when))


def check_time(when: float) -> None:
    if not 0 <= when <= _LAST_DEADLINE:
        raise ArenaError(f"{when:g} is not a deadline. Give seconds since 1970.")


def allows_practice(db: Database) -> bool:
    return contest_settings.read(db, "practice") is not None


def is_closed(db: Database, caller: Caller, at: float | None = None) -> bool:
    """After the deadline, only the organiser can change an entry."""
    closes = deadline_of(db, caller.team)
    return not caller.is_organiser and closes is not None and (at or time.time()) >= closes


def check_open(db: Database, caller: Caller, at: float | None = None) -> None:
    if is_closed(db, caller, at):
        when = audit.in_utc(deadline_of(db, caller.signed_in().team))
        raise NotNow(f"Submissions closed at {when}, and entries are fixed.")


def check_not_disqualified(db: Database, team: str) -> None:
    if reason := disqualifications.reasons(db).get(team):
        raise NotNow(f"{team} is disqualified: {reason}")


def submission(db: Database, caller: Caller, at: float) -> Submission:
    """What the caller's submission at that moment counts as, unless it is refused."""
    person = caller.signed_in()
    check_not_disqualified(db, person.team)
    if not allows_practice(db) and not _has_open_milestone(db, person.team, at):
        check_open(db, caller, at)
    return Submission(at, person.id, is_closed(db, caller, at))


def choose(db: Database, caller: Caller, bot: str) -> Version:
    name = caller.own_bot(db, bot)
    with db.transaction():
        check_open(db, caller)
        version = versions.find_playable(db, name)
        if not version.is_upload:
            raise ArenaError(f"{version.bot} dials in. A final enters only uploaded bots.")
        if version.is_hidden:
            raise ArenaError(f"{version.bot} is hidden, and plays in no final.")
        if version.is_practice:
            raise NotNow(f"{version.label} was submitted for practice. Submit or restore it to make it count.")
        people.set_choice(db, name.owner, name.bot, name.version)
        audit.record(db, caller, "chose an entry", name.owner, detail=version.label if name.version else name.bot)
        return version


def for_final(db: Database) -> list[Version]:
    disqualified = disqualifications.reasons(db)
    return [version for version in of_every_team(db) if version.owner not in disqualified]


def of_every_team(db: Database) -> list[Version]:
    """For each team, the upload it chose; failing that, the last one that it submitted and that passed."""
    return _entries(db, stored.listed(db))


def of_team(db: Database, team: str) -> Version | None:
    return next(iter(_entries(db, stored.of_owner(db, team))), None)


def choice_of(db: Database, team: str) -> tuple[str, int | None] | None:
    """The bot that the team chose, with its version if it pinned one."""
    return next((choice for choice in people.choices(db) if choice[0].partition("/")[0] == team), None)


def undecided(db: Database) -> list[Version]:
    """The versions whose trials can still change an entry."""
    return [version for version in versions.on_trial(db) if not version.is_practice and not version.is_hidden]


def still_extended(db: Database) -> list[str]:
    """The teams that can still change their entry, though the deadline has passed."""
    extensions, disqualified = people.extensions(db) if has_passed(db) else {}, disqualifications.reasons(db)
    return [team for team, until in extensions.items() if time.time() < until and team not in disqualified]


def _has_open_milestone(db: Database, team: str, at: float) -> bool:
    return any(at < max(each.due, milestones.extensions(db, each.id).get(team, 0)) for each in milestones.listed(db))


def _entries(db: Database, among: Iterable[Version]) -> list[Version]:
    choices = people.choices(db)
    latest, chosen = {}, {}
    fit = (each for each in among if each.is_upload and each.can_play and not (each.is_practice or each.is_hidden))
    for version in sorted(fit, key=lambda version: version.entered or 0):
        latest[version.owner] = version
        if choices & {(version.bot, version.number), (version.bot, None)}:
            chosen[version.owner] = version
    return sorted((latest | chosen).values(), key=lambda version: version.bot)
