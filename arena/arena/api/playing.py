"""The functions that play. Their settings are the commands' flags, and a mistake raises `ArenaError`."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Final

from arena.api.showing import Report
from arena.api.tournament import Tournament
from arena.workbench import comparing, function_bots, local_plan, tuning
from arena.workbench.search_space import space_of
from arena_engine.errors import ArenaError, quoted, suggest
from arena_tournaments.bot_files import local_bots
from arena_tournaments.dispatch import running
from arena_tournaments.model.params import params_text
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.readers.tournament_file import gather_settings
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.workers.opening import open_workers

Folder = str | os.PathLike[str]
PlainBot = Folder | Callable[[Any], Any]
Bot = PlainBot | tuple[PlainBot, Mapping[str, Any]]

_OF_A_RUN: Final = (*(name for name in TournamentSettings.model_fields if name != "entrants"), "game")
_OF_A_DUEL: Final = ("players", "options", "seed", "move_time", "bank", "start_time", "workers", "ray")


def run(*, bots: Iterable[Bot], data: Folder | None = None, **settings: Any) -> Tournament:
    """Plays a tournament and stores it. `settings` are the keys of a tournament file: `games`, `deals`, `seed`...

    A bot is what `--bot` takes, or a function of a turn, or either in a pair with its parameters.
    """
    folder = _data_folder(data)
    if isinstance(bots, str) or not isinstance(bots, Iterable):
        raise ArenaError('bots is a list, such as ["greedy", choose].')
    specs = _Specs(folder)
    given = {"bots": list(map(specs.of, bots))}
    if (challenger := settings.get("challenger")) is not None:
        settings["challenger"] = specs.of(challenger)
    chosen = _settings(settings, _OF_A_RUN, given)
    plan = local_plan.plan_of(chosen, folder)
    db = Database(folder, create=True)
    with closing(db.connection):
        stored = running.start(db, plan, chosen.name, "tournament")
        try:
            with running.claim(db, stored), open_workers(chosen.workers, chosen.ray) as workers:
                job = running.remaining_job(db, stored, running.working_sandbox(folder) if plan.sandboxed else None)
                running.play(db, stored, job, workers, lambda: None)
        except ArenaError:
            tournaments.discard_if_unplayed(db, stored.id)
            raise
        except KeyboardInterrupt as stop:
            stop.add_note(f"arena.open({stored.name!r}) has what was played, and `arena resume` plays the rest.")
            raise
    return Tournament(stored.name, folder)


def open(name: str | None = None, *, data: Folder | None = None) -> Tournament:
    """A stored tournament: by default, the latest."""
    db = Database(folder := _data_folder(data))
    with closing(db.connection):
        return Tournament(tournaments.find(db, name).name, folder)


def compare(
    new: Bot, old: Bot, *, game: Folder, elo0: float = 0.0, elo1: float = 20.0, alpha: float = 0.05, beta: float = 0.05,
    max_deals: int = 10_000, data: Folder | None = None, **settings: Any,
) -> Report:  # fmt: skip
    """Plays until it is clear whether `new` is better than `old`. With a `name`, the games are stored."""
    folder = _data_folder(data)
    given = {"game": game, "bots": list(map(_Specs(folder).of, (new, old))), "deals": max_deals}
    chosen = _settings(settings, (*_OF_A_DUEL, "name"), given)
    comparison, seed = comparing.prepare(chosen, {"elo0": elo0, "elo1": elo1, "alpha": alpha, "beta": beta})
    comparing.play(comparison, chosen, folder)
    for contender, spec in zip((comparison.new, comparison.old), chosen.bots, strict=True):
        comparing.note_faults(comparison, contender, spec, seed, folder)
    return Report(comparing.summary(comparison, seed, chosen.name), comparing.verdict(comparison))


def tune(
    bot: Bot, *, game: Folder, params: Mapping[str, object], against: Bot = "greedy", trials: int = tuning.TRIALS,
    deals: int = tuning.DEALS, data: Folder | None = None, **settings: Any,
) -> Report:  # fmt: skip
    """Searches the bot's parameters. Each of `params` is a pair of ends, a `range`, a list, or `--param`'s text."""
    folder = _data_folder(data)
    given = {"game": game, "bots": list(map(_Specs(folder).of, (bot, against))), "deals": deals}
    search = tuning.Tuning(_settings(settings, _OF_A_DUEL, given), space_of(params), trials, folder)
    search.run()
    search.note_faults()
    return Report(search.summary(), search.verdict())


class _Specs:
    """Bots as `--bot` takes them. Different functions of one name, as lambdas are, are numbered."""

    def __init__(self, data: Path) -> None:
        self._data = data
        self._names: Counter[str] = Counter()
        self._folders: list[tuple[object, str]] = []

    def of(self, bot: object) -> str:
        match bot:
            case str() | os.PathLike():
                return _text(bot)
            case (plain, Mapping() as params):
                spec = self.of(plain)
                try:
                    text = params_text(params)
                except TypeError as error:
                    raise ArenaError(f"A bot's parameters have to be JSON values: {error}.") from None
                return (
                    f"{spec},{text}"
                    if text and local_bots.split_params(spec)[1]
                    else local_bots.with_params(spec, text)
                )
        if not callable(bot):
            raise ArenaError(
                f"{quoted(bot)} is not a bot. Give a name, a path, a function, or one with its parameters."
            )
        if known := next((folder for function, folder in self._folders if function == bot), None):
            return known
        self._names[name := function_bots.name_of(bot)] += 1
        numbered = name if self._names[name] == 1 else f"{name}-{self._names[name]}"
        self._folders.append((bot, str(function_bots.folder_for(bot, numbered, self._data))))
        return self._folders[-1][1]


def _settings(settings: Mapping[str, Any], known: Collection[str], given: Mapping[str, Any]) -> TournamentSettings:
    for key in settings:
        if key not in known:
            raise ArenaError(f"{quoted(key)} is not a setting. {suggest(key, known)}")
    flags = {**settings, **given}
    if games := flags.pop("game", None) or flags.get("games"):
        flags["games"] = [_text(each) for each in ([games] if isinstance(games, str | os.PathLike) else games)]
    return gather_settings(None, flags)


def _text(name: Folder) -> str:
    """A path stays one, even if a house bot or a game has its name."""
    return os.path.abspath(name) if isinstance(name, os.PathLike) else name


def _data_folder(data: Folder | None) -> Path:
    return Path(data or os.environ.get("ARENA_DATA") or "arena-data").expanduser()
