"""Someone with only a link enters a contest, in a real browser."""

import re
import time

import pytest
from playwright.sync_api import expect

from arena.contest import entries, joining, settings
from arena.contest.rights import LOCAL_USER
from arena_tournaments.bot_files.languages import LANGUAGES
from support import need
from support.browser import chromium, watched_page
from support.programs import COMPILERS, lacking
from support.server import FIRST_MOVE, SMALL, Server, zipped
from support.team_pages import enrol

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True}
PATIENCE_MS = 240_000
SCRIPT = "<img src=x onerror=alert(1)>"
# What each language's starter has at the top of its function, and a line to put after it that fails in play.
BREAKAGES = {
    "python": ("view = turn.view", "1 / 0", "ZeroDivisionError"),
    "javascript": ("function choose(", "turn.nothing.at(0);", "Cannot read properties"),
    "cpp": ("Move choose(", "nothing += 1;", "nothing"),
    "java": (" choose(", 'Integer.parseInt("nothing");', "NumberFormatException"),
    "go": ("func choose(", "nothing++", "undefined"),
    "rust": ("fn choose(", 'assert!(turn.legal.is_empty(), "nothing");', "nothing"),
}
QUICK = ("python", "cpp")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    # The server offers the languages whose compilers it finds when it starts.
    need("bwrap", *(program for programs in COMPILERS.values() for program in programs if not lacking(program)))
    with Server(tmp_path_factory.mktemp("pages"), *SMALL, "--workers", 0) as server:
        enrol(server, "rival", "owls")
        server.submit("rival", "owl")
        yield server


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def shows(locator, text):
    expect(locator).to_contain_text(text, timeout=PATIENCE_MS)


def press(page, target):
    """Reaches it with the Tab key alone, and presses Enter."""
    target.wait_for()
    page.wait_for_load_state()
    for _ in range(80):
        if target.evaluate("node => node === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {target}")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def sign_in(page, link):
    page.goto(link)
    expect(button(page, "Sign in")).to_be_focused()
    assert "#" not in page.url, "the secret does not stay in the history"
    page.keyboard.press("Enter")
    page.locator("#editor .ace_line").first.wait_for()
    page.wait_for_load_state()


def insert_line(page, after, text):
    press(page, page.locator("#editor .ace_scroller"))
    # How many presses of an arrow reach the line depends on how the lines wrap.
    page.evaluate("line => ace.edit('editor').gotoLine(line, Infinity)", after)
    page.keyboard.press("Enter")
    page.keyboard.insert_text(text)


@pytest.mark.parametrize("id", [pytest.param(id, marks=() if id in QUICK else pytest.mark.release) for id in LANGUAGES])
def test_from_a_link_to_a_rating_a_failure_going_back_and_a_challenge(server, browser, id):
    need(*COMPILERS.get(id, ()))
    language, (landmark, wrong, cause) = LANGUAGES[id], BREAKAGES[id]
    with watched_page(browser, **PHONE) as page:
        began = time.monotonic()
        sign_in(page, enrol(server, id, f"{id} fans"))
        shows(page.locator("#entry"), "none of your bots")
        page.get_by_label("Language").focus()
        page.keyboard.type(language.name if id != "java" else "J")
        shows(page.locator("#origin"), f"{language.file_name}, as in the {language.name} starter")
        press(page, button(page, "Submit"))
        shows(page.locator("#latest"), re.compile(r"bot v1\s+is playing\s+Take that\s+\d{3,4}"))
        assert time.monotonic() - began < 300
        shows(page.locator("#entry"), "The final would take bot v1")
        assert fits(page)

        line = next(n for n, text in enumerate(language.starter.split("\n"), 1) if landmark in text)
        insert_line(page, line, wrong)
        page.keyboard.press("Control+Enter")
        shows(page.locator("#latest h2"), "bot v2 is rejected")
        shows(page.locator("#latest"), cause)
        shows(page.locator("#latest figcaption"), f"Line {line + 1} of {language.file_name}")
        shows(page.locator("#latest .blamed"), wrong)
        shows(page.locator("#latest"), "bot v1 plays on")
        shows(page.locator("#entry"), "bot v1")
        expect(page.locator("#editor .ace_error")).to_have_count(1)
        assert fits(page)
        page.keyboard.press("Escape")
        if id not in ("cpp", "go"):  # Those two fail in their builds.
            press(page, page.get_by_role("link", name="Replay the position"))
            page.locator("#felt .card").first.wait_for()
            shows(page.locator("#viewer option:checked"), "bot v2")
            page.go_back()

        press(page, button(page, "Load the starter"))
        insert_line(page, line, "# tidier" if id == "python" else "// tidier")
        page.keyboard.press("Control+Enter")
        shows(page.locator("#entry"), "bot v3")
        page.keyboard.press("Escape")
        press(page, button(page, "Go back to bot v1"))
        shows(page.locator("#notice"), "bot v1 is playing again")
        shows(page.locator("#entry"), "bot v1")

        page.wait_for_load_state()
        page.get_by_label("Against").select_option("owls/owl")
        page.get_by_label("Deals").fill("1")
        press(page, button(page, "Challenge"))
        shows(page.locator("h1"), "bot v1 against owls/owl v1")
        shows(page.locator("main"), "Watch match 3")
        assert fits(page)
        press(page, page.locator(".result").first)
        page.locator("#felt .card").first.wait_for()


def test_people_join_drop_files_play_their_bot_and_practise(server, browser, tmp_path):
    settings.change(server.db, LOCAL_USER, about=f"# Spring *cup*\n\n{SCRIPT} [x](javascript:alert(1))", practice=True)
    with watched_page(browser, **PHONE) as page, watched_page(browser) as mate:
        page.goto(server.pages)
        shows(page.locator("#about h1 em"), "cup")
        shows(page.locator("#about"), SCRIPT)
        assert page.locator("#about a").count() == 0 and fits(page)

        page.goto(joining.set_open(server.db, LOCAL_USER, True))
        page.get_by_label("Your name").fill(SCRIPT)
        page.get_by_label("Your new team's name").fill('<b>é & "co" #1?')
        # Pressed twice, it must not lose the answer that holds the new link.
        page.evaluate("""() => {
            const form = document.querySelector("main form");
            form.requestSubmit();
            setTimeout(() => form.requestSubmit(), 5);
        }""")
        page.get_by_role("link", name="On to my team").click()
        button(page, "Invite a team-mate").click()
        mate.goto(page.locator("#invitation").inner_text())
        expect(mate.get_by_label("Your new team's name")).to_be_hidden()
        mate.get_by_label("Your name").fill("mate")
        button(mate, "Join").click()
        mate.get_by_role("link", name="On to my team").click()
        shows(mate.locator("#summary"), SCRIPT)
        mate.wait_for_load_state()

        folder = tmp_path / "fox"
        (folder / "node_modules").mkdir(parents=True)
        (folder / "node_modules" / "left-out.js").write_text("")
        (folder / "bot.toml").write_text('run = "python main.py"')
        (folder / "main.py").write_text(f"print({SCRIPT!r})\n{FIRST_MOVE}")
        mate.locator("#folder").set_input_files(folder)
        shows(mate.locator("#latest h2"), "bot v1 is playing")
        (tmp_path / "fox.zip").write_bytes(
            zipped({f"fox/{each.name}": each.read_text() for each in folder.glob("*.*")})
        )
        mate.locator("#files").set_input_files(tmp_path / "fox.zip")
        shows(mate.locator("#own-versions"), "and again")
        mate.get_by_role("link", name="bot v1").first.click()
        shows(mate.locator("#printed"), SCRIPT)
        expect(mate.locator(".file summary")).to_have_text(["bot.toml", "main.py"])

        page.goto(f"{server.pages}/team")
        button(page, "Deal me in").click()
        shows(page.locator("#caption"), "Your turn")
        shows(page.locator("#felt"), "bot v1")

        mate.goto(f"{server.pages}/team")
        insert_line(mate, 1, "# not sent yet")
        mate.reload()
        shows(mate.locator("#editor"), "# not sent yet")
        try:
            entries.set_deadline(server.db, LOCAL_USER, time.time())
            drop = """code => {
                const dataTransfer = new DataTransfer();
                dataTransfer.items.add(new File([code], "late.py"));
                document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
            }"""
            mate.evaluate(drop, FIRST_MOVE)
            shows(mate.locator("#sending"), "v2 is stored, for practice")
            shows(mate.locator("#latest h2"), "bot v2 is playing")
            shows(mate.locator("#entry"), "The final would take bot v1")
        finally:
            entries.set_deadline(server.db, LOCAL_USER, None)
