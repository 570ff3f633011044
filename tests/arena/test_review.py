"""`arena review`, and notes in replays. `pytest -m release -s` prints the figures of the manual."""

import json

import pytest

import arena
from arena_bots.house import house_bot
from arena_engine import ArenaError
from arena_engine.rng import Rng
from support import ROOT, refusal
from support import arena as command
from support.browser import chromium, watched_page

pytestmark = pytest.mark.slow

expect = pytest.importorskip("playwright.sync_api").expect

NOTE = "<b>on a whim</b>"


def with_habit(habit, chance, like="greedy"):
    """A bot that plays as a house bot does, except that it sometimes follows `habit`."""

    def fox(turn):
        sound = house_bot(like).policy(turn.game)(turn.view, turn.legal, Rng(0))
        sound = next(move for move in turn.legal if move == sound)
        if turn.rng.random() < chance and (move := habit(sound, turn.legal)) is not None:
            turn.note(NOTE, whims=1)
            return move
        return sound

    return fox


def swapping(kind, instead):
    return lambda sound, legal: next((move for move in legal if (sound.kind, move.kind) == (kind, instead)), None)


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    fox = with_habit(swapping("lay", "take"), 0.1)
    arena.run(name="cup", game="take-that", players=4, bots=[fox, "greedy"], deals=3, seed=1, workers=0, data=data)
    return data, json.loads(command("review", "cup", "--bot", "fox", "--json", "--data", data).stdout)


def test_a_planted_habit_comes_first_and_is_not_found_in_a_bot_without_it(cup):
    data, review = cup
    first = review["kinds"][0]
    assert first["kind"] == "take instead of lay" and first["cost"] > first["error"]
    assert [move["note"] for move in review["moves"][:3]] == [NOTE] * 3
    sound = arena.open("cup", data=data).review("greedy", matches=8)
    assert first["kind"] not in [row["kind"] for row in sound.kinds]


@pytest.mark.release
@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    ("game", "habit", "chance", "kind"),
    [
        ("take-that", swapping("twist", "lay"), 0.5, "lay instead of twist"),
        ("take-that", swapping("lay", "take"), 0.1, "take instead of lay"),
        ("thirteen", swapping("accept", "refuse"), 0.5, "refuse instead of accept"),
    ],
)
def test_milder_habits_come_first_in_a_bot_that_is_otherwise_sound(tmp_path, game, habit, chance, kind, seed):
    bots = [with_habit(habit, chance, "search:sims=100"), "greedy"]
    review = arena.run(game=game, bots=bots, deals=10, seed=seed, workers=0, data=tmp_path).review("fox")
    print(review.kinds[:2])
    assert review.kinds[0]["kind"] == kind


def test_a_link_opens_the_replay_at_that_move_with_its_values_and_its_note(cup):
    _, review = cup
    move = review["moves"][0]
    with chromium() as browser, watched_page(browser) as page:
        page.goto(review["page"])
        page.get_by_role("link", name=f"{move['played']} instead of {move['better']}").first.click()
        expect(page).to_have_url(move["link"])
        page.wait_for_load_state()
        remark = page.locator("#remarks > div").first
        for words in ("The next move, by fox", f"search chose {move['better']}", f"Cost {move['cost']:.1f}"[:-1], NOTE):
            expect(remark).to_contain_text(words)
        page.keyboard.press("ArrowRight")
        expect(page.locator("#log [aria-current]")).to_contain_text("takes")
        expect(page.locator("#log [aria-current] .mark")).to_have_count(2)
        page.select_option("#viewer", str(3 - move["seat"]))
        expect(page.locator("#remarks")).not_to_contain_text("Cost")


def test_the_replay_command_shows_notes(cup, tmp_path):
    (tmp_path / "cup.jsonl").write_text(command("export", "cup", "--data", cup[0]).stdout)
    assert f'notes "{NOTE}" {{"whims": 1}}' in command("replay", tmp_path / "cup.jsonl").stdout


def test_a_mistake_is_named(cup):
    assert 'Did you mean "fox"' in refusal("review", "cup", "--bot", "fox.py", "--data", cup[0])


def test_a_game_in_a_file_is_reviewed_only_if_search_can_play_it(tmp_path):
    def play(game):
        bots = [lambda turn: turn.legal[-1], "random"]
        return arena.run(game=game, bots=bots, players=2, deals=4, seed=1, workers=0, data=tmp_path)

    with pytest.raises(ArenaError, match=r"nothing to review\. search cannot play"):
        play(eleven := ROOT / "tests/support/plain_game.py").review("lambda")
    redeal = "\n    def redeal(self, seat, chance):\n        pass\n"
    (tmp_path / "eleven.py").write_text(eleven.read_text() + redeal)
    assert play(tmp_path / "eleven.py").review("lambda", sims=100).kinds[0]["kind"] == "roll instead of stop"
