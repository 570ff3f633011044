"""People who use a contest's pages and calls, with no browser."""

from arena.bench.page_client import PageClient
from arena.contest import accounts
from arena_tournaments.store.people import Person


def enrol(server, id, team):
    """Gives the person's sign-in link. `server.client(id)` and `server.arena(id, ...)` act for them."""
    given = accounts.admit(server.db, Person(id, id, team))
    server.tokens[id] = given.token
    return given.link


def signed_in(server, id):
    """With None, a visitor who has been to the sign-in page."""
    pages = PageClient(server.pages)
    pages.get("/sign-in")
    if id:
        assert pages.post("/sign-in", link=server.token(id)).status == 303
        pages.get("/team")
    return pages
