"""A game in a file of plain Python: loading it, and finding what is wrong with one."""

import codecs
import pickle
import re
import subprocess
import sys

import pytest

from arena.workbench import game_checking
from arena_bots.scaffold import create_game
from arena_engine import ArenaError, load_game, playout
from arena_engine.general import guard
from arena_engine.general.chance import Chance
from arena_engine.general.guard import GameFailure
from arena_engine.records import general_record, replay
from support import plain_game


@pytest.fixture
def duel(tmp_path):
    return create_game(tmp_path / "duel")


def edited(file, *changes):
    source = file.read_text()
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert source.count(old) == 1
        source = source.replace(old, new)
    file.write_text(source)
    return load_game(file)


def record_of(game):
    setup = game.setup(2)
    playout(state := setup.new_game(5), 1)
    return general_record(setup, state.transcript()) | {"scores": state.scores()}


def checked(game, capsys, monkeypatch):
    monkeypatch.setattr(game_checking, "_GAMES", 6)
    return game_checking.check_game(game, None, {}), capsys.readouterr().out


def test_the_starter_is_short_and_passes_the_check_as_a_compiled_game_does(duel, capsys, monkeypatch):
    assert len(duel.read_text().splitlines()) <= 60
    for name in (duel, "tightrope"):
        passed, report = checked(load_game(name), capsys, monkeypatch)
        assert passed and "No view changes with what its seat cannot see" in report


def test_the_check_says_that_it_cannot_find_leaks_in_a_game_with_no_redeal(capsys, monkeypatch):
    passed, report = checked(load_game(plain_game.__file__), capsys, monkeypatch)
    assert passed and "Views were not checked" in report and report.endswith("play plain-game: random.\n")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"points": self.points}', '"points": self.points, "top": self.aside[0]}', 'the field "top" of seat'),
        ("chance.shuffle(deck)", "__import__('random').shuffle(deck)", "Take all luck from `chance`"),
        ("chance.shuffle(deck)", "deck = [*map(int, set(map(str, deck)))]", "Sort what comes out of a set"),
        ("    def scores", "    __deepcopy__ = lambda self, memo: self\n\n    def scores", "a copy changed the game"),
        ("self.hands[self.to_move].remove(card)", "pass", "has not ended after 10,000 moves"),
        ("min(self.trick)", "1 / 0", r"in game.py, line 32: ZeroDivisionError"),
        ("winner if self.hands[winner] else None", "winner", "has 0 legal moves"),
        ("return self.points\n", "return 3\n", "scores gave 3"),
        ('"hand": self.hands[seat]', '"hand": self', "a view must be what JSON can hold"),
        ("return min(winners or legal)", "return 99", 'greedy chose "99"'),
        ("    def scores", "    observation = staticmethod(lambda view: [1e99])\n\n    def scores", "must be finite"),
    ],
)
def test_the_check_names_a_planted_mistake(duel, old, new, cause, capsys, monkeypatch):
    passed, report = checked(edited(duel, old, new), capsys, monkeypatch)
    assert not passed and cause in report.splitlines()[-1]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("class Duel:", "class Duel", "in game.py, line 4: SyntaxError"),
        ("range(2, 5)", "1", "One player alone cannot be rated"),
        ("def view", "def look", "no method view"),
        ("cards=5", "cards=None", "the option cards needs a default"),
        ("    @staticmethod\n", "", "greedy must be a @staticmethod"),
    ],
)
def test_a_file_that_is_no_game_is_refused_with_the_cause(duel, old, new, cause):
    with pytest.raises(ArenaError, match=re.escape(cause)):
        edited(duel, old, new)


def test_a_call_that_never_returns_is_ended(duel, monkeypatch):
    state = edited(duel, "self.trick.append(card)", "while True: pass").setup(2).new_game(0)
    monkeypatch.setitem(guard.Guard.call.__kwdefaults__, "seconds", 0)
    with pytest.raises(GameFailure, match=r"line 28: it was still running"):
        state.apply(state.legal_moves()[0])


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
    ],
    ids=["crlf", "bom", "utf-16"],
)
def test_a_game_as_windows_saves_it_is_the_same_game(duel, saved):
    clean = load_game(duel)
    for file in (duel, duel.with_name("rules.md")):
        file.write_bytes(saved(file.read_text()))
    assert (again := load_game(duel.parent)).rules == clean.rules
    assert again == clean


def test_a_game_carries_what_it_uses_and_nothing_else_and_needs_no_file_afterwards(duel):
    for name, text in {"sizes.py": "ASIDE = 3", "prize.txt": "7", "roster.csv": "ada", "answer.py": ""}.items():
        duel.with_name(name).write_text(text)
    top = "import pathlib, sizes\nPRIZE = int(pathlib.Path(__file__).with_name('prize.txt').read_text())\nclass Duel:"
    game = edited(duel, "class Duel:", top, "+= min(self.trick)", "+= PRIZE + sizes.ASIDE")
    assert list(game.files.contents) == ["game.py", "prize.txt", "rules.md", "sizes.py"]
    duel.parent.rename(duel.parent.with_name("gone"))
    script = "import pickle, sys, arena_engine as e\ns = pickle.load(sys.stdin.buffer).setup().new_game(0)\n"
    script += "e.playout(s, 0)\nprint(sum(s.scores()))"
    assert subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(game)) == b"50\n"


def test_an_installed_game_is_found_by_its_entry_point(duel, monkeypatch):
    site = duel.parent.parent
    (site / "duels-1.dist-info").mkdir()
    (site / "duels-1.dist-info/METADATA").write_text("Name: duels\nVersion: 1\n")
    (site / "duels-1.dist-info/entry_points.txt").write_text("[card_arena.games]\nhigh_card = duel.game:Duel\n")
    monkeypatch.syspath_prepend(site)
    game = load_game("High Card")
    assert game.id == "high-card" and game.rules.startswith("The deck has")
    assert replay(record := record_of(game), [game]).scores == record["scores"]


def test_a_record_replays_only_with_the_files_that_it_was_played_with(duel, tmp_path):
    record = record_of(old := load_game(duel))
    new = edited(duel, "+= min(self.trick)", "+= 1")
    assert replay(record, [new, old]).scores == record["scores"]
    with pytest.raises(ArenaError, match="only another version of it is here"):
        replay(record, [new])
    (tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for digest in (record["digest"], ""):
        with pytest.raises(ArenaError):
            replay(record | {"game": str(tmp_path / "trap.py"), "digest": digest})
    assert not (tmp_path / "ran").exists()


def test_the_generator_never_changes_since_records_hold_only_its_seed():
    chance, deck = Chance(2026), list(range(8))
    chance.shuffle(deck)
    assert (deck, chance.randint(1, 1000), chance.random()) == ([7, 3, 1, 4, 2, 6, 5, 0], 162, 0.5671401518860729)
