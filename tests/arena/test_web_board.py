"""Play and replays in real browsers: a click does what was chosen, and a seat's view shows what the seat could see."""

import re

import pytest

from arena_engine.games import GAMES
from arena_engine.records import replay
from arena_tournaments.store.database import Database
from support import web
from support.browser import fetch, serving, watched_page

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)
pytestmark = pytest.mark.usefixtures("fixed_cards")

SETUPS = [
    GAMES["tightrope"].setup(5, {"simultaneous": True, "tactical": True}),
    GAMES["thirteen"].setup(5),
    GAMES["null-and-void"].setup(4),
]
PHONE = {"viewport": {"width": 360, "height": 640}}
IS_UNCOVERED = """() => {
    const [own, dock] = [".own", ".dock"].map((part) => document.querySelector(part).getBoundingClientRect());
    return own.top >= 0 && own.bottom <= dock.top && dock.bottom <= innerHeight + 1;
}"""


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    db = Database(tmp_path_factory.mktemp("data"), create=True)
    cup = web.new_tournament(db, "cup", SETUPS, "abcde", 2)
    for event in cup.events:
        web.play_deals(db, cup, event, [(1, 1, 2, 3, 4)[: event.setup.players]], {2: "oops"})
    web.finish(db, cup)
    return db


@pytest.fixture(scope="module")
def url(db):
    with serving(db) as address:
        yield address


@pytest.fixture
def page(browser):
    with watched_page(browser, expected="status of 40[49]") as page:
        yield page


def sit_down(page, url, game, players=4):
    """Gives the game's JSON route."""
    id = fetch(f"{url}/api/play", {"game": game, "players": players}).json["id"]
    page.goto(f"{url}/games/{game}/play#game={id}")
    expect(page.locator("#caption")).to_contain_text("Your turn")
    page.evaluate("pace.value = 0")
    return f"{url}/api/play/{id}"


def click_twice(page, target, press):
    """The second press comes 150 ms after the first by the page's clock, and on whatever has been drawn there since."""
    page.evaluate("""() => {
        let clicks = 0;
        const stamp = (event) => Object.defineProperty(event, "timeStamp", { value: 1e9 + 150 * clicks++ });
        Object.defineProperty(Event.prototype, "timeStamp", { get() { return stamp(this).timeStamp; } });
    }""")
    box = target.bounding_box()
    place = box["x"] + 8, box["y"] + box["height"] / 2
    with page.expect_response(re.compile("/moves$")):
        press(*place)
    expect(page.locator("#caption")).to_contain_text(re.compile("Your turn|You (win|take|share)"))
    return lambda: press(*place), place


def test_a_double_click_places_one_card(browser, url):
    # Playwright cannot touch in Firefox.
    for touch in (False, True) if browser.browser_type.name == "chromium" else (False,):
        check_one_card_is_placed(browser, url, touch)


def check_one_card_is_placed(browser, url, touch):
    with watched_page(browser, has_touch=touch) as page:
        sit_down(page, url, "null-and-void")
        hand = page.locator(".own .fan button")
        again, place = click_twice(page, hand.nth(5), page.touchscreen.tap if touch else page.mouse.click)
        assert page.evaluate("([x, y]) => !!document.elementFromPoint(x, y).closest('button.card')", place)
        again()
        expect(page.locator("#caption")).to_contain_text("Your turn")
        expect(hand).to_have_count(12)
        hand.last.click()
        expect(hand).to_have_count(11)


def test_a_double_click_on_the_last_move_leaves_the_result_on_the_page(page, url):
    def take_the_row(route):
        now = fetch(route).json
        move = next((each for each in now["moves"] if each["kind"] == "take"), now["moves"][0])
        return fetch(f"{route}/moves", {"turn": now["turn"], "move": move["move"]}).json

    # Both games have the same cards and replies, so the first shows which move is the last.
    first, moves = sit_down(page, url, "take-that"), 0
    while not take_the_row(first)["ranks"]:
        moves += 1
    route = sit_down(page, url, "take-that")
    for _ in range(moves):
        take_the_row(route)
    page.reload()
    expect(page.locator("#caption")).to_contain_text("Your turn")
    page.evaluate("pace.value = 0")
    again, _ = click_twice(page, page.get_by_role("button", name="Take the row"), page.mouse.click)
    page.evaluate("addEventListener('click', (event) => (window.reached = !event.defaultPrevented))")
    again()
    assert not page.evaluate("window.reached")
    expect(page.locator("#again")).to_be_visible()


def test_a_pending_move_and_a_stale_tab_are_said(page, url):
    route = sit_down(page, url, "tightrope")
    now = fetch(route).json
    fetch(f"{route}/moves", {"turn": now["turn"], "move": now["moves"][0]["move"]})
    pending = page.evaluate("() => { felt.querySelector('button').click(); return caption.textContent; }")
    assert pending.strip() == "Sending your move…"
    expect(page.locator("#trouble")).to_contain_text("moved on, perhaps in another tab")
    expect(page.locator(".own button")).to_have_count(8)


def test_a_game_that_a_restart_closed_says_so(page, db):
    with serving(db) as url:
        sit_down(page, url, "tightrope")
    with serving(db, int(url.rpartition(":")[2])):
        page.locator(".own button").first.click()
        expect(page.locator("#trouble")).to_contain_text("the server has restarted")
        expect(page.locator("#caption")).to_contain_text("This game has closed")
        expect(page.locator("#again")).to_be_visible()


def test_a_games_address_opens_from_the_lobby_and_outlives_the_skip_link_as_does_the_speed(page, url):
    page.goto(f"{url}/games/tightrope/play")
    sit_down(page, url, "tightrope")
    page.get_by_label("The bots' speed").select_option("Slow")
    page.get_by_role("link", name="Skip to the content").press("Enter")
    expect(page.locator("main")).to_be_focused()
    page.reload()
    expect(page.locator(".own button")).to_have_count(9)
    expect(page.get_by_label("The bots' speed")).to_have_value("1500")


@pytest.mark.parametrize(("game", "players"), [("null-and-void", 6), ("dealt", 4), ("thirteen", 5)])
def test_on_a_phone_the_caption_hides_none_of_your_seat(browser, url, game, players):
    with watched_page(browser, **PHONE) as page:
        sit_down(page, url, game, players)
        assert page.evaluate(IS_UNCOVERED)


def test_on_a_phone_a_replay_keeps_the_chosen_seat_uncovered(browser, url):
    with watched_page(browser, **PHONE) as page:
        page.goto(f"{url}/tournaments/1/tables/2/deals/0/0#move=20&seat=1")
        for _ in range(8):
            assert page.evaluate(IS_UNCOVERED)
            page.keyboard.press("ArrowRight")


def test_after_choosing_a_seat_the_right_arrow_gives_the_next_move(page, url):
    page.goto(f"{url}/tournaments/1/tables/1/deals/0/0")
    page.locator("#viewer").select_option("1")
    page.locator("#viewer").press("ArrowRight")
    expect(page).to_have_url(re.compile("#move=1&seat=1$"))
    expect(page.locator("#viewer")).to_have_value("1")


def test_a_seats_view_holds_nothing_that_is_yet_to_happen(page, url):
    path = "/tournaments/1/tables/1/deals/0/0"
    game = replay(fetch(f"{url}/api{path}").json)
    page.goto(f"{url}{path}#move=3&seat=3")
    expect(page.locator("#log a")).to_have_count(4)
    assert page.locator("#log").inner_text().count("plays a card face down") == 3
    assert not any(re.search(rf"(plays|shows) {card}\b", page.inner_text("main")) for card in game.moves[:3])
    expect(page.locator("#result")).to_be_hidden()
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#log a")).to_have_count(3)
    expect(page.locator("[data-fault]")).to_be_hidden()
    page.keyboard.press("End")
    assert {"a #1", "a #2"} <= set(page.locator("#result .bot").all_inner_texts())
    page.locator("[data-fault] a").click()
    expect(page).to_have_url(re.compile("#move=3&seat=3$"))
    page.get_by_role("link", name="Rotation 1").click()
    expect(page).to_have_url(re.compile("/0/1#seat=3$"))
    expect(page.locator(".others .fan.closed")).to_have_count(4)


def test_a_link_is_followed_while_the_address_is_still_behind_the_board(page, url):
    page.goto(f"{url}/tournaments/1/tables/1/deals/0/0#move=3")
    page.evaluate("() => { last.click(); document.querySelector('[data-fault] a').click(); }")
    expect(page.locator("#count")).to_have_text("3 / 225")
    expect(page).to_have_url(re.compile("#move=3$"))
    page.go_back()
    expect(page.locator("#count")).to_have_text("225 / 225")


def test_a_seat_that_is_not_there_shows_no_hand(page, url):
    page.goto(f"{url}/tournaments/1/tables/3/deals/0/0#move=2&seat=4")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#caption")).to_contain_text("a seat that this game does not have")
    expect(page.locator("#felt .card, #log a")).to_have_count(0)
    page.locator("#viewer").select_option("2")
    expect(page.locator(".others .fan.closed")).to_have_count(3)


def test_cards_and_seats_are_named_as_people_say_them(page, url):
    page.goto(f"{url}/tournaments/1/tables/3/deals/0/0#move=13")
    expect(page.locator("#caption")).to_have_text(re.compile(r"^a #1 plays the (blue|green|purple|red|yellow) \d+\.$"))
    assert sorted(page.locator(".seat > header > .number").all_inner_texts()) == ["1", "2", "3", "4"]


def test_thirteen_shows_the_sums_that_break_ties(page, url):
    path = "/tournaments/1/tables/2/deals/0/0"
    *_, end = replay(fetch(f"{url}/api{path}").json).positions()
    page.goto(f"{url}{path}#move=9999&cleared")
    for seat, total in enumerate(end.position()["banked_values"]):
        expect(page.locator(f'[data-seat="{seat}"] .score')).to_have_text(re.compile(rf"\+ sum {total}$"))
    sit_down(page, url, "thirteen")
    expect(page.locator(".seat .score")).to_have_text([re.compile(r"\+ sum \d+$")] * 4)
