"""A contest on a running server, with what its fronts share in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena.contest.context import Contest
from arena.contest.own_bot_games import OwnBotGames
from arena.contest.uploads import Uploads
from arena_tournaments.bot_files.languages import Language


@dataclass(frozen=True)
class RunningContest:
    contest: Contest
    uploads: Uploads
    own_bot_games: OwnBotGames
    # Those in which this server can run a bot of one source file.
    languages: Sequence[Language]
    grpc_port: int
    has_tls: bool
