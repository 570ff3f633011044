"""Copies a starter, with the .proto files that it needs, into a user's folder."""

import shutil
from pathlib import Path
from typing import Final

import arena_protocol
from arena_engine.errors import ArenaError, suggest
from arena_engine.general.loading import id_for

# Each starter's folder, and the file in it that holds `choose`.
STRATEGY_FILES: Final = {
    "python": "bot.py",
    "typescript": "src/choose.ts",
    "go": "choose.go",
    "rust": "src/choose.rs",
    "java": "src/main/java/bot/Strategy.java",
    "cpp": "choose.cpp",
    "llm": "bot.py",
}
OTHER_NAMES: Final = {
    "py": "python",
    "ts": "typescript",
    "golang": "go",
    "rs": "rust",
    "c++": "cpp",
    "js": "javascript",
}
PROTO_FILES: Final = ("v1/play.proto", "v1/views.proto")


def language_named(typed: str) -> str:
    name = typed.strip().lower()
    return OTHER_NAMES.get(name, name)


def create_bot(language: str, folder: Path) -> Path:
    """Fills `folder`, which must be new or hold only hidden files such as .git. Returns the file to edit."""
    name = language_named(language)
    if name not in STRATEGY_FILES:
        raise ArenaError(f"There is no starter for {language!r}. {suggest(name, STRATEGY_FILES)}")
    _fill(folder, _files(name))
    return folder / STRATEGY_FILES[name]


def create_game(path: Path) -> Path:
    """Fills a folder as `create_bot` does, or writes a file such as duel.py with duel.md. Returns the file to edit."""
    starter = starters_folder() / "game"
    if path.suffix != ".py":
        id_for(path.resolve().name, str(path))
        _fill(path, {Path(name): starter / name for name in ("game.py", "rules.md")})
        return path / "game.py"
    id_for(path.resolve().parent.name if path.name == "game.py" else path.stem, str(path))
    files = {path: starter / "game.py", path.with_suffix(".md"): starter / "rules.md"}
    if taken := [file for file in files if file.exists()]:
        raise ArenaError(f"{taken[0]}: it exists already. Choose a new name.")
    _fill(path.parent, {Path(file.name): source for file, source in files.items()}, must_be_empty=False)
    return path


def _fill(folder: Path, files: dict[Path, Path], must_be_empty: bool = True) -> None:
    try:
        if (
            must_be_empty
            and folder.exists()
            and (not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir()))
        ):
            raise ArenaError(f"{folder}: it exists and is not an empty folder. Choose a new name.")
        for relative, source in files.items():
            if not (target := folder / relative).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
    except OSError as error:
        raise ArenaError(f"{folder}: cannot be written ({error.strerror}).") from None


def starters_folder() -> Path:
    """A wheel has the starters inside the package; a checkout has them beside it."""
    package = Path(__file__).parent
    return package / "starters" if (package / "starters").is_dir() else package.parent / "starters"


def _files(language: str) -> dict[Path, Path]:
    starter = starters_folder() / language
    paths = [path for path in starter.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    files = {path.relative_to(starter): path for path in paths}
    if not STRATEGY_FILES[language].endswith(".py"):  # the kit has the messages built in
        protocol = Path(arena_protocol.__file__).parent
        files |= {Path("proto", protocol.name, name): protocol / name for name in PROTO_FILES}
    return files
