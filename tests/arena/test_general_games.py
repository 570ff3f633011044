"""The manual's game, in a folder of its own, through all that the five games have."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from support import ROOT, arena, awkward_game, need, plain_game, refusal
from support.browser import chromium, watched_page
from support.server import FIRST_MOVE, Server
from support.team_pages import enrol

pytestmark = pytest.mark.slow

HIGHEST = 'from arena_bots import run\nrun(lambda turn: str(max(turn.view["hand"])), games=["duel"])\n'
FOR_THE_FIVE = "from arena_bots import run\nrun(lambda turn: turn.legal[len(turn.view.unseen) % len(turn.legal)])\n"
HERE = ("--workers", 0, "--seed", 1, "--name", "cup", "--json")


def bots(*names):
    return [word for name in names for word in ("--bot", name)]


def records(folder):
    return [json.loads(line) for line in arena("export", "cup", cwd=folder).stdout.splitlines()]


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(ROOT / "bots/starters/game", tmp_path / "duel")
    return tmp_path


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def test_a_race_finds_the_order_and_its_site_and_records_outlive_the_games_files(folder, browser):
    field = bots("random", "greedy", "search:sims=30")
    race = ("--schedule", "race", "--top", 1, "--players", 2, "--matches", 200)
    (table,) = json.loads(arena("run", "--game", "./duel", *field, *race, *HERE, cwd=folder).stdout)["tables"]
    assert table["rows"][-1]["bot"] == "random"
    shutil.rmtree(folder / "duel")

    (folder / "cup.jsonl").write_text(json.dumps(record := records(folder)[0]))
    assert json.loads(arena("replay", "cup.jsonl", "--json", cwd=folder).stdout)["scores"] == record["scores"]
    assert "Name those files with --game" in refusal("replay", "cup.jsonl", "--data", "elsewhere", cwd=folder)

    arena("site", "cup", "public", "--replays", 2, cwd=folder)
    assert "Seat 0 leads the first trick" in (folder / "public/rules-duel.html").read_text()
    with watched_page(browser) as page:
        page.goto(min((folder / "public").glob("replay-*.html")).as_uri())
        assert page.locator("#felt .chip").count() == 2 * 5 + 2, "both hands, and the points"
        page.select_option("#viewer", "1")
        assert page.locator("#felt .chip").count() == 5 + 2
        page.select_option("#viewer", "")
        page.locator("#viewer").blur()
        page.keyboard.press("End")
        expect(page.locator("#caption")).to_contain_text("The game is over")


def test_an_upload_from_the_browser_climbs_a_ladder_and_a_visitor_plays(folder, browser):
    need("bwrap")
    (folder / "highest.py").write_text(HIGHEST)
    games = ("--game", "./duel", "--game", awkward_game.__file__)
    flags = (*games, "--players", 2, "--house", "random", "--ladder-deals", 10, "--workers", 0)
    with Server(folder, *flags) as server, watched_page(browser) as page:
        shutil.rmtree(folder / "duel")
        page.goto(enrol(server, "ada", "foxes"))
        page.get_by_role("button", name="Sign in", exact=True).click()
        page.locator("#editor .ace_line").first.wait_for()
        page.wait_for_load_state()
        page.locator("#files").set_input_files(folder / "highest.py")
        expect(page.locator("#latest")).to_contain_text("is playing", timeout=120_000)
        assert server.wait_for_deals("foxes/bot v1", 10).faults == 0
        assert server.rows()["greedy"].elo == 1500
        terms = ("--game", "duel", "--against", "random", "--score", "1%", "--due", "now", "--deals", 20)
        server.arena("root", "milestone", "add", "first", *terms)
        (grade,) = json.loads(server.arena("root", "grades", "first", "--json").stdout)["grades"]
        assert (grade["status"], grade["faults"]) == ("passed", 0)
        assert len(server.arena("ada", "milestone", "records", "first").stdout.splitlines()) == 40

        page.goto(f"{server.pages.rstrip('/')}/games/awkward-game/play")
        page.get_by_role("button", name="Deal").click()
        for _ in range(3):
            page.locator("#choices").get_by_role("button", name="<b>bold</b>").click()
        expect(page.locator("#felt")).to_contain_text("Game over")

        assert "Passed" in server.arena("ada", "check", "highest.py", "--deals", 1).stdout
        server.arena("ada", "games", "duel", "--save", "duel.zip")
        assert "Seat 0 leads" in arena("games", "duel.zip", cwd=folder).stdout

        (folder / "trap.py").write_text("open('ran', 'w')")
        done = server.arena("root", "run", "--game", folder / "trap.py", *bots("random", "greedy"), check=False)
        assert "is not a game of this server's" in done.stderr and not (folder / "ran").exists()


def test_a_bot_written_for_the_five_sits_a_general_game_out_with_no_fault(folder):
    (folder / "old.py").write_text(FOR_THE_FIVE)
    (folder / "any.py").write_text(FIRST_MOVE)
    (folder / "raw").mkdir()
    (folder / "raw/bot.toml").write_text('protocol = "stdio"\nrun = "python lines.py"\n')
    (folder / "raw/lines.py").write_text(
        "import json, sys\n"
        'print(json.dumps({"hello": {"protocol_version": 1}}), flush=True)\n'
        "for turn in (turn for line in sys.stdin for turn in json.loads(line)['turns']):\n"
        "    move = turn['legal_moves'][turn[turn['game']]['round'] * 0]\n"
        '    print(json.dumps({"answers": [{"turn_id": turn["id"], "move": move}]}), flush=True)\n'
    )
    field = bots("old.py", "any.py", "raw", "random")
    done = arena("run", "--game", "./duel", "--game", "dealt", *field, "--deals", 1, *HERE, cwd=folder)
    tables = json.loads(done.stdout)["tables"]
    faults = {table["game"]: {row["bot"]: row["faults"] for row in table["rows"]} for table in tables}
    assert faults == {"duel": {"any": 0, "random": 0}, "dealt": {"old": 0, "any": 0, "raw": 0, "random": 0}}
    assert "old cannot read duel" in done.stderr and "raw cannot read duel" in done.stderr


def test_a_game_that_raises_is_blamed_and_no_bot_is(folder):
    game = folder / "duel/game.py"
    game.write_text(game.read_text().replace("+= min(self.trick)", "+= 1 // len(self.hands[winner])"))
    (folder / "any.py").write_text(FIRST_MOVE)
    done = arena("run", "--game", "./duel", *bots("any.py", "random"), "--deals", 2, *HERE, cwd=folder, check=False)
    assert done.returncode != 0
    assert "The game duel failed in game.py, line 32: ZeroDivisionError" in done.stderr.partition("cannot go on")[2]
    assert done.stderr.count("That deal counts for nobody") == 1
    assert records(folder) == []


def test_with_no_extras_random_plays_on_after_a_fault_and_fractions_stay_exact(tmp_path):
    (tmp_path / "wrong.py").write_text('from arena_bots import run\nrun(lambda turn: 7, games=["plain-game"])\n')
    field = bots("wrong.py", "random")
    arena("run", "--game", plain_game.__file__, "--players", 2, *field, "--deals", 5, *HERE, cwd=tmp_path)
    played = records(tmp_path)
    assert [record["ranks"][record["bots"].index("wrong")] for record in played] == [2] * 10
    assert {fault["kind"] for record in played for fault in record["faults"]} == {"illegal"}
    scores = {score for record in played for score in record["scores"]}
    assert len(scores) > 3 and scores <= {tenths / 10 for tenths in range(12)}


def test_a_person_plays_it_in_the_terminal(folder):
    typed = "".join(f"{card}\n" for card in range(1, 10)) * 3
    shown = arena("play", "./duel", "--players", 2, "--option", "cards=3", "--seed", 1, input=typed, cwd=folder).stdout
    assert "hand " in shown and "The game is over" in shown
