"""A game's files: finding those that belong to it, and carrying them by content."""

import ast
import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Final, Self

from arena_engine.errors import ArenaError, quoted

MOST_BYTES: Final = 1 << 20
MOST_FILES: Final = 200
FORMS: Final = "A game is a Python file, or a folder with a game.py. `arena new game DIR` writes one."


@dataclass(frozen=True)
class GameFiles:
    """`entry` is the module that holds the game, and perhaps its class: `game` or `duel.rules:Duel`."""

    id: str
    entry: str = ""
    contents: Mapping[str, bytes] = field(default_factory=dict, repr=False)

    @classmethod
    def gather(cls, id: str, root: Path, main: Path, attribute: str = "") -> Self:
        """`main`, its page of rules, and what it imports or names under `root`.

        Nothing else is taken, since a game's files are handed to entrants and its folder may hold a roster or a key.
        """
        contents: dict[str, bytes] = {}
        pages = [main.with_suffix(".md"), *([main.with_name("rules.md")] if _is_generic(root, main) else [])]
        waiting = [main, *pages, *(folder / "__init__.py" for folder in main.parents if root in folder.parents)]
        try:
            while waiting:
                path = waiting.pop()
                if (name := path.relative_to(root).as_posix()) in contents or not _is_file(path):
                    continue
                with path.open("rb") as file:
                    contents[name] = file.read(MOST_BYTES + 1)
                _check_size(str(main), len(contents), sum(map(len, contents.values())))
                if path.suffix in (".py", ".md"):
                    # An editor's line endings and byte order mark do not make it another game.
                    contents[name] = _plain_source(contents[name])
                if path.suffix == ".py":
                    waiting += _needed_by(root, path, contents[name])
        except OSError as error:
            raise ArenaError(f"{error.filename}: cannot be read: {error.strerror}.") from None
        module = main.relative_to(root).as_posix().removesuffix(".py")
        return cls(id, module + (f":{attribute}" if attribute else ""), dict(sorted(contents.items())))

    @classmethod
    def from_archive(cls, archive: bytes) -> Self:
        try:
            with zipfile.ZipFile(io.BytesIO(archive)) as opened:
                members = opened.infolist()
                _check_size("The game", len(members), sum(member.file_size for member in members))
                if wrong := [member.filename for member in members if not _is_plain(member.filename)]:
                    raise ArenaError(f"The game has a file named {quoted(wrong[0])}, which is not allowed.")
                id, entry = opened.comment.decode().split("\n")
                return cls(id, entry, {member.filename: opened.read(member) for member in members})
        except ArenaError:
            raise
        except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, NotImplementedError):
            raise ArenaError("This is not a game as a server hands it out. Unpack it, and name its folder.") from None

    @property
    def main(self) -> str:
        return self.entry.partition(":")[0] + ".py"

    def archive(self) -> bytes:
        """A zip file."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.comment = f"{self.id}\n{self.entry}".encode()
            for name, content in self.contents.items():
                member = zipfile.ZipInfo(name)
                member.external_attr = 0o644 << 16
                archive.writestr(member, content, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()

    def digest(self) -> str:
        lines = [self.id, self.entry, *(f"{sha256(data).hexdigest()} {name}" for name, data in self.contents.items())]
        return sha256("\n".join(lines).encode()).hexdigest()

    def write_to(self, folder: Path) -> None:
        for name, content in self.contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def main_file(path: Path) -> Path:
    """The file that holds the game which a user named by `path`."""
    if path.is_dir():
        sources = sorted(path.glob("*.py"))
        usual = [path / name for name in ("game.py", f"{path.resolve().name}.py", "__init__.py")]
        if found := [file for file in usual if file in sources] or (sources if len(sources) == 1 else []):
            return found[0]
        raise ArenaError(f"{path}: there is no game.py in this folder. {FORMS}")
    if not _is_file(path):
        raise ArenaError(f"{path}: there is no such file or folder. {FORMS}")
    if path.suffix != ".py":
        raise ArenaError(f"{path}: this is not a game. {FORMS}")
    return path


def _is_generic(root: Path, main: Path) -> bool:
    """Whether the whole folder is this game's."""
    return main.parent != root or main.stem in ("game", "__init__", root.name)


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):
        return False


def _is_plain(name: str) -> bool:
    parts = name.split("/")
    return name.isprintable() and not set(name) & set("\\:") and all(part and part[0] != "." for part in parts)


def _check_size(what: str, files: int, size: int) -> None:
    if files > MOST_FILES or size > MOST_BYTES:
        raise ArenaError(
            f"{what}: a game may have {MOST_FILES} files and {MOST_BYTES >> 20} MiB. Install more as a library."
        )


def _plain_source(source: bytes) -> bytes:
    if source.startswith((b"\xff\xfe", b"\xfe\xff")):
        source = source.decode("utf-16", errors="replace").encode()
    return source.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _needed_by(root: Path, path: Path, source: bytes) -> Iterator[Path]:
    """Files that may exist: modules that the source imports, and data that it names in a string."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return  # Importing it will say where.
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _modules(root, alias.name)
        elif isinstance(node, ast.ImportFrom):
            base = path.parents[min(node.level, len(path.parents)) - 1] if node.level else root
            for alias in node.names if base.is_relative_to(root) else ():
                yield from _modules(base, ".".join(filter(None, (node.module, alias.name))))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and _may_name_data(node.value):
            yield path.parent / node.value


def _may_name_data(text: str) -> bool:
    return _is_plain(text) and PurePosixPath(text).suffix not in ("", ".py")


def _modules(base: Path, dotted: str) -> Iterator[Path]:
    for part in dotted.split("."):
        base /= part
        yield from (base.with_name(f"{part}.py"), base / "__init__.py")
