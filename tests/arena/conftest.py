import pytest

from arena.web import open_games
from support.browser import chromium, firefox


@pytest.fixture(scope="module", params=[chromium, pytest.param(firefox, marks=pytest.mark.release)])
def browser(request):
    with request.param() as browser:
        yield browser


@pytest.fixture
def fixed_cards(monkeypatch):
    """Every game that a visitor opens has the same deal, and the visitor in the first seat."""
    monkeypatch.setattr(open_games.secrets, "randbits", lambda bits: 3)
    monkeypatch.setattr(open_games.secrets, "randbelow", lambda seats: 0)
