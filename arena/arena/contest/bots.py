"""What people do with stored bots: list them, follow a trial, retire or restore one, and read its files and logs."""

import time
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Final, NamedTuple

from arena.contest import audit, entries, versions
from arena.contest.context import Contest
from arena.contest.refusals import NotFound
from arena.contest.rights import Caller
from arena.contest.tournaments import visible
from arena.contest.unrated_match import UnratedMatch
from arena_engine.errors import ArenaError, quoted, suggest
from arena_tournaments.model.settings import LADDER
from arena_tournaments.readers.text import decode_text
from arena_tournaments.store import tournaments
from arena_tournaments.store import versions as stored
from arena_tournaments.store.database import Database
from arena_tournaments.store.recorder import read_log
from arena_tournaments.store.versions import BotState, Version

MAX_SHOWN_BYTES: Final = 256 * 1024


class Listed(NamedTuple):
    version: Version
    connected: bool
    is_entry: bool


class TrialReport(NamedTuple):
    version: Version
    # Why it was rejected, if it was.
    reason: str
    output: str


def listed(contest: Contest, caller: Caller, all_versions: bool) -> list[Listed]:
    """By default, only the versions that are playing, on trial or an entry for a final."""
    entered, connected = set(entries.for_final(contest.db)), contest.connections.connected()
    return [
        Listed(version, not version.is_upload and version.bot in connected, version in entered)
        for version in sorted(stored.listed(contest.db), key=lambda version: (version.bot, version.number))
        if caller.knows_of(version) and (all_versions or version.is_live or version in entered)
    ]


def read(db: Database, caller: Caller, bot: str, action: str) -> Version:
    """The version, if the caller may read it. The staff's reading of another team's or a hidden one is logged."""
    version = versions.find(db, caller.readable_bot(db, bot))
    if version.is_hidden or version.owner != caller.signed_in().team:
        audit.record_reading(db, caller, action, version.owner, version.label)
    return version


def trial_report(db: Database, caller: Caller, bot: str) -> TrialReport | None:
    """None until the trial is over."""
    version = read(db, caller, bot, "read a log")
    return None if version.state is BotState.TRIAL else TrialReport(version, *stored.trial_report(db, version))


def retire(contest: Contest, caller: Caller, bot: str) -> Version:
    db = contest.db
    name = caller.own_bot(db, bot)
    with db.transaction():
        if any(entry.bot == name.bot for entry in entries.of_every_team(db)):
            entries.check_open(db, caller)
        version = versions.retire(db, name)
        audit.record(db, caller, "retired a bot", name.owner, detail=name.bot)
    contest.wake()
    return version


def restore(contest: Contest, caller: Caller, bot: str) -> Version:
    """Goes back to an earlier version. It counts as a submission, but needs no second trial."""
    db = contest.db
    name = caller.own_bot(db, bot)
    if name.version is None:
        raise ArenaError(f"Name the version to go back to, like {name.name}@1.")
    with db.transaction():
        submission = entries.submission(db, caller, time.time())
        version = versions.find_playable(db, name)
        if not version.is_upload:
            raise ArenaError(f"{version.bot} dials in, so it has no earlier version.")
        version = versions.restore(db, version, submission)
        audit.record(db, caller, "restored a version", name.owner, detail=version.label)
    contest.wake()
    return version


def failed_match(db: Database, caller: Caller, bot: str) -> UnratedMatch:
    """The match in which a version failed its trial."""
    version = read(db, caller, bot, "read a log")
    if version.state is not BotState.REJECTED or not (failed := stored.failed_match(db, version)):
        raise NotFound(f"{version.label} has failed no match of a trial.")
    setup, match = failed
    own = match.seats[match.faults[0].seat]
    return UnratedMatch(setup, match, [version.label if id == own else "random" for id in match.seats])


def source(db: Database, caller: Caller, bot: str) -> dict[str, str | None]:
    """A version's files by name, with the text of the first few that are short enough to show."""
    files: dict[str, str | None] = {}
    room = MAX_SHOWN_BYTES
    with zipfile.ZipFile(archive(db, caller, bot)) as packed:
        for file in packed.infolist():
            files[file.filename] = None
            if file.file_size <= room:
                room -= max(file.file_size, 1024)
                with suppress(ArenaError):
                    files[file.filename] = decode_text(packed.read(file), file.filename)
    return files


def archive(db: Database, caller: Caller, bot: str) -> Path:
    version = read(db, caller, bot, "read files")
    if not version.is_upload:
        raise ArenaError(f"{version.bot} dials in, so the server has no files of it.")
    if not version.has_files:
        raise NotFound(f"The files of {version.label} were erased.")
    return db.archive(version.digest)


def log(db: Database, caller: Caller, bot: str, tournament_name: str | None) -> str:
    """What a contest's bot printed in a tournament, or by default in its trial and on the ladder."""
    name, version = caller.readable_bot(db, bot), read(db, caller, bot, "read a log")
    tournament = visible(db, caller, tournament_name or LADDER)
    entrants = [each for each in tournaments.entrants(db, tournament.id).values() if each.name == version.bot]
    if tournament.is_endless:
        reason, output = stored.trial_report(db, version)
        played = (read_log(db, tournament.id, each.id) for each in entrants if each.version == version.number)
        return output + (f"[arena] Rejected: {reason}\n" if reason else "") + "".join(played)
    if not (ids := [each.id for each in entrants if name.version in (None, each.version)]):
        raise NotFound(f"{bot} did not play in {tournament.name}.")
    return read_log(db, tournament.id, ids[-1])


def local_log(db: Database, bot: str, tournament_name: str | None) -> str:
    """What any entrant printed, by default in the latest tournament. It is for one who has the data folder."""
    tournament = tournaments.find(db, tournament_name)
    entrants = tournaments.entrants(db, tournament.id).values()
    labels = {each.label: each.id for each in entrants} | {each.name: each.id for each in entrants}
    typed = {f"{each.name}{at}{each.version}": each.id for each in entrants if each.version for at in ("@", "@v")}
    if (id := (typed | labels).get(bot)) is None:
        raise NotFound(f"{quoted(bot)} did not play in {quoted(tournament.name)}. {suggest(bot, labels)}")
    return read_log(db, tournament.id, id)
