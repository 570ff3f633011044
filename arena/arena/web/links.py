"""Where each page is, on a server and in a static site. Addresses hold ids, because a name can hold anything."""

from typing import Final

API: Final = "/api/tournaments"


class ServerLinks:
    """`tournament` is the id of the one whose pages are linked."""

    is_static = False

    def __init__(self, tournament: int = 0) -> None:
        self._pages = f"/tournaments/{tournament}"
        self._data = f"{API}/{tournament}"

    def home(self) -> str:
        return "/"

    def asset(self, name: str) -> str:
        return f"/static/{name}"

    def rules(self, game: str) -> str:
        return f"/games/{game}"

    def overview(self) -> str:
        return self._pages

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


class SiteLinks(ServerLinks):
    """Every page lies in one folder, so each link is a file's name, and works wherever the folder is put."""

    is_static = True

    def home(self) -> str:
        return self.overview()

    def asset(self, name: str) -> str:
        return f"static/{name}"

    def rules(self, game: str) -> str:
        return f"rules-{game}.html"

    def overview(self) -> str:
        return "index.html"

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
