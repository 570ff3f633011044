"""The bots of a tournament."""

from dataclasses import dataclass
from enum import StrEnum

from arena_engine.games import GAMES


class Kind(StrEnum):
    HOUSE = "house"
    LOCAL = "local"
    UPLOAD = "upload"
    DIAL_IN = "dial-in"


@dataclass(frozen=True)
class Entrant:
    """One player in the ratings: a bot, or one version of a bot on a server."""

    name: str
    kind: Kind
    # A house bot's name and settings, a local bot's path, or the path of an upload's archive.
    source: str = ""
    digest: str = ""
    version: int | None = None
    owner: str | None = None
    # The games that it plays. None means all, which for a server's bots is the five: see `plays`.
    games: tuple[str, ...] = ()
    # Its number in the tournament, from 1.
    id: int = 0
    # A local bot's parameters, as `model.params` reads them.
    params: str = ""

    @property
    def label(self) -> str:
        """A name that no other entrant of the tournament has."""
        return self.name if self.version is None else f"{self.name} v{self.version}"

    @property
    def is_program(self) -> bool:
        """Whether a worker starts processes for it."""
        return self.kind in (Kind.LOCAL, Kind.UPLOAD)

    @property
    def is_remote(self) -> bool:
        """Whether it plays from its author's machine, so that it may be away, and each turn crosses the network."""
        return self.kind is Kind.DIAL_IN

    @property
    def can_replay_deals(self) -> bool:
        """Whether it can be given the same cards twice. We cannot make a bot on another's machine forget them."""
        return not self.is_remote

    def plays(self, game: str) -> bool:
        """A server's bot plays a general game only once it has been tried in it, and then `games` names it."""
        if self.games:
            return game in self.games
        return game in GAMES or self.kind in (Kind.HOUSE, Kind.LOCAL)


def house_entrant(spec: str) -> Entrant:
    return Entrant(spec, Kind.HOUSE, spec)
