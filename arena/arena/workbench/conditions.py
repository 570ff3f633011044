"""The conditions that a bot is checked under: the defaults, or a server's."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from arena_engine import Game, Setup
from arena_engine.errors import ArenaError
from arena_engine.games import GAMES
from arena_engine.general.plain_game import FileGame
from arena_tournaments.bot_files import this_platform
from arena_tournaments.dispatch.running import working_sandbox
from arena_tournaments.model.settings import TimeLimits, TournamentSettings, limits_of, setups_for
from arena_tournaments.sandbox.sandbox import PACKAGES, Sandbox

if TYPE_CHECKING:
    from arena_protocol.v1.arena_pb2 import GetServerInfoResponse


@dataclass(frozen=True)
class Conditions:
    """`caveats` are the ways in which this machine falls short of a server's conditions."""

    setups: list[Setup]
    limits: TimeLimits
    sandbox: Sandbox | None
    caveats: tuple[str, ...] = ()

    def __str__(self) -> str:
        limits = self.limits
        times = f"{limits.move_time:g} s a move, a bank of {limits.bank:g} s, {limits.start_time:g} s to start"
        return f"{times}, in the sandbox with {self.sandbox.memory >> 20} MiB" if self.sandbox else times


def local_conditions(settings: TournamentSettings, data: Path) -> Conditions:
    setups = setups_for(settings.games, settings.players, settings.options)
    return Conditions(setups, limits_of(settings), working_sandbox(data) if settings.sandbox else None)


def server_conditions(
    info: "GetServerInfoResponse", settings: TournamentSettings, data: Path, fetch: Callable[[str], Game]
) -> Conditions:
    """A flag that was given overrides the server's value. `fetch` gets a general game from the server."""
    given = settings.model_fields_set
    limits = replace(
        TimeLimits(info.move_time, info.bank, info.start_time),
        **{name: getattr(settings, name) for name in ("move_time", "bank", "start_time") if name in given},
    )
    caveats = []
    if info.platform != this_platform():
        caveats.append(f"The server is {info.platform}; this check builds and runs the bot on {this_platform()}.")
    if missing := [name for name in sorted(info.packages) if not _is_installed(name)]:
        caveats.append(f"The server offers Python packages that are not installed here: {', '.join(missing)}.")
    sandbox = None
    if info.sandboxed or settings.sandbox:
        extras = [name for name in sorted(info.packages) if name not in PACKAGES]
        sandbox = Sandbox(
            info.limits.get("memory_bytes", Sandbox.memory),
            info.limits.get("processes", Sandbox.processes),
            info.limits.get("disk_bytes", Sandbox.disk),
            tuple(name for name in extras if name not in missing),
            hidden=(data.absolute(),),
        )
        if problem := sandbox.problem():
            if settings.sandbox:
                raise ArenaError(problem)
            caveats.append(f"The server runs bots in a sandbox, and this check cannot. {problem}")
            sandbox = None
    setups = _server_setups(info, settings, lambda id: GAMES.get(id) or fetch(id))
    if own := [setup.game.id for setup in setups if isinstance(setup.game, FileGame)]:
        caveats.append(f"This check runs the organiser's code for {', '.join(own)}, which it got from the server.")
    return Conditions(setups, limits, sandbox, tuple(caveats))


def _server_setups(
    info: "GetServerInfoResponse", settings: TournamentSettings, find_game: Callable[[str], Game]
) -> list[Setup]:
    offered = list(dict.fromkeys(each.game for each in info.ladder))
    for game in settings.games:
        if game not in offered:
            raise ArenaError(f"The server does not play {game}. It plays {', '.join(offered)}.")
    if settings.model_fields_set & {"players", "options"}:
        return setups_for([*map(find_game, settings.games or offered)], settings.players, settings.options)
    return [
        find_game(each.game).setup(each.players, {key: json.loads(value) for key, value in each.options.items()})
        for each in info.ladder
        if not settings.games or each.game in settings.games
    ]


def _is_installed(package: str) -> bool:
    try:
        metadata.distribution(package)
    except (metadata.PackageNotFoundError, ValueError):
        return False
    return True
