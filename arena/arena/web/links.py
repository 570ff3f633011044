"""Where each page is, on a server and in a static site. Addresses hold ids, because a name can hold anything."""

from typing import Final
from urllib.parse import urlencode

from arena.web.base_path import BASE_PATH

API: Final = "/api/tournaments"


class ServerLinks:
    """`tournament` is the id of the one whose pages are linked."""

    is_static = False

    def __init__(self, tournament: int = 0) -> None:
        self._tournament = tournament

    def page(self, path: str, **query: object) -> str:
        """The address of a route. What is empty in the query is left out."""
        given = {name: value for name, value in query.items() if value}
        return BASE_PATH.get() + path + (f"?{urlencode(given)}" if given else "")

    @property
    def _pages(self) -> str:
        return self.page(f"/tournaments/{self._tournament}")

    @property
    def _data(self) -> str:
        return self.page(f"{API}/{self._tournament}")

    def home(self) -> str:
        return self.page("/")

    def asset(self, name: str) -> str:
        return self.page(f"/static/{name}")

    def rules(self, game: str) -> str:
        return self.page(f"/games/{game}")

    def sign_in(self) -> str:
        return self.page("/sign-in")

    def join(self) -> str:
        return self.page("/join")

    def team(self, name: str = "", **query: object) -> str:
        """With no name, the reader's own team."""
        return self.page("/team", team=name, **query)

    def staff(self, path: str = "", **query: object) -> str:
        return self.page(f"/staff{path}", **query)

    def overview(self) -> str:
        return self._pages

    def bracket(self) -> str:
        return f"{self._pages}/bracket"

    def table(self, event: int) -> str:
        return f"{self._pages}/tables/{event}"

    def bot(self, event: int, bot: int) -> str:
        return f"{self.table(event)}/bots/{bot}"

    def replay(self, event: int, deal: int, rotation: int) -> str:
        return f"{self.table(event)}/deals/{deal}/{rotation}"

    def record(self, event: int, deal: int, rotation: int) -> str:
        return f"{self._data}/tables/{event}/deals/{deal}/{rotation}"

    def download(self, suffix: str, event: int | None = None) -> str:
        return f"{self._data}/tables.{suffix}" if event is None else f"{self._data}/tables/{event}.{suffix}"


class TeamLinks(ServerLinks):
    """A team's own pages. A bot or a version is named in the query, as the commands name it."""

    def of(self, tournament: int) -> ServerLinks:
        return ServerLinks(tournament)

    def editor(self, name: str) -> str:
        return self.page(f"/editor/{name}")

    def sign_out(self) -> str:
        return self.page("/sign-out")

    def action(self, name: str) -> str:
        return self.page(f"/team/{name}")

    def uploads(self) -> str:
        return self.page("/api/team/uploads")

    def progress(self, team: str) -> str:
        return self.page("/api/team/progress", team=team)

    def version(self, bot: str) -> str:
        return self.page("/team/version", bot=bot)

    def files(self, bot: str) -> str:
        return self.page("/team/version/files", bot=bot)

    def failure(self, bot: str, suffix: str = "") -> str:
        return self.page(f"/team/version/failure{suffix}", bot=bot)

    def challenge(self, id: int) -> str:
        return self.page(f"/team/challenges/{id}")


class SiteLinks(ServerLinks):
    """Every page lies in one folder, so each link is a file's name, and works wherever the folder is put."""

    is_static = True

    def home(self) -> str:
        return self.overview()

    def asset(self, name: str) -> str:
        return f"static/{name}"

    def rules(self, game: str) -> str:
        return f"rules-{game.replace(':', '.')}.html"

    def overview(self) -> str:
        return "index.html"

    def bracket(self) -> str:
        return "bracket.html"

    def table(self, event: int) -> str:
        return f"table-{event}.html"

    def bot(self, event: int, bot: int) -> str:
        return f"bot-{event}-{bot}.html"

    def replay(self, event: int, deal: int, rotation: int) -> str:
        return f"replay-{event}-{deal}-{rotation}.html"

    def record(self, event: int, deal: int, rotation: int) -> str:
        return f"record-{event}-{deal}-{rotation}.json"

    def download(self, suffix: str, event: int | None = None) -> str:
        return f"tables.{suffix}" if event is None else f"table-{event}.{suffix}"
