"""A real web server and a real browser, for tests of the pages."""

import json
import os
import re
import socket
import threading
import urllib.error
import urllib.request
from contextlib import contextmanager
from typing import NamedTuple

import uvicorn

from arena.web import create_app
from support import FULL, need, unavailable
from support.programs import installed

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Answer(NamedTuple):
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text)


def fetch(url, body=None, content_type="application/json"):
    """A GET, or with a body a POST."""
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    try:
        response = _DIRECT.open(urllib.request.Request(url, data, {"Content-Type": content_type}), timeout=60)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return Answer(response.status, response.headers, response.read().decode())


@contextmanager
def serving(db, port=0):
    """The address of the store's pages."""
    server = uvicorn.Server(uvicorn.Config(create_app(db), log_config=None, access_log=False))
    with socket.create_server(("127.0.0.1", port)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def chromium():
    """The system's Chromium, or the one that ARENA_CHROMIUM names."""
    from playwright.sync_api import sync_playwright

    # The headless shell has the same engine and no windows, and opens a page in a fifth of the time.
    preferred = os.environ.get("ARENA_CHROMIUM", "chromium" if FULL else "chromium-headless-shell")
    names = (preferred, "chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(installed, names)), None)):
        unavailable("needs `chromium` on the PATH, or its path in ARENA_CHROMIUM")
    need(program)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def firefox():
    """The system's Firefox, which Playwright drives through WebDriver BiDi."""
    from playwright.sync_api import sync_playwright

    # Debian's `firefox` is a script that looks for `firefox-esr` on the PATH.
    if not (program := installed("firefox-esr") or installed("firefox")):
        unavailable("needs `firefox` on the PATH")
    need(program)
    # Whatever Firefox would fetch by itself goes to a closed port here. Loopback never goes through a proxy.
    with socket.socket() as closed, sync_playwright() as playwright:
        closed.bind(("127.0.0.1", 0))
        proxy = {"type": 1, "http": "127.0.0.1", "ssl": "127.0.0.1", "failover_direct": False, "allow_bypass": False}
        proxy |= dict.fromkeys(("http_port", "ssl_port"), closed.getsockname()[1])
        settings = {f"network.proxy.{name}": value for name, value in proxy.items()}
        settings |= {"network.dns.disabled": True, "ui.prefersReducedMotion": 1}
        browser = playwright.firefox.launch(channel="moz-firefox", executable_path=program, firefox_user_prefs=settings)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def watched_page(browser, expected=None, **settings):
    """A page that fails the test on a dialog, a request that leaves this machine, or a console error not `expected`."""
    context = browser.new_context(**{"reduced_motion": "reduce", "viewport": {"width": 800, "height": 600}, **settings})
    page = context.new_page()
    troubles = []
    page.on("console", lambda message: message.type in ("error", "warning") and troubles.append(message.text))
    page.on("pageerror", lambda error: troubles.append(error.stack or str(error)))
    page.on("dialog", lambda dialog: (troubles.append(f"a dialog: {dialog.message}"), dialog.dismiss()))
    page.on("request", lambda sent: sent.url.startswith(("file:", "http://127.0.0.1:")) or troubles.append(sent.url))
    try:
        yield page
    finally:
        context.close()
        assert not [trouble for trouble in troubles if not (expected and re.search(expected, trouble))]
