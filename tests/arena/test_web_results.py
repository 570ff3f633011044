"""The pages of results in real browsers: each figure is right, and each page says what state it is in."""

import csv
import json
import re
import subprocess
import time
from dataclasses import replace

import pytest

from arena.contest import accounts, entries
from arena.contest.rights import Caller
from arena.static_site import write_site
from arena_engine.games import GAMES
from arena_tournaments.model.entrants import Entrant, Kind, house_entrant
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.store import ladder, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.tables import current_tables
from support import ARENA, arena, need, web
from support.browser import fetch, serving, watched_page

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

DUELS = [GAMES["take-that"].setup(2), GAMES["thirteen"].setup(2)]
HOUSE = [house_entrant("greedy"), house_entrant("random")]
FOX = Entrant("the-green-team/very-clever-fox", Kind.UPLOAD, digest="d1", version=1, owner="the-green-team")
ODD_NAMES = ["007", "1e5", "3-1", "Zoë", "true", "mar-3", "12:30", "50%"]


@pytest.fixture
def page(browser):
    with watched_page(browser, expected="ERR_CONNECTION_REFUSED") as page:
        yield page


@pytest.fixture
def db(tmp_path):
    return Database(tmp_path / "data", create=True)


@pytest.fixture
def url(db):
    with serving(db) as address:
        yield address


@pytest.fixture
def running_ladder(db):
    """Two games, with greedy (1), random (2) and a fox (3)."""
    ladder.open_ladder(db, DUELS, HOUSE, TimeLimits())
    ladder.set_pool(db, [FOX], house=False)
    with db.exclusively(tournaments.SERVER_LOCK, ""):
        yield


def play(db, name, table, line_ups, faults=None):
    tournament = tournaments.find(db, name)
    web.play_deals(db, tournament, tournament.events[table], line_ups, faults)
    return current_tables(db, tournaments.find(db, name))[table]


def hurry(page):
    """Has the pages that it opens refresh at once."""
    page.add_init_script("const wait = setTimeout; setTimeout = (what, time) => wait(what, Math.min(time, 50));")


def test_a_replaced_version_keeps_its_last_row_and_is_no_opponent_of_the_next(page, db, url, running_ladder):
    play(db, "ladder", 0, [(1, 3)] * 21)
    last = next(row for row in play(db, "ladder", 0, [(1, 3)]).rows if row.version)
    ladder.set_pool(db, [replace(FOX, version=2)], house=False)
    play(db, "ladder", 0, [(1, 4)])
    page.goto(f"{url}/tournaments/1/tables/1/bots/4")
    cells = page.locator("#versions tbody tr").last.locator("td")
    expect(cells).to_have_text(["Replaced or retired", f"{last.elo:.0f}", f"±{last.error:.0f}", "22"])
    expect(page.locator("[name=opponent] option")).to_have_text(["anyone", "greedy"])


def test_a_game_that_the_ladder_has_dropped_does_not_count_overall(page, db, url, running_ladder):
    ladder.open_ladder(db, [*DUELS, GAMES["take-that"].setup(3)], HOUSE, TimeLimits())
    play(db, "ladder", 0, [(1, 2)])
    ladder.open_ladder(db, [DUELS[1], GAMES["take-that"].setup(3)], HOUSE, TimeLimits())
    play(db, "ladder", 1, [(1, 3), (2, 3)], {1: "oops", 2: "oops"})
    play(db, "ladder", 2, [(1, 2, 3)], {1: "oops", 2: "oops"})
    assert (
        json.loads(arena("ratings", "ladder", "--json", "--data", db.folder).stdout)["overall"][0]["bot"] == FOX.label
    )
    page.goto(f"{url}/tournaments/1")
    expect(page.locator("#standing tbody th").first).to_have_text(FOX.label)
    page.locator("#standing .bot").first.click()
    expect(page).to_have_url(re.compile("/tables/2/bots/3$"))
    page.goto(f"{url}/tournaments/1/tables/1")
    expect(page.locator(".tag")).to_have_text("No longer played")


def test_the_ladder_shows_its_deadline(page, db, url, running_ladder):
    organiser = Caller.with_token(db, accounts.add(db, "root", organiser=True))
    for when, words in [
        (4102488000, "Entries close on 1 January 2100, 12:00 UTC"),
        (time.time() - 1, re.compile("^Entries closed on")),
        (None, "Always open"),
    ]:
        entries.set_deadline(db, organiser, when)
        for path in ("/tournaments", "/tournaments/1", "/tournaments/1/tables/1"):
            page.goto(url + path)
            expect(page.locator(".tag")).to_have_text(words)


def test_a_bot_in_two_seats_is_shown_both_and_a_team_is_named_whole(page, db, url):
    web.new_tournament(
        db, "cup", [GAMES["tightrope"].setup(4), GAMES["null-and-void"].setup(4, {"teams": True})], "abcd", 1
    )
    play(db, "cup", 0, [(1, 2, 1, 2)], {1: "oops"})
    play(db, "cup", 1, [(1, 2, 3, 4)], {2: "oops"})
    page.goto(f"{url}/tournaments/1/tables/1/bots/1")
    expect(page.locator(".result .fault")).to_have_count(8)
    page.goto(f"{url}/tournaments/1/tables/1/bots/2")
    expect(page.locator(".result.won")).to_have_count(4)
    page.goto(f"{url}/tournaments/1/tables/2")
    expect(page.locator(".result b")).to_have_text([re.compile("^(a and c|c and a)$")] * 4)


def test_a_stopped_run_says_so_on_a_site_too_and_a_finished_one_plays_no_version(page, db, url, tmp_path):
    cup = web.new_tournament(db, "cup", DUELS[:1], "ab", 2)
    tournaments.add_entrant(db, cup.id, replace(FOX, id=3))
    play(db, "cup", 0, [(1, 3)])
    for address in (f"{url}/tournaments/1", write_site(db, "cup", tmp_path / "site", 0)[0].as_uri()):
        page.goto(address)
        expect(page.locator(".tag")).to_have_text("Stopped")
    web.finish(db, cup)
    page.goto(f"{url}/tournaments/1/tables/1/bots/3")
    expect(page.locator("#versions td").first).to_have_text("Not playing")


def test_the_end_of_a_tournament_is_announced_with_its_winner_and_any_doubt(page, db, url):
    cup = web.new_tournament(db, "cup", DUELS[:1], "ab", 3)
    hurry(page)
    with db.exclusively(tournaments.lock_name(cup.id), ""):
        play(db, "cup", 0, [(1, 2)], {2: "oops"})
        page.goto(f"{url}/tournaments/1")
        expect(page.locator(".leaders [title^='Too close']")).to_be_visible()
        expect(page.locator("#verdict")).to_have_count(0)
        web.finish(db, cup)
    verdict = "a wins, but its lead over b is too close to call."
    expect(page.locator("#verdict")).to_have_text(verdict)
    expect(page.get_by_role("status")).to_have_text(f"Play has ended. {verdict}")
    expect(page).to_have_title(re.compile("^Finished · cup"))


def test_a_bots_page_refreshes_despite_a_selection_and_tells_of_a_lost_server(page, db, running_ladder):
    play(db, "ladder", 0, [(1, 3)])
    hurry(page)
    with serving(db) as url:
        page.goto(f"{url}/tournaments/1/tables/1/bots/3")
        page.get_by_label("With a fault").check()
        page.evaluate("getSelection().selectAllChildren(document.querySelector('h1'))")
        play(db, "ladder", 0, [(1, 3)])
        expect(page.locator(".deals li")).to_have_count(2)
        expect(page.get_by_label("With a fault")).to_be_checked()
    expect(page.get_by_role("status")).to_contain_text("The server is not answering")
    with serving(db, int(url.rpartition(":")[2])):
        expect(page.get_by_role("status")).to_be_empty()


@pytest.mark.parametrize("text_size", ["100%", "200%"])
def test_on_a_phone_names_are_whole_and_nothing_leaves_the_screen(browser, db, url, running_ladder, text_size):
    play(db, "ladder", 0, [(1, 3)])
    cut = """() => [...document.querySelectorAll(".bot, .result b, .seat header b, .masthead a, .tile footer a")]
        .filter((node) => node.scrollWidth > node.clientWidth + 1 && node.clientWidth
            || !node.closest(".scrolls") && node.getBoundingClientRect().right > 360)
        .map((node) => node.textContent)"""
    with watched_page(browser, viewport={"width": 360, "height": 640}) as page:
        for path in ("", "/tables/1", "/tables/1/bots/1", "/tables/1/deals/0/0"):
            page.goto(f"{url}/tournaments/1{path}")
            page.evaluate("(size) => (document.documentElement.style.fontSize = size)", text_size)
            assert page.evaluate(cut) == [], path


def test_downloads_are_named_for_what_they_hold_and_the_overviews_has_the_overall_standing(page, db, url):
    web.tournament_of(db, "spring cup", DUELS)
    for path, name in [("", "spring-cup.csv"), ("/tables/2", "spring-cup-thirteen-2-players.csv")]:
        page.goto(f"{url}/tournaments/1{path}")
        expect(page.get_by_role("link", name="CSV")).to_have_attribute("download", name)
    overall = {
        line["bot"]: str(line["place"]) for line in fetch(f"{url}/api/tournaments/1/tables.json").json["overall"]
    }
    rows = csv.DictReader(fetch(f"{url}/api/tournaments/1/tables.csv").text.splitlines())
    assert {row["bot"]: row["overall_place"] for row in rows} == overall


@pytest.fixture
def saved_csv(db, tmp_path):
    cup = web.new_tournament(db, "cup", DUELS[:1], ODD_NAMES, 1)
    web.play_deals(db, cup, cup.events[0], [(id, id + 1) for id in range(1, len(ODD_NAMES))])
    with (tmp_path / "cup.csv").open("wb") as file:
        subprocess.run([*ARENA, "ratings", "cup", "--csv", "--data", db.folder], stdout=file, check=True)
    return tmp_path / "cup.csv"


def test_a_saved_csv_is_marked_as_utf8_and_keeps_names_as_text(saved_csv):
    text = saved_csv.read_text("utf-8")
    assert text.startswith("\ufeffgame,")
    assert {row["bot"] for row in csv.DictReader(text.splitlines())} == {"Zoë", *(f"'{n}" for n in ODD_NAMES)} - {
        "'Zoë"
    }


@pytest.mark.release
def test_libreoffice_reads_every_name_as_it_is_written(saved_csv, tmp_path):
    need("soffice")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    # The eighth setting has it detect dates, times and truth values.
    reading = "--infilter=CSV:44,34,76,1,,1033,false,true"
    subprocess.run(["soffice", profile, reading, "--convert-to", "fods", saved_csv], cwd=tmp_path, check=True)
    sheet = (tmp_path / "cup.fods").read_text("utf-8").replace("&apos;", "")
    assert set(ODD_NAMES) <= set(re.findall(r'value-type="string"[^>]*>\s*<text:p>([^<]*)', sheet))


def test_a_crowded_head_to_head_map_breaks_no_short_name(db, url, page):
    cup = web.new_tournament(db, "cup", DUELS[:1], [f"greedy-{number}" for number in range(7)], 6)
    play(db, "cup", 0, [(1, other) for other in range(2, 8)])
    page.goto(f"{url}/tournaments/{cup.id}/tables/{cup.events[0].id}")
    widths = page.locator(".heat.crowded thead bdi").evaluate_all("(names) => names.map((name) => name.offsetWidth)")
    assert len(widths) == 7 and max(widths) < 25, "each is one upright line"
