"""Runs a game's files, and finds the class in them. Two games, or two versions of one, share no module."""

import importlib
import sys
import tempfile
import threading
from contextlib import suppress
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any, Final, NamedTuple

from arena_engine.errors import ArenaError
from arena_engine.general.cache import cache_for
from arena_engine.general.files import GameFiles
from arena_engine.general.guard import LONGEST_IMPORT_SECONDS, Guard

NEEDED_METHODS: Final = ("legal_moves", "apply", "view", "scores")


class Code(NamedTuple):
    module: ModuleType
    rules: Any  # The class, which meets `arena_engine.protocol.PlainGame`.
    guard: Guard


_imported: Final[dict[str, Code]] = {}
_one_at_a_time: Final = threading.RLock()


def code_of(digest: str, files: GameFiles) -> Code:
    if digest not in _imported:
        with _one_at_a_time:
            if digest not in _imported:
                folder = _unpacked(digest, files)
                guard = Guard(files.id, folder)
                module = guard.call(_import, folder, digest, files, seconds=LONGEST_IMPORT_SECONDS)
                _imported[digest] = Code(module, _game_class(module, files, guard), guard)
    return _imported[digest]


def _unpacked(digest: str, files: GameFiles) -> Path:
    try:
        folder = cache_for("games") / digest
        # Each file is put in place whole, since other processes unpack too, and temporary files get cleaned away.
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".opening-") as scratch:
            files.write_to(Path(scratch))
            for name, content in files.contents.items():
                with suppress(FileNotFoundError):
                    if (folder / name).read_bytes() == content:
                        continue
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, name).replace(folder / name)
    except OSError as error:
        raise ArenaError(f"The game cannot be unpacked: {error.strerror}. Set ARENA_CACHE to a folder.") from None
    return folder


def _import(folder: Path, digest: str, files: GameFiles) -> ModuleType:
    """Its modules may import each other by their plain names, which are theirs only while this lasts."""
    package = sys.modules[f"arena_game_{digest[:16]}"] = ModuleType(f"arena_game_{digest[:16]}")
    package.__path__ = [str(folder)]
    module = files.main.removesuffix(".py")
    own = {name.partition("/")[0].removesuffix(".py") for name in files.contents if name.endswith(".py")}
    own -= {module, *sys.stdlib_module_names}

    def take_out() -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in own}

    namesakes = take_out()
    sys.path.insert(0, str(folder))
    try:
        if "/" in module:
            return importlib.import_module(module.removesuffix("/__init__").replace("/", "."))
        return _run_file(f"{package.__name__}.main", folder / files.main)
    finally:
        sys.path.remove(str(folder))
        take_out()
        sys.modules.update(namesakes)


def _run_file(name: str, path: Path) -> ModuleType:
    """A file's name need not be one that `import` could spell."""
    module = sys.modules[name] = ModuleType(name)
    module.__file__, module.__package__ = str(path), name.partition(".")[0]
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


def _game_class(module: ModuleType, files: GameFiles, guard: Guard) -> Any:
    if named := files.entry.partition(":")[2]:
        found = [guard.call(reduce, getattr, named.split("."), module)]
    else:
        classes = [each for each in dict.fromkeys(filter(_is_class, vars(module).values())) if _has_rules(each)]
        found = [
            each for each in classes if not any(other is not each and issubclass(other, each) for other in classes)
        ]
    if len(found) != 1:
        names = " and ".join(each.__name__ for each in found) or "none"
        raise guard.failure(f"{files.main} must have one class with the method legal_moves, and has {names}")
    if missing := [name for name in NEEDED_METHODS if not callable(getattr(found[0], name, None))]:
        raise guard.failure(f"its class has no method {missing[0]}. It needs {', '.join(NEEDED_METHODS)}")
    return found[0]


def _is_class(value: object) -> bool:
    return isinstance(value, type) and not value.__module__.startswith("arena_engine.")


def _has_rules(candidate: type) -> bool:
    return hasattr(candidate, "legal_moves")
