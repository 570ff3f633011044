"""Each starter is created, built with its real toolchain, and played. They are built once, for the whole file."""

import json
import platform
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from arena_bots import Turn as KitTurn
from arena_bots.house import search
from arena_bots.scaffold import STRATEGY_FILES, starters_folder
from arena_engine.games import GAMES
from arena_protocol.v1.play_pb2 import Turn
from arena_tournaments.bot_files import build_bot, load_bot
from arena_tournaments.bot_files.platforms import built_for
from support import FULL, ROOT, arena, awkward_game, need, refusal, unavailable
from support.protocol import TOKEN, refereeing, searched, turns_of

pytestmark = pytest.mark.timeout(900)

TOOLS = {
    "python": [],
    "typescript": ["node", "npm"],
    "go": ["go"],
    "rust": ["cargo"],
    "java": ["java", "mvn"],
    "cpp": ["make", "c++"],
}
UPLOADED = {
    "python": {".gitignore", "README.md", "bot.py"},
    "typescript": {"bin/bot.js", "proto/arena_protocol/v1/play.proto", "proto/arena_protocol/v1/views.proto"},
    "java": {"bin/bot.jar"},
}
every_language = pytest.mark.parametrize("language", TOOLS)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    parent = tmp_path_factory.mktemp("starters") / "my bots"

    @cache
    def build(language):
        arena("new", language, parent / language)
        package = load_bot(parent / language)
        build_bot(package)
        return package

    def declared(language):
        need(*TOOLS[language])
        return build(language)

    return declared


def intended_move(turn):
    """What every starter's `choose` says it does, or None where it plays at random."""
    if not (row := turn.take_that.row):
        return None
    twists = [move for move in turn.legal_moves if move > 100]
    lays = sorted((move for move in turn.legal_moves if 0 < move < 100), key=lambda card: abs(card - row[-1]))
    return next(iter(twists + lays), None)


@every_language
@pytest.mark.parametrize("tcp", [False, True], ids=["unix", "tcp"])
def test_a_starter_reads_its_view_and_the_catalogue_and_exits_with_the_stream(built, language, tcp):
    package = built(language)
    turns = turns_of("take-that", 150) + [turn for game in GAMES for turn in turns_of(game, 20)]
    turns += turns_of(awkward_game.__file__, 20)
    proxy = dict.fromkeys(["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"], "http://127.0.0.1:1")
    with refereeing(package.command(), cwd=package.root, tcp=tcp, env=proxy) as referee:
        assert referee.metadata["authorization"] == f"Bearer {TOKEN}"
        assert referee.hello.protocol_version == 1
        assert referee.hello.batch_size >= 256
        assert referee.hello.any_game
        answers = referee.ask(turns, first_id=2**53 - len(turns))
        assert referee.finish() == (0, "")
    assert [answer.turn_id for answer in answers] == list(range(2**53 - len(turns), 2**53))
    asked = list(zip(map(Turn.FromString, turns), answers, strict=True))
    assert all(answer.HasField("move") and answer.move in turn.legal_moves for turn, answer in asked)
    planned = [(intended_move(turn), answer.move) for turn, answer in asked if intended_move(turn)]
    assert len(planned) > 50
    assert all(intended == made for intended, made in planned)


@pytest.mark.parametrize("language", [language for language in TOOLS if language != "python"])
def test_an_exception_in_a_starters_choose_costs_one_turn(built, language):
    package = built(language)
    good = turns_of("take-that", 2)[1]
    beyond_the_catalogue = Turn(game="take-that", take_that={"row": [34]}, legal_moves=[9999]).SerializeToString()
    with refereeing(package.command(), cwd=package.root) as referee:
        failed, played = referee.ask([beyond_the_catalogue, good])
    assert not failed.HasField("move")
    assert re.search("9999|undefined|vector", failed.error.splitlines()[-1])
    assert played.move in Turn.FromString(good).legal_moves


@every_language
def test_what_is_uploaded_is_the_built_bot_and_no_build_folders(built, language):
    assert set(built(language).files()) == {"bot.toml", *UPLOADED.get(language, {"bin/bot"})}


@every_language
def test_a_starter_passes_arena_check_whose_rebuild_changes_no_file(built, language):
    package = built(language)
    digest = package.digest()
    assert "Passed" in arena("check", package.root, *([] if FULL else ["--deals", 1])).stdout
    assert package.digest() == digest


def test_all_six_starters_play_one_sandboxed_tournament_with_no_fault(built, tmp_path):
    need("bwrap")
    bots = [word for language in TOOLS for word in ("--bot", built(language).root)]
    lineups = 15 if FULL else 3  # all that there are, or the fewest in which every two bots meet
    size = ["--deals", 1, "--max-lineups", lineups, "--seed", 1]
    games = [word for game in (*GAMES, starters_folder() / "game") for word in ("--game", game)]
    done = arena("run", "--sandbox", "--workers", 0, *games, *bots, *size, "--json", cwd=tmp_path)
    tables = json.loads(done.stdout)["tables"]
    assert [table["game"] for table in tables] == [*GAMES, "game"]
    for table in tables:
        assert {row["bot"]: row["faults"] for row in table["rows"]} == dict.fromkeys(TOOLS, 0), done.stderr
        assert min(row["matches"] for row in table["rows"]) >= 4


@pytest.mark.parametrize(
    "language", [pytest.param(each, marks=() if each in ("python", "go") else pytest.mark.release) for each in TOOLS]
)
def test_a_starter_looks_ahead_once_it_is_given_simulations(built, language, tmp_path):
    copy = shutil.copytree(built(language).root, tmp_path / language, symlinks=True)
    strategy = copy / STRATEGY_FILES[language]
    assert len(strategy.read_text().splitlines()) <= 40
    strategy.write_text(re.sub(r"(SIMS(: i32)? =) 0", r"\1 40", strategy.read_text()))
    build_bot(package := load_bot(copy))
    turns = [turn for game in GAMES for turn in turns_of(game, 6)]
    with refereeing(package.command(), cwd=package.root) as referee:
        general, *answers = referee.ask([*turns_of(awkward_game.__file__, 1), *turns])
        assert referee.finish() == (0, "")
    assert general.HasField("move")
    if language == "python":
        wanted = [search(KitTurn(turn, 0), 40) for turn in turns]
    else:
        wanted = [searched(turn, 40) for turn in turns]
    assert [answer.move for answer in answers] == wanted


@pytest.mark.release
@pytest.mark.parametrize("language", ["go", "rust"])
def test_go_and_rust_cross_compile(built, language, tmp_path):
    machine = "x86_64" if platform.machine() in ("aarch64", "arm64") else "aarch64"
    if language == "rust":
        need("rustc")
        targets = Path(subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip(), "lib/rustlib")
        if not any(targets.glob(f"{machine}-unknown-linux-*")):
            unavailable(f"needs `rustup target add {machine}-unknown-linux-musl`")
        if not (targets / f"{machine}-unknown-linux-musl").exists():
            need(f"{machine}-linux-gnu-gcc")
    copy = shutil.copytree(built(language).root, tmp_path / language)
    build_bot(load_bot(copy), f"linux-{machine}")
    assert built_for(copy / "bin/bot") == f"linux-{machine}"


def test_the_proto_files_exist_once_and_new_copies_them(tmp_path):
    assert not list((ROOT / "bots/starters").rglob("*.proto"))
    done = arena("new", " C++ ", "sly fox", cwd=tmp_path)
    assert "arena check 'sly fox'" in done.stderr
    copies = {path.name: path.read_bytes() for path in tmp_path.rglob("*.proto")}
    originals = ROOT / "proto/arena_protocol/v1"
    assert copies == {name: (originals / name).read_bytes() for name in ("play.proto", "views.proto")}


def test_new_fills_a_fresh_repository_but_overwrites_nothing(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".gitignore").write_text("mine")
    arena("new", "python", ".", cwd=tmp_path)
    assert (tmp_path / ".gitignore").read_text() == "mine"
    (tmp_path / "bot.py").write_text("mine")
    assert "not an empty folder" in refusal("new", "python", tmp_path)
    assert "it exists" in refusal("new", "python", tmp_path / "bot.py")
    assert "cannot be written" in refusal("new", "python", tmp_path / "bot.py" / "inside")
    assert (tmp_path / "bot.py").read_text() == "mine"


def test_an_unknown_language_is_refused_with_the_choices(tmp_path):
    line = refusal("new", "rost", tmp_path / "fox")
    assert 'Did you mean "rust"? The choices are python, typescript, go, rust, java, cpp, llm.' in line
    assert not (tmp_path / "fox").exists()
