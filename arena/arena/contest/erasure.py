"""Erasing a person: their name and address go, and with a team's last member its code. The results stay."""

import json
import re
import secrets
import shutil
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from arena.contest import accounts, audit, results, roster, versions
from arena.contest.facts import Erasure
from arena.contest.names import BotName
from arena.contest.refusals import NotNow
from arena.contest.rights import Caller
from arena_tournaments.bot_files.shipping import kept_program
from arena_tournaments.model.cache_folder import cache_folder
from arena_tournaments.store import contest_settings, erasing, milestones, people, tournaments
from arena_tournaments.store import versions as stored
from arena_tournaments.store.database import Database
from arena_tournaments.store.people import Person


def erase(db: Database, caller: Caller, who: str, wake: Callable[[], None] = lambda: None) -> Erasure:
    """`wake` tells a server, before any file goes, that some bots are out of play."""
    caller.organiser()
    finish(db)
    alias = f"erased-{secrets.token_hex(4)}"
    with db.transaction():
        person = accounts.find(db, who)
        roster.check_another_organiser(db, person)
        audit.record(db, caller, "erased a person", person.team, person.id)
        full, any_name = _patterns(person)
        teams = erasing.teams_of(db, person.id)
        digests = _remove_code(db, person.team) if (is_last := _is_last(db, person)) else []
        names: dict[str, str] = {}
        for team in sorted(teams):
            names |= _rename(db, team, any_name)
        teams = {names.get(team, team) for team in teams}
        erasing.remove_person(db, person.id, alias)
        erasing.rewrite_remarks(db, partial(full.sub, erasing.ERASED))
        for team in teams:
            erasing.rewrite_remarks(db, partial(any_name.sub, erasing.ERASED), team)
            erasing.rewrite_output(db, team, partial(any_name.sub, erasing.ERASED))
            erasing.drop_tables_of(db, team)
        contest_settings.write(db, "erasing", json.dumps(digests))
    wake()
    finish(db)
    naming = sorted(_naming(db, teams, any_name))
    return Erasure(alias, names.get(person.team, person.team), is_last, list(names.values()), naming)


def finish(db: Database) -> None:
    """Does the part that no transaction covers. A server does it again as it starts, if it was cut short."""
    if (unfinished := contest_settings.read(db, "erasing")) is None:
        return
    # Another team may have uploaded the very same files, which are then its own.
    for digest in set(json.loads(unfinished)) - {version.digest for version in stored.listed(db)}:
        for path in (db.archive(digest), kept_program(db.archive(digest))):
            path.unlink(missing_ok=True)
        shutil.rmtree(cache_folder() / digest, ignore_errors=True)
    results.refit_all(db)
    erasing.wipe_free_space(db)
    contest_settings.write(db, "erasing", None)


def _patterns(person: Person) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """What names the person anywhere, and what does in their own teams. One word alone could mean anything."""
    surname, _, given = person.name.partition(",")
    spellings = [
        r"[\W_]{0,2}".join(map(re.escape, words))
        for text in (person.email, person.name, f"{given} {surname}", person.id)
        if any(map(str.isalpha, text)) and (words := re.findall(r"[^\W_]+", text))
    ]
    several_words = [each for each in spellings if r"[\W_]" in each]
    full, any_name = (
        re.compile(rf"(?<![^\W_])(?:{'|'.join(each) or '(?!)'})(?![^\W_])", re.IGNORECASE)
        for each in (several_words, spellings)
    )
    return full, any_name


def _is_last(db: Database, person: Person) -> bool:
    """Those who have left do not keep the code of one who stayed, but they do keep each other's."""
    others = [each for each in people.listed(db) if each.team == person.team and each.id != person.id]
    return not any(person.revoked or not each.revoked for each in others)


def _remove_code(db: Database, team: str) -> list[str]:
    """Gives the digests of its files."""
    own = stored.of_owner(db, team)
    _check_not_playing(db, team)
    for milestone in milestones.listed(db):
        if any(version.bot == milestone.opponent for version in own):
            raise NotNow(f"{milestone.opponent} is the opponent in {milestone.name}. Remove that milestone first.")
    for bot in {version.bot for version in own}:
        versions.retire(db, BotName.parse(bot, team))
    erasing.remove_code(db, team)
    return [version.digest for version in own if version.has_files]


def _rename(db: Database, team: str, name: re.Pattern[str]) -> dict[str, str]:
    """Renames the team and its bots where they are named after the person. Gives the new names by the old."""
    new_team = f"team-{secrets.token_hex(4)}" if name.search(team) else team
    names = {team: new_team} if new_team != team else {}
    for bot in sorted({version.bot for version in stored.of_owner(db, team)}):
        short = bot.partition("/")[2]
        if (new := f"{new_team}/{f'bot-{secrets.token_hex(2)}' if name.search(short) else short}") != bot:
            erasing.rename_bot(db, bot, new)
            names[bot] = new
    if names:
        _check_not_playing(db, team)
    if new_team != team:
        erasing.rename_team(db, team, new_team)
    return names


def _check_not_playing(db: Database, team: str) -> None:
    for name in tournaments.running_on_server(db):
        if any(bot.owner == team for bot in tournaments.entrants(db, tournaments.find(db, name).id).values()):
            raise NotNow(f"{team} is playing in {name}. Erase this person when that is over, or cancel it.")


def _naming(db: Database, teams: Iterable[str], name: re.Pattern[str]) -> Iterator[str]:
    for version in (each for team in teams for each in stored.of_owner(db, team) if each.has_files):
        with zipfile.ZipFile(db.archive(version.digest)) as packed:
            if any(name.search(f"{each}\n{packed.read(each).decode(errors='replace')}") for each in packed.namelist()):
                yield version.label
