"""Follows docs/adding-a-game.md in a copy of the sources. With ARENA_FULL=1 the new game is compiled too."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from support import FULL, ROOT, arena, need
from support.browser import chromium, watched_page
from support.manual import Block, blocks_of, run_page
from support.surface import LAYERS

BLOCKS = blocks_of((ROOT / "docs" / "adding-a-game.md").read_text().partition("\n## A compiled game")[2])


def apply_diff(text, root):
    """The page's diffs have no line numbers. A hunk with no old lines goes at the end of its file."""
    header, _, body = text.partition("\n")
    file = root / header.removeprefix("--- ")
    content = file.read_text()
    for hunk in body.split("@@\n"):
        old, new = ("".join(line[1:] for line in hunk.splitlines(True) if line[0] in signs) for signs in (" -", " +"))
        assert not old or content.count(old) == 1, f"the page does not fit {file.name} any more:\n{hunk}"
        content = content.replace(old, new) if old else content + new
    file.write_text(content)


class Clone:
    def __init__(self, folder):
        self.root = folder / "clone"
        for layer in LAYERS:
            shutil.copytree(ROOT / layer, self.root / layer, ignore=shutil.ignore_patterns("_compiled", "__pycache__"))
        for file in ("hatch_build.py", "pyproject.toml"):
            shutil.copy(ROOT / file, self.root)
        (self.root / "docs" / "games").mkdir(parents=True)
        self.env = {"PYTHONPATH": ":".join(str(self.root / layer) for layer in LAYERS), "ARENA_ENGINE": ""}
        if not FULL:
            self.env["CC"] = "no-such-compiler"
        for block in BLOCKS:
            if block.language == "diff":
                apply_diff(block.text, self.root)
        exports = [f"{name}={value}" for name, value in self.env.items()]
        enter = Block(0, "sh", f"cd {shlex.quote(str(self.root))}; export {shlex.join(exports)}\n")
        status, self.printed = run_page([enter, *BLOCKS], folder, shrink=False)
        assert status == 0, self.printed[-6000:]

    def arena(self, *words):
        return arena(*words, cwd=self.root, env=self.env).stdout

    def run(self, *command):
        exports = [f"{name}={value}" for name, value in self.env.items()]
        done = subprocess.run(["env", *exports, *command], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    pytest.importorskip("grpc_tools", reason="needs the tools that `make generate` installs")
    return Clone(tmp_path_factory.mktemp("duel"))


def test_a_game_takes_its_folder_the_registry_and_its_message():
    edited = [block.text.split()[1] for block in BLOCKS if block.language == "diff" or block.file_name]
    assert [name for name in edited if name.split("/")[0] in LAYERS] == [
        "engine/arena_engine/games/__init__.py",
        "proto/arena_protocol/v1/views.proto",
        "proto/arena_protocol/v1/play.proto",
    ]


def test_it_is_listed_and_described(clone):
    assert ("compiled" if FULL else "interpreted") in clone.arena("--version")
    assert re.search(r"^duel ", clone.arena("games"), re.M)
    assert "This trick's cards, the leader's first." in (clone.root / "docs/games/duel.md").read_text()


def test_house_bots_and_a_bot_that_reads_its_view_over_grpc_play_it(clone):
    records = [json.loads(line) for line in (clone.root / "duels.jsonl").read_text().splitlines()]
    assert len(records) == 20
    for record in records:
        assert record["faults"] == [] and sum(record["scores"]) == 3
        seat = record["bots"].index("bold")
        (shuffle,) = record["shuffles"]
        hand = sorted(map(int, shuffle[3 * seat : 3 * seat + 3]), reverse=True)
        played = [int(move.removeprefix("play ")) for move in record["moves"]]
        assert [card for card in played if card in hand] == hand
    assert (clone.root / "duels.txt").read_text().count("The game is over") == 20


def test_a_person_plays_it_in_the_terminal(clone):
    assert re.search(r"hand_sizes +3 3 3 3 .*The game is over", clone.printed, re.S)


def test_the_pages_draw_it(clone):
    replay = min((clone.root / "public").glob("replay-*.html"))
    with chromium() as browser, watched_page(browser) as page:
        page.goto(replay.as_uri())
        assert page.locator("#felt .card").count() == 12
        page.click("#next")
        assert "plays" in page.inner_text("#caption")
        assert page.locator("#felt .facts .card").count() == 1


def test_it_is_a_training_environment(clone):
    script = "from arena_bots import training; from pettingzoo.test import api_test; api_test(training.env('duel'), 30)"
    assert "Passed API test" in clone.run(sys.executable, "-c", script)


def test_its_message_is_well_written_and_breaks_no_client(clone):
    need("buf")
    clone.run("buf", "lint", "proto")
    clone.run("buf", "breaking", "proto", "--against", ROOT / "proto")
