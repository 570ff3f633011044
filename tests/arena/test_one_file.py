"""Bots of one source file, from `arena new` to a server's ladder."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from arena_engine.games import GAMES
from arena_protocol.v1 import arena_pb2 as pb
from arena_protocol.v1.play_pb2 import Turn
from arena_tournaments.bot_files import load_bot
from arena_tournaments.bot_files.build import program_of
from arena_tournaments.bot_files.languages import LANGUAGES
from support import arena, awkward_game, eventually, need, refusal
from support.programs import COMPILERS
from support.protocol import refereeing, searched, turns_of
from support.server import SMALL, Server, zipped

STARTER = LANGUAGES["javascript"].starter
WITHOUT_THE_KIT = """
console.log(JSON.stringify({ hello: { protocol_version: 1 } }));
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const answers = JSON.parse(line).turns.map((turn) => ({ turn_id: turn.id, move: turn.legal_moves[0] }));
  if (answers.length) console.log(JSON.stringify({ answers }));
});
"""
# For the top of `choose`: in the awkward game, it makes the move that the view asks for.
READS_A_GENERAL_GAME = {
    "cpp": """for (const Move& move : turn.legal) if (turn.is_general && turn.view["half"].real == 0.5
        && turn.view["nothing"].kind == 'n' && move.text == turn.view["wanted"].text) return move;""",
    "javascript": "if (turn.isGeneral) return turn.legal.find((move) => move.text === turn.view.wanted);",
    "go": """for _, move := range turn.Legal { if turn.IsGeneral && turn.View.Get("half").Float() == 0.5 &&
        turn.View.Get("nothing").IsNull() && move.Text == turn.View.Get("wanted").Text() { return move } }""",
    "java": """for (Move move : turn.legal()) if (turn.isGeneral() && turn.view().get("half").real() == 0.5
        && turn.view().get("nothing").isNull() && move.text().equals(turn.view().get("wanted").text())) return move;""",
    "rust": """for each in &turn.legal { if turn.is_general && turn.view["half"].real() == 0.5
        && each.text == turn.view["wanted"].text() { return each.clone(); } }""",
}
every_language = pytest.mark.parametrize(
    "language", ["cpp", "javascript", *(pytest.param(id, marks=pytest.mark.release) for id in ("go", "java", "rust"))]
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    need("bwrap", *(program for programs in COMPILERS.values() for program in programs))
    with Server(tmp_path_factory.mktemp("builds"), *SMALL, "--workers", 0) as server:
        yield server


@every_language
def test_each_starter_is_built_by_the_server_and_rated(server, language):
    name = f"fox{LANGUAGES[language].suffixes[0]}"
    arena("new", language, name, cwd=server.folder)
    assert len((server.folder / name).read_text().splitlines()) <= 40
    assert "passed its trial" in server.arena(language, "submit", name).stdout
    assert server.wait_for_deals(f"{language}/fox v1", 1).faults == 0


@every_language
def test_each_kit_reads_a_general_game_and_looks_ahead_in_the_five(language, tmp_path):
    need(*COMPILERS[language])
    source = re.sub(r"(SIMS(: i32)? =) 0", r"\1 40", LANGUAGES[language].starter)
    source = re.sub(r" choose\(.*\n", lambda top: f"{top[0]}{READS_A_GENERAL_GAME[language]}\n", source, count=1)
    (file := tmp_path / f"fox{LANGUAGES[language].suffixes[0]}").write_text(source)
    package = program_of(load_bot(file), trusted=True)
    general, five = turns_of(awkward_game.__file__, 40), [turn for game in GAMES for turn in turns_of(game, 6)]
    with refereeing(package.command(), cwd=package.root) as referee:
        assert referee.hello.any_game
        answers = referee.ask(general + five)
        assert referee.finish() == (0, "")
    wanted = [awkward_game.MOVES.index(json.loads(Turn.FromString(turn).general.json)["wanted"]) for turn in general]
    assert len(set(wanted)) == len(awkward_game.MOVES)
    assert [answer.move for answer in answers] == wanted + [searched(turn, 40) for turn in five]


def test_a_mistake_rejects_that_version_alone_and_gives_its_line(server):
    (server.folder / "owl.js").write_text(WITHOUT_THE_KIT)
    server.arena("green", "submit", "owl.js")
    (server.folder / "owl.js").write_text("// one\nlet x = ;\n")
    done = server.arena("green", "submit", "owl.js", check=False)
    assert done.returncode == 1
    assert "The cause: build failed: owl.js:2: SyntaxError" in done.stdout
    assert "would enter green/owl v1" in done.stderr


def test_a_failure_of_the_machine_keeps_the_upload_waiting_and_a_lost_program_is_built_again(tmp_path):
    need("node")
    programs = tmp_path / "programs"
    programs.mkdir()
    (programs / "node").write_text(
        f'#!/bin/sh\n[ "$1" = --check ] && [ -e {tmp_path}/broken ] && exit 1\nexec {shutil.which("node")} "$@"\n'
    )
    (programs / "node").chmod(0o755)
    (tmp_path / "broken").touch()
    launcher = ("env", f"PATH={programs}:{os.environ['PATH']}")
    with Server(tmp_path, *SMALL, "--workers", 0, "--no-sandbox", launcher=launcher) as server:
        with server.client("green") as client:
            version = client.submit("fox", zipped({"fox.js": STARTER}))
            eventually(lambda: "green/fox v1 waits for its build" in server.log.read_text())
            assert server.versions()["green/fox@1"].state == pb.BOT_STATE_TRIAL
            (tmp_path / "broken").unlink()
            assert client.await_trial(version).version.state == pb.BOT_STATE_ACTIVE
        (program,) = (server.data / "built").iterdir()
        program.unlink()
        eventually(program.exists)
        assert server.wait_for_deals("green/fox v1", 10).faults == 0


def test_a_source_file_is_checked_and_played_on_its_authors_machine(tmp_path):
    need("node", "bwrap")
    (tmp_path / "fox.js").write_text(STARTER)
    arena("check", "fox.js", "--game", "dealt", "--sandbox", cwd=tmp_path)
    play = ("run", "--game", "take-that", "--bot", "fox.js", "--bot", "random", "--deals", 1, "--workers", 0)
    assert "fox" in arena(*play, cwd=tmp_path).stdout
    (tmp_path / "fox.js").write_text(STARTER.replace("const anyMove", "turn.no.such;\n  const anyMove"))
    done = arena("check", "fox.js", "--game", "dealt", cwd=tmp_path, check=False)
    assert done.returncode == 1
    assert "bot.js:12" in done.stdout
    assert [path.name for path in tmp_path.iterdir() if path.is_file()] == ["fox.js"]


def test_without_the_toolchain_the_refusal_names_it(tmp_path):
    (tmp_path / "fox.go").write_text("package main\n// never built\n")
    line = refusal(
        "run", "--game", "dealt", "--bot", "fox.go", cwd=tmp_path, env={"PATH": str(Path(sys.prefix, "bin"))}
    )
    assert "Go cannot be built here: `go` is not on the PATH" in line


def test_new_overwrites_no_source_file(tmp_path):
    (tmp_path / "fox.cpp").write_text("mine")
    assert "exists" in refusal("new", "c++", "fox.cpp", cwd=tmp_path)
    assert (tmp_path / "fox.cpp").read_text() == "mine"
    assert "fox.js" in refusal("new", "javascript", "fox", cwd=tmp_path)
