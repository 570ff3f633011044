"""The first promise: all that was public in a release is still there."""

import ast
import shutil
import subprocess

import pytest
import typer

from arena.cli import build_app
from support import ROOT, need, surface
from support.kept import KEPT, RELEASES
from support.manual import blocks_of, pages
from support.surface import breaks, listed, read_facts

every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def test_the_first_release_is_kept():
    assert RELEASES[0] == KEPT / "1.0.0"


@every_release
def test_python_names_and_signatures_remain(release):
    assert breaks(read_facts(release / "python.txt"), surface.python_facts()) == []


@every_release
def test_commands_flags_and_variables_remain(release):
    assert breaks(read_facts(release / "commands.txt"), surface.command_facts() | surface.variables()) == []


@every_release
def test_cards_moves_deals_and_observations_keep_their_numbers(release):
    assert breaks(read_facts(release / "games.txt.gz"), surface.game_facts()) == []


def buf_breaking(protos, release):
    need("buf")
    command = ["buf", "breaking", protos, "--against", release / "protocol.binpb.gz"]
    return subprocess.run(command, capture_output=True, text=True)


@every_release
def test_the_protocol_breaks_no_client(release):
    done = buf_breaking(ROOT / "proto", release)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_renumbered_field_is_a_break(tmp_path):
    play = shutil.copytree(ROOT / "proto", tmp_path / "proto") / "arena_protocol/v1/play.proto"
    play.write_text(play.read_text().replace("int64 seed = 9;", "int64 seed = 99;"))
    done = buf_breaking(tmp_path / "proto", RELEASES[0])
    assert done.returncode != 0 and '"seed"' in done.stdout


def command_facts(function):
    app = typer.Typer(add_completion=False)
    app.command()(function)
    return surface.command_facts(app)


@pytest.mark.parametrize("describe", [lambda each: {"f", *surface.signature_facts("f", each)}, command_facts])
@pytest.mark.parametrize(
    ("later", "is_a_break"),
    [
        (lambda game, seed="1", extra="0": None, False),
        (lambda game: None, True),
        (lambda game, key="1": None, True),
        (lambda game, seed: None, True),
        (lambda game, extra, seed="1": None, True),
    ],
)
def test_only_an_optional_addition_is_no_break(describe, later, is_a_break):
    assert bool(breaks(describe(lambda game, seed="1": None), describe(later))) == is_a_break


@pytest.mark.parametrize(
    ("later", "is_a_break"),
    [({"elo": 2.5, "new": 1}, False), ({"rating": 1}, True), ({"elo": "1"}, True), ({"elo": None}, True)],
)
def test_only_a_new_json_key_is_no_break(later, is_a_break):
    assert bool(breaks(surface.json_facts("a", [{"elo": 1}]), surface.json_facts("a", [later]))) == is_a_break


def test_the_page_lists_every_command_and_variable():
    rows = listed("What")
    (commands,) = (names for row, names in rows.items() if row.startswith("Commands"))
    assert commands == sorted(typer.main.get_command(build_app()).commands)
    assert {name for row, names in rows.items() if row.startswith("Variables") for name in names} == surface.variables()


def test_what_users_are_shown_and_given_imports_only_public_names():
    taught = (blocks_of((ROOT / page).read_text()) for page in pages())
    sources = [block.text for blocks in taught for block in blocks if block.language == "python"]
    copied = [*ROOT.glob("bots/starters/python/*.py"), ROOT / "bots/arena_bots/examples/policy_bot.py"]
    sources += [path.read_text() for path in (*copied, *KEPT.glob("*/files/**/*.py"))]
    imported = {
        f"{node.module}.{name.name}"
        for source in sources
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("arena")
        for name in node.names
    }
    modules = listed("Module")
    public = {*modules, *(f"{module}.{name}" for module, names in modules.items() for name in names)}
    assert "arena_bots.run" in imported
    assert {name for name in imported - public if not name.startswith("arena_protocol.v1.")} == set()
