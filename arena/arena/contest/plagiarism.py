"""Uploads that two teams share, and every team's entry in one archive for a plagiarism tool."""

import hashlib
import re
import shutil
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import count
from pathlib import Path
from typing import IO

from arena.contest import audit, entries, marking, milestones
from arena.contest.facts import Copy
from arena.contest.rights import Caller
from arena.contest.spreadsheets import as_csv, iso_time
from arena_tournaments.bot_files.languages import LANGUAGES
from arena_tournaments.bot_files.settings import is_bot_file
from arena_tournaments.ratings.report import spreadsheet_cell
from arena_tournaments.store import people
from arena_tournaments.store import versions as stored
from arena_tournaments.store.database import Database
from arena_tournaments.store.versions import Version


def identical(db: Database, caller: Caller) -> list[Copy]:
    """Each group has the first upload first. Files' names and line endings do not count, and a starter is no copy."""
    caller.staff()
    groups: dict[str, list[Version]] = defaultdict(list)
    for version in sorted(stored.listed(db), key=lambda version: version.submitted):
        if version.has_files and caller.knows_of(version):
            groups[_fingerprint_of(db.archive(version.digest))].append(version)
    shared = [each for key, each in groups.items() if key not in _starters() and len({v.owner for v in each}) > 1]
    return [Copy(n, each.owner, each.label, each.submitted) for n, group in enumerate(shared, 1) for each in group]


def same_as(copies: Iterable[Copy]) -> dict[str, list[str]]:
    """For each team, the others with which it shares an upload."""
    groups: dict[int, set[str]] = defaultdict(set)
    others: dict[str, set[str]] = defaultdict(set)
    for copy in copies:
        groups[copy.group].add(copy.team)
    for teams in groups.values():
        for team in teams:
            others[team] |= teams - {team}
    return {team: sorted(teams) for team, teams in others.items()}


def entries_archive(db: Database, caller: Caller, milestone: str = "") -> IO[bytes]:
    """A temporary zip file with a folder for each team's entry, for the final or for a milestone, and an index."""
    caller.staff()
    if milestone:
        places = marking.places(db, [milestones.find(db, milestone)])
        entered = [(each.entry.version, each.entry.submitted) for each in places if each.entry]
    else:
        teams = set(people.entrant_teams(db))
        entered = [(each, each.entered or 0) for each in entries.of_every_team(db) if each.owner in teams]
    audit.record_reading(db, caller, "downloaded all entries", detail=milestone)
    copies, taken = same_as(identical(db, caller)), {"entries.csv"}
    index: list[Iterable[object]] = [("folder", "team", "bot", "submitted", "digest", "same_as")]
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the caller closes it)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for version, submitted in entered:
            folder = _folder_for(version.owner, taken)
            with zipfile.ZipFile(db.archive(version.digest)) as own:
                for name in own.namelist():
                    with own.open(name) as source, archive.open(f"{folder}/{name}", "w") as target:
                        shutil.copyfileobj(source, target)
            names = map(spreadsheet_cell, (folder, version.owner, version.label))
            others = spreadsheet_cell("; ".join(copies.get(version.owner, ())))
            index.append((*names, iso_time(submitted), version.digest, others))
        archive.writestr("entries.csv", as_csv(index))
    file.seek(0)
    return file


def _folder_for(team: str, taken: set[str]) -> str:
    """A name that any system and any shell take as it is."""
    stem = re.sub(r"[^\w-]+", "_", team)[:48].strip("_-") or "team"
    name = next(each for n in count(1) if (each := stem if n == 1 else f"{stem}-{n}").casefold() not in taken)
    taken.add(name.casefold())
    return name


@lru_cache(maxsize=100_000)
def _fingerprint_of(archive: Path) -> str:
    with zipfile.ZipFile(archive) as packed:
        return _fingerprint((name, packed.read(name)) for name in packed.namelist())


def _fingerprint(files: Iterable[tuple[str, bytes]]) -> str:
    """bot.toml holds the bot's name, and the other two come with every starter."""
    hashes = sorted(
        hashlib.sha256(content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").strip()).digest()
        for name, content in files
        if not is_bot_file(name) and name not in ("README.md", ".gitignore")
    )
    return hashlib.sha256(b"".join(hashes)).hexdigest()


@cache
def _starters() -> set[str]:
    return {_fingerprint([]), *(_fingerprint([(each.file_name, each.starter.encode())]) for each in LANGUAGES.values())}
