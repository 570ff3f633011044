"""A knockout's bracket in a real browser."""

import pytest

from arena.static_site import write_site
from arena_tournaments.store.database import Database
from support import arena
from support.browser import chromium, watched_page

expect = pytest.importorskip("playwright.sync_api").expect


def test_a_static_sites_bracket_gives_nothing_away_and_is_revealed_round_by_round(tmp_path):
    bots = [word for n in range(11) for word in ("--bot", f"greedy:blunders={n / 10}")]
    flags = ("--game", "take-that", "--schedule", "knockout", "--deals", 8, "--seed", 1, "--workers", 0)
    winner = arena("run", *bots, *flags, cwd=tmp_path).stdout.splitlines()[-1].removesuffix(".")
    index, _ = write_site(Database(tmp_path / "arena-data"), "tournament", tmp_path / "site", 0)
    with chromium() as browser, watched_page(browser) as page:
        page.goto(index.as_uri())
        page.get_by_role("link", name="Bracket", exact=True).click()
        for shown, name in enumerate(["Round 1", "Semi-finals", "Final"]):
            button = page.get_by_role("button", name=f"Reveal: {name}")
            expect(button).to_be_visible()
            expect(page.locator(".stage .heats:visible")).to_have_count(shown + 1)
            expect(page.locator(".stage").nth(shown).locator(".on:visible")).to_have_count(0)
            expect(page.get_by_text(winner)).to_be_hidden()
            button.click()
        page.reload()
        expect(page.get_by_text(winner)).to_be_visible()
        page.get_by_role("button", name="Cover").click()
        expect(page.get_by_text(winner)).to_be_hidden()
