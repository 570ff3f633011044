"""Finding any game by what its user calls it.

`load_game` runs the game's code, so it is only for a name that the owner of this process gave. A name from an entrant,
a visitor or a record goes to `find_game` or `game_id`, which run nothing.
"""

import json
import os
from dataclasses import asdict, fields, replace
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Final

from arena_engine.errors import ArenaError, quoted
from arena_engine.game import Game
from arena_engine.games import GAMES, find_game
from arena_engine.general.files import MOST_BYTES, GameFiles, main_file
from arena_engine.general.game import Description, GeneralGame
from arena_engine.general.names import OPEN_SPIEL, game_id, is_id, is_path
from arena_engine.general.plain_game import FileGame
from arena_engine.general.spiel_game import SpielGame

ENTRY_POINTS: Final = "card_arena.games"


def load_game(name: "str | os.PathLike[str] | Game") -> Game:
    """One of the five, `openspiel:NAME`, an installed game, or the game in a file or folder."""
    if isinstance(name, Game):
        return name
    if not isinstance(name, str):
        return _from_path(Path(name))
    if (name := checked_name(name)) in GAMES:
        return GAMES[name]
    if name.startswith(OPEN_SPIEL):
        return SpielGame.named(name)
    if is_path(name):
        return _from_path(Path(os.path.expanduser(name.replace("\\", "/"))))
    return _from_entry_point(installed()[name])


def checked_name(name: str) -> str:
    """An id or a path that `load_game` may know. It runs nothing."""
    if name.strip().lower().startswith(OPEN_SPIEL):
        if "(" in name:
            raise ArenaError(f"{quoted(name)}: give OpenSpiel's parameters as options, such as --option players=3.")
        return game_id(name)
    if is_path(name):
        return name.strip()
    try:
        return find_game(name).id
    except ArenaError as error:
        if (plain := _plain(name)) in installed():
            return plain
        if paths := [path for path in (name, f"{name}.py") if name.strip() and os.path.exists(path)]:
            raise ArenaError(f"{quoted(name)} is not a game's name. For your own, write ./{paths[0]}") from None
        others = "".join(f" {each} is installed." for each in installed())
        raise ArenaError(f"{error}{others}") from None


def installed() -> dict[str, metadata.EntryPoint]:
    """The games that packages offer, by id."""
    found = {_plain(each.name): each for each in metadata.entry_points(group=ENTRY_POINTS)}
    return {id: each for id, each in sorted(found.items()) if is_id(id) and id not in GAMES}


def packed(game: GeneralGame) -> tuple[str, bytes]:
    """Its description as JSON and its files as a zip, to store or to send."""
    return json.dumps(asdict(game.description)), game.files.archive()


def unpacked(description: str, archive: bytes) -> GeneralGame:
    """What `packed` was given. Its code runs when it is first played, and not before."""
    known = {field.name for field in fields(Description)}
    described = Description(**{key: value for key, value in json.loads(description).items() if key in known})
    kind = SpielGame if described.id.startswith(OPEN_SPIEL) else FileGame
    return kind.of(described, GameFiles.from_archive(archive))


def _plain(name: str) -> str:
    return "-".join(name.lower().replace("_", " ").replace(".", " ").split())


def _from_path(path: Path) -> FileGame:
    if path.suffix.lower() == ".zip" and path.is_file():
        return _from_archive(path)
    main = main_file(path)
    main = main.parent.resolve() / main.name
    own_name = main.parent.name if path.is_dir() or main.name in ("game.py", "__init__.py") else main.stem
    return FileGame.read(GameFiles.gather(id_for(own_name, str(path)), main.parent, main))


def _from_archive(path: Path) -> FileGame:
    try:
        with path.open("rb") as file:
            files = GameFiles.from_archive(file.read(2 * MOST_BYTES))
    except (OSError, ArenaError) as error:
        raise ArenaError(f"{path}: {error.strerror if isinstance(error, OSError) else error}") from None
    return FileGame.read(replace(files, id=id_for(files.id, str(path))))


def id_for(own_name: str, where: str) -> str:
    """A game's id is its file's or folder's name. One that could be taken for one of the five would mislead bots."""
    try:
        id = game_id(own_name)
    except ArenaError:
        id = ""
    if not id or id in GAMES or id.startswith(OPEN_SPIEL):
        raise ArenaError(
            f"{where}: a game cannot be named {quoted(own_name)}. Use letters, digits and hyphens, unlike any of "
            f"{', '.join(GAMES)}."
        )
    return id


def _from_entry_point(entry: metadata.EntryPoint) -> FileGame:
    """Its files are read as a folder's are, so that it is stored and travels in the same way."""
    top, *rest = entry.module.split(".")
    if spec := find_spec(top):
        folders = [Path(folder) for folder in spec.submodule_search_locations or ()]
        paths = [folder.joinpath(*rest) for folder in folders] or [Path(spec.origin or top).with_suffix("")]
        for path, root in zip(paths, folders or paths, strict=True):
            for main in (path / "__init__.py", path.with_suffix(".py")):
                if main.is_file():
                    id = id_for(entry.name, entry.value)
                    return FileGame.read(GameFiles.gather(id, root.parent, main, entry.attr or ""))
    raise ArenaError(f"The installed game {entry.name} is said to be in {entry.module}, which has no Python file.")
