"""The pages in real browsers. A console error fails any of these tests."""

import json
import random
import re

import pytest

from arena.static_site import write_site
from arena.web import rendering
from arena_engine.games import GAMES
from arena_engine.records import replay
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.tables import current_tables
from support import web
from support.browser import fetch, serving, watched_page
from support.duel import DUEL

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

CUP = f"/tournaments/{web.CUP}"
VARIANTS = [
    GAMES["tightrope"].setup(5, {"simultaneous": True, "tactical": True}),
    GAMES["null-and-void"].setup(6, {"teams": True}),
    GAMES["dealt"].setup(5, {"tokens": 3}),
    GAMES["take-that"].setup(2, {"expert": True}),
    GAMES["thirteen"].setup(2, {"deck": {"hand": 4, "4d": 6, "limit": 2, "+": 2}}),
]
# Presses the right arrow to the end. Gives each caption, with the names of the cards in each seat's hand.
STEP_THROUGH = """() => {
    const seen = [];
    document.body.hidden = true; // Laying out every position would take most of the time.
    const steps = JSON.parse(document.getElementById("replay").textContent).moves.length;
    for (let step = 0; step < steps; step++) {
        const hands = {};
        for (const seat of felt.querySelectorAll(".seat"))
            hands[seat.dataset.seat] = [...seat.querySelectorAll(".fan > .card:not(.vacant)")].map((c) => c.ariaLabel);
        seen.push([caption.textContent, hands, /undefined|NaN|null/.test(felt.innerHTML)]);
        document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight", bubbles: true}));
    }
    return JSON.stringify(seen); // Playwright is slow to pass a large object.
}"""
# Clicks on what the table offers, picked by the given random numbers, until the game is over.
PLAY_ON = """async (dice) => {
    const ready = () => document.querySelector("#felt button, #choices button, #again, #trouble:not([hidden])");
    for (const die of JSON.parse(dice)) {
        while (!ready()) await new Promise((resume) => setTimeout(resume, 2));
        const buttons = document.querySelectorAll("#felt button, #choices button");
        if (!buttons.length || !trouble.hidden) return;
        buttons[Math.floor(die * buttons.length)].click();
    }
}"""


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    db = web.filled_store(tmp_path_factory.mktemp("data"))
    web.tournament_of(db, "variants", VARIANTS)
    return db


@pytest.fixture(scope="module")
def url(db):
    with serving(db) as address:
        yield address


@pytest.fixture
def page(browser):
    with watched_page(browser) as page:
        yield page


def sit_down(page, url, game, opponent="greedy"):
    page.goto(f"{url}/games/{game}/play")
    page.evaluate("(name) => { pace.value = 0; setup.elements.opponent.value = name }", opponent)
    page.get_by_role("button", name="Deal me in").click()
    expect(page.locator("#caption")).to_contain_text("Your turn")


def play_to_the_end(page):
    dice = random.Random(0)
    page.evaluate(PLAY_ON, json.dumps([dice.random() for _ in range(3000)]))
    expect(page.locator("#trouble")).to_be_hidden()
    expect(page.locator("#caption")).to_contain_text(re.compile(r"Final scores.* You (win|take|share)"))


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_every_kind_of_page_opens_and_fits_the_window(browser, url, width, scheme):
    paths = ["/", "/tournaments", "/games", "/games/thirteen", "/games/dealt/play", CUP, f"{CUP}/tables/3"]
    paths += [f"{CUP}/tables/1/bots/1", f"{CUP}/tables/2/deals/0/0", "/tournaments/ladder/tables/6/bots/3"]
    with watched_page(browser, viewport={"width": width, "height": 800}, color_scheme=scheme) as page:
        for path in paths:
            page.goto(url + path)
            expect(page.locator("h1")).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path


def test_a_table_sorts_by_the_keyboard_and_shows_names_as_text(page, url):
    (table,) = fetch(f"{url}/api{CUP}/tables/1.json").json["tables"]
    page.goto(f"{url}{CUP}/tables/1")
    names = page.locator("#ratings tbody th")
    expect(names).to_have_text([row["bot"] for row in table["rows"]])
    by_score = [row["bot"] for row in sorted(table["rows"], key=lambda row: row["mean_score"])]
    page.get_by_role("button", name="Score").press("Enter")
    expect(names).to_have_text(by_score)
    page.keyboard.press("Enter")
    expect(names).to_have_text(by_score[::-1])


def test_a_bots_matches_are_paged_and_filtered(page, url):
    page.goto(f"{url}{CUP}/tables/1/bots/5")
    page.get_by_role("link", name="Older").click()
    expect(page.locator(".deals li").last).to_contain_text("Deal 0")
    page.get_by_label("With a fault").check()
    page.get_by_role("button", name="Filter").click()
    expect(page.locator(".deals li")).to_have_count(1)
    page.locator(".result").first.click()
    page.get_by_role("link", name="⚠ error").first.click()
    expect(page.locator("#caption")).to_contain_text("plain has a fault (error)")


def test_a_table_follows_its_tournament_and_keeps_its_order(page, tmp_path):
    db = Database(tmp_path, create=True)
    cup = web.new_tournament(db, "cup", [GAMES["take-that"].setup(2)], "abc", 2)
    web.play_deals(db, cup, cup.events[0], [(1, 2)])
    current_tables(db, tournaments.find(db, "cup"))
    with serving(db) as url:
        page.goto(f"{url}/tournaments/1/tables/1")
        expect(page.locator(".progress")).to_have_text("2 of 4 matches")
        page.get_by_role("button", name="Bot").click()
        page.keyboard.press("Enter")
        web.play_deals(db, cup, cup.events[0], [(2, 3)])
        web.finish(db, cup)
        expect(page.locator("main:not([data-live]) #ratings tbody th")).to_have_text(["c", "b", "a"])
        expect(page.locator(".progress")).to_have_count(0)
        expect(page.get_by_role("button", name="Bot")).to_be_focused()


@pytest.mark.parametrize(
    ("tournament", "table", "viewer"), [*((1, n, None) for n in range(1, 6)), *((3, n, 1) for n in range(7, 12))]
)
def test_a_replay_shows_each_of_the_engines_positions(page, url, tournament, table, viewer):
    path = f"/tournaments/{tournament}/tables/{table}/deals/{int(tournament == 1)}/1"
    game = replay(fetch(f"{url}/api{path}").json)
    page.goto(f"{url}{path}#seat={viewer or ''}")
    seen = json.loads(page.evaluate(STEP_THROUGH))
    states = list(game.positions())
    stages = [([], states[0])]
    for state, move in zip(states, game.moves, strict=False):
        stages += state.stages(move, viewer, game.bots)
    assert [caption for caption, _, _ in seen] == [" ".join(said) or "The cards are dealt." for said, _ in stages]
    for (_, state), (_, hands, garbled) in zip(stages, seen, strict=True):
        position = state.position()
        assert not garbled
        for seat, cards in enumerate(position.get("hands") or position["rows"]):
            names = [game.setup.game.card_name(card) for card in cards]
            if viewer not in (None, seat) and "hands" in position:
                names = ["a face-down card"] * len(cards)
            # A card is read aloud as "blue 7" or "toad 55".
            assert [re.sub(r"^toad |(?<=^[bgpry])[a-z]+ ", "", name) for name in hands[str(seat)]] == names


def test_a_replay_is_steered_by_keys_buttons_and_links(page, url):
    page.goto(f"{url}{CUP}/tables/1/deals/1/0#move=10&seat=2")
    count = page.locator("#count")
    expect(count).to_have_text("10 / 144")
    expect(page.locator(".own .seat")).to_have_attribute("data-seat", "2")
    for key, move in [("ArrowLeft", 9), ("Shift+ArrowRight", 36), ("End", 144), ("ArrowRight", 144), ("Home", 0)]:
        page.keyboard.press(key)
        expect(count).to_have_text(f"{move} / 144")
    page.keyboard.press("v")
    page.get_by_label("Move", exact=True).fill("141")
    expect(page).to_have_url(re.compile("#move=141&seat=3$"))
    page.get_by_label("Speed").select_option("Fast")
    page.get_by_role("button", name="Play or pause").click()
    expect(page.locator(".round")).to_have_text("Game over")
    page.locator("#log a").nth(4).click()
    expect(count).to_have_text("4 / 144")

    page.goto(f"{url}{CUP}/tables/1/deals/1/0")
    cards, names = page.locator("#felt .fan").all_inner_texts(), page.locator(".seat header b").all_inner_texts()
    page.get_by_role("link", name="Rotation 1").click()
    expect(page.locator(".seat header b")).to_have_text(names[1:] + names[:1])
    assert page.locator("#felt .fan").all_inner_texts() == cards


def test_a_replay_shows_a_rounds_last_trick_before_the_next_deal(page, url):
    page.goto(f"{url}{CUP}/tables/1/deals/1/0#move=36")
    expect(page.locator(".round")).to_have_text("Round 1 ends")
    expect(page.locator(".middle-ground [data-key]")).to_have_count(4)
    expect(page.locator(".seat .badge")).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile("#move=36&cleared$"))
    page.reload()
    expect(page.locator(".round")).to_have_text("Round 2")
    expect(page.locator(".own .fan .card")).to_have_count(9)


@pytest.mark.parametrize("game", GAMES)
def test_a_whole_game_is_played_by_clicking(page, url, game, fixed_cards):
    sit_down(page, url, game)
    play_to_the_end(page)


def test_a_game_is_played_by_the_keyboard_and_outlives_a_reload(browser, url, fixed_cards):
    with watched_page(browser, reduced_motion="no-preference") as page:
        sit_down(page, url, "tightrope")
        page.get_by_label("The bots' speed").select_option("Fast")
        hand = page.locator(".own button")
        hand.last.click()
        expect(hand).to_have_count(8)
        expect(hand.first).to_be_focused()
        page.keyboard.press("Enter")
        expect(hand).to_have_count(7)
        shown = page.locator("#felt, #log").all_inner_texts()
        page.reload()
        expect(hand).to_have_count(7)
        assert page.locator("#felt, #log").all_inner_texts() == shown


def test_a_game_with_no_drawing_gets_the_plain_one(page, url, tmp_path, monkeypatch, fixed_cards):
    monkeypatch.setattr(rendering, "STATIC", tmp_path)
    page.goto(f"{url}{CUP}/tables/4/deals/1/0#move=1")
    expect(page.locator(".facts")).to_contain_text("pile size")
    sit_down(page, url, "thirteen")
    expect(page.get_by_role("button", name="give 2")).to_be_visible()
    play_to_the_end(page)


def test_a_new_game_needs_no_web_code(page, tmp_path, monkeypatch, fixed_cards):
    monkeypatch.setitem(GAMES, "duel", DUEL)
    db = Database(tmp_path, create=True)
    web.tournament_of(db, "duels", [DUEL.setup(2)])
    with serving(db) as url:
        page.goto(f"{url}/tournaments/1/tables/1/deals/0/0#seat=0")
        expect(page.locator(".own .card")).to_have_count(3)
        sit_down(page, url, "duel", "random")
        play_to_the_end(page)


def test_the_static_site_works_from_files(page, db, tmp_path):
    first_page, _ = write_site(db, web.CUP_NAME, tmp_path / "my site #1", 20)
    page.goto(first_page.as_uri())
    expect(page.locator("h1")).to_have_text(web.CUP_NAME)
    expect(page.locator("[data-emblem] .card")).to_have_count(15)
    assert page.evaluate("getComputedStyle(document.querySelector('.tiles')).display") == "grid"
    page.get_by_role("link", name="Rules").first.click()
    expect(page.locator(".prose")).to_contain_text("House rulings")
    # Playwright cannot go back from one file to another in Firefox.
    page.goto(first_page.as_uri())
    page.get_by_role("heading", name="Dealt").click()
    page.locator("#ratings .bot").first.click()
    page.locator(".result").first.click()
    expect(page.locator("#caption")).to_have_text("The cards are dealt.")
    page.get_by_role("button", name="Forward").click()
    expect(page).to_have_url(re.compile(r"^file:.*#move=1$"))
    expect(page.locator("#caption")).to_contain_text("plays")
