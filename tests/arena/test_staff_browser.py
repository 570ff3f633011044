"""An organiser runs a private course under a path from the pages alone, in a real browser on a phone's width."""

import csv
from datetime import UTC, datetime

import pytest

from support.browser import chromium, watched_page
from support.server import FIRST_MOVE, SMALL, Server

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=120_000)

SCRIPT = "<img src=x onerror=alert(1)>"
CLASS = f"ID;Name;Group\r\n1;Zoë;reds\r\n2;{SCRIPT};blues\r\n3;Absent;greens\r\n"
IN_PARIS = {"viewport": {"width": 360, "height": 640}, "timezone_id": "Europe/Paris"}


def look(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def press(page, name, then=None):
    look(page)
    page.get_by_role("button", name=name, exact=True).click()
    if then:
        expect(page.locator("main")).to_contain_text(then)
        page.wait_for_load_state()
        look(page)


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    page.wait_for_load_state()
    look(page)


def saved(page, target):
    with page.expect_download() as download:
        target.click()
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def test_from_a_class_list_to_grades_a_published_final_and_an_erasure(tmp_path):
    flags = (*SMALL, "--ladder-deals", 1, "--workers", 0, "--no-sandbox", "--private", "--base-path", "/cs188")
    with Server(tmp_path, *flags) as server, chromium() as browser, watched_page(browser, **IN_PARIS) as page:
        page.goto(server.pages)
        page.locator("[name=link]").fill(server.tokens["root"])
        press(page, "Sign in", then="There are no teams")

        follow(page, "People")
        (tmp_path / "class.csv").write_text(CLASS, "utf-16")
        page.get_by_label("A CSV file").set_input_files(tmp_path / "class.csv")
        press(page, "Import", then="Added 3")
        links = {row["id"]: row for row in saved(page, page.get_by_role("link", name="Save links.csv"))}
        for id in "12":
            server.tokens[id] = links[id]["token"]
            server.submit(id, "bot", FIRST_MOVE)

        follow(page, "Milestones")
        page.get_by_label("Name").fill("week 3")
        page.get_by_label("Against").fill("random")
        page.get_by_label("Deals").fill("2")
        page.get_by_label("Due").fill("2099-07-01T17:00")
        press(page, "Set it", then="week 3 is set")
        with server.client("1") as client:
            assert client.ask("ListMilestones").standings[0].due == datetime(2099, 7, 1, 15, tzinfo=UTC).timestamp()
        with watched_page(browser, **IN_PARIS) as student:
            student.goto(links["1"]["link"])
            press(student, "Sign in", then="Score 55% against random")
            expect(student.locator("#milestones")).to_contain_text("±")
            look(student)
            follow(student, "Play")
            student.goto(f"{server.pages}/games/take-that/play")
            press(student, "Deal me in", then="Your turn")

        follow(page, "Overview")
        expect(page.locator("#missing p")).to_have_text(["greens Absent"])
        page.locator("#extensions").get_by_label("Team").select_option("blues")
        page.get_by_label("Until").fill("2099-12-01T17:00")
        press(page, "Extend", then="blues has until 2099-12-01 16:00:00 UTC")

        follow(page, "Milestones")
        follow(page, "week 3")
        expect(page.get_by_label("Due")).to_have_value("2099-07-01T17:00")
        page.get_by_label("Due").fill("2001-01-01T00:00")
        press(page, "Move it for all teams", then="week 3 is due at 2000-12-31 23:00:00 UTC")
        server.arena("root", "deadline", "now", "--milestone", "week 3")
        server.arena("root", "grades", "week 3")
        follow(page, "Milestones")
        follow(page, "week 3")
        grades = saved(page, page.get_by_role("button", name="Download the grades"))
        assert {row["name"]: row["status"] for row in grades} == {"Zoë": "passed", SCRIPT: "open", "Absent": "no entry"}

        follow(page, "Teams")
        expect(page.locator("#teams")).to_contain_text("Same code as reds")
        page.locator("select[name=team]").select_option("blues")
        page.get_by_label("Reason").fill(SCRIPT)
        press(page, "Disqualify", then=f"Disqualified: {SCRIPT}")
        press(page, "Look", then="No two teams have had enough deals")

        follow(page, "Finals")
        page.get_by_label("Name").fill("cup")
        page.get_by_label("Deals for each line-up").fill("2")
        page.get_by_label("Hold it back").check()
        press(page, "Show the plan", then="Disqualified: blues")
        press(page, "Start the final", then="cup has begun")
        server.arena("root", "tournaments", "watch", "cup")
        press(page, "Publish cup", then="cup is published")
        follow(page, "cup")
        expect(page.locator("main")).to_contain_text("reds/bot")

        page.goto(f"{server.pages}/staff/people")
        follow(page, "Zoë")
        page.get_by_label("I know that this cannot be undone").check()
        press(page, "Erase", then="The code of reds is erased too")
        follow(page, "Audit log")
        expect(page.locator("#audit tbody tr").first).to_contain_text("erased a person")
        assert "Zoë" not in page.content()
