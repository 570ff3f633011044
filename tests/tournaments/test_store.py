import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from arena_engine.errors import ArenaError
from arena_engine.games import GAMES
from arena_tournaments.dispatch import running
from arena_tournaments.dispatch.dispatcher import drive
from arena_tournaments.model.matches import pack_replay, unpack_replay
from arena_tournaments.store import database, matches, tournaments
from arena_tournaments.store.backup import back_up
from arena_tournaments.store.database import MIGRATIONS, Database
from arena_tournaments.store.recorder import LOG_HEAD, LOG_TAIL, Recorder, capped_log
from arena_tournaments.store.tables import current_tables
from arena_tournaments.workers.opening import InProcess
from support.referee import plan_of, play


def stored(folder, **flags):
    db = Database(folder, create=True)
    tournament = running.start(db, plan_of("greedy", "random", **flags), "cup", "cup")
    with closing(InProcess()) as workers:
        drive(running.remaining_job(db, tournament, None), workers)
    return db, tournaments.find(db, "cup")


@pytest.mark.parametrize("moves", [[], [0, 255, 7], [3, 256, 65535]])
def test_a_replay_unpacks_to_what_was_packed(moves):
    shuffles = [[5, 4, 200], [], list(range(200))]
    assert unpack_replay(pack_replay(shuffles, moves)) == (shuffles, moves)


def test_a_deal_cannot_be_stored_twice_and_the_attempt_changes_nothing(tmp_path):
    db, tournament = stored(tmp_path, deals=3)
    before = list(matches.records(db, tournament))
    with pytest.raises(sqlite3.IntegrityError):
        Recorder(db, tournament).keep(1, play("greedy", "random", deals=3).blocks[0][1])
    assert list(matches.records(db, tournament)) == before
    assert tournaments.find(db, "cup").matches_played == 12


def test_the_gaps_between_stored_deals_are_what_is_left_to_play(tmp_path):
    db, tournament = stored(tmp_path, deals=9)
    db.execute("DELETE FROM matches WHERE deal IN (0, 3, 4, 8)")
    recorder = Recorder(db, tournament)
    assert [recorder.unplayed(fixture) for (fixture,) in recorder.rounds()] == [[0, 3, 4, 8]]


@pytest.mark.parametrize("game", GAMES)
def test_a_stored_match_takes_under_a_kilobyte(tmp_path, game):
    empty = Database(tmp_path / "empty", create=True).value("PRAGMA page_count")
    db, tournament = stored(tmp_path / "full", games=[game], deals=100)
    assert (db.value("PRAGMA page_count") - empty) * db.value("PRAGMA page_size") / tournament.matches_played < 1000


def test_a_log_keeps_its_beginning_and_its_end():
    log = capped_log("first" + "." * 1_000_000 + "last")
    assert (log[:5], log[-4:], len(log)) == ("first", "last", LOG_HEAD + LOG_TAIL)


def test_a_newer_store_is_refused_untouched(tmp_path):
    db, _ = stored(tmp_path)
    db.rows(f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
    db.connection.close()
    before = db.path.read_bytes()
    with pytest.raises(ArenaError, match="newer Card Arena"):
        Database(tmp_path, create=True)
    assert db.path.read_bytes() == before


def test_an_older_store_is_migrated_and_a_failed_step_changes_nothing(tmp_path, monkeypatch):
    db, tournament = stored(tmp_path)
    before = current_tables(db, tournament)
    step = "ALTER TABLE tournaments ADD COLUMN motto TEXT"
    monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, f"{step}; DROP TABLE nothing"])
    with pytest.raises(sqlite3.OperationalError):
        Database(tmp_path)
    assert db.value("PRAGMA user_version") == len(MIGRATIONS)
    monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, step])
    migrated = Database(tmp_path)
    assert migrated.rows("SELECT name, motto FROM tournaments") == [("cup", None)]
    assert current_tables(migrated, tournament) == before


@pytest.mark.parametrize("foreign", ["text", "database"])
def test_someone_elses_file_is_refused_untouched(tmp_path, foreign):
    path = tmp_path / database.FILE_NAME
    if foreign == "text":
        path.write_text("shopping list\n" * 100)
    else:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("CREATE TABLE shopping (item)")
    before = path.read_bytes()
    with pytest.raises(ArenaError, match="not a Card Arena store"):
        Database(tmp_path, create=True)
    assert path.read_bytes() == before


def test_a_backup_is_a_data_folder(tmp_path):
    db, tournament = stored(tmp_path / "data")
    back_up(db, tmp_path / "copy")
    assert list(matches.records(Database(tmp_path / "copy"), tournament)) == list(matches.records(db, tournament))
    with pytest.raises(ArenaError, match="needs a new folder"):
        back_up(db, tmp_path / "copy")


def test_commands_that_start_together_on_a_new_folder_all_get_a_store(tmp_path):
    for round in range(20):
        with ThreadPoolExecutor(6) as pool:
            opened = pool.map(
                lambda folder: Database(folder, create=True).value("PRAGMA user_version"), [tmp_path / str(round)] * 6
            )
        assert list(opened) == [len(MIGRATIONS)] * 6
