"""Which files belong to a bot. One rule serves folders and archives, so both give the same digest."""

import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Final

from arena_engine.errors import ArenaError, quoted
from arena_tournaments.bot_files.limits import LEAVE_OUT, MAX_DEPTH, MAX_ENTRIES
from arena_tournaments.bot_files.settings import BotSettings, is_bot_file

Parts = tuple[str, ...]

JUNK: Final = re.compile(
    r"\.(git|hg|svn|venv|env|idea|vscode|gradle|tox|mypy_cache|pytest_cache|ruff_cache|ipynb_checkpoints|DS_Store)"
    r"|__pycache__|__MACOSX|node_modules|arena-data|Thumbs\.db|desktop\.ini|\._.*|.*\.(pyc|log|swp)"
)
# Whatever its name, a folder that holds one of these is a virtual environment, a build cache or a data folder.
MARKERS: Final = frozenset({"pyvenv.cfg", "CACHEDIR.TAG", "arena.sqlite"})


def composed(text: str) -> str:
    """The usual spelling of accents: macOS stores them as separate characters."""
    return unicodedata.normalize("NFC", text)


def split(path: str) -> Parts:
    return tuple(part for part in composed(path).replace("\\", "/").split("/") if part not in ("", "."))


def is_junk(parts: Parts) -> bool:
    return any(JUNK.fullmatch(part) for part in parts)


@dataclass(frozen=True)
class _Glob:
    parts: Parts
    any_depth: bool

    @staticmethod
    def parse(text: str, *, bare_name_at_any_depth: bool) -> "_Glob":
        parts = split(text.strip())
        if parts[:1] == ("**",):
            return _Glob(parts[1:], any_depth=True)
        return _Glob(parts, any_depth=bare_name_at_any_depth and "/" not in text.strip().rstrip("/"))

    def covers(self, path: Parts) -> bool:
        """Whether it matches `path` or a folder above it."""
        last_start = len(path) - len(self.parts)
        starts = range(last_start + 1 if self.any_depth else min(last_start, 0) + 1)
        return any(all(map(fnmatchcase, path[start:], self.parts)) for start in starts)

    def reaches_into(self, folder: Parts) -> bool:
        return self.any_depth or all(map(fnmatchcase, folder, self.parts))


class Selection:
    """bot.toml and the files that `run` names are always kept. Junk is kept only where `include` names it."""

    def __init__(self, settings: BotSettings) -> None:
        self._include = [_Glob.parse(text, bare_name_at_any_depth=False) for text in settings.include]
        self._exclude = [_Glob.parse(text, bare_name_at_any_depth=True) for text in settings.exclude]
        self._named = {part for glob in self._include for part in glob.parts}
        self._needed = {split(word) for word in settings.run}
        self._marked: set[Parts] = set()

    def notice(self, paths: Iterable[Parts]) -> None:
        """Looks for the files that mark a folder as junk. Call it before asking about their neighbours."""
        self._marked.update(path[:-1] for path in paths if len(path) > 1 and path[-1] in MARKERS)

    def keeps(self, file: Parts) -> bool:
        if file in self._needed or (len(file) == 1 and is_bot_file(file[0])):
            return True
        return (not self._include or any(glob.covers(file) for glob in self._include)) and not self._drops(file)

    def enters(self, folder: Parts) -> bool:
        """Whether anything under `folder` could be kept."""
        if any(path[: len(folder)] == folder != path for path in self._needed):
            return True
        wanted = not self._include or any(glob.reaches_into(folder) for glob in self._include)
        return wanted and not self._drops(folder)

    def _drops(self, path: Parts) -> bool:
        for depth, part in enumerate(path[: MAX_DEPTH + 1], start=1):
            if part not in self._named and (JUNK.fullmatch(part) or path[:depth] in self._marked):
                return True
        return any(glob.covers(path) for glob in self._exclude)


def files_under(root: Path, selection: Selection) -> dict[str, Path]:
    """The kept files of a folder, by relative path in order. A link counts as what it points to."""
    found = {}
    seen = 0
    folders: list[tuple[Parts, Path]] = [((), root)]
    while folders:
        above, folder = folders.pop()
        with os.scandir(folder) as listing:
            entries = {(*above, composed(entry.name)): Path(entry.path) for entry in listing}
        if (seen := seen + len(entries)) > MAX_ENTRIES:
            raise ArenaError(f"{root}: the folder holds over {MAX_ENTRIES:,} files. {LEAVE_OUT}")
        selection.notice(parts for parts, path in entries.items() if path.is_file())
        for parts, path in entries.items():
            if path.is_file() and selection.keeps(parts):
                found["/".join(parts)] = path
            elif path.is_dir() and selection.enters(parts):
                if len(parts) >= MAX_DEPTH:
                    raise ArenaError(
                        f"{root}: {quoted('/'.join(parts))} goes over {MAX_DEPTH} levels deep. {LEAVE_OUT}"
                    )
                folders.append((parts, path))
    return dict(sorted(found.items()))
