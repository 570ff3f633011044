"""Taking a person, and what can name them, out of the store and out of the bytes of its files."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, Final

from arena_tournaments.store import milestones, notes
from arena_tournaments.store.database import Database, StoreError

ERASED: Final = "[erased]"

# Every column that holds a team's name, and every one that holds a bot's.
_TEAMS: Final = (
    *("teams.name", "people.team", "versions.owner", "entrants.owner", "challenges.team", "choices.team"),
    *("milestone_extensions.team", "moves.from_team", "audit.team"),
)
_BOTS: Final = (
    *("teams.chosen_bot", "versions.bot", "submissions.bot", "entrants.name", "challenges.bot", "challenges.rival"),
    *("choices.bot", "retirements.bot", "milestones.opponent"),
)
# JSON that holds bots' labels, and text in which names were put.
_LABELS: Final = ("tournaments.findings", "tournaments.schedule_settings")
_SENTENCES: Final = ("audit.detail", "teams.disqualified", "tournaments.trouble", "entrants.log", "challenges.output")

Rewrite = Callable[[str], str]


def teams_of(db: Database, id: str) -> set[str]:
    """Those that the person is in, has been in, or gave their id to."""
    query = """
        SELECT team FROM people WHERE id = ?1 UNION SELECT name FROM teams WHERE name = ?1
        UNION SELECT owner FROM submissions JOIN versions USING (bot, version) WHERE person = ?1
        UNION SELECT from_team FROM moves WHERE person = ?1
    """
    return {team for (team,) in db.rows(query, id)}


def remove_person(db: Database, id: str, alias: str) -> None:
    """The audit log goes on telling their deeds from others', under `alias`."""
    db.execute("DELETE FROM access_codes WHERE holder = ? AND kind IN ('link', 'session')", id)
    db.execute("UPDATE submissions SET person = NULL WHERE person = ?", id)
    db.execute("DELETE FROM moves WHERE person = ?", id)
    db.execute("DELETE FROM people WHERE id = ?", id)
    for column in ("actor", "person"):
        db.execute(f"UPDATE audit SET {column} = ? WHERE {column} = ?", alias, id)


def remove_code(db: Database, team: str) -> None:
    """Forgets the team's files and all that its bots printed. Their results stay."""
    digests = {digest for (digest,) in db.rows("SELECT digest FROM versions WHERE owner = ?", team)}
    db.execute("UPDATE versions SET digest = '', passed = 0, failed_match = NULL WHERE owner = ?", team)
    db.execute("UPDATE entrants SET erased = 1 WHERE owner = ?", team)
    for digest in digests:
        if not db.value("SELECT 1 FROM versions WHERE digest = ?", digest):
            milestones.remove_attempts_of(db, digest)
    db.execute(
        "DELETE FROM challenges WHERE team = ?1 "
        "OR matches IS NULL AND rival IN (SELECT bot FROM versions WHERE owner = ?1)",
        team,
    )
    rewrite_output(db, team, lambda text: text and ERASED)


def rewrite_output(db: Database, team: str, rewrite: Rewrite) -> None:
    """Passes the team's logs and faults' messages through `rewrite`. A note that it would change is dropped."""

    def faults(text: str, is_own: Callable[[int], bool] = lambda seat: True) -> str:
        listed = json.loads(text)
        return json.dumps([[*rest, rewrite(said) if is_own(rest[0]) else said] for *rest, said in listed])

    def unrated(text: str) -> str:
        matches = json.loads(text)
        return json.dumps([[*rest, json.loads(faults(json.dumps(own))), replay] for *rest, own, replay in matches])

    def failed(text: str) -> str:
        setup, matches = json.loads(text)
        return json.dumps([setup, unrated(matches)])

    attempts = "attempt IN (SELECT id FROM attempts WHERE digest IN (SELECT digest FROM versions WHERE owner = ?))"
    for column, where, how in (
        ("versions.verdict", "owner = ?", rewrite),
        ("versions.trial_log", "owner = ?", rewrite),
        ("versions.failed_match", "owner = ?", failed),
        ("entrants.log", "owner = ?", rewrite),
        ("challenges.output", "team = ?", rewrite),
        ("challenges.matches", "team = ?", unrated),
        ("attempt_logs.output", attempts, rewrite),
        ("attempt_deals.matches", attempts, unrated),
    ):
        _rewrite(db, column, how, where, team)
    for event, entrant in _places(db, team):
        own = "FROM faults WHERE event = ? AND entrant = ?"
        for kind, said in db.rows(f"SELECT kind, first_message {own}", event, entrant):
            query = "UPDATE faults SET first_message = ? WHERE event = ? AND entrant = ? AND kind = ?"
            db.execute(query, rewrite(said), event, entrant, kind)
        for (name,) in db.rows("SELECT name FROM note_totals WHERE event = ? AND entrant = ?", event, entrant):
            if rewrite(name) != name:
                db.execute("DELETE FROM note_totals WHERE event = ? AND entrant = ? AND name = ?", event, entrant, name)
        query = """
            SELECT id, outcome, faults, notes FROM matches JOIN replays ON match = id
            WHERE event = ?1 AND coalesce(faults, notes) IS NOT NULL
            AND deal IN (SELECT deal FROM appearances WHERE event = ?1 AND entrant = ?2)
        """
        for id, outcome, faulted, noted in db.rows(query, event, entrant):
            seats = {at for at in range(len(outcome) // 16) if outcome[4 * at :][:4] == entrant.to_bytes(4, "little")}
            if faulted:
                db.execute("UPDATE matches SET faults = ? WHERE id = ?", faults(faulted, seats.__contains__), id)
            if noted:
                kept = [
                    (seat, turn, note)
                    for seat, turn, note in notes.read(noted)
                    if seat not in seats or all(rewrite(text) == text for text in (note.text, *note.numbers))
                ]
                db.execute("UPDATE replays SET notes = ? WHERE match = ?", json.dumps(kept, ensure_ascii=False), id)


def rewrite_remarks(db: Database, rewrite: Rewrite, team: str | None = None) -> None:
    """Passes what the staff wrote through `rewrite`: all of it, or what is about one team."""
    _rewrite(db, "audit.detail", rewrite, "(?1 IS NULL OR team = ?1)", team)
    _rewrite(db, "teams.disqualified", rewrite, "(?1 IS NULL OR name = ?1)", team)
    if team is None:
        _rewrite(db, "settings.value", rewrite, "name = 'about'")


def rename_team(db: Database, old: str, new: str) -> None:
    """Its bots are renamed apart from this."""
    db.execute("DELETE FROM access_codes WHERE holder = ? AND kind = 'invitation'", old)
    _rename(db, _TEAMS, old, new)


def rename_bot(db: Database, old: str, new: str) -> None:
    _rename(db, _BOTS, old, new)
    label = re.compile(rf"(?<![^\s(]){re.escape(old)}(?![^\s,.:;@)])")
    for column in _SENTENCES:
        _rewrite(db, column, lambda text: label.sub(lambda _: new, text), f"instr({column}, ?)", old)

    def relabelled(value: Any) -> Any:
        if isinstance(value, dict):
            return {relabelled(key): relabelled(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(relabelled, value))
        is_label = isinstance(value, str) and re.fullmatch(rf"{re.escape(old)}( v\d+)?", value)
        return new + value.removeprefix(old) if is_label else value

    for column in _LABELS:
        _rewrite(db, column, lambda text: json.dumps(relabelled(json.loads(text))))


def drop_tables_of(db: Database, team: str) -> None:
    """A stored table quotes names and faults, so each that the team is in has to be fitted again."""
    for event in {event for event, _ in _places(db, team)}:
        db.execute("DELETE FROM fits WHERE event = ?", event)
        db.execute("UPDATE events SET revision = revision + 1 WHERE id = ?", event)


def wipe_free_space(db: Database) -> None:
    """What was deleted lingers in the file's free pages and in its log, until both are written anew."""
    db.rows("VACUUM")
    ((is_blocked, *_),) = db.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    if is_blocked:
        raise StoreError(f"{db.path}: another program has kept on reading it for a minute.")


def _places(db: Database, team: str) -> Iterator[tuple[int, int]]:
    """Each event and entrant of the team's."""
    query = "SELECT events.id, entrants.id FROM entrants JOIN events USING (tournament) WHERE owner = ?"
    return iter(db.rows(query, team))


def _rename(db: Database, columns: tuple[str, ...], old: str, new: str) -> None:
    for table, _, column in (each.partition(".") for each in columns):
        db.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", new, old)


def _rewrite(db: Database, place: str, rewrite: Rewrite, where: str = "1", *values: object) -> None:
    table, _, column = place.partition(".")
    for (row,) in db.rows(f"SELECT rowid FROM {table} WHERE {column} != '' AND {where}", *values):
        text = db.value(f"SELECT {column} FROM {table} WHERE rowid = ?", row)
        if (new := rewrite(text)) != text:
            db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", new, row)
