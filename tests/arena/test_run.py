"""`arena run`, `resume`, `ratings`, `export` and `demo`, as a user runs them."""

import json
import os
import signal
import socket
import subprocess
from contextlib import contextmanager

import psutil
import pytest

from arena_engine.errors import ArenaError
from arena_engine.games import GAMES
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from support import ARENA, FULL, ROOT, arena, eventually, refusal
from support.referee import is_alive, kit_bot, pids_in, spawner

HOUSE = ["--bot", "greedy", "--bot", "random"]


def tables(*args, cwd):
    return json.loads(arena(*args, "--json", cwd=cwd).stdout)["tables"]


def records(name, cwd):
    return [json.loads(line) for line in arena("export", name, cwd=cwd).stdout.splitlines()]


def test_greedy_is_above_random_in_every_game_by_more_than_both_error_bars(tmp_path):
    played = tables("run", *HOUSE, "--seed", 1, "--workers", 0, cwd=tmp_path)
    assert [table["game"] for table in played] == list(GAMES)
    for table in played:
        greedy, random = table["rows"]
        assert (greedy["bot"], greedy["matches"], greedy["faults"]) == ("greedy", 400, 0)
        assert greedy["elo"] - greedy["error"] > random["elo"] + random["error"]
    assert tables("ratings", cwd=tmp_path) == played
    assert tables("ratings", "tournament", "--game", "Krass Kariert", cwd=tmp_path) == [played[2]]


def test_the_demo_prints_five_tables_with_a_grpc_bot_in_each(tmp_path):
    done = arena("demo", *([] if FULL else ["--deals", 1]), "--seed", 1, "--json", cwd=tmp_path)
    assert "on Ray" in done.stderr
    played = json.loads(done.stdout)["tables"]
    assert [{row["bot"] for row in table["rows"]} for table in played] == [{"random", "greedy", "search", "hasty"}] * 5
    assert not any(row["faults"] for table in played for row in table["rows"])


def test_faults_are_summed_up_exported_logged_and_replayed(tmp_path):
    bot = kit_bot(tmp_path, "flaky", "if turn.rng.random() < 0.02: raise KeyError('[bold]oops')")
    done = arena(
        "run", *HOUSE, "--bot", bot, "--game", "take-that", "--deals", 4, "--seed", 1, "--workers", 0, cwd=tmp_path
    )
    assert "KeyError: '[bold]oops'" in done.stdout
    assert "arena logs flaky" in done.stderr
    assert "Traceback" in arena("logs", "flaky", cwd=tmp_path).stdout
    exported = records("tournament", tmp_path)
    assert (len({record["match"] for record in exported}), len({record["deal"] for record in exported})) == (16, 4)
    fault = next(fault for record in exported for fault in record["faults"])
    assert fault.keys() == {"seat", "turn", "kind", "message"}
    (tmp_path / "all.jsonl").write_text("".join(json.dumps(record) + "\n" for record in exported))
    replayed = map(json.loads, arena("replay", "all.jsonl", "--json", cwd=tmp_path).stdout.splitlines())
    assert [each["ranks"] for each in replayed] == [record["ranks"] for record in exported]


def test_a_file_names_its_bots_from_its_own_folder_and_flags_override_it(tmp_path):
    for owner in ("ada", "bo é"):
        kit_bot(tmp_path / "cups" / owner, "bot")
    (tmp_path / "cups" / "spring.toml").write_text(
        """
        format = 1
        games = ["Krass Kariert", "thirteen"]
        bots = ["ada/bot.py", 'bo é\\bot.py', "random", "random"]
        challenger = "greedy"
        players = 3
        deals = 50
        move_time = "500ms"
        options = {tokens = 3, deck = {"4" = 10, "5++" = 10}}
        """
    )
    played = tables("run", "cups/spring.toml", "--deals", 1, "--seed", 1, "--workers", 0, cwd=tmp_path)
    assert [table["options"] for table in played] == [{"tokens": 3}, {"deck": {"4": 10, "5++": 10}}]
    matches = {row["bot"]: row["matches"] for row in played[0]["rows"]}
    assert matches == {"greedy": 18, "ada/bot": 9, "bo é/bot": 9, "random": 9, "random#2": 9}
    assert len(records("spring", tmp_path)) == 36


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--game", "delt"], ['Did you mean "dealt"', "take-that"]),
        (["--bot", "gready"], ['Did you mean "greedy"', "random"]),
        (["--bot", "missing.py"], ["missing.py", "no such file"]),
        (["--bot", "~no-such-user/bot.py"], ["no such file"]),
        (["--bot", "search:depth=3"], ["sims"]),
        (["--game", "dealt", "--option", "token=3"], ['Did you mean "tokens"']),
        (["--game", "dealt", "--option", "tokens=9"], ["tokens", "3"]),
        (["--option", "tokens"], ["NAME=VALUE"]),
        (["--game", "dealt", "--players", 2], ["dealt", "3", "5"]),
        (["--deals", 0], ["--deals", "1"]),
        (["--move-time", "fast"], ["--move-time", "500ms"]),
        (["--name", "ladder"], ["ladder"]),
        (["--entrants"], ["--server"]),
        (["--seed", 1, "--server", "127.0.0.1:1"], ["--seed", "guess"]),
        (["missing.toml"], ["missing.toml"]),
        (["typo.toml"], ["typo.toml, line 2", 'Did you mean "deals"']),
    ],
)
def test_a_mistake_is_one_line_before_anything_is_played(tmp_path, arguments, words):
    (tmp_path / "typo.toml").write_text("players = 4\ndaels = 3\n")
    line = refusal("run", *HOUSE, *arguments, cwd=tmp_path)
    assert all(word in line for word in words), line
    assert not (tmp_path / "arena-data").exists()


def test_asking_for_what_is_not_there_names_what_is(tmp_path):
    assert "arena run" in refusal("ratings", cwd=tmp_path)
    assert "at least two bots" in refusal("run", "--bot", "greedy", cwd=tmp_path)
    cup = ["run", *HOUSE, "--name", "cup", "--game", "dealt", "--deals", 1, "--workers", 0]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "No cluster answers" in refusal(*cup, "--ray", f"127.0.0.1:{deaf.getsockname()[1]}", cwd=tmp_path)
    arena(*cup, cwd=tmp_path)
    assert "already" in refusal(*cup, cwd=tmp_path)
    assert 'Did you mean "cup"' in refusal("export", "cop", cwd=tmp_path)
    assert "It played dealt" in refusal("ratings", "--game", "thirteen", cwd=tmp_path)


class Cup:
    """One seeded tournament. While `gate` exists, its bot stalls in the second game, with the first one stored."""

    def __init__(self, folder):
        self.folder, self.gate, self.pids, self.stalled = folder, folder / "gate", folder / "pids", folder / "stalled"
        body = f"""
            while turn.game == "take-that" and os.path.exists({str(self.gate)!r}):
                open({str(self.stalled)!r}, "w").write(str(os.getpid()))
                time.sleep(0.2)
        """
        self.bot = spawner(folder, self.pids, body)
        games = ["--game", "thirteen", "--game", "take-that", "--players", "3", "--bank", "200"]
        self.run = ["run", "--name", "cup", "--bot", self.bot, *HOUSE, *games, "--deals", "12", "--seed", "5"]

    @contextmanager
    def stalled_run(self, workers):
        self.gate.touch()
        with subprocess.Popen(
            [*ARENA, *self.run, "--workers", str(workers)],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as process:
            try:
                eventually(lambda: self.stalled.exists() and self.played(), 120)
                yield process
            finally:
                process.kill()
                self.gate.unlink(missing_ok=True)

    def played(self):
        try:
            return tournaments.find(Database(self.folder / "arena-data"), "cup").matches_played
        except ArenaError:
            return 0

    def export(self):
        return arena("export", "cup", cwd=self.folder).stdout

    def nothing_is_left(self):
        assert pids_in(self.pids)
        return eventually(lambda: not any(map(is_alive, pids_in(self.pids))), 10)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    cup = Cup(tmp_path_factory.mktemp("undisturbed"))
    arena(*cup.run, "--workers", 0, cwd=cup.folder)
    assert len(cup.export().splitlines()) == 2 * 12 * 3
    return cup.export()


@pytest.mark.parametrize("workers", [pytest.param(1, marks=pytest.mark.release), 2])
@pytest.mark.slow
def test_a_seed_gives_the_same_games_for_any_number_of_workers(tmp_path, undisturbed, workers):
    cup = Cup(tmp_path)
    arena(*cup.run, "--workers", workers, cwd=tmp_path)
    assert cup.nothing_is_left()
    assert cup.export() == undisturbed


def test_a_killed_run_resumes_to_the_same_games(tmp_path, undisturbed):
    cup = Cup(tmp_path)
    with cup.stalled_run(workers=2) as process:
        assert "being played right now" in refusal("resume", "cup", cwd=tmp_path)
        process.kill()
        assert cup.nothing_is_left()
    assert 0 < cup.played() < 72
    assert "unfinished" in arena("ratings", cwd=tmp_path).stderr
    arena("resume", "cup", "--workers", 0, cwd=tmp_path)
    assert cup.export() == undisturbed


@pytest.mark.slow
def test_a_killed_worker_takes_its_bots_with_it_and_costs_nothing(tmp_path, undisturbed):
    cup = Cup(tmp_path)
    with cup.stalled_run(workers=2) as process:
        worker = psutil.Process(int(eventually(cup.stalled.read_text))).parent().parent()
        assert worker.name().startswith("ray::")
        its_bots = [child.pid for child in worker.children(recursive=True)]
        worker.kill()
        eventually(lambda: not any(map(is_alive, its_bots)), 10)
        cup.gate.unlink()
        _, errors = process.communicate(timeout=120)
        assert process.returncode == 0, errors
    assert cup.export() == undisturbed


@pytest.mark.parametrize("workers", [0, 1])
@pytest.mark.slow
def test_ctrl_c_stops_cleanly_and_resume_refuses_a_changed_bot(tmp_path, undisturbed, workers):
    cup = Cup(tmp_path)
    with cup.stalled_run(workers) as process:
        os.killpg(process.pid, signal.SIGINT)
        _, errors = process.communicate(timeout=60)
        assert process.returncode == 130
        said = f"Stopped; {cup.played()} of 72 matches are stored. To carry on: arena resume cup"
        assert errors.splitlines()[1:] == [said] and cup.played() > 0
        assert cup.nothing_is_left()
    original = (tmp_path / "spawner.py").read_text()
    (tmp_path / "spawner.py").write_text(original + "# better\n")
    assert '"spawner.py" has changed' in refusal("resume", "cup", cwd=tmp_path)
    (tmp_path / "spawner.py").write_text(original)
    assert len(tables("resume", "cup", "--workers", 0, cwd=tmp_path)) == 2
    assert cup.export() == undisturbed


@pytest.mark.parametrize("file", sorted((ROOT / "tournaments" / "examples").iterdir()), ids=lambda file: file.name)
def test_an_example_tournament_plays(tmp_path, file):
    played = tables("run", file, "--game", "take-that", "--deals", 1, "--workers", 0, cwd=tmp_path)
    assert {row["bot"]: row["faults"] for row in played[0]["rows"]}["hasty"] == 0
